import type { Done, RecoveredCheckpoints } from '../checkpoint/checkpoint-storage.js'
import type { JobId } from '../core/ids.js'
import type { JobSubmission } from '../jobmaster/job-settings.js'
import type { JobResourceRequirements } from '../scheduler/resource-requirements.js'

export type { JobResourceRequirements, JobSubmission }

export interface StoredJob {
  readonly submission: JobSubmission
  readonly checkpoints: RecoveredCheckpoints | undefined
  readonly resourceRequirements: JobResourceRequirements | undefined
}

export interface StoredResult {
  readonly jobId: JobId
  /** JSON that only the Dispatcher reads. */
  readonly archive: unknown
  /** What the job's collect sink sent that no reader has confirmed, as JSON. */
  readonly unread?: unknown
}

/** What outlives a JobManager. A write is synced when it is done, and one that fails changes nothing. */
export interface JobStore {
  /** Whether the id is taken by a job whose files could not be read, and must not be overwritten. */
  isDamaged(jobId: JobId): boolean
  putJob(submission: JobSubmission, done: Done): void
  /**
   * Replaces the job's retained checkpoints. A coalesced call may be done first, as a snapshot's
   * write may. It reaches the disk after the snapshots that it names, and before any later discard.
   */
  putCheckpoints(
    jobId: JobId,
    checkpoints: RecoveredCheckpoints,
    options: { coalesce: boolean },
    done: Done,
  ): void
  putResourceRequirements(jobId: JobId, requirements: JobResourceRequirements, done: Done): void
  /** Ends the job: from then on its result is recovered, and nothing else of it. */
  putResult(result: StoredResult, done: Done): void
  /** Forgets an expired job. */
  removeJob(jobId: JobId): void
  /** Reads in place, before the JobManager serves. Unfinished jobs come in order of submission. */
  recover(): { readonly jobs: readonly StoredJob[]; readonly results: readonly StoredResult[] }
}
