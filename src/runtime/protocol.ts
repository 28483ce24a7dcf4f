import type { StateFolder } from '../checkpoint/checkpoint-storage.js'
import type { OperatorState, SnapshotType, StateHandle } from '../checkpoint/snapshot.js'
import type { Configuration } from '../core/configuration.js'
import type { SerializedThrowable } from '../core/errors.js'
import type { FileSegment } from '../core/file-segment.js'
import type { OperatorId } from '../core/ids.js'
import type { JobGraph } from '../graph/job-graph.js'
import type { CollectChunk, JobProgram } from '../streaming/program.js'

// Commands and events mirror the task gateway, and survive a structured clone.

export interface TaskId {
  readonly vertexIndex: number
  readonly subtask: number
  readonly attemptNumber: number
}

/** A state handle as plain data. */
export interface LoadedHandle extends Pick<StateHandle, 'kind' | 'size' | 'keyGroups' | 'states'> {
  /** Empty if the handle has no payload. */
  readonly format: string
  /** Or where they are. */
  readonly bytes: Uint8Array | FileSegment
}

export interface LoadedOperatorState extends Pick<OperatorState, 'parallelism' | 'fullyFinished'> {
  readonly subtasks: readonly {
    readonly index: number
    readonly finished: boolean
    readonly handles: readonly LoadedHandle[]
  }[]
}

export interface DeployCommand {
  readonly type: 'deploy'
  readonly tasks: readonly TaskId[]
  readonly parallelism: readonly { readonly parallelism: number; readonly maxParallelism: number }[]
  /** Every subtask of each operator that is deployed; the runtime picks each task's share. */
  readonly restored:
    | {
        readonly checkpointId: number
        /** It is the savepoint of a stop. */
        readonly stopped?: boolean | undefined
        readonly operators: ReadonlyMap<OperatorId, LoadedOperatorState>
      }
    | undefined
}

export type OutputStream = 'print' | 'collect'

export type RuntimeCommand =
  | DeployCommand
  | { readonly type: 'cancel'; readonly tasks: readonly TaskId[] }
  | {
      readonly type: 'triggerCheckpoint'
      readonly checkpointId: number
      readonly snapshotType: SnapshotType
      /** Without it, all state goes with the acknowledgements. */
      readonly stateFolder?: StateFolder
      readonly tasks: readonly TaskId[]
    }
  | { readonly type: 'checkpointComplete' | 'checkpointAborted'; readonly checkpointId: number }
  /** The reader has this chunk of collected records, and all before it. */
  | { readonly type: 'collectConfirmed'; readonly epoch: string; readonly sequence: number }
  /** While a stream is paused, its sinks take no more records. */
  | { readonly type: 'pauseOutput'; readonly stream: OutputStream; readonly paused: boolean }

export interface AccumulatorValue {
  readonly name: string
  /** LongCounter, DoubleCounter, DoubleMinimum or DoubleMaximum. */
  readonly type: string
  readonly value: number
}

/** Counted from the start of the attempt. Records and bytes are those that cross vertices. */
export interface IoMetrics {
  readonly readRecords: number
  readonly writeRecords: number
  readonly readBytes: number
  readonly writeBytes: number
  readonly busyMs: number
  readonly idleMs: number
  readonly backPressuredMs: number
}

export interface TaskReport {
  readonly task: TaskId
  readonly io: IoMetrics
  /** What the task's source has emitted, which `io` leaves out when it stays in the chain. */
  readonly sourceRecords: number
  /** What its window has dropped, if it has one. A window always heads its chain. */
  readonly lateRecords?: number | undefined
  /** Of the input, or of a source's output. `-Infinity` before the first, `Infinity` at the end. */
  readonly watermark: number
  readonly accumulators: readonly AccumulatorValue[]
}

export type RuntimeEvent =
  | {
      readonly type: 'taskState'
      readonly task: TaskId
      readonly state: 'INITIALIZING' | 'RUNNING' | 'FINISHED' | 'CANCELED'
    }
  | {
      readonly type: 'taskFailed'
      readonly task: TaskId
      readonly failure: SerializedThrowable
      readonly recoverable: boolean
    }
  | { readonly type: 'endOfData'; readonly task: TaskId }
  | {
      readonly type: 'acknowledge'
      readonly task: TaskId
      readonly checkpointId: number
      readonly operators: ReadonlyMap<OperatorId, readonly LoadedHandle[]>
      readonly finished: boolean
      readonly syncDurationMs: number
      readonly alignmentDurationMs: number
      readonly startDelayMs: number
    }
  /** Its state could not be written. */
  | {
      readonly type: 'decline'
      readonly task: TaskId
      readonly checkpointId: number
      readonly failure: SerializedThrowable
    }
  /** Four times a second for live tasks, and for each task just before it ends. */
  | { readonly type: 'report'; readonly tasks: readonly TaskReport[] }
  /** Whole lines, each with its newline. */
  | { readonly type: 'print'; readonly text: string }
  | { readonly type: 'collect'; readonly chunk: CollectChunk }

export interface JobRuntimeOptions {
  readonly jobGraph: JobGraph
  readonly program: JobProgram
  /** The job's options over the cluster's. */
  readonly configuration: Configuration
  /** Whether periodic checkpoints are on. */
  readonly checkpointing: boolean
  /** Never called from inside `handle`; it may itself call `handle`. */
  emit(event: RuntimeEvent): void
}

export interface Runtime {
  handle(command: RuntimeCommand): void
  /** Cancels what still runs, and resolves when user code has been closed. No event follows. */
  close(): Promise<void>
}
