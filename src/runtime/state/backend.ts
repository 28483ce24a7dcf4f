import type { TimeDomain } from '../../streaming/functions.js'
import type { LoadedHandle } from '../protocol.js'
import type { KeyId } from './keys.js'

/**
 * Where one subtask of an operator keeps its state: on this heap, or in Flink's backends.
 *
 * A backend takes over the values that it is given, and hands out its own. A value may be changed
 * in place, but the change counts only once the value is stored again.
 */
export interface StateBackend {
  /** False if the job starts without a snapshot, or the snapshot has nothing of this operator. */
  readonly restored: boolean
  /** The operator's watermark in that snapshot. */
  readonly restoredWatermark: number
  /** The function's `finish` has run, and no record has come since. */
  finished: boolean
  values<V>(state: KeyedState): ValueTable<V>
  lists<T>(state: KeyedState): ListTable<T>
  maps<V>(state: KeyedState): MapTable<V>
  /** @param check Is given each value before it is written down, and returns what to write. */
  panes(state: KeyedState, check?: (value: unknown) => unknown): PaneTable
  /** For the values of that state's panes. */
  bags(state: KeyedState): Bags
  timers(domain: TimeDomain): Timers
  /** By name. They are in memory everywhere, and a rescale deals their items out again. */
  readonly operatorLists: Map<string, unknown[]>
  /** By name. They are in memory everywhere, and the same in every subtask. */
  readonly broadcastMaps: Map<string, Map<KeyId, unknown>>
  /**
   * Replaces each value, or each item of a list or a map, with what `keep` returns, and drops it
   * for undefined. A backend that cleans up by `ttlMs` needs none.
   */
  sweep?(state: KeyedState, keep: (stored: unknown) => unknown): void
  /** Brings what is stored up to date. It returns whatever the backend does not store itself. */
  snapshot(watermark: number): LoadedHandle[]
}

export interface KeyedState {
  readonly name: string
  /** Flink's word for it, such as VALUE or REDUCING. A restore refuses another. */
  readonly type: string
  /** The backend may drop an entry that has not been stored for this long. It need not hide it. */
  readonly ttlMs?: number | undefined
}

export interface ValueTable<V> {
  get(key: KeyId): V | undefined
  has(key: KeyId): boolean
  set(key: KeyId, value: V): void
  delete(key: KeyId): void
}

export interface ListTable<T> {
  get(key: KeyId): readonly T[]
  /** It does not read the list. */
  append(key: KeyId, items: T[]): void
  set(key: KeyId, items: T[]): void
}

/** Only `entries` needs a key's whole map in memory. */
export interface MapTable<V> {
  get(key: KeyId, field: KeyId): V | undefined
  has(key: KeyId, field: KeyId): boolean
  set(key: KeyId, field: KeyId, value: V): void
  delete(key: KeyId, field: KeyId): void
  entries(key: KeyId): Iterable<readonly [KeyId, V]>
  size(key: KeyId): number
  isEmpty(key: KeyId): boolean
  clear(key: KeyId): void
}

/** One open window of one key. */
export interface Pane {
  readonly start: number
  readonly end: number
  value: unknown
}

/** Each key's panes in order of their ends, which all differ. */
export interface PaneTable {
  /** The first that ends at `end` or later. */
  from(key: KeyId, end: number): Pane | undefined
  add(key: KeyId, pane: Pane): void
  /** Stores a pane again, after its value has changed. */
  update(key: KeyId, pane: Pane): void
  delete(key: KeyId, pane: Pane): void
}

/** Plain data that stands for a list of records. Only the `Bags` that made it can look inside. */
export type Bag = unknown

/** Lists that grow without being read. A bag changes in place, so its pane is to be stored again. */
export interface Bags {
  create(): Bag
  add(key: KeyId, bag: Bag, record: unknown): void
  /** The longer takes in the shorter, or a session that keeps growing would be quadratic. */
  merge(key: KeyId, first: Bag, second: Bag): Bag
  read(key: KeyId, bag: Bag): readonly unknown[]
  /** To be called when its pane is deleted. */
  drop(key: KeyId, bag: Bag): void
}

export interface Timer {
  readonly time: number
  readonly key: KeyId
}

/** Of one time domain. A key has at most one timer for a time. */
export interface Timers {
  /** Whether new timers are ignored. */
  sealed: boolean
  /** `Infinity` if there is none. */
  readonly nextTime: number
  add(key: KeyId, time: number): void
  delete(key: KeyId, time: number): void
  /** Removes the earliest timer, if it is due by then. */
  takeDue(now: number): Timer | undefined
}
