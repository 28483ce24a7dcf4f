import { copyRecord } from '../../streaming/data/copy.js'
import type { WindowContents, WindowDescriptor } from '../../streaming/program.js'
import type { Bags } from '../state/backend.js'
import type { KeyId } from '../state/keys.js'
import type { Operator } from './operator.js'
import { fieldReducer, returned } from './reductions.js'

/** Flink's name for it. */
export const WINDOW_STATE = 'window-contents'

/** How a window takes in records. The methods take over their arguments, except for `result`. */
export interface Contents {
  /** Whether user code changes the value in place, so that a snapshot must check it. */
  readonly unchecked: boolean
  first(record: unknown): unknown
  add(value: unknown, record: unknown): unknown
  merge(earlier: unknown, later: unknown): unknown
  result(value: unknown): unknown
  /** Its window is gone. */
  drop?(value: unknown): void
}

export function contentsOf(
  operator: Operator,
  { contents, keepsLast }: WindowDescriptor,
): Contents {
  if (contents.kind !== 'list') {
    const folded = foldOf(operator, contents)
    return keepsLast === undefined ? folded : latestOf(keepsLast, folded)
  }
  return keepsLast === undefined
    ? listOf(operator, operator.state.backend.bags({ name: WINDOW_STATE, type: 'LIST' }))
    : latestOf(keepsLast)
}

function foldOf(operator: Operator, contents: Exclude<WindowContents, { kind: 'list' }>): Contents {
  const { state } = operator
  // Copying a large accumulator for each record would make a window's cost quadratic.
  const admit = (result: unknown, given: unknown): unknown =>
    result === given ? result : state.admit(WINDOW_STATE, returned(operator, result, given))
  if (contents.kind === 'aggregate') {
    const { aggregate } = contents
    const add: Contents['add'] = (value, record) => admit(aggregate.add(record, value), value)
    return {
      unchecked: true,
      first(record) {
        const empty = state.admit(WINDOW_STATE, aggregate.createAccumulator())
        return state.admit(WINDOW_STATE, returned(operator, aggregate.add(record, empty), empty))
      },
      add,
      merge(earlier, later) {
        const merged = aggregate.merge?.(earlier, later)
        return admit(merged, merged === later ? later : earlier)
      },
      result: (value) => aggregate.getResult(state.admit(WINDOW_STATE, value)),
    }
  }
  if (contents.kind === 'reduce') {
    const add: Contents['add'] = (value, record) => {
      const result = returned(operator, contents.reduce(value, record), value)
      return result === value ? result : state.admit(WINDOW_STATE, result, copyRecord)
    }
    const result: Contents['result'] = (value) => state.admit(WINDOW_STATE, value, copyRecord)
    return { unchecked: true, first: (record) => record, add, merge: add, result }
  }
  const { first, combine } = fieldReducer(operator, contents)
  return { unchecked: false, first, add: combine, merge: combine, result: copyRecord }
}

function listOf(operator: Operator, bags: Bags): Contents {
  const add: Contents['add'] = (bag, record) => {
    bags.add(operator.key as KeyId, bag, record)
    return bag
  }
  return {
    unchecked: false,
    first: (record) => add(bags.create(), record),
    add,
    merge: (earlier, later) => bags.merge(operator.key as KeyId, earlier, later),
    result: (bag) => bags.read(operator.key as KeyId, bag).map(copyRecord),
    drop: (bag) => bags.drop(operator.key as KeyId, bag),
  }
}

/** Holds the records themselves, and folds the last `count` each time that the window fires. */
function latestOf(count: number, fold?: Contents): Contents {
  return {
    unchecked: false,
    first: (record) => [record],
    add(records, record) {
      ;(records as unknown[]).push(record)
      return records
    },
    merge: (earlier, later) => (earlier as unknown[]).concat(later),
    result(value) {
      const records = value as unknown[]
      records.splice(0, Math.max(0, records.length - count))
      const copies = records.map(copyRecord)
      if (!fold) return copies
      const first = fold.first(copies.shift())
      return fold.result(copies.reduce((sum, record) => fold.add(sum, record), first))
    },
  }
}

/** Flink's word for it, and what else shapes the stored value, since a restore refuses another. */
export function windowStateType({ contents, trigger, keepsLast, join }: WindowDescriptor): string {
  const { kind } = contents
  const folded = kind === 'list' ? 'LIST' : kind === 'aggregate' ? 'AGGREGATING' : 'REDUCING'
  const held = keepsLast ? 'EVICTING' : join ? 'JOINING' : folded
  return trigger ? `TRIGGERED_${held}` : held
}
