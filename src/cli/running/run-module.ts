import { once } from 'node:events'
import type { JobExecutionResult } from '../../api/job-result.js'
import type { JobHandle } from '../../client/cluster-client.js'
import { JobFailedError } from '../../client/errors.js'
import { waitUntilInitialized } from '../../client/job-waits.js'
import { overridesOf } from '../../client/submission.js'
import { type WaitOptions, withDeadline } from '../../client/waiting.js'
import { InvalidInputError } from '../../core/errors.js'
import type { AttachedCode } from '../../environments/attached-code.js'
import { withoutClusterOptions } from '../../environments/embedded-cluster.js'
import { EnvironmentJob } from '../../environments/environments.js'
import {
  attachLocalCode,
  attachShippedCode,
  type PackCode,
  submitAttached,
} from '../../environments/job-code.js'
import type { JobGraph } from '../../graph/job-graph.js'
import { withOverrides } from '../../graph/overrides.js'
import { StreamGraph } from '../../graph/stream-graph.js'
import type { JobSubmission } from '../../streaming/job-client.js'
import { FirstRunRecorder } from '../../workers/first-run.js'
import { loadModule, prepareModule } from '../../workers/load-module.js'
import { startWatchdog } from '../../workers/watchdog.js'
import { CommandError, reportError } from '../errors.js'
import { namesCluster, waitOptions, withoutClientOptions } from '../flags/cluster-flags.js'
import { listenForInterrupts } from '../signals.js'
import { launcherPid, MemoryLimit, relaunchForMemory } from './memory-limit.js'
import { OUTAGE_PATIENCE_MS, type RunFlags, runJob, submitOptions } from './run-job.js'

type Outcome = Promise<JobExecutionResult | undefined>

/** As in Flink, a detached job's result has its id and nothing else. */
function detachedResult(jobId: string): JobExecutionResult {
  const get = (): never => {
    throw new InvalidInputError(
      'The job was submitted with -d, so its runtime and accumulators are not available.',
      'org.apache.flink.api.common.InvalidProgramException',
    )
  }
  const absent = { netRuntimeMs: { get }, accumulators: { get } }
  return Object.defineProperties({ jobId }, absent) as JobExecutionResult
}

/** The module's handle on a job that the command follows. */
class AttendedJob extends EnvironmentJob {
  readonly outcome: Outcome
  /** The module has asked how the job ends, so a failure is for it to handle. */
  awaited = false

  constructor(job: JobHandle, attached: AttachedCode, outcome: Outcome) {
    super(job, attached)
    this.outcome = outcome
  }

  override async result(options: WaitOptions = {}): Promise<JobExecutionResult> {
    this.awaited = true
    const result = await withDeadline(
      options,
      () => `the result of job ${this.jobId}`,
      (signal) =>
        new Promise<JobExecutionResult | undefined>((resolve, reject) => {
          signal?.throwIfAborted()
          signal?.addEventListener('abort', () => reject(signal.reason), { once: true })
          this.outcome.then(resolve, reject)
        }),
    )
    return result ?? detachedResult(this.jobId)
  }
}

/** The module's environment has applied `-p` and `-D` already. */
function jobGraphOf({ streamGraph }: JobSubmission, flags: RunFlags): JobGraph {
  const { plan } = streamGraph
  const own = plan.configuration ?? {}
  const configuration = namesCluster(flags) ? own : withoutClusterOptions(own)
  const overrides = overridesOf({
    ...submitOptions(flags),
    parallelism: undefined,
    configuration: {},
  })
  return withOverrides(new StreamGraph({ ...plan, configuration }).getJobGraph(), overrides)
}

