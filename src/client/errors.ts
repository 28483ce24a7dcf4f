import {
  FlinkError,
  headline,
  rootCause,
  type SerializedThrowable,
  throwable,
} from '../core/errors.js'
import type { JobId } from '../core/ids.js'
import type { JobStatus } from '../core/states.js'

/** What a cluster, or the way to it, answered. `throwable` has the chain of Java's causes. */
export abstract class ClusterClientError extends FlinkError {
  abstract readonly code:
    | 'CLUSTER_UNREACHABLE'
    | 'REQUEST_REFUSED'
    | 'JOB_NOT_FOUND'
    | 'JOB_REFUSED'
    | 'JOB_FAILED'
    | 'JOB_FINISHED'
    | 'OPERATION_FAILED'
    | 'WAIT_TIMEOUT'
}

export const REST_CLIENT_EXCEPTION = 'org.apache.flink.runtime.rest.util.RestClientException'

/** `summary`, then the root cause: what a person needs first. */
function explain(summary: string, cause: SerializedThrowable): string {
  const root = rootCause(cause)
  // These classes only carry a sentence to the caller, so their names add nothing.
  const plain = /\.(RestHandler|RestClient|IllegalArgument)Exception$/.test(root.className)
  return `${summary}: ${plain && root.message ? root.message : headline(root)}`
}

function mayHaveStarted(jobId: JobId | undefined): string {
  return jobId ? ` Job ${jobId} may have started all the same.` : ''
}

/** No answer came, or only "service unavailable", on every attempt. */
export class ClusterUnreachableError extends ClusterClientError {
  override readonly name = 'ClusterUnreachableError'
  readonly code = 'CLUSTER_UNREACHABLE'
  readonly url: string
  /** Whether an attempt may have reached the cluster and taken effect. */
  readonly mayHaveArrived: boolean
  /** Of a submission: the id under which the job runs if it did arrive. */
  readonly jobId: JobId | undefined

  constructor(facts: {
    url: string
    reason: string
    mayHaveArrived: boolean
    jobId?: JobId
    cause?: unknown
  }) {
    const { url, reason, mayHaveArrived, jobId } = facts
    const doubt = mayHaveArrived ? mayHaveStarted(jobId) : ''
    super(
      throwable('java.io.IOException', `Cannot reach the cluster at ${url}: ${reason}.${doubt}`),
    )
    this.url = url
    this.mayHaveArrived = mayHaveArrived
    this.jobId = jobId
    this.cause = facts.cause
  }
}

/** The cluster answered a request with an error. */
export class RequestRefusedError extends ClusterClientError {
  override readonly name = 'RequestRefusedError'
  readonly code = 'REQUEST_REFUSED'
  readonly httpStatus: number

  constructor(request: string, httpStatus: number, cause: SerializedThrowable) {
    super(
      throwable(REST_CLIENT_EXCEPTION, explain(`${request} answered ${httpStatus}`, cause), cause),
    )
    this.httpStatus = httpStatus
  }
}

/** The cluster never had the job, or has let it expire. */
export class JobNotFoundError extends ClusterClientError {
  override readonly name = 'JobNotFoundError'
  readonly code = 'JOB_NOT_FOUND'
  readonly jobId: JobId

  constructor(jobId: JobId) {
    const className = 'org.apache.flink.runtime.messages.FlinkJobNotFoundException'
    super(throwable(className, `Could not find Flink job (${jobId})`))
    this.jobId = jobId
  }
}

/** As in Flink: the job was refused, or it ran and failed. */
export abstract class ProgramInvocationException extends ClusterClientError {
  readonly jobId: JobId | undefined

  constructor(summary: string, jobId: JobId | undefined, cause: SerializedThrowable) {
    const className = 'org.apache.flink.client.program.ProgramInvocationException'
    super(throwable(className, explain(summary, cause), cause))
    this.jobId = jobId
  }
}

/** No job was started. */
export class JobRefusedError extends ProgramInvocationException {
  override readonly name = 'JobRefusedError'
  readonly code = 'JOB_REFUSED'
  /** Undefined if the client refused the job before sending it. */
  readonly httpStatus: number | undefined

  constructor(cause: SerializedThrowable, facts: { jobId?: JobId; httpStatus?: number } = {}) {
    super('The job was refused', facts.jobId, cause)
    this.httpStatus = facts.httpStatus
  }
}

/** The job was accepted, and ended without finishing. */
export class JobFailedError extends ProgramInvocationException {
  override readonly name = 'JobFailedError'
  readonly code = 'JOB_FAILED'
  declare readonly jobId: JobId
  readonly status: 'FAILED' | 'CANCELED'

  constructor(jobId: JobId, status: 'FAILED' | 'CANCELED', cause: SerializedThrowable) {
    super(`Job failed (JobID: ${jobId})`, jobId, cause)
    this.status = status
  }
}

/** The job finished while the caller waited for something else. */
export class JobFinishedError extends ClusterClientError {
  override readonly name = 'JobFinishedError'
  readonly code = 'JOB_FINISHED'
  readonly jobId: JobId

  constructor(jobId: JobId, awaited: string) {
    const message = `Job ${jobId} has finished, so it will not be ${awaited}.`
    super(throwable('java.lang.IllegalStateException', message))
    this.jobId = jobId
  }
}

/** A savepoint, stop, checkpoint or disposal was started and did not succeed. */
export class OperationFailedError extends ClusterClientError {
  override readonly name = 'OperationFailedError'
  readonly code = 'OPERATION_FAILED'
  /** Set when a stop wrote its savepoint and the job failed afterwards. */
  readonly savepointPath: string | undefined
  /** What became of the job, which a failed snapshot can restart or fail. Undefined if unknown. */
  readonly jobStatus: JobStatus | undefined

  constructor(
    summary: string,
    cause: SerializedThrowable,
    savepointPath?: string,
    jobStatus?: JobStatus,
  ) {
    const kept = savepointPath ? `, but its savepoint is at ${savepointPath}` : ''
    const job = jobStatus ? `, and the job is ${jobStatus}` : ''
    const message = explain(summary + job + kept, cause)
    super(throwable('org.apache.flink.util.FlinkException', message, cause))
    this.savepointPath = savepointPath
    this.jobStatus = jobStatus
  }
}

const MANUAL_CLOCK =
  "The cluster's clock is manual: no time passes there until client.sim.advance(millis) is called."

/** The caller's `timeoutMs` ran out. What it waited for goes on in the cluster. */
export class WaitTimeoutError extends ClusterClientError {
  override readonly name = 'WaitTimeoutError'
  readonly code = 'WAIT_TIMEOUT'

  /** Of a submission: the id under which the job runs if the request did arrive. */
  readonly jobId: JobId | undefined

  constructor(message: string, jobId?: JobId) {
    super(throwable('java.util.concurrent.TimeoutException', message + mayHaveStarted(jobId)))
    this.jobId = jobId
  }

  onManualClock(): WaitTimeoutError {
    if (this.message.includes(MANUAL_CLOCK)) return this
    return new WaitTimeoutError(`${this.message} ${MANUAL_CLOCK}`, this.jobId)
  }
}
