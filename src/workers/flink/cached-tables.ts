import type { ListTable, MapTable, ValueTable } from '../../runtime/state/backend.js'
import type { KeyId } from '../../runtime/state/keys.js'
import type { Decoder } from '../../streaming/data/decoder.js'
import { Op } from './protocol.js'
import { CachedTable, settle } from './state-cache.js'

interface ValueEntry<V> {
  readonly key: KeyId
  value: V | undefined
  present: boolean
  /** Whether Flink has a value. */
  stored: boolean
  changed: boolean
}

export class CachedValues<V> extends CachedTable<ValueEntry<V>> implements ValueTable<V> {
  #changed: ValueEntry<V>[] = []

  get(key: KeyId): V | undefined {
    return this.entry(key).value
  }

  has(key: KeyId): boolean {
    return this.entry(key).present
  }

  set(key: KeyId, value: V): void {
    this.#change(key, value, true)
  }

  delete(key: KeyId): void {
    this.#change(key, undefined, false)
  }

  writeBack(): void {
    for (const entry of this.#changed) {
      if (entry.present) this.remote.put(Op.SET, entry.key).value(entry.value)
      else if (entry.stored) this.remote.put(Op.CLEAR, entry.key)
      entry.stored = entry.present
      entry.changed = false
    }
    this.#changed = []
  }

  protected read(key: KeyId, answer: Decoder | undefined): ValueEntry<V> {
    const present = answer?.value() === true
    const value = present ? (answer?.value() as V) : undefined
    return { key, value, present, stored: present, changed: false }
  }

  #change(key: KeyId, value: V | undefined, present: boolean): void {
    const entry = this.entry(key)
    if (entry.value !== value) settle(value)
    entry.value = value
    entry.present = present
    if (!entry.changed) this.#changed.push(entry)
    entry.changed = true
  }
}

/** Changes go to Flink at once, so a list that is never read is never here. */
export class CachedLists<T> extends CachedTable<{ items: T[] }> implements ListTable<T> {
  protected override holdsAll = false

  get(key: KeyId): readonly T[] {
    return this.entry(key).items
  }

  append(key: KeyId, items: T[]): void {
    this.cache.use()
    const known = this.byKey.get(key)?.items
    for (const item of items) {
      known?.push(item)
      this.remote.put(Op.APPEND, key).value(item)
    }
  }

  set(key: KeyId, items: T[]): void {
    const known = this.byKey.get(key)
    if (known) known.items = []
    this.remote.put(Op.CLEAR, key)
    this.append(key, items)
  }

  writeBack(): void {}

  protected read(_: KeyId, answer: Decoder | undefined): { items: T[] } {
    const items: T[] = []
    while (answer?.value()) items.push(answer.value() as T)
    return { items }
  }
}

/** Stored with its `order`, so that a map's entries come in the order they were added, as they do locally. */
interface Cell<V> {
  readonly order: number
  value: V
  stored: boolean
  changed: boolean
}

interface MapEntry<V> {
  readonly key: KeyId
  /** Null for a field that is known to be absent from a map that is not whole. */
  cells: Map<KeyId, Cell<V> | null>
  whole: boolean
  nextOrder: number
}

/** Of a large map, only the fields that are asked for are here. */
export class CachedMaps<V> extends CachedTable<MapEntry<V>> implements MapTable<V> {
  readonly #changed = new Set<MapEntry<V>>()

  get(key: KeyId, field: KeyId): V | undefined {
    return this.#cell(this.entry(key), field)?.value
  }

  has(key: KeyId, field: KeyId): boolean {
    return Boolean(this.#cell(this.entry(key), field))
  }

  set(key: KeyId, field: KeyId, value: V): void {
    const entry = this.entry(key)
    const cell = entry.cells.get(field)
    settle(value)
    // Of a map that is not whole, Flink may have the field. Asking would cost more than it saves.
    const stored = !entry.whole
    if (cell) Object.assign(cell, { value, changed: true })
    else entry.cells.set(field, { order: entry.nextOrder++, value, stored, changed: true })
    this.#changed.add(entry)
  }

  delete(key: KeyId, field: KeyId): void {
    const { cells, whole } = this.entry(key)
    const cell = cells.get(field)
    if (cell?.stored || (cell === undefined && !whole)) this.remote.put(Op.REMOVE, key).value(field)
    if (whole) cells.delete(field)
    else cells.set(field, null)
  }

  entries(key: KeyId): [KeyId, V][] {
    const entry = this.entry(key)
    if (!entry.whole) {
      this.#store(entry)
      const out = this.remote.put(Op.LOAD, true)
      for (const operand of [1, key]) out.value(operand)
      Object.assign(entry, this.read(key, this.cache.line.ask()))
    }
    return Array.from(entry.cells, ([field, cell]) => [field, (cell as Cell<V>).value])
  }

  size(key: KeyId): number {
    return this.#count(key, Number.POSITIVE_INFINITY)
  }

  isEmpty(key: KeyId): boolean {
    return this.#count(key, 1) === 0
  }

  clear(key: KeyId): void {
    Object.assign(this.entry(key), this.read(key, undefined))
    this.remote.put(Op.CLEAR, key)
  }

  writeBack(): void {
    for (const entry of this.#changed) this.#store(entry)
  }

  protected read(key: KeyId, answer: Decoder | undefined): MapEntry<V> {
    const cells: [KeyId, Cell<V>][] = []
    while (answer?.value()) {
      const [order, value] = answer.value() as [number, V]
      cells.push([answer.value() as KeyId, { order, value, stored: true, changed: false }])
    }
    cells.sort(([, a], [, b]) => a.order - b.order)
    const whole = answer?.value() !== false
    // The highest order may be among the fields that were left out, and the clock is above it.
    const nextOrder = whole ? (cells.at(-1)?.[1].order ?? 0) + 1 : Date.now() * 1000
    return { key, cells: new Map(cells), whole, nextOrder }
  }

  #cell({ key, cells, whole }: MapEntry<V>, field: KeyId): Cell<V> | null | undefined {
    if (!whole && !cells.has(field)) {
      const answer = this.remote.ask(Op.FIELD, key, field)
      const [order, value] = answer.value() ? (answer.value() as [number, V]) : []
      const found = order !== undefined
      cells.set(field, found ? { order, value: value as V, stored: true, changed: false } : null)
    }
    return cells.get(field)
  }

  #count(key: KeyId, most: number): number {
    const entry = this.entry(key)
    if (entry.whole) return entry.cells.size
    this.#store(entry)
    return this.remote.ask(Op.COUNT, key, most).value() as number
  }

  #store(entry: MapEntry<V>): void {
    if (!this.#changed.delete(entry)) return
    for (const [field, cell] of entry.cells) {
      if (!cell?.changed) continue
      this.remote.putField(entry.key, field, [cell.order, cell.value])
      cell.stored = true
      cell.changed = false
    }
  }
}
