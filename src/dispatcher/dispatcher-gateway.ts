import type { CallerPath } from '../checkpoint/checkpoint-storage.js'
import type { SavepointFormat } from '../checkpoint/snapshot.js'
import type { SerializedThrowable } from '../core/errors.js'
import type { JobId, JobVertexId, TriggerId } from '../core/ids.js'
import type { JobGraph } from '../graph/job-graph.js'
import type { JobType } from '../graph/plan.js'
import type { AccessExecutionGraph, JobProgram } from '../scheduler/access-execution-graph.js'
import type { JobResourceRequirements } from '../scheduler/resource-requirements.js'
import type { UserCode } from '../taskmanager/gateway.js'

/** Plain data: the job store keeps it until the job ends. */
export interface JobSubmission {
  readonly jobGraph: JobGraph
  /** Undefined for a simulated job. */
  readonly code?: UserCode
  /** Whether the paths in the job are the machine's own; see `CallerPath`. */
  readonly trusted: boolean
  readonly graphOrigin?: string
  readonly program?: JobProgram
}

export type OperationResult<T> =
  | { readonly status: 'IN_PROGRESS' }
  | { readonly status: 'COMPLETED'; readonly value: T }
  | { readonly status: 'FAILED'; readonly failure: SerializedThrowable }

export interface SavepointOptions {
  /** Default: the job's `execution.checkpointing.savepoint-dir`. */
  readonly targetDirectory?: CallerPath
  readonly format?: SavepointFormat
  /** Reusing one returns the first operation and starts nothing. */
  readonly triggerId?: TriggerId
}

export type { JobResourceRequirements }

/**
 * All that routes may ask of the control plane. Every method takes effect at once; refusals are the
 * errors of `errors.ts`. An operation that cannot succeed still gets a trigger id, and fails.
 */
export interface DispatcherGateway {
  /**
   * Bad options throw `InvalidInputError`. The job is INITIALIZING at once, and the promise says when
   * it is stored. One that cannot be fails its initialization and is forgotten.
   */
  submitJob(submission: JobSubmission): Promise<void>
  /** Records as FAILED a job that has no graph: its upload did not compile, or its `main` threw. */
  submitFailedJob(
    job: { jobId: JobId; name: string; type: JobType },
    failure: SerializedThrowable,
  ): void
  findJob(jobId: JobId): AccessExecutionGraph | undefined
  /** Throws `JobNotFoundError`. */
  requestJob(jobId: JobId): AccessExecutionGraph
  /** Running jobs first, then ended ones, the latest to end first. */
  listJobs(): AccessExecutionGraph[]
  countJobs(): Record<'running' | 'finished' | 'canceled' | 'failed', number>
  /** Calls back on each change of any job's status. Returns the way to stop listening. */
  onJobStatusChange(listener: (job: AccessExecutionGraph) => void): () => void
  cancelJob(jobId: JobId): void
  reportClientHeartbeat(jobId: JobId, expiredTimestamp: number): void

  triggerSavepoint(jobId: JobId, options: SavepointOptions & { cancelJob?: boolean }): TriggerId
  stopWithSavepoint(jobId: JobId, options: SavepointOptions & { drain?: boolean }): TriggerId
  /** The value is the savepoint's location. Undefined for an unknown or expired trigger. */
  savepointStatus(jobId: JobId, triggerId: TriggerId): OperationResult<string> | undefined
  /** How the savepoint or stop that was last asked of a job that has not ended stands. */
  latestSavepoint(jobId: JobId): OperationResult<string> | undefined
  triggerCheckpoint(jobId: JobId, options: { triggerId?: TriggerId }): TriggerId
  /** The value is the checkpoint's id. */
  checkpointStatus(jobId: JobId, triggerId: TriggerId): OperationResult<number> | undefined
  disposeSavepoint(path: CallerPath): TriggerId
  disposalStatus(triggerId: TriggerId): OperationResult<null> | undefined

  /** Both throw Flink's `UnsupportedOperationException` unless the scheduler is the adaptive one. */
  requestJobResourceRequirements(jobId: JobId): JobResourceRequirements
  /** They apply once they are stored. */
  updateJobResourceRequirements(jobId: JobId, requirements: JobResourceRequirements): Promise<void>

  /** Fails a deployed task, by default the first. Throws `NoTaskToFailError` if there is none. */
  failTask(
    jobId: JobId,
    target: { vertexId?: JobVertexId; subtask?: number },
    failure: SerializedThrowable,
  ): void
}
