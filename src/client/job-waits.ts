import { InvalidInputError } from '../core/errors.js'
import type { JobId } from '../core/ids.js'
import { isGloballyTerminal, JOB_STATUSES, type JobStatus } from '../core/states.js'
import { JobFailedError, JobFinishedError } from './errors.js'
import { awaitJobResult } from './job-result.js'
import { type JobDetails, jobDetails, type RestJobDetails } from './job-views.js'
import { hasCause } from './parse-throwable.js'
import type { RestClient } from './rest-client.js'
import { type WaitOptions, withDeadline } from './waiting.js'

export interface StatusWaitOptions extends WaitOptions {
  /** Default: FINISHED, CANCELED or FAILED. */
  readonly until?: JobStatus | readonly JobStatus[]
}

export async function requestStatus(
  rest: RestClient,
  jobId: JobId,
  signal: AbortSignal | undefined,
): Promise<JobStatus> {
  return (await rest.get<{ status: JobStatus }>(`/jobs/${jobId}/status`, 'status', signal)).status
}

export function waitForStatus(
  rest: RestClient,
  jobId: JobId,
  options: StatusWaitOptions,
): Promise<JobStatus> {
  const wanted = wantedStatuses(options)
  const awaited = wanted.join(' or ')
  let last: JobStatus | undefined
  const describe = (): string => `job ${jobId} to be ${awaited}${last ? `; it is ${last}` : ''}`
  return withDeadline(options, describe, (signal) =>
    rest.poll(async () => {
      last = await requestStatus(rest, jobId, signal)
      if (wanted.includes(last)) return last
      return isGloballyTerminal(last) ? rejectEnded(rest, jobId, awaited, signal) : undefined
    }, signal),
  )
}

function wantedStatuses({ until }: StatusWaitOptions): readonly JobStatus[] {
  const wanted = until === undefined ? JOB_STATUSES.filter(isGloballyTerminal) : [until].flat()
  if (wanted.length > 0 && wanted.every((status) => JOB_STATUSES.includes(status))) return wanted
  throw new InvalidInputError(
    `Cannot wait for "${wanted.join(', ')}". A job's status is one of ${JOB_STATUSES.join(', ')}.`,
  )
}

/** A job is RUNNING while it still waits for slots, and cannot take a savepoint until it has them. */
export function waitForTasks(
  rest: RestClient,
  jobId: JobId,
  options: WaitOptions,
): Promise<JobDetails> {
  let progress = ''
  return withDeadline(
    options,
    () => `the tasks of job ${jobId} to run${progress}`,
    (signal) =>
      rest.poll(async () => {
        const job = jobDetails(await rest.get<RestJobDetails>(`/jobs/${jobId}`, 'vertices', signal))
        if (isGloballyTerminal(job.status)) return rejectEnded(rest, jobId, 'RUNNING', signal)
        const { total, running, finished } = job.tasks
        progress = `; it is ${job.status}, and ${running} of ${total} tasks run`
        // The later stages of a batch job start only when the earlier ones are done.
        const started = job.type === 'BATCH' || running + finished === total
        return job.status === 'RUNNING' && running > 0 && started ? job : undefined
      }, signal),
  )
}

/** As Flink's client does after submitting: throws if the job could not be built or restored. */
export async function waitUntilInitialized(
  job: {
    wait(options: StatusWaitOptions): Promise<JobStatus>
    result(options: WaitOptions): Promise<unknown>
  },
  signal?: AbortSignal,
): Promise<void> {
  const until = JOB_STATUSES.filter((status) => status !== 'INITIALIZING')
  if ((await job.wait({ until, signal })) !== 'FAILED') return
  try {
    await job.result({ signal })
  } catch (error) {
    const failedLater =
      error instanceof JobFailedError && !hasCause(error.throwable, 'JobInitializationException')
    if (!failedLater) throw error
  }
}

async function rejectEnded(
  rest: RestClient,
  jobId: JobId,
  awaited: string,
  signal: AbortSignal | undefined,
): Promise<never> {
  await awaitJobResult(rest, jobId, signal)
  throw new JobFinishedError(jobId, awaited)
}
