import type { JobExecutionResult } from '../../api/job-result.js'
import type { ClusterClient, JobHandle } from '../../client/cluster-client.js'
import { ClusterUnreachableError, JobFailedError } from '../../client/errors.js'
import { waitUntilInitialized } from '../../client/job-waits.js'
import type { SubmitOptions } from '../../client/submission.js'
import { pause } from '../../client/waiting.js'
import type { Configuration } from '../../core/configuration.js'
import type { FlinkVersion } from '../../core/flink-version.js'
import { startEmbeddedCluster, withoutClusterOptions } from '../../environments/embedded-cluster.js'
import type { JobGraph, SavepointRestoreSettings } from '../../graph/job-graph.js'
import type { LocalJob } from '../../taskmanager/executed/local-host.js'
import { CommandError } from '../errors.js'
import {
  type ClusterFlags,
  clientFor,
  namesCluster,
  pathForCluster,
  withoutClientOptions,
} from '../flags/cluster-flags.js'
import { lateRecordsNews, showProgress } from '../print/job-progress.js'
import { oneLine, print, printError, printJson } from '../print/terminal.js'
import { exitCodeOf, onInterrupt } from '../signals.js'

/** Long enough for a server to restart and recover the job. */
export const OUTAGE_PATIENCE_MS = 60_000
const RECONNECT_DELAY_MS = 250

export interface RunFlags extends ClusterFlags {
  readonly detached?: boolean
  readonly parallelism?: number
  readonly fromSavepoint?: string
  readonly allowNonRestoredState?: boolean
  readonly claimMode?: SavepointRestoreSettings['claimMode']
  readonly class?: string
  readonly jarfile?: readonly string[]
}

interface RunnableJob {
  /** With the flags applied. An embedded cluster is sized to it. */
  readonly jobGraph: JobGraph
  /** An embedded cluster's options, beneath those of `-D`. */
  readonly configuration?: Configuration
  /** What an embedded cluster answers as. */
  readonly flinkVersion?: FlinkVersion
  readonly localJob?: LocalJob
  submit(client: ClusterClient): Promise<JobHandle>
}

/** What the flags change about the job. */
export function submitOptions(flags: RunFlags): SubmitOptions {
  const { parallelism, allowNonRestoredState, claimMode } = flags
  const savepointPath = pathForCluster(flags.fromSavepoint, flags)
  const given = withoutClientOptions(flags.D)
  const configuration = namesCluster(flags) ? given : withoutClusterOptions(given)
  return { parallelism, configuration, savepointPath, allowNonRestoredState, claimMode }
}

/** Runs the job on the cluster that the flags name, or else on an embedded one. */
export async function runJob(
  { jobGraph, configuration: own, flinkVersion, localJob, submit }: RunnableJob,
  flags: RunFlags,
): Promise<JobExecutionResult | undefined> {
  if (namesCluster(flags)) return attend(() => submit(clientFor(flags)), flags)
  const configuration = { ...own, ...withoutClientOptions(flags.D) }
  const cluster = await startEmbeddedCluster(jobGraph, { configuration, flinkVersion }, localJob)
  let job: JobHandle | undefined
  try {
    printError(`Started an embedded cluster at ${cluster.client.url}. Ctrl-C cancels the job.`)
    return await attend(async () => (job = await submit(cluster.client)), flags)
  } finally {
    await cluster.close({ remembering: job?.jobId })
  }
}

/** Submits the job, prints its id and, unless detached, follows it to its end. */
export async function attend(
  submit: () => Promise<JobHandle>,
  { detached, json }: RunFlags,
): Promise<JobExecutionResult | undefined> {
  let release = (): void => {}
  const interrupted = new Promise<NodeJS.Signals>((resolve) => {
    release = onInterrupt(resolve)
  })
  const over = new AbortController()
  const { signal } = over
  let progress: Promise<void> | undefined
  try {
    // An interrupt does not abort the submission, which could leave a job that nobody knows of.
    const job = await submit()
    const tell = json ? printError : print
    tell(`Job has been submitted with JobID ${job.jobId}`)
    if (!detached) progress = showProgress(job, signal)
    const ended = detached ? waitUntilInitialized(job, signal) : resultDespiteOutages(job, signal)
    const outcome = await Promise.race([ended, interrupted]).finally(() => over.abort())
    await progress
    if (typeof outcome === 'string') throw await cancelled(job, outcome, json)
    if (json) printJson(outcome ? { status: 'FINISHED', ...outcome } : { jobId: job.jobId })
    else if (outcome) printResult(outcome)
    return outcome || undefined
  } catch (error) {
    await progress
    if (json && error instanceof JobFailedError) {
      printJson({ status: error.status, jobId: error.jobId, error: error.message })
    }
    throw error
  } finally {
    release()
  }
}

async function resultDespiteOutages(
  job: JobHandle,
  signal: AbortSignal,
): Promise<JobExecutionResult> {
  let lostAt: number | undefined
  for (;;) {
    try {
      if (lostAt !== undefined) await job.status({ signal })
      lostAt = undefined
      return await job.result({ signal })
    } catch (error) {
      if (!(error instanceof ClusterUnreachableError)) throw error
      if (lostAt === undefined)
        printError(`${error.message} Trying again for ${OUTAGE_PATIENCE_MS / 1000} s.`)
      lostAt ??= performance.now()
      if (performance.now() - lostAt > OUTAGE_PATIENCE_MS) throw error
      await pause(RECONNECT_DELAY_MS, signal)
    }
  }
}

async function cancelled(
  job: JobHandle,
  signal: NodeJS.Signals,
  json: boolean | undefined,
): Promise<CommandError> {
  printError(`Cancelling job ${job.jobId}. Interrupt again to leave at once.`)
  // A job that has just ended refuses the cancellation, and the wait then says how it ended.
  await job.cancel().catch((error: { httpStatus?: number }) => {
    if (error.httpStatus !== 409) throw error
  })
  const status = await job.wait()
  const dropped = await lateRecordsNews(job).catch(() => undefined)
  if (dropped) printError(dropped)
  if (json) printJson({ status, jobId: job.jobId })
  return new CommandError(`Interrupted. Job ${job.jobId} is ${status}.`, exitCodeOf(signal))
}

function printResult({ jobId, netRuntimeMs, accumulators }: JobExecutionResult): void {
  print(`Job with JobID ${jobId} has finished.\nJob Runtime: ${netRuntimeMs} ms`)
  const entries = Object.entries(accumulators)
  if (entries.length > 0) print('Accumulator Results:')
  for (const [name, value = '(a Java object)'] of entries) print(oneLine(`- ${name}: ${value}`))
}
