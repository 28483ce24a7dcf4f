// State is copied on the way in and on the way out: only these methods change it.

export interface ValueState<T> {
  value(): T | undefined
  /** `undefined` clears the state. */
  update(value: T | undefined): void
  clear(): void
}

export interface ListState<T> {
  readonly length: number
  get(): T[]
  add(value: T): void
  addAll(values: Iterable<T>): void
  update(values: Iterable<T>): void
  clear(): void
}

export interface MapState<K extends Key, V> {
  readonly size: number
  get(key: K): V | undefined
  put(key: K, value: V): void
  contains(key: K): boolean
  remove(key: K): void
  keys(): K[]
  values(): V[]
  entries(): [K, V][]
  isEmpty(): boolean
  clear(): void
}

/** A handle always acts on the current key, so it may be kept or asked for each time. */
export interface KeyedStateStore {
  valueState<T>(name: string): ValueState<T>
  listState<T>(name: string): ListState<T>
  mapState<K extends Key, V>(name: string): MapState<K, V>
}

export interface OperatorStateStore {
  /** One list for each subtask. A rescale deals the items of all lists out again. */
  operatorListState<T>(name: string): ListState<T>
}

export type ReadOnlyBroadcastState<K extends Key, V> = Omit<
  MapState<K, V>,
  'put' | 'remove' | 'clear'
>

export const STATE_KINDS = ['value', 'list', 'map', 'operatorList', 'broadcast'] as const
export const TTL_UPDATE_TYPES = ['OnCreateAndWrite', 'OnReadAndWrite'] as const

/** As in `valueState`, `listState`, `mapState`, `operatorListState` and `broadcastState`. */
export type StateKind = (typeof STATE_KINDS)[number]

export interface StateDeclaration {
  readonly kind: StateKind
  /** `flinklet check` asks it of every stored value, or of every item of a list or a map. */
  readonly accepts?: (value: unknown) => boolean
  /** A keyed value, or an item of a keyed list or map, is gone after this much processing time. */
  readonly ttlMs?: number
  /** What starts that time again. Default: `OnCreateAndWrite`. */
  readonly ttlUpdateType?: (typeof TTL_UPDATE_TYPES)[number]
}

/** All the named states of a function. It may use no other, so a restore can be proven. */
export type StateDeclarations = Readonly<Record<string, StateKind | StateDeclaration>>

export type KeyPart = string | number | bigint | boolean | null
export type Key = KeyPart | readonly Key[]
