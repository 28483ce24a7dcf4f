import type { DeclineReason } from '../checkpoint/checkpoint-failure.js'
import type { StateFolder } from '../checkpoint/checkpoint-storage.js'
import type { OperatorState, SnapshotType, TaskStateSnapshot } from '../checkpoint/snapshot.js'
import type { Configuration } from '../core/configuration.js'
import type { SerializedThrowable } from '../core/errors.js'
import type { OperatorId } from '../core/ids.js'
import type { JobGraph } from '../graph/job-graph.js'
import type { VertexParallelism } from '../graph/parallelism.js'
import type { TaskManager } from './resource-manager.js'
import type { IoMetrics, TaskReading } from './task-reading.js'

export type { VertexParallelism }

/** One try at running one subtask. The same object is passed in both directions. */
export interface ExecutionAttempt {
  /** An index into `JobGraph.vertices`. */
  readonly vertexIndex: number
  readonly subtask: number
  readonly attemptNumber: number
  /** Where it was deployed. */
  readonly taskManager?: Pick<TaskManager, 'silentSince'>
}

export interface RestoredState {
  readonly checkpointId: number
  /** It is the savepoint of a stop, whose job went on to commit all that it holds. */
  readonly stopped?: boolean
  /** By the operator's id in this job. Subtasks are those of the snapshot's own parallelism. */
  readonly operators: ReadonlyMap<OperatorId, OperatorState>
}

/** One or more whole pipelined regions, whose blocking inputs have all finished. */
export interface Deployment {
  /** In topological order. */
  readonly tasks: readonly ExecutionAttempt[]
  /** For each vertex. It changes only on a rescale, once every task has ended. */
  readonly parallelism: readonly VertexParallelism[]
  readonly restored: RestoredState | undefined
}

export interface CheckpointRequest {
  readonly checkpointId: number
  readonly type: SnapshotType
  /** Every task that has not finished. Each must acknowledge or decline, unless it ends first. */
  readonly tasks: readonly ExecutionAttempt[]
  /** For tasks that write their own state files. */
  stateFolder(): StateFolder
}

export interface Accumulator {
  readonly name: string
  /** Flink's class name, such as `LongCounter`. */
  readonly type: string
  readonly value: number | string
}

/** The way back from tasks. Calls may come at any time; those about old attempts are ignored. */
export interface JobMasterGateway {
  /** INITIALIZING, RUNNING, then FINISHED; CANCELED answers `cancel`. */
  updateTaskState(
    task: ExecutionAttempt,
    state: 'INITIALIZING' | 'RUNNING' | 'FINISHED' | 'CANCELED',
  ): void
  /** `recoverable: false` fails the job whatever its restart strategy. */
  failTask(
    task: ExecutionAttempt,
    failure: SerializedThrowable,
    options?: { recoverable: boolean },
  ): void
  /**
   * With periodic checkpoints, a task at the end of its data says so and finishes only once a
   * checkpoint that it acknowledged after that is complete. One is triggered when all are there.
   */
  endOfData(task: ExecutionAttempt): void
  acknowledgeCheckpoint(
    task: ExecutionAttempt,
    checkpointId: number,
    state: TaskStateSnapshot,
  ): void
  declineCheckpoint(
    task: ExecutionAttempt,
    checkpointId: number,
    cause: SerializedThrowable,
    reason?: DeclineReason,
  ): void
  /** Every task and every blocking result is gone, as when the job's process dies. */
  failGlobally(failure: SerializedThrowable): void
}

/** The tasks of one job, simulated or executed. */
export interface TaskExecutorGateway {
  /** Whether completed checkpoints commit side effects, and so must be on disk first. */
  readonly commitsOnCheckpoint: boolean
  /** Called once, while the job is INITIALIZING. A failure ends the job. */
  initialize(done: (failure?: SerializedThrowable) => void): void
  deploy(deployment: Deployment): void
  /** Each task answers CANCELED, even one that has failed or that the gateway does not know. */
  cancel(tasks: readonly ExecutionAttempt[]): void
  /** In a stop (`postCheckpointAction`), tasks finish when the savepoint is complete. */
  triggerCheckpoint(request: CheckpointRequest): void
  /** As in Flink, not sent for a savepoint that leaves the job running. */
  notifyCheckpointComplete(checkpointId: number): void
  notifyCheckpointAborted(checkpointId: number): void
  /** Still answers for a subtask's latest attempt after that has ended. */
  ioMetrics(task: ExecutionAttempt): IoMetrics
  /** Rates and gauges as they are now, for the metrics routes. */
  measure?(): TaskReader
  /** Those of the given attempts, merged by name. */
  accumulators(tasks: readonly ExecutionAttempt[]): readonly Accumulator[]
  /** The job has ended, or the cluster is shutting down (SUSPENDED). Nothing is asked after it. */
  close(status: 'FINISHED' | 'CANCELED' | 'FAILED' | 'SUSPENDED'): void
}

/** How a job's functions reach the process that runs them. Only `runtime` reads `content`. */
export interface UserCode {
  readonly kind: string
  /** JSON, as it is stored with the job. */
  readonly content: unknown
}

export interface TaskExecutorContext {
  readonly jobGraph: JobGraph
  /** The job's options over the cluster's. */
  readonly configuration: Configuration
  /** Whether periodic checkpoints are on; see `endOfData`. */
  readonly checkpointing: boolean
  /** Undefined for a simulated job. */
  readonly code: UserCode | undefined
  readonly jobMaster: JobMasterGateway
}

export type TaskExecutorFactory = (context: TaskExecutorContext) => TaskExecutorGateway

/** Good for one instant. Undefined for an attempt that has not started, or has a successor. */
export type TaskReader = (task: ExecutionAttempt) => TaskReading | undefined
