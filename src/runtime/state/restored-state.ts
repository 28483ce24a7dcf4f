import { subtaskOfKeyGroup } from '../../checkpoint/key-groups.js'
import { type NamedState, repartitionOperatorState } from '../../checkpoint/state-assignment.js'
import { at } from '../../core/errors.js'
import type { LoadedOperatorState } from '../protocol.js'
import { keyGroupOf } from './keys.js'
import {
  type KeyedSnapshot,
  type KeyedTable,
  type ListsSnapshot,
  readHandle,
} from './snapshot-format.js'

/** The lists in which a source, a sink's committer and `executeAndCollect` keep their state. */
export const SPLITS = 'splits'
export const COMMITTABLES = 'committables'
export const COLLECTED = 'collected'
/** The list that says what a source reads. It is the same in every subtask, and each gets it. */
export const SOURCE_INPUT = '_source_input'

/** What one subtask of an operator starts with. It belongs to that subtask. */
export interface InitialState extends KeyedSnapshot, ListsSnapshot {
  /** False if the job starts without a snapshot, or the snapshot has nothing of this operator. */
  readonly restored: boolean
}

interface Target {
  readonly operatorName: string
  readonly parallelism: number
  readonly maxParallelism: number
}

export function emptyState(): InitialState {
  const watermark = Number.NEGATIVE_INFINITY
  return { restored: false, finished: false, watermark, tables: new Map(), lists: new Map() }
}

/** Reads an operator's state once, and deals it out to its new subtasks. */
export function assignState(state: LoadedOperatorState, target: Target): InitialState[] {
  const restored = state.subtasks.some(({ finished, handles }) => finished || handles.length > 0)
  const keyed: KeyedSnapshot[] = []
  const previous = Array.from(
    { length: state.parallelism },
    (): ListsSnapshot => ({ finished: false, lists: new Map() }),
  )
  for (const { index, finished, handles } of state.subtasks) {
    if (finished) previous[index] = { finished, lists: new Map() }
    for (const handle of handles) {
      if (handle.kind === 'managedKeyed') keyed.push(readHandle(handle, target.operatorName))
      else previous[index] = readHandle(handle, target.operatorName)
    }
  }
  const tables = assignKeys(keyed, target)
  // A window that any subtask has fired stays closed. After a drain, time starts over.
  const watermark = Math.max(...keyed.map((each) => each.watermark).filter(Number.isFinite))
  const input = previous.find(({ lists }) => lists.has(SOURCE_INPUT))?.lists.get(SOURCE_INPUT)
  const assigned = assignLists(previous, target.parallelism)
  if (input) for (const { lists } of assigned) lists.set(SOURCE_INPUT, input)
  return assigned.map((lists, subtask) => ({
    restored,
    watermark,
    tables: at(tables, subtask),
    ...lists,
    broadcast: broadcastFor(previous, subtask),
  }))
}

/** As in Flink, the old subtasks' copies are dealt out in turn. One that had finished has none. */
function broadcastFor(
  previous: readonly ListsSnapshot[],
  subtask: number,
): NonNullable<ListsSnapshot['broadcast']> {
  const maps =
    previous[subtask % previous.length]?.broadcast ??
    previous.find(({ broadcast }) => broadcast)?.broadcast
  return new Map(Array.from(maps ?? [], ([name, map]) => [name, new Map(map)]))
}

function assignKeys(
  snapshots: readonly KeyedSnapshot[],
  { parallelism, maxParallelism }: Target,
): Map<string, KeyedTable>[] {
  const assigned = Array.from({ length: parallelism }, () => new Map<string, KeyedTable>())
  for (const [name, { type, entries }] of snapshots.flatMap(({ tables }) => [...tables])) {
    for (const [key, value] of entries) {
      const keyGroup = keyGroupOf(key, maxParallelism)
      const tables = at(assigned, subtaskOfKeyGroup(maxParallelism, parallelism, keyGroup))
      const table = tables.get(name)
      if (table) table.entries.set(key, value)
      else tables.set(name, { type, entries: new Map([[key, value]]) })
    }
  }
  return assigned
}

function assignLists(previous: readonly ListsSnapshot[], parallelism: number): ListsSnapshot[] {
  if (previous.length === parallelism) return [...previous]
  const finished = previous.every((subtask) => subtask.finished)
  const named = previous.map((subtask): NamedState<unknown>[] =>
    // What `finish` has already reported must not reach a subtask that will report it again.
    subtask.finished && !finished
      ? []
      : Array.from(subtask.lists, ([name, items]) => ({ name, items, mode: 'SPLIT_DISTRIBUTE' })),
  )
  return repartitionOperatorState(named, parallelism).map((states) => ({
    finished,
    lists: new Map(states.map(({ name, items }) => [name, [...items]])),
  }))
}
