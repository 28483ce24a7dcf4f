// The process in which `flinklet standalone-job` runs a job module.
import { ClusterClient } from '../client/cluster-client.js'
import { JobFailedError } from '../client/errors.js'
import { FlinkError, toThrowable } from '../core/errors.js'
import { unsuccessful } from '../dispatcher/application.js'
import { EnvironmentJob } from '../environments/environments.js'
import { attachShippedCode } from '../environments/job-code.js'
import type { FromMain, MainStart, Submitted } from './application-messages.js'
import { FirstRunRecorder } from './first-run.js'
import { loadModule } from './load-module.js'

const waiting = new Map<number, (answer: Submitted) => void>()
let submissions = 0

function submit(
  job: Omit<Extract<FromMain, { type: 'submit' }>, 'type' | 'id'>,
): Promise<Submitted> {
  const id = submissions++
  process.channel?.ref()
  process.send?.({ type: 'submit', id, ...job } satisfies FromMain)
  return new Promise((resolve) => waiting.set(id, resolve))
}

function fail(error: unknown): void {
  const failure =
    error instanceof JobFailedError
      ? unsuccessful(error.status, error.throwable)
      : toThrowable(error)
  process.send?.({ type: 'failed', failure } satisfies FromMain, () => process.exit(1))
}

function start({ module, url, token }: MainStart): Promise<void> {
  const client = new ClusterClient({ url, token })
  return loadModule(module, {
    submit: new FirstRunRecorder(module).submit,
    async deploy(submission, pack) {
      const attached = await attachShippedCode(submission, pack)
      const answer = await submit({ plan: submission.streamGraph.plan, code: attached.code })
      if ('failure' in answer) throw new FlinkError(answer.failure)
      const job = client.job(answer.jobId)
      // What the job prints is the application's log, whether or not the module waits for it.
      const following = attached.follow?.(job, process)
      return new EnvironmentJob(job, attached, () => following)
    },
  })
}

process.on('uncaughtException', fail)
process.on('disconnect', () => process.exit(1))
// A terminal's Ctrl-C is for the cluster, which then ends this process.
process.on('SIGINT', () => {})
process.on('message', (message: MainStart | Submitted) => {
  if ('module' in message) start(message).catch(fail)
  else {
    waiting.get(message.id)?.(message)
    waiting.delete(message.id)
  }
  if (waiting.size === 0) process.channel?.unref()
})
