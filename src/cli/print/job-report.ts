import type { JobHandle } from '../../client/cluster-client.js'
import { RequestRefusedError } from '../../client/errors.js'
import type { CheckpointSummary, JobDetails, JobException } from '../../client/job-views.js'
import { parseStackTrace } from '../../client/parse-throwable.js'
import type { WaitOptions } from '../../client/waiting.js'
import { headline, rootCause } from '../../core/errors.js'
import { isGloballyTerminal } from '../../core/states.js'
import { count } from '../../core/words.js'

/** What `status` prints, and `run` follows. */
export interface JobReport extends JobDetails {
  /** Why the job is not making progress. Undefined if it is, or has ended. */
  readonly waitingReason: string | undefined
  /** Undefined while the job initializes. */
  readonly checkpoints: CheckpointSummary | undefined
  /** Latest first. */
  readonly failures: readonly JobFailure[]
}

interface JobFailure extends JobException {
  /** The root cause's class and message. */
  readonly cause: string
}

export async function jobReport(job: JobHandle, options: WaitOptions): Promise<JobReport> {
  const details = await job.details(options)
  const [checkpoints, exceptions = []] = await Promise.all([
    unlessRefused(job.checkpoints(options)),
    unlessRefused(job.exceptions(options)),
  ])
  const failures = exceptions.map((exception) => ({
    ...exception,
    cause: headline(rootCause(parseStackTrace(exception.stackTrace))),
  }))
  const waitingReason = await whyWaiting(job, details, options)
  return { ...details, waitingReason, checkpoints, failures }
}

/** Flink refuses some views of a job that has not started, and all of Flinklet's own. */
async function unlessRefused<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request
  } catch (error) {
    if (error instanceof RequestRefusedError) return undefined
    throw error
  }
}

async function whyWaiting(
  job: JobHandle,
  details: JobDetails,
  options: WaitOptions,
): Promise<string | undefined> {
  const { status, tasks } = details
  if (isGloballyTerminal(status)) return undefined
  if (status === 'RUNNING' && tasks.running > 0 && tasks.running + tasks.finished === tasks.total) {
    return undefined
  }
  type Simulated = { waitingReason: string | null }
  const path = `/sim/jobs/${job.jobId}`
  const simulated = await unlessRefused(job.client.request<Simulated>('GET', path, options))
  return simulated?.waitingReason ?? inferredReason(job, details, options)
}

/** From what Flink's own routes show. */
async function inferredReason(
  job: JobHandle,
  { status, type, vertices }: JobDetails,
  options: WaitOptions,
): Promise<string | undefined> {
  if (status === 'INITIALIZING') return 'its graph is being built and restored'
  if (status === 'RESTARTING') return 'it waits to start again after a failure or a rescale'
  if (status === 'CANCELLING' || status === 'FAILING') return 'its tasks have not stopped yet'
  const inState = (state: 'SCHEDULED' | 'DEPLOYING' | 'INITIALIZING'): number =>
    vertices.reduce((sum, { tasks }) => sum + tasks[state], 0)
  if (status === 'CREATED' || inState('SCHEDULED') > 0) {
    const { slots, freeSlots } = await job.client.overview(options)
    const widest = vertices.reduce((most, { parallelism }) => Math.max(most, parallelism), 0)
    return type === 'STREAMING' && widest > slots
      ? `needs at least ${count(widest, 'slot')}, has ${slots}`
      : `waits for slots, and ${freeSlots} of the cluster's ${slots} are free`
  }
  const starting = inState('DEPLOYING') + inState('INITIALIZING')
  return starting > 0 ? `${count(starting, 'task is', 'tasks are')} still starting` : undefined
}
