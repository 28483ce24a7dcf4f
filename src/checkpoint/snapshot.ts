import type { FileSegment } from '../core/file-segment.js'
import type { OperatorId } from '../core/ids.js'

export type SavepointFormat = 'CANONICAL' | 'NATIVE'

export type SnapshotType =
  | { readonly kind: 'checkpoint' }
  | {
      readonly kind: 'savepoint'
      readonly format: SavepointFormat
      /** SUSPEND is a stop, TERMINATE a stop with drain. */
      readonly postCheckpointAction: 'NONE' | 'SUSPEND' | 'TERMINATE'
    }

/** Both ends are included. */
export interface KeyGroupRange {
  readonly start: number
  readonly end: number
}

/** What a snapshot reveals of one named state. */
export interface StateMetaInfo {
  readonly name: string
  /** VALUE, LIST, MAP, TIMERS, ... for keyed state. */
  readonly type?: string
  /** How operator state is dealt out on restore. */
  readonly mode?: 'SPLIT_DISTRIBUTE' | 'UNION' | 'BROADCAST'
  /** Class names by role, in snapshots that Flink wrote. */
  readonly serializers?: Readonly<Record<string, string>>
}

/** Bytes that only their writer can read. Snapshots that Flink wrote have none. */
export interface StatePayload {
  /** The writer and its version, such as `simulated/1`. */
  readonly format: string
  /** May read a file, and throws if that is missing or damaged. */
  read(): Uint8Array
  /** Present if the bytes are in a file, which whoever needs them should read itself. */
  locate?(): FileSegment
}

/** A state file that Flink's `_metadata` names. */
export interface StateFile {
  /** Absolute, or relative to the folder of `_metadata`. */
  readonly path: string
  readonly relative: boolean
  /** Where the handle's part of it ends. */
  readonly size: number
}

export interface StateHandle {
  readonly kind:
    | 'managedKeyed'
    | 'rawKeyed'
    | 'managedOperator'
    | 'rawOperator'
    | 'inputChannel'
    | 'resultSubpartition'
  /** In bytes. For a simulated task, the modelled size and not that of its payload. */
  readonly size: number
  readonly keyGroups?: KeyGroupRange
  /** Undefined where the names cannot be read. */
  readonly states?: readonly StateMetaInfo[]
  /** More states follow those listed, behind a serializer that cannot be read past. */
  readonly statesIncomplete?: boolean
  readonly payload?: StatePayload
  /** Which backends can read keyed state that Flink wrote. */
  readonly keyedLayout?: 'canonical' | 'heap' | 'incremental' | 'changelog'
  readonly keySerializer?: string
  /** In-flight data: the input gates or result partitions that it belongs to. */
  readonly channelIndexes?: readonly number[]
  readonly files?: readonly StateFile[]
  /** Throws `FlinkError` if a file that restoring this handle would read is gone or damaged. */
  readonly requireFiles?: () => void
}

export interface SubtaskState {
  readonly index: number
  readonly finished: boolean
  readonly handles: readonly StateHandle[]
}

export interface OperatorState {
  readonly operatorId: OperatorId
  readonly name?: string
  readonly uid?: string
  readonly parallelism: number
  readonly maxParallelism: number
  readonly fullyFinished: boolean
  /** Undefined if the operator has no coordinator state. */
  readonly coordinatorStateSize?: number
  /** Empty if the operator is fully finished or its whole chain is stateless. */
  readonly subtasks: readonly SubtaskState[]
}

/**
 * What one task adds to a checkpoint. As in Flink, one at the end of its data keeps its state all the
 * same, and a restore runs it again: it may have output to commit.
 */
export interface TaskStateSnapshot {
  /** Operators without state may be left out. */
  readonly operators: ReadonlyMap<OperatorId, readonly StateHandle[]>
  readonly syncDurationMs?: number
  readonly alignmentDurationMs?: number
  readonly startDelayMs?: number
}

/** A checkpoint or savepoint, whoever wrote it. */
export interface Snapshot {
  readonly writer: 'flinklet' | 'flink'
  /** The version of the writer's `_metadata` format. */
  readonly metadataVersion: number
  readonly checkpointId: number
  /** Undefined before version 4 of Flink's format. */
  readonly type?: SnapshotType
  /** In file order. */
  readonly operators: readonly OperatorState[]
  /** Names of the master hooks that have state. */
  readonly masterStates: readonly string[]
}

/** The version of the `_metadata` that Flinklet writes. */
export const FLINKLET_METADATA_VERSION = 1

export function isStop(type: SnapshotType): boolean {
  return type.kind === 'savepoint' && type.postCheckpointAction !== 'NONE'
}

export function handlesSize(handles: readonly StateHandle[]): number {
  return handles.reduce((sum, handle) => sum + handle.size, 0)
}

export function operatorStateSize(operator: OperatorState): number {
  return operator.subtasks.reduce(
    (sum, subtask) => sum + handlesSize(subtask.handles),
    operator.coordinatorStateSize ?? 0,
  )
}

export function snapshotSize(snapshot: Snapshot): number {
  return snapshot.operators.reduce((sum, operator) => sum + operatorStateSize(operator), 0)
}

/** Whether dropping the operator would lose something. In-flight data counts. */
export function hasState(operator: OperatorState): boolean {
  return (
    operator.coordinatorStateSize !== undefined ||
    operator.subtasks.some((subtask) => subtask.handles.length > 0)
  )
}

export function isKeyed(handle: StateHandle): boolean {
  return handle.kind === 'managedKeyed' || handle.kind === 'rawKeyed'
}
