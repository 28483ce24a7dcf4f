import type { Configuration } from '../core/configuration.js'
import {
  headline,
  InvalidInputError,
  rootCause,
  type SerializedThrowable,
  throwable,
} from '../core/errors.js'
import type { JobId } from '../core/ids.js'
import type { JobGraph, SavepointRestoreSettings } from '../graph/job-graph.js'
import { FIXED_JOB_ID } from '../graph/options.js'
import type { JobOverrides } from '../graph/overrides.js'
import type { Plan } from '../graph/plan.js'
import type { StreamGraph } from '../graph/stream-graph.js'
import { ClusterUnreachableError, JobRefusedError, WaitTimeoutError } from './errors.js'
import { checkedId, freshId } from './ids.js'
import { hasJob, isDoubtful } from './lost-replies.js'
import { hasCause, parseErrorBody } from './parse-throwable.js'
import type { RestClient, RestRequest } from './rest-client.js'
import type { WaitOptions } from './waiting.js'

export type ConfigurationValues = Readonly<Record<string, string | number | boolean>>

export interface SubmitOptions extends WaitOptions {
  /** Default: the plan's own, else a new one. */
  readonly jobId?: JobId
  /** Replaces the job's default parallelism, as `flink run -p` does. */
  readonly parallelism?: number
  /** Flink's keys and `sim.job.*`. They win over the job's own. */
  readonly configuration?: ConfigurationValues
  /** A savepoint or retained checkpoint to restore from, as the cluster sees it. */
  readonly savepointPath?: string
  readonly allowNonRestoredState?: boolean
  readonly claimMode?: SavepointRestoreSettings['claimMode']
}

export type PlannedJob = Plan | StreamGraph | JobGraph

export const FLINK_RUNS_NO_PLANS =
  'a JSON plan has no Java classes for it to run. Submit a jar or a serialized graph, or use a Flinklet server.'

export function toConfiguration(values: ConfigurationValues = {}): Configuration {
  const set = Object.entries(values).filter(([, value]) => value !== undefined && value !== null)
  return Object.fromEntries(set.map(([key, value]) => [key, String(value)]))
}

function askedJobId({ jobId, configuration }: SubmitOptions): JobId | undefined {
  return jobId ?? FIXED_JOB_ID.get(toConfiguration(configuration))
}

/** For a job that has no id of its own. */
export function chooseJobId(options: SubmitOptions): Promise<SubmittedId> {
  return refusingBadInput(async () => {
    const asked = askedJobId(options)
    return { jobId: checkedId('job', asked ?? freshId()), isNewId: asked === undefined }
  })
}

/** Whether the options change more than the job's id. */
export function changesJob(options: SubmitOptions): boolean {
  const { parallelism, savepointPath, allowNonRestoredState, claimMode } = options
  const settings = [parallelism, savepointPath, allowNonRestoredState, claimMode]
  const hasOptions = Object.keys(options.configuration ?? {}).length > 0
  return hasOptions || settings.some((value) => value !== undefined)
}

export function overridesOf(options: SubmitOptions): JobOverrides {
  const { parallelism, savepointPath: path, allowNonRestoredState, claimMode } = options
  if (path !== undefined && !String(path).trim()) {
    throw new InvalidInputError("The savepoint's path is empty.")
  }
  // As options, these two also reach a savepoint that the job names itself.
  const configuration = toConfiguration({
    ...options.configuration,
    ...(allowNonRestoredState !== undefined && {
      'execution.state-recovery.ignore-unclaimed-state': allowNonRestoredState,
    }),
    ...(claimMode && { 'execution.state-recovery.claim-mode': claimMode }),
  })
  const savepoint = path === undefined ? undefined : { path, allowNonRestoredState, claimMode }
  return { parallelism, configuration, savepoint }
}

export async function submitPlan(
  rest: RestClient,
  job: PlannedJob,
  options: SubmitOptions,
  { code, onFlink = FLINK_RUNS_NO_PLANS }: { code?: object; onFlink?: string } = {},
): Promise<JobId> {
  const { plan, jobId, isNewId } = await refusingBadInput(() => prepare(job, options))
  const body = { ...plan, jobId, ...(code && { code }) }
  const request: RestRequest = { method: 'POST', path: '/jobs', body, signal: options.signal }
  return submit(rest, { jobId, isNewId }, request, (failure) =>
    // Flink reads the plan as its own form, in which it then misses the name of the graph's file.
    /(executionPlan|jobGraph)FileName field must not be omitted/.test(failure.message)
      ? throwable(
          'java.lang.IllegalArgumentException',
          `${rest.url} is Apache Flink, and ${onFlink}`,
        )
      : failure,
  )
}

