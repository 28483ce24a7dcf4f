import type { Field } from '../../streaming/functions.js'
import type { Reduction } from '../../streaming/program.js'
import { recordCopier } from '../shapes.js'
import type { KeyId } from '../state/keys.js'
import { describeValue } from '../unrecoverable.js'
import type { Behaviour } from './behaviour.js'
import { misuse } from './context.js'
import { oneByOne } from './one-by-one.js'
import type { Operator } from './operator.js'

/** Both methods take over their arguments, and return a value that is fit for state. */
interface Reducer {
  first(record: unknown): unknown
  combine(accumulated: unknown, record: unknown): unknown
}

type Row = Record<Field, number>
type FieldReduction = Exclude<Reduction, { kind: 'reduce' }>

const NUMERAL = /^\s*[-+]?(\d+(\.\d*)?|\.\d+)\s*$/

/** A CSV file's numbers are text, in which "9" comes after "10". */
function ordersDisagree(a: string, b: string): boolean {
  if (!NUMERAL.test(a) || !NUMERAL.test(b)) return false
  return a < b ? Number(a) > Number(b) : Number(a) < Number(b)
}

export function fieldReducer(operator: Operator, { kind, field }: FieldReduction): Reducer {
  const what = field === undefined ? 'a record' : `the field ${JSON.stringify(field)}`
  // As in Flink, position 0 of a plain value is that value.
  const isWhole = (record: unknown): boolean =>
    field === undefined || (field === 0 && (typeof record !== 'object' || record instanceof Date))
  // Typed as numbers; bigints add alike, and strings and dates compare alike.
  const read = (record: unknown): number => {
    const value: unknown = isWhole(record) ? record : (record as Row | undefined)?.[field as Field]
    if (typeof value === 'number' || typeof value === 'bigint') return value as number
    if (kind !== 'sum' && (typeof value === 'string' || value instanceof Date))
      return value as never
    throw misuse(operator, `cannot take the ${kind} of ${what} that is ${describeValue(value)}.`)
  }
  const write = (record: unknown, value: number): unknown => {
    if (isWhole(record)) return value
    ;(record as Row)[field as Field] = value
    return record
  }
  const refuseMix = (...values: unknown[]): never => {
    const found = values.map((value) => (value instanceof Date ? 'Date' : typeof value))
    throw misuse(
      operator,
      `cannot take the ${kind} of ${what} that is a ${found.join(' here and a ')} there.`,
    )
  }
  const add = (a: number, b: number): number => (typeof a === typeof b ? a + b : refuseMix(a, b))
  const isLess = (first: unknown, second: unknown): boolean => {
    const a = read(first)
    const b = read(second)
    if ((typeof a === 'string') !== (typeof b === 'string')) refuseMix(a, b)
    if (typeof a === 'string' && ordersDisagree(a, String(b))) {
      throw misuse(
        operator,
        `cannot take the ${kind} of ${what}: as text, "${a}" and "${b}" are in another order than as numbers. Convert them with Number(), or compare them in reduce.`,
      )
    }
    // As in Java, NaN is the highest, so that the order of the records does not matter.
    return a < b || (Number.isNaN(b) && !Number.isNaN(a))
  }
  const combiners: Record<typeof kind, Reducer['combine']> = {
    sum: (total, record) => write(total, add(read(total), read(record))),
    min: (low, record) => (isLess(record, low) ? write(low, read(record)) : low),
    max: (high, record) => (isLess(high, record) ? write(high, read(record)) : high),
    minBy: (low, record) => (isLess(record, low) ? record : low),
    maxBy: (high, record) => (isLess(high, record) ? record : high),
  }
  return { first: (record) => write(record, read(record)), combine: combiners[kind] }
}

/** What a function made of `before`. One that changes it and forgets to return it loses all so far. */
export function returned(operator: Operator, result: unknown, before: unknown): unknown {
  if (result !== undefined || before === undefined) return result
  throw misuse(operator, 'got undefined from its function, which must return the new value.')
}

/** Flink's name for it. */
export const REDUCTION_STATE = '_op_state'

/** A key's running result, for each record; in BATCH, only the last. */
export function reducing(operator: Operator, reduction: Reduction): Behaviour {
  const { state, task } = operator
  const results = state.backend.values({ name: REDUCTION_STATE, type: 'VALUE' })
  const copier = recordCopier()
  const copy = (value: unknown): unknown => copier.apply(value)
  const { first, combine }: Reducer =
    reduction.kind === 'reduce'
      ? {
          first: (record) => record,
          combine: (a, b) =>
            state.admit(REDUCTION_STATE, returned(operator, reduction.reduce(a, b), a), copy),
        }
      : fieldReducer(operator, reduction)
  const update = (record: unknown): unknown => {
    const key = operator.key as KeyId
    const previous = results.get(key)
    const known = previous !== undefined || results.has(key)
    const result = known ? combine(previous, record) : first(record)
    results.set(key, result)
    return result
  }
  if (!task.batch) return oneByOne(operator, update)
  // As in Flink, a timer at the end of time finds each key again.
  const ends = state.backend.timers('EVENT_TIME')
  return {
    process(record) {
      const key = operator.key as KeyId
      if (!results.has(key)) ends.add(key, Number.MAX_SAFE_INTEGER)
      update(record)
    },
    fireDue(watermark) {
      const timer = ends.takeDue(watermark)
      if (!timer) return false
      operator.timestamp = undefined
      operator.pass(results.get(timer.key))
      results.delete(timer.key)
      return true
    },
  }
}
