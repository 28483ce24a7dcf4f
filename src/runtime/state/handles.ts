import { isPrimitive } from '../../streaming/data/copy.js'
import type {
  Key,
  ListState,
  MapState,
  StateDeclaration,
  ValueState,
} from '../../streaming/state.js'
import type { RuntimeClock } from '../clock.js'
import { recordCopier } from '../shapes.js'
import type { KeyedState, ListTable, MapTable } from './backend.js'
import { heapMaps } from './heap-tables.js'
import { type KeyId, keyIdOf, keyOf } from './keys.js'
import type { StateStore } from './state-store.js'
import { Expiry, expiringLists, expiringMaps, expiringValues, unstamped } from './ttl.js'

/** What a function's handle on a state works on. */
export interface NamedState {
  readonly store: StateStore
  readonly name: string
  readonly declaration: StateDeclaration | undefined
  readonly clock: RuntimeClock
  currentKey(): KeyId
}

/** The backend's table, which `expiring` wraps if the state has a time-to-live. */
function keyedTable<Table>(
  { store: { backend }, name, declaration, clock }: NamedState,
  type: string,
  open: (state: KeyedState) => Table,
  expiring: (table: Table, expiry: Expiry) => Table,
): Table {
  if (declaration?.ttlMs === undefined) return open({ name, type })
  const state = { name, type, ttlMs: declaration.ttlMs }
  const updateType = declaration.ttlUpdateType
  return expiring(open(state), new Expiry({ backend, state, updateType, clock }))
}

/** Copies values on their way out of state. */
function reader(): <T>(value: T) => T {
  const copier = recordCopier()
  return (stored) => {
    const value = unstamped(stored)
    return isPrimitive(value) ? value : (copier.apply(value) as typeof value)
  }
}

export function valueState<T>(state: NamedState): ValueState<T> {
  const { store, name, currentKey } = state
  const table = keyedTable(state, 'VALUE', (own) => store.backend.values<T>(own), expiringValues)
  const copy = reader()
  return {
    value: () => copy(table.get(currentKey())),
    update(value) {
      if (value === undefined) table.delete(currentKey())
      else table.set(currentKey(), store.admit(name, value))
    },
    clear: () => void table.delete(currentKey()),
  }
}

export function listState<T>(state: NamedState): ListState<T> {
  const { backend } = state.store
  return listHandle(
    state,
    keyedTable(state, 'LIST', (own) => backend.lists<T>(own), expiringLists),
  )
}

export function operatorListState<T>(state: NamedState): ListState<T> {
  const slot = state.store.listSlot<T>(state.name)
  const table: ListTable<T> = {
    get: slot.get,
    append(_, items) {
      for (const item of items) slot.get().push(item)
    },
    set: (_, items) => slot.set(items),
  }
  return listHandle({ ...state, currentKey: () => null }, table)
}

function listHandle<T>({ store, name, currentKey }: NamedState, table: ListTable<T>): ListState<T> {
  const copy = reader()
  const admit = (value: T): T => store.admit(name, value)
  return {
    get length() {
      return table.get(currentKey()).length
    },
    get: () => table.get(currentKey()).map(copy),
    add: (value) => table.append(currentKey(), [admit(value)]),
    addAll: (values) => table.append(currentKey(), Array.from(values, admit)),
    update: (values) => table.set(currentKey(), Array.from(values, admit)),
    clear: () => table.set(currentKey(), []),
  }
}

export function mapState<K extends Key, V>(state: NamedState): MapState<K, V> {
  const { backend } = state.store
  return mapHandle(
    state,
    keyedTable(state, 'MAP', (own) => backend.maps<V>(own), expiringMaps),
  )
}

/** @param beforeChange Throws where the state may only be read. */
export function broadcastState<K extends Key, V>(
  state: NamedState,
  beforeChange: () => void,
): MapState<K, V> {
  const table = heapMaps(state.store.backend.broadcastMaps as Map<KeyId, Map<KeyId, V>>)
  const handle = mapHandle<K, V>({ ...state, currentKey: () => state.name }, table)
  const guarded =
    <Given extends unknown[]>(change: (...given: Given) => void) =>
    (...given: Given): void => {
      beforeChange()
      change(...given)
    }
  const { put, remove, clear } = handle
  return Object.assign(handle, {
    put: guarded(put),
    remove: guarded(remove),
    clear: guarded(clear),
  })
}

function mapHandle<K extends Key, V>(
  { store, name, currentKey }: NamedState,
  table: MapTable<V>,
): MapState<K, V> {
  const label = store.label(name)
  const copy = reader()
  const idOf = (key: K): KeyId => keyIdOf(key, label)
  const entries = (): Iterable<readonly [KeyId, V]> => table.entries(currentKey())
  return {
    get size() {
      return table.size(currentKey())
    },
    get: (key) => copy(table.get(currentKey(), idOf(key))),
    put: (key, value) => table.set(currentKey(), idOf(key), store.admit(name, value)),
    contains: (key) => table.has(currentKey(), idOf(key)),
    remove: (key) => table.delete(currentKey(), idOf(key)),
    keys: () => Array.from(entries(), ([id]) => keyOf(id) as K),
    values: () => Array.from(entries(), ([, value]) => copy(value)),
    entries: () => Array.from(entries(), ([id, value]) => [keyOf(id) as K, copy(value)]),
    isEmpty: () => table.isEmpty(currentKey()),
    clear: () => table.clear(currentKey()),
  }
}
