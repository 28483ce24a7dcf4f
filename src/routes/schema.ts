import type { TObject, TOptional, TSchema, TString, TUnsafe } from 'typebox'
import type { FlinkVersion } from '../core/flink-version.js'
import { named, oneOf, Type } from '../core/schema.js'
import { EXECUTION_STATES, JOB_STATUSES } from '../core/states.js'

export * from '../core/schema.js'

export const Empty = Type.Object({})
export const ErrorBody = named('ErrorBody', Type.Object({ errors: Type.Array(Type.String()) }))

/** A Java `double`, which Flink writes as the text "NaN" when it has no value. */
export const Double = Type.Union([Type.Number(), Type.Literal('NaN')])

/**
 * A body that the handler holds to this schema, as its format has words of its own for a fault. It
 * gets what the content type's parser made of it, or undefined if there was none.
 */
export function readByHandler(schema: TSchema): TUnsafe<unknown> {
  return Type.Unsafe({ ...JSON.parse(JSON.stringify(schema)), 'x-checked-by-handler': true })
}

/** An object with the same kind of value under each of these keys. */
export function fields<const K extends string, T extends TSchema>(
  keys: readonly K[],
  value: T,
): TObject<Record<K, T>> {
  return Type.Object(Object.fromEntries(keys.map((key) => [key, value])) as Record<K, T>)
}

/** A field that only one version of Flink has. */
export function only<T extends TSchema>(version: FlinkVersion, schema: T): TOptional<T> {
  return Type.Optional({ ...schema, description: `Only as Flink ${version}.` }) as TOptional<T>
}

export const JobStatusName = oneOf(JOB_STATUSES)
export const ExecutionStateName = oneOf(EXECUTION_STATES)

/** One of these names in any letter case, as Flink reads a query parameter. */
export function anyCaseOf(names: readonly string[]): TString {
  const anyCase = (name: string): string =>
    name.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`)
  return Type.String({
    pattern: `^(${names.map(anyCase).join('|')})$`,
    description: `One of: ${names.join(', ')}.`,
  })
}