async function prepare(
  job: PlannedJob,
  options: SubmitOptions,
): Promise<SubmittedId & { plan: Plan }> {
  if (typeof job !== 'object' || job === null) {
    throw new InvalidInputError(
      `A job is a plan, a StreamGraph, a JobGraph or the bytes of a serialized graph, not ${job === null ? 'null' : `a ${typeof job}`}.`,
    )
  }
  const wrapped = 'getJobGraph' in job || 'creationOrder' in job
  const plan = wrapped ? job.plan : job
  const asked = askedJobId(options)
  const own = plan.jobId ?? FIXED_JOB_ID.get(toConfiguration(plan.configuration ?? {}))
  const chosen = asked ?? ('creationOrder' in job ? job.jobId : own)
  const isNewId = (asked ?? own) === undefined
  const jobId = chosen === undefined || chosen === null ? freshId() : checkedId('job', chosen)
  if (!changesJob(options)) return { plan, jobId, isNewId }
  const [{ parsePlan }, { StreamGraph }, { withOverrides }] = await Promise.all([
    import('../graph/parse-plan.js'),
    import('../graph/stream-graph.js'),
    import('../graph/overrides.js'),
  ])
  const jobGraph =
    'creationOrder' in job ? job : new StreamGraph(parsePlan(plan)).getJobGraph(jobId)
  return { plan: withOverrides(jobGraph, overridesOf(options)).plan, jobId, isNewId }
}

/** A job that the client sees to be invalid fails as one that the cluster refuses. */
export async function refusingBadInput<T>(prepareJob: () => Promise<T>): Promise<T> {
  try {
    return await prepareJob()
  } catch (error) {
    throw error instanceof InvalidInputError ? new JobRefusedError(error.throwable) : error
  }
}

interface SubmittedId {
  readonly jobId: JobId
  /** The client has just made it up, so no other job can have it. */
  readonly isNewId: boolean
}

/** A submission does not wait long to learn whether its id is taken. */
const ID_CHECK = { retries: 0, timeoutMs: 5000 }

/**
 * Sends a request that starts the job `jobId`. It is safe to repeat, as the cluster refuses an id
 * that it knows. After a doubtful answer, a job that has the id now and had not before is this one.
 */
export async function submit(
  rest: RestClient,
  { jobId, isNewId }: SubmittedId,
  request: RestRequest,
  explain = (failure: SerializedThrowable): SerializedThrowable => failure,
): Promise<JobId> {
  const { signal } = request
  const namingJob = (error: unknown): never => {
    throw error instanceof WaitTimeoutError ? new WaitTimeoutError(error.message, jobId) : error
  }
  const wasTaken = !isNewId && (await hasJob(rest, jobId, { ...ID_CHECK, signal }).catch(namingJob))
  const timeoutMs = rest.settings.submitTimeoutMs
  const answer = await rest.exchange({ ...request, timeoutMs, submits: jobId }).catch(namingJob)
  if (answer.status < 300) {
    rest.parse({ ...request, expects: request.path === '/jobs' ? 'jobUrl' : 'jobid' }, answer)
    return jobId
  }
  const failure = parseErrorBody(answer.text)
  const isDuplicate = hasCause(failure, 'DuplicateJobSubmissionException')
  // Flink refuses a duplicate with a 500, which by itself leaves no doubt.
  if (isDuplicate && answer.afterLostAttempt && !wasTaken) return jobId
  const isVerdict = isDuplicate || hasCause(failure, 'JobInitializationException')
  if (!isVerdict && !wasTaken && isDoubtful(answer)) {
    const started = await hasJob(rest, jobId, { signal }).catch(namingJob)
    if (started) return jobId
    // A JobManager that timed out asking its dispatcher may yet start the job.
    if (started === undefined || hasCause(failure, 'AskTimeoutException')) {
      const reason = `it answered ${answer.status} (${headline(rootCause(failure))})`
      throw new ClusterUnreachableError({ url: rest.url, reason, mayHaveArrived: true, jobId })
    }
  }
  throw new JobRefusedError(explain(failure), { jobId, httpStatus: answer.status })
}