async function deploy(
  submission: JobSubmission,
  pack: PackCode,
  flags: RunFlags,
): Promise<AttendedJob> {
  const jobGraph = jobGraphOf(submission, flags)
  const code = namesCluster(flags)
    ? await attachShippedCode(submission, pack)
    : attachLocalCode(submission)
  const terminal = { stdout: flags.json ? process.stderr : process.stdout, stderr: process.stderr }
  return new Promise((resolve, reject) => {
    const outcome: Outcome = runJob(
      {
        jobGraph,
        localJob: code.localJob,
        configuration: submission.streamGraph.plan.configuration,
        async submit(client) {
          const { job, attached } = await submitAttached(
            client,
            { jobGraph, program: submission.program, attached: code, jars: flags.jarfile },
            waitOptions(flags),
          )
          // A job that cannot start is reported by `outcome`.
          waitUntilInitialized(job).then(
            () => resolve(new AttendedJob(job, attached, outcome)),
            (error: unknown) => outcome.finally(() => reject(error)).catch(() => {}),
          )
          return new EnvironmentJob(job, attached, () =>
            attached.follow?.(job, terminal, OUTAGE_PATIENCE_MS),
          )
        },
      },
      flags,
    )
    outcome.catch(reject)
  })
}

/** Resolves when the module has nothing left to do, as Node would then exit. */
function untilDone(loading: Promise<void>): Promise<unknown> {
  return new Promise((resolve, reject) => {
    loading.catch(reject)
    once(process, 'beforeExit').then(resolve)
    process.on('uncaughtException', (error) => {
      if (process.listenerCount('uncaughtException') === 1) reject(error)
    })
  })
}

let exiting: Promise<never> | undefined

/** Whatever the module has opened would keep the process alive. Only the first error is shown. */
function exitWith(error: unknown): Promise<never> {
  exiting ??= reportAndExit(error)
  return exiting
}

async function reportAndExit(error: unknown): Promise<never> {
  const code = reportError(error)
  const streams = [process.stdout, process.stderr]
  await Promise.all(streams.map((stream) => new Promise((done) => stream.write('', done))))
  process.exit(code)
}

/** A listener for Ctrl-C needs the main thread. Without one, the signal ends a stuck process too. */
function watchEmbeddedJob(memory: MemoryLimit): void {
  startWatchdog(
    { parentPid: launcherPid, memoryLimit: memory.shared },
    {
      stalled: () => listenForInterrupts(false),
      beat: () => listenForInterrupts(true),
      large: () => memory.check(),
    },
  )
}

export async function runModule(path: string, args: string[], flags: RunFlags): Promise<void> {
  const { parallelism } = flags
  const configuration = withoutClientOptions(flags.D)
  const memory = new MemoryLimit()
  if (!namesCluster(flags)) {
    await relaunchForMemory(configuration)
    watchEmbeddedJob(memory)
  }
  // esbuild works in a process of its own, so meanwhile this one loads what will run the job.
  const [module] = await Promise.all([
    prepareModule(path, { args, parallelism, configuration }),
    namesCluster(flags) || import('../../cluster/cluster.js'),
    namesCluster(flags) || import('../../runtime/job-runtime.js'),
  ])
  const recorder = new FirstRunRecorder(module)
  const jobs: AttendedJob[] = []
  const loading = loadModule(module, {
    submit(submission, deploy) {
      memory.set(submission.streamGraph.plan.configuration ?? {})
      return recorder.submit(submission, deploy)
    },
    async deploy(submission, pack) {
      const job = await deploy(submission, pack, flags)
      jobs.push(job)
      // An interrupt ends the command, whatever the module makes of it.
      job.outcome.catch((error: unknown) => error instanceof CommandError && exitWith(error))
      return job
    },
  })
  await untilDone(loading).catch(exitWith)
  if (recorder.jobCount === 0)
    throw new InvalidInputError(`${path} ended without calling execute().`)
  for (const { awaited, outcome } of jobs) {
    await outcome.catch((error: unknown) => {
      const canceled = error instanceof JobFailedError && error.status === 'CANCELED'
      if (!awaited && !canceled) throw error
    })
  }
}
