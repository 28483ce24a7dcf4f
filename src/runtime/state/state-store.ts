import type { KeyGroupRange } from '../../checkpoint/snapshot.js'
import { copyState, isPrimitive } from '../../streaming/data/copy.js'
import type { LoadedHandle } from '../protocol.js'
import { describeValue, refusal, UnrecoverableError } from '../unrecoverable.js'
import type { Slot } from './handles.js'
import type { KeyId } from './keys.js'
import type { InitialState } from './restored-state.js'
import { type KeyedTable, keyedHandle, listsHandle } from './snapshot-format.js'

/** All the state of one subtask of one operator. */
export class StateStore {
  readonly restored: boolean
  /** See `ListsSnapshot`. */
  finished: boolean
  readonly #operatorName: string
  readonly #tables: Map<string, KeyedTable>
  readonly #lists: Map<string, unknown[]>

  constructor(operatorName: string, initial: InitialState) {
    this.#operatorName = operatorName
    this.restored = initial.restored
    this.finished = initial.finished
    this.#tables = initial.tables
    this.#lists = initial.lists
  }

  /** The values themselves, by key. The caller copies whatever user code may keep. */
  table<V>(name: string, type: string): Map<KeyId, V> {
    const table = this.#tables.get(this.#checked(name)) ?? { type, entries: new Map() }
    if (table.type !== type) {
      throw new UnrecoverableError(
        `The ${this.label(name)} is ${table.type} state, and cannot be used as ${type} state.`,
      )
    }
    this.#tables.set(name, table)
    return table.entries as Map<KeyId, V>
  }

  keyedSlot<V>(name: string, type: string, currentKey: () => KeyId): Slot<V> {
    const entries = this.table<V>(name, type)
    return {
      label: this.label(name),
      admit: (value) => this.admit(name, value),
      get: () => entries.get(currentKey()),
      set(value) {
        if (value === undefined) entries.delete(currentKey())
        else entries.set(currentKey(), value)
      },
    }
  }

  listSlot<T>(name: string): Slot<T[]> {
    const lists = this.#lists
    if (!lists.has(this.#checked(name))) lists.set(name, [])
    return {
      label: this.label(name),
      admit: (value) => this.admit(name, value),
      get: () => lists.get(name) as T[],
      set: (items) => void lists.set(name, items ?? []),
    }
  }

  dropList(name: string): void {
    this.#lists.delete(name)
  }

  admit<T>(name: string, value: T, copy: (value: T) => T = copyState): T {
    if (isPrimitive(value)) return value
    try {
      return copy(value)
    } catch (error) {
      throw refusal(error, `The ${this.label(name)} cannot hold this value`)
    }
  }

  label(name: string): string {
    return `state "${name}" of operator "${this.#operatorName}"`
  }

  snapshot(keyGroups: KeyGroupRange, watermark: number): LoadedHandle[] {
    const handles: LoadedHandle[] = []
    if (this.#tables.size > 0) {
      handles.push(keyedHandle({ watermark, tables: this.#tables }, keyGroups))
    }
    if (this.#lists.size > 0 || this.finished) {
      handles.push(listsHandle({ finished: this.finished, lists: this.#lists }))
    }
    return handles
  }

  #checked(name: string): string {
    if (typeof name === 'string') return name
    throw new UnrecoverableError(
      `Operator "${this.#operatorName}" asked for state by ${describeValue(name)}, not by a name.`,
    )
  }
}
