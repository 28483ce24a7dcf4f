import type { Done, RecoveredCheckpoints } from '../checkpoint/checkpoint-storage.js'
import type { JobId } from '../core/ids.js'
import type {
  JobResourceRequirements,
  JobStore,
  JobSubmission,
  StoredJob,
  StoredResult,
} from '../dispatcher/job-store.js'

type Mutable<T> = { -readonly [Key in keyof T]: T[Key] }

const STORED = { value: undefined }

/** Outlives a simulated JobManager, not the process. It keeps what it is given and copies nothing. */
export class MemoryJobStore implements JobStore {
  readonly #jobs = new Map<JobId, Mutable<StoredJob>>()
  readonly #results = new Map<JobId, StoredResult>()

  isDamaged(): boolean {
    return false
  }

  putJob(submission: JobSubmission, done: Done): void {
    const { jobId } = submission.jobGraph
    this.removeJob(jobId)
    this.#jobs.set(jobId, { submission, checkpoints: undefined, resourceRequirements: undefined })
    done(STORED)
  }

  putCheckpoints(
    jobId: JobId,
    checkpoints: RecoveredCheckpoints,
    _options: object,
    done: Done,
  ): void {
    const job = this.#jobs.get(jobId)
    if (job) job.checkpoints = checkpoints
    done(STORED)
  }

  putResourceRequirements(jobId: JobId, requirements: JobResourceRequirements, done: Done): void {
    const job = this.#jobs.get(jobId)
    if (job) job.resourceRequirements = requirements
    done(STORED)
  }

  putResult(result: StoredResult, done: Done): void {
    this.#jobs.delete(result.jobId)
    this.#results.set(result.jobId, result)
    done(STORED)
  }

  removeJob(jobId: JobId): void {
    this.#jobs.delete(jobId)
    this.#results.delete(jobId)
  }

  recover(): { jobs: StoredJob[]; results: StoredResult[] } {
    const jobs = [...this.#jobs.values()].map((job) => ({ ...job }))
    return { jobs, results: [...this.#results.values()] }
  }

  clear({ keepRunning = false } = {}): void {
    if (!keepRunning) this.#jobs.clear()
    this.#results.clear()
  }
}
