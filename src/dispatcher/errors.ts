import { FlinkError } from '../core/errors.js'
import type { JobId } from '../core/ids.js'
import type { JobStatus } from '../core/states.js'

/** The core knows nothing of HTTP: the routes turn each code into Flink's status. */
abstract class DispatcherError extends FlinkError {
  abstract readonly code: 'JOB_NOT_FOUND' | 'DUPLICATE_JOB' | 'JOB_TERMINATED' | 'NO_TASK_TO_FAIL'
}

export class JobNotFoundError extends DispatcherError {
  override readonly name = 'JobNotFoundError'
  readonly code = 'JOB_NOT_FOUND'
  readonly jobId: JobId

  constructor(jobId: JobId) {
    super({
      className: 'org.apache.flink.runtime.messages.FlinkJobNotFoundException',
      message: `Could not find Flink job (${jobId})`,
    })
    this.jobId = jobId
  }
}

export class DuplicateJobError extends DispatcherError {
  override readonly name = 'DuplicateJobError'
  readonly code = 'DUPLICATE_JOB'

  constructor() {
    super({
      className: 'org.apache.flink.runtime.client.DuplicateJobSubmissionException',
      message: 'Job has already been submitted.',
    })
  }
}

/** A cancel that came after the job had finished or failed. */
export class JobTerminatedError extends DispatcherError {
  override readonly name = 'JobTerminatedError'
  readonly code = 'JOB_TERMINATED'
  readonly status: JobStatus

  constructor(jobId: JobId, status: JobStatus) {
    super({
      className: 'org.apache.flink.runtime.messages.FlinkJobTerminatedWithoutCancellationException',
      message: `Flink job (${jobId}) was not canceled, but instead ${status}.`,
    })
    this.status = status
  }
}

export class NoTaskToFailError extends DispatcherError {
  override readonly name = 'NoTaskToFailError'
  readonly code = 'NO_TASK_TO_FAIL'

  constructor(message: string) {
    super({ className: 'java.lang.IllegalStateException', message })
  }
}
