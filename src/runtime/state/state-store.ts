import { copyState, isPrimitive } from '../../streaming/data/copy.js'
import { describeValue, refusal, UnrecoverableError } from '../unrecoverable.js'
import type { KeyedState, StateBackend } from './backend.js'

/** One list of the whole subtask. */
interface ListSlot<T> {
  get(): T[]
  set(items: T[]): void
}

function labelOf(operatorName: string, name: string): string {
  return `state "${name}" of operator "${operatorName}"`
}

export function assertSameType(operatorName: string, state: KeyedState, stored: string): void {
  if (stored === state.type) return
  throw new UnrecoverableError(
    `The ${labelOf(operatorName, state.name)} is ${stored} state, and cannot be used as ${state.type} state.`,
  )
}

/** An operator's way to its backend, with the checks and the words that all backends share. */
export class StateStore {
  readonly backend: StateBackend
  readonly #operatorName: string

  constructor(operatorName: string, backend: StateBackend) {
    this.#operatorName = operatorName
    this.backend = backend
  }

  listSlot<T>(name: string): ListSlot<T> {
    const lists = this.backend.operatorLists
    if (!lists.has(this.checkedName(name))) lists.set(name, [])
    return {
      get: () => lists.get(name) as T[],
      set: (items) => void lists.set(name, items),
    }
  }

  dropList(name: string): void {
    this.backend.operatorLists.delete(name)
  }

  /** A copy to store. It refuses what is not plain data. */
  admit<T>(name: string, value: T, copy: (value: T) => T = copyState): T {
    if (isPrimitive(value)) return value
    try {
      return copy(value)
    } catch (error) {
      throw refusal(error, `The ${this.label(name)} cannot hold this value`)
    }
  }

  /** Such as `state "seen" of operator "dedupe"`. */
  label(name: string): string {
    return labelOf(this.#operatorName, name)
  }

  checkedName(name: string): string {
    if (typeof name === 'string') return name
    throw new UnrecoverableError(
      `Operator "${this.#operatorName}" asked for state by ${describeValue(name)}, not by a name.`,
    )
  }
}
