import { at } from '../core/errors.js'
import type { OperatorState, StateMetaInfo } from './snapshot.js'

/** One named operator state of one subtask. A broadcast state's items are its entries. */
export interface NamedState<T> {
  readonly name: string
  readonly mode: NonNullable<StateMetaInfo['mode']>
  readonly items: readonly T[]
}

/**
 * Deals one operator's state to its new subtasks, as Flink's round-robin repartitioner does. Call
 * it once for an operator, and index the result by subtask. Results share their arrays.
 * - Split state stays where it was, or on a rescale is cut into runs of nearly equal length.
 * - Union state goes whole to every subtask.
 * - Broadcast state is copied from the subtask of the same index, modulo the old parallelism, or
 *   from another if that one had finished.
 *
 * @param previous Each old subtask's states, by index; empty for one that had none or had finished.
 */
export function repartitionOperatorState<T>(
  previous: readonly (readonly NamedState<T>[])[],
  parallelism: number,
): NamedState<T>[][] {
  const assigned = Array.from({ length: parallelism }, (): NamedState<T>[] => [])
  let firstToFill = 0
  for (const parts of partsByName(previous)) {
    const [first] = parts.values()
    if (!first) continue
    if (first.mode === 'BROADCAST') {
      for (const [index, states] of assigned.entries())
        states.push(parts.get(index % previous.length) ?? first)
    } else if (first.mode === 'SPLIT_DISTRIBUTE' && parallelism === previous.length) {
      for (const [index, part] of parts) at(assigned, index).push(part)
    } else {
      const whole = { ...first, items: [...parts.values()].flatMap((part) => part.items) }
      if (first.mode === 'UNION') for (const states of assigned) states.push(whole)
      else firstToFill = split(whole, assigned, firstToFill)
    }
  }
  return assigned
}

function partsByName<T>(
  previous: readonly (readonly NamedState<T>[])[],
): Iterable<Map<number, NamedState<T>>> {
  const byName = new Map<string, Map<number, NamedState<T>>>()
  previous.forEach((states, index) => {
    for (const state of states) {
      const key = `${state.mode} ${state.name}`
      byName.set(key, (byName.get(key) ?? new Map()).set(index, state))
    }
  })
  return byName.values()
}

/** Returns the subtask that the next state starts with, so that remainders do not pile up. */
function split<T>(whole: NamedState<T>, assigned: NamedState<T>[][], firstToFill: number): number {
  const each = Math.floor(whole.items.length / assigned.length)
  const remainder = whole.items.length % assigned.length
  for (let turn = 0, taken = 0; taken < whole.items.length; turn++) {
    const items = whole.items.slice(taken, taken + each + (turn < remainder ? 1 : 0))
    at(assigned, (firstToFill + turn) % assigned.length).push({ ...whole, items })
    taken += items.length
  }
  return (firstToFill + remainder) % assigned.length
}

/**
 * Whether a task only passes on the end of its input, without running its operators. As in Flink
 * that takes a fully finished chain: a subtask that had finished alone runs again, with whatever
 * state it is dealt.
 */
export function isFinishedOnRestore(
  chain: readonly { readonly id: string }[],
  operators: ReadonlyMap<string, OperatorState> | undefined,
): boolean {
  return chain.some(({ id }) => operators?.get(id)?.fullyFinished === true)
}
