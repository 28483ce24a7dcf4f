import { fieldName, nothingMore, userFunction } from './arguments.js'
import type { KeySelector, Reduction } from './program.js'
import type { Key } from './state.js'

type IndexOf<P> = P extends `${infer Index extends number}` ? Index : never

/** The properties of `T`, or the indexes of a tuple, whose values are `V`. */
type FieldOf<T, V> = [T] extends [readonly unknown[]]
  ? number extends T['length']
    ? T[number] extends V
      ? number
      : never
    : { [P in keyof T]: T[P] extends V ? IndexOf<P> : never }[number]
  : [T] extends [object]
    ? { [P in keyof T]-?: T[P] extends V ? P : never }[keyof T]
    : never

/** The field to aggregate, or none (or Flink's 0) where the record itself is a `V`. */
export type FieldArgument<T, V> = [T] extends [V] ? [position?: 0] : [field: FieldOf<T, V>]

export type Summable = number | bigint
export type Comparable = number | bigint | string | Date

export type KeyField<T> = FieldOf<T, Key> & keyof T

export function keySelector(key: unknown): KeySelector {
  const isField = typeof key === 'string' || typeof key === 'number'
  return isField ? fieldName('The key', key) : userFunction('The key selector', key)
}

export function fieldReduction(
  kind: Exclude<Reduction['kind'], 'reduce'>,
  [field, ...more]: readonly unknown[],
): Reduction {
  nothingMore(more, `${kind} takes one field. For several, use reduce.`)
  return field === undefined ? { kind } : { kind, field: fieldName(`The field of ${kind}`, field) }
}
