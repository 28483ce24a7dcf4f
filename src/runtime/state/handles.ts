import { isPrimitive } from '../../streaming/data/copy.js'
import type { Key } from '../../streaming/functions.js'
import type { ListState, MapState, ValueState } from '../../streaming/state.js'
import { recordCopier } from '../shapes.js'
import type { ListTable } from './backend.js'
import { type KeyId, keyIdOf, keyOf } from './keys.js'
import type { StateStore } from './state-store.js'

/** What a function's handle on a state works on. */
export interface NamedState {
  readonly store: StateStore
  readonly name: string
  currentKey(): KeyId
}

/** Copies values on their way out of state. */
function reader(): <T>(value: T) => T {
  const copier = recordCopier()
  return (value) => (isPrimitive(value) ? value : (copier.apply(value) as typeof value))
}

export function valueState<T>({ store, name, currentKey }: NamedState): ValueState<T> {
  const table = store.backend.values<T>({ name, type: 'VALUE' })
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
  return listHandle(state, state.store.backend.lists({ name: state.name, type: 'LIST' }))
}

export function operatorListState<T>({ store, name }: NamedState): ListState<T> {
  const slot = store.listSlot<T>(name)
  const table: ListTable<T> = {
    get: slot.get,
    append(_, items) {
      for (const item of items) slot.get().push(item)
    },
    set: (_, items) => slot.set(items),
  }
  return listHandle({ store, name, currentKey: () => null }, table)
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
  const { store, name, currentKey } = state
  const table = store.backend.maps<V>({ name, type: 'MAP' })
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
