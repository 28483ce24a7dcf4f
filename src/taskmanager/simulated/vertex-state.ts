import { keyGroupCount, keyGroupRange } from '../../checkpoint/key-groups.js'
import {
  handlesSize,
  isKeyed,
  type OperatorState,
  type StateHandle,
  type StateMetaInfo,
  type StatePayload,
} from '../../checkpoint/snapshot.js'
import type { OperatorId } from '../../core/ids.js'
import { merged } from '../../core/merged.js'
import { isStateful } from '../../graph/plan.js'
import type { RestoredState, VertexParallelism } from '../gateway.js'
import type { VertexLoad } from './load.js'
import { EMPTY_PAYLOAD, readSource, type SavedSource } from './saved-load.js'
import type { ShapeOperator, VertexShape } from './vertex-shape.js'

/** What state without records takes: an offset for each key group, and a subtask's own list. */
const KEY_GROUP_BYTES = 8
const OPERATOR_STATE_BYTES = 256

const KEYED_STATES = [{ name: 'state', type: 'VALUE' }] as const
const OPERATOR_STATES = [{ name: 'state', mode: 'SPLIT_DISTRIBUTE' }] as const
const SOURCE_STATES = [{ name: 'SourceReaderState', mode: 'SPLIT_DISTRIBUTE' }] as const

/** The one named state of a simulated operator. */
export function simulatedState(keyed: boolean, source: boolean): StateMetaInfo {
  return keyed ? KEYED_STATES[0] : source ? SOURCE_STATES[0] : OPERATOR_STATES[0]
}

interface OperatorBytes {
  readonly operator: ShapeOperator
  /** Of all subtasks together; for keyed state, without the offsets. */
  bytes: number
}

interface StateSummary {
  readonly source: SavedSource | undefined
  readonly keyedBytes: number
  readonly operatorBytes: number
  readonly bySubtask: ReadonlyMap<number, readonly StateHandle[]>
  /** Those of which every subtask gets a share. */
  readonly union: readonly StateHandle[]
}

const summaries = new WeakMap<OperatorState, StateSummary>()

/** Reads every payload once, however many regions are restored from it. Throws on a damaged one. */
function summaryOf(state: OperatorState): StateSummary {
  const known = summaries.get(state)
  if (known) return known
  const handles = state.subtasks.flatMap((subtask) => subtask.handles)
  const summary = {
    source: handles.map(({ payload }) => payload && readSource(payload)).find(Boolean),
    keyedBytes: handlesSize(handles.filter(isKeyed)),
    operatorBytes: handlesSize(handles.filter(({ kind }) => kind.endsWith('Operator'))),
    bySubtask: new Map(state.subtasks.map((subtask) => [subtask.index, subtask.handles])),
    union: handles.filter(({ states }) => states?.some(({ mode }) => mode === 'UNION')),
  }
  summaries.set(state, summary)
  return summary
}

/** Throws unless the files are there that these subtasks would read, at every start anew. */
export function requireStateFiles(
  { operators }: VertexShape,
  restored: RestoredState | undefined,
  { subtasks, parallelism }: { readonly subtasks: readonly number[]; readonly parallelism: number },
): void {
  const checks = new Set<StateHandle['requireFiles']>()
  for (const { id } of operators) {
    const state = restored?.operators.get(id)
    if (!state) continue
    const { bySubtask, union } = summaryOf(state)
    const read = state.parallelism === parallelism ? subtasks : [...bySubtask.keys()]
    for (const handle of [...union, ...read.flatMap((index) => bySubtask.get(index) ?? [])])
      checks.add(handle.requireFiles)
  }
  for (const check of checks) check?.()
}

/** Checks the state of a vertex, and returns the position of its source if it has one. */
export function readVertexState(
  { operators }: VertexShape,
  restored: RestoredState | undefined,
): SavedSource | undefined {
  let found: SavedSource | undefined
  for (const { id, source } of operators) {
    const state = restored?.operators.get(id)
    const saved = state && summaryOf(state).source
    if (source) found ??= saved
  }
  return found
}

/** The size of the state of a vertex's operators. Each record brings a key, until all are there. */
export class VertexState {
  readonly #operators: readonly OperatorBytes[]
  /** The vertex's input when the sizes were last brought up to date. */
  #input = 0

  /** Whoever wrote the snapshot, its sizes carry on. */
  constructor(
    { operators }: VertexShape,
    restored: RestoredState | undefined,
    { parallelism, maxParallelism }: VertexParallelism,
  ) {
    this.#operators = operators
      .filter(({ node }) => isStateful(node))
      .map((operator) => {
        const state = restored?.operators.get(operator.id)
        const { keyedBytes = 0, operatorBytes = 0 } = state ? summaryOf(state) : {}
        const bytes = operator.node.keyed
          ? Math.max(0, keyedBytes - KEY_GROUP_BYTES * maxParallelism)
          : Math.max(operatorBytes || OPERATOR_STATE_BYTES * parallelism, parallelism)
        return { operator, bytes }
      })
  }

  keyedBytes(subtask: number, width: VertexParallelism): number {
    let sum = 0
    for (const { operator, bytes } of this.#operators)
      if (operator.node.keyed) sum += keyedHandle(operator, bytes, subtask, width).size
    return sum
  }

  grow(input: number, { keys, bytesPerKey }: VertexLoad): void {
    const added = Math.max(0, input - this.#input) * bytesPerKey
    this.#input = input
    for (const entry of this.#operators) {
      if (entry.operator.node.keyed)
        entry.bytes = Math.max(entry.bytes, Math.min(keys * bytesPerKey, entry.bytes + added))
    }
  }

  /** @param position Goes with the state of the vertex's sources. */
  handles(
    subtask: number,
    width: VertexParallelism,
    position: StatePayload = EMPTY_PAYLOAD,
  ): Map<OperatorId, StateHandle[]> {
    const handles = new Map<OperatorId, StateHandle[]>()
    for (const { operator, bytes } of this.#operators) {
      const payload = operator.source ? position : EMPTY_PAYLOAD
      const handle: StateHandle = operator.node.keyed
        ? keyedHandle(operator, bytes, subtask, width, payload)
        : {
            kind: 'managedOperator',
            size: slice(bytes, subtask, subtask + 1, width.parallelism),
            states: operator.source ? SOURCE_STATES : OPERATOR_STATES,
            payload,
          }
      handles.set(operator.id, [handle])
    }
    return handles
  }
}

/** The bytes of parts `from` up to `to`. All slices add up to the whole. */
function slice(bytes: number, from: number, to: number, parts: number): number {
  return Math.floor((bytes * to) / parts) - Math.floor((bytes * from) / parts)
}

function keyedHandle(
  { node }: ShapeOperator,
  bytes: number,
  subtask: number,
  { parallelism, maxParallelism }: VertexParallelism,
  payload = EMPTY_PAYLOAD,
): StateHandle {
  const keyGroups = keyGroupRange(maxParallelism, parallelism, subtask)
  const size =
    KEY_GROUP_BYTES * keyGroupCount(keyGroups) +
    slice(Math.round(bytes), keyGroups.start, keyGroups.end + 1, maxParallelism)
  const handle: StateHandle = {
    kind: 'managedKeyed',
    size,
    keyGroups,
    states: KEYED_STATES,
    payload,
  }
  return node.keySerializer ? merged(handle, { keySerializer: node.keySerializer }) : handle
}
