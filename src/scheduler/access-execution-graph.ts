import type { CheckpointSettings, CheckpointStatsSnapshot } from '../checkpoint/checkpoint-stats.js'
import type { Configuration } from '../core/configuration.js'
import type { SerializedThrowable } from '../core/errors.js'
import type { JobId, JobVertexId, OperatorId } from '../core/ids.js'
import type { ExecutionState, JobStatus, StateCounts } from '../core/states.js'
import type { JobGraph } from '../graph/job-graph.js'
import type { JobType } from '../graph/plan.js'
import type { Accumulator, ExecutionAttempt } from '../taskmanager/gateway.js'
import type { IoMetrics } from '../taskmanager/task-reading.js'

// The read-only face of a job, running or archived. Views are built from these types alone.

export interface TaskManagerLocation {
  readonly id: string
  readonly host: string
  readonly dataPort: number
}

export interface AccessExecution extends ExecutionAttempt {
  readonly state: ExecutionState
  /** When each state was entered; 0 if it never was. */
  readonly timestamps: Readonly<Record<ExecutionState, number>>
  /** Undefined until it has a slot. */
  readonly location: TaskManagerLocation | undefined
  readonly failure: SerializedThrowable | undefined
  readonly ioMetrics: IoMetrics
}

export interface AccessExecutionVertex {
  readonly current: AccessExecution
  /** Oldest first, at most `jobmanager.execution.attempts-history-size`. */
  readonly priorAttempts: readonly AccessExecution[]
}

export interface AccessExecutionJobVertex {
  readonly id: JobVertexId
  readonly name: string
  readonly parallelism: number
  readonly maxParallelism: number
  readonly slotSharingGroupId: string
  /** Of the current attempts. */
  readonly stateCounts: Readonly<StateCounts>
  readonly subtasks: readonly AccessExecutionVertex[]
}

export interface ExceptionHistoryEntry {
  readonly failure: SerializedThrowable
  readonly timestamp: number
  /** Such as `Map (1/2) - execution #0`. Undefined for a global failure. */
  readonly taskName?: string
  readonly location?: TaskManagerLocation
}

export interface RootExceptionHistoryEntry extends ExceptionHistoryEntry {
  readonly concurrent: readonly ExceptionHistoryEntry[]
}

/** What the job was first restored from, operator by operator. */
export interface RestoreSummary {
  readonly checkpointId: number
  readonly externalPath: string
  /** Set for the savepoint of a stop with `drain`. */
  readonly drained?: true
  readonly operators: readonly {
    readonly operatorId: OperatorId
    readonly name?: string
    readonly uid?: string
    readonly outcome: 'restored' | 'new' | 'dropped'
    readonly stateSize: number
  }[]
}

/** What a job's `main` was called with. */
export interface JobProgram {
  readonly entryClass?: string
  readonly args: readonly string[]
}

export interface AccessExecutionGraph {
  readonly jobId: JobId
  readonly name: string
  readonly type: JobType
  readonly status: JobStatus
  /** When each status was last entered; 0 if it never was. */
  readonly timestamps: Readonly<Record<JobStatus, number>>
  /** The latest changes of status, oldest first. */
  readonly statusHistory: readonly { readonly status: JobStatus; readonly timestamp: number }[]
  /** Undefined only if the submitted graph did not compile. */
  readonly jobGraph: JobGraph | undefined
  /** The job's options over the cluster's. Not masked. */
  readonly configuration: Configuration
  /** Whether user code runs, or the load model stands in. */
  readonly executed: boolean
  /** Where the graph came from, if not straight from the caller. */
  readonly graphOrigin: string | undefined
  /** Only of a job that the cluster started from a jar. Not masked. */
  readonly program?: JobProgram
  /** In topological order. Empty while INITIALIZING and after a failed initialization. */
  readonly vertices: readonly AccessExecutionJobVertex[]
  /** Why the job is FAILING or FAILED. */
  readonly failure: SerializedThrowable | undefined
  /** Oldest first, at most `web.exception-history-size`. */
  readonly exceptionHistory: readonly RootExceptionHistoryEntry[]
  readonly numRestarts: number
  readonly numRescales: number
  /** Both undefined for a BATCH job, which has no checkpoint coordinator. */
  readonly checkpointSettings: CheckpointSettings | undefined
  readonly checkpointStats: CheckpointStatsSnapshot | undefined
  readonly restoredFrom: RestoreSummary | undefined
  /** Why the job is not making progress, such as "needs 16 slots, has 8". */
  readonly waitingReason: string | undefined
  /** The job's own metrics under Flink's names. Empty once it has ended. */
  readonly metrics: Readonly<Record<string, string>>
  /** Merged over the whole job, one vertex or one subtask. */
  accumulators(vertexIndex?: number, subtask?: number): readonly Accumulator[]
}
