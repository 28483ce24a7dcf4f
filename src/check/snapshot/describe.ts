import {
  isKeyed,
  type OperatorState,
  type Snapshot,
  type StateHandle,
  type StateMetaInfo,
  snapshotSize,
} from '../../checkpoint/snapshot.js'
import { formatSize } from '../../core/words.js'
import type { FoundSnapshot } from '../../storage/read-snapshot.js'

export interface SnapshotSummary {
  readonly path: string
  readonly writer: Snapshot['writer']
  readonly metadataVersion: number
  readonly checkpointId: number
  /** Null where the file does not say, like the two fields after it. */
  readonly kind: 'checkpoint' | 'savepoint' | null
  readonly format: string | null
  readonly postCheckpointAction: string | null
  readonly stateSize: number
}

export interface NamedStateSummary extends StateMetaInfo {
  readonly scope: 'keyed' | 'operator'
}

export function summarize({ snapshot, folder }: FoundSnapshot): SnapshotSummary {
  const { writer, metadataVersion, checkpointId, type } = snapshot
  const savepoint = type?.kind === 'savepoint' ? type : undefined
  return {
    path: folder.external,
    writer,
    metadataVersion,
    checkpointId,
    kind: type?.kind ?? null,
    format: savepoint?.format ?? null,
    postCheckpointAction: savepoint?.postCheckpointAction ?? null,
    stateSize: snapshotSize(snapshot),
  }
}

const HOW_TAKEN = new Map([
  ['SUSPEND', ', taken by a stop'],
  ['TERMINATE', ', taken by a stop with drain'],
])

/** "canonical savepoint 4, written by Flink (metadata version 6), 5.1 KB of state". */
export function summaryLine(summary: SnapshotSummary): string {
  const kind = [summary.format?.toLowerCase(), summary.kind ?? 'snapshot'].filter(Boolean).join(' ')
  const taken = HOW_TAKEN.get(summary.postCheckpointAction ?? '') ?? ''
  const writer = summary.writer === 'flink' ? 'Flink' : 'Flinklet'
  return `${kind} ${summary.checkpointId}${taken}, written by ${writer} (metadata version ${summary.metadataVersion}), ${formatSize(summary.stateSize)} of state`
}

export function handlesOf(operator: OperatorState): StateHandle[] {
  return operator.subtasks.flatMap((subtask) => subtask.handles)
}

export function isInFlight({ kind }: StateHandle): boolean {
  return kind === 'inputChannel' || kind === 'resultSubpartition'
}

/** Each named state once, however many subtasks have it. */
export function namedStates(operator: OperatorState): NamedStateSummary[] {
  const states = new Map<string, NamedStateSummary>()
  for (const handle of handlesOf(operator)) {
    const scope = isKeyed(handle) ? 'keyed' : 'operator'
    for (const state of handle.states ?? []) {
      const key = `${scope} ${state.name}`
      states.set(key, { scope, ...state, ...states.get(key) })
    }
  }
  return [...states.values()]
}

/** Whether the operator has named states beyond those that `namedStates` could read. */
export function hasUnreadStates(operator: OperatorState): boolean {
  return handlesOf(operator).some(
    ({ kind, states, statesIncomplete }) =>
      kind === 'managedKeyed' && (states === undefined || statesIncomplete === true),
  )
}

/** `LongSerializer`, from that class or from its snapshot's. */
export function serializerName(className: string): string {
  const parts = className.slice(className.lastIndexOf('.') + 1).split('$')
  const named = parts.map((part) => part.replace(/(Config)?Snapshot$/, ''))
  return named.findLast((part) => part !== '' && part !== 'Serializer') ?? className
}
