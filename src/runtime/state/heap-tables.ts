import type { Bags, ListTable, MapTable, Pane, PaneTable } from './backend.js'
import type { KeyId } from './keys.js'
import { Panes, type StoredPanes } from './panes.js'

// None of these keeps an empty list, map or set of panes, so a key that is done costs nothing.

export function heapLists<T>(lists: Map<KeyId, T[]>): ListTable<T> {
  const set = (key: KeyId, items: T[]): void => {
    if (items.length > 0) lists.set(key, items)
    else lists.delete(key)
  }
  return {
    get: (key) => lists.get(key) ?? [],
    append(key, items) {
      const list = lists.get(key)
      if (list) for (const item of items) list.push(item)
      else set(key, items)
    },
    set,
  }
}

export function heapMaps<V>(maps: Map<KeyId, Map<KeyId, V>>): MapTable<V> {
  return {
    get: (key, field) => maps.get(key)?.get(field),
    has: (key, field) => maps.get(key)?.has(field) ?? false,
    set(key, field, value) {
      const map = maps.get(key)
      if (map) map.set(field, value)
      else maps.set(key, new Map([[field, value]]))
    },
    delete(key, field) {
      const map = maps.get(key)
      if (map?.delete(field) && map.size === 0) maps.delete(key)
    },
    entries: (key) => maps.get(key) ?? [],
    size: (key) => maps.get(key)?.size ?? 0,
    isEmpty: (key) => !maps.has(key),
    clear: (key) => void maps.delete(key),
  }
}

export function sweepTable(
  table: Map<KeyId, unknown>,
  type: string,
  keep: (stored: unknown) => unknown,
): void {
  for (const [key, stored] of table) {
    let kept: unknown
    if (type === 'MAP') {
      const map = stored as Map<KeyId, unknown>
      sweepTable(map, 'VALUE', keep)
      if (map.size > 0) kept = map
    } else if (type === 'LIST') {
      const items = (stored as unknown[]).map(keep).filter((item) => item !== undefined)
      if (items.length > 0) kept = items
    } else kept = keep(stored)
    if (kept === undefined) table.delete(key)
    else if (kept !== stored) table.set(key, kept)
  }
}

export class HeapPanes implements PaneTable {
  readonly #byKey = new Map<KeyId, Panes>()
  /** The table of the snapshot, which is filled for each one. */
  readonly #stored: Map<KeyId, StoredPanes>
  readonly #check: ((value: unknown) => unknown) | undefined

  constructor(stored: Map<KeyId, StoredPanes>, check?: (value: unknown) => unknown) {
    this.#stored = stored
    this.#check = check
    for (const [key, panes] of stored) this.#byKey.set(key, Panes.restore(panes))
    stored.clear()
  }

  from(key: KeyId, end: number): Pane | undefined {
    return this.#byKey.get(key)?.from(end)
  }

  add(key: KeyId, pane: Pane): void {
    const known = this.#byKey.get(key)
    const panes = known ?? new Panes()
    panes.add(pane)
    if (!known) this.#byKey.set(key, panes)
  }

  update(): void {}

  delete(key: KeyId, pane: Pane): void {
    const panes = this.#byKey.get(key)
    panes?.remove(pane)
    if (panes?.empty) this.#byKey.delete(key)
  }

  store(): void {
    this.#stored.clear()
    for (const [key, panes] of this.#byKey) {
      const stored = panes.stored()
      this.#stored.set(key, stored)
      if (this.#check) for (const pane of stored.list) pane.value = this.#check(pane.value)
    }
  }
}

/** A bag is the array of its records. */
export const HEAP_BAGS: Bags = {
  create: () => [],
  add: (_, bag, record) => void (bag as unknown[]).push(record),
  merge(_, ...bags) {
    const [longer = [], shorter = []] = (bags as unknown[][]).sort((a, b) => b.length - a.length)
    for (const record of shorter) longer.push(record)
    return longer
  },
  read: (_, bag) => bag as unknown[],
  drop() {},
}
