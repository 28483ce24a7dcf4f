import { copyRecord } from '../../streaming/data/copy.js'
import type { WindowContents } from '../../streaming/program.js'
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
}

export function contentsOf(operator: Operator, contents: WindowContents): Contents {
  const { state } = operator
  // Copying a large accumulator for each record would make a window's cost quadratic.
  const admit = (result: unknown, given: unknown): unknown =>
    result === given ? result : state.admit(WINDOW_STATE, returned(operator, result, given))
  if (contents.kind === 'list') return LIST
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

const LIST: Contents = {
  unchecked: false,
  first: (record) => [record],
  add(records, record) {
    ;(records as unknown[]).push(record)
    return records
  },
  /** The longer list takes in the shorter, or a session that keeps growing would be quadratic. */
  merge(...lists) {
    const [longer = [], shorter = []] = (lists as unknown[][]).sort((a, b) => b.length - a.length)
    for (const record of shorter) longer.push(record)
    return longer
  },
  result: (records) => (records as unknown[]).map(copyRecord),
}

export function windowStateType({ kind }: WindowContents): string {
  return kind === 'list' ? 'LIST' : kind === 'aggregate' ? 'AGGREGATING' : 'REDUCING'
}
