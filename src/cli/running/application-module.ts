import { fork } from 'node:child_process'
import { once } from 'node:events'
import type { ApplicationContext, ProgramFactory } from '../../cluster/application-cluster.js'
import { FlinkError, type SerializedThrowable, throwable, toThrowable } from '../../core/errors.js'
import type { JobId } from '../../core/ids.js'
import { packageFile } from '../../core/package-file.js'
import { type JobLauncher, mainFailed } from '../../dispatcher/job-launcher.js'
import { FIXED_JOB_ID } from '../../graph/options.js'
import { StreamGraph } from '../../graph/stream-graph.js'
import { builtInOptions } from '../../jars/application-programs.js'
import {
  APPLICATION_MAIN_ENTRY,
  type FromMain,
  type MainStart,
  type Submitted,
} from '../../workers/application-messages.js'
import { prepareModule } from '../../workers/load-module.js'

const ONE_JOB = throwable(
  'org.apache.flink.util.FlinkRuntimeException',
  'Cannot have more than one execute() or executeAsync() call in a single environment.',
)

/** A job module as an application's `main`, which is over when its own process has nothing left to do. */
export async function moduleProgram(
  path: string,
  args: readonly string[],
): Promise<ProgramFactory> {
  const bundled = await prepareModule(path, { args })
  return (cluster) => async (configuration, launcher) => {
    const child = fork(packageFile(APPLICATION_MAIN_ENTRY), {
      execArgv: [],
      env: { ...process.env, FLINKLET_TOKEN: undefined },
      serialization: 'advanced',
      signal: launcher.signal,
      killSignal: 'SIGKILL',
    })
    const fixedId = FIXED_JOB_ID.get(configuration)
    let failure: SerializedThrowable | undefined
    child.on('message', (message: FromMain) => {
      if (message.type === 'failed') failure ??= message.failure
      else
        void submit(message, fixedId, launcher, cluster).then((answer) =>
          child.send(answer, () => {}),
        )
    })
    const module = { ...bundled, configuration: builtInOptions(configuration) }
    child.send({ module, url: cluster.url, token: cluster.token } satisfies MainStart, () => {})
    const [code, signal] = await once(child, 'close')
    if (failure) throw mainFailed(failure)
    if (code !== 0)
      throw mainFailed(
        throwable('Error', `The module ended with ${signal ?? `exit code ${code}`}.`),
      )
  }
}

async function submit(
  { id, plan, code }: Extract<FromMain, { type: 'submit' }>,
  fixedId: JobId | undefined,
  launcher: JobLauncher,
  { flinkVersion }: ApplicationContext,
): Promise<Submitted> {
  try {
    if (fixedId && id > 0) throw new FlinkError(ONE_JOB)
    const jobGraph = new StreamGraph(plan, flinkVersion).getJobGraph(fixedId ?? launcher.newJobId())
    await launcher.submit({ jobGraph, code, trusted: true })
    return { id, jobId: jobGraph.jobId }
  } catch (error) {
    return { id, failure: toThrowable(error) }
  }
}
