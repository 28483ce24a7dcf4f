import { isObject, refuse } from '../core/field-error.js'
import { matchesName } from '../core/matches-name.js'
import { expecting, mapOf, Type, tidying } from '../core/schema.js'

const MAX_DEPTH = 16
const MAX_VALUES = 256

/**
 * An object asks for its fields and allows others, a list asks for each of its items somewhere,
 * `*` in text is any text, and null asks that the field be left out.
 */
export function matchesBody(pattern: unknown, value: unknown): boolean {
  if (pattern === null) return value === null || value === undefined
  if (Array.isArray(pattern))
    return (
      Array.isArray(value) && pattern.every((item) => value.some((each) => matchesBody(item, each)))
    )
  if (isObject(pattern)) {
    const fields = isObject(value) ? value : {}
    return Object.entries(pattern).every(([key, item]) =>
      matchesBody(item, Object.hasOwn(fields, key) ? fields[key] : undefined),
    )
  }
  // Flink reads "true" as true and "2" as 2, so a rule does not tell them apart either.
  const isPlain = value !== undefined && typeof value !== 'object'
  return isPlain && matchesName(String(pattern), String(value))
}

/** The part of a JSON body that a rule asks for. */
export const BODY_PATTERN = tidying(
  expecting('an object with the fields that the body must have', mapOf(Type.Unknown())),
  (pattern, path) => {
    let values = 0
    const measure = (value: unknown, depth: number): void => {
      if (depth > MAX_DEPTH || ++values > MAX_VALUES)
        refuse(path, `may have ${MAX_VALUES} values, nested ${MAX_DEPTH} deep`)
      if (typeof value !== 'object' || value === null) return
      for (const item of Object.values(value)) measure(item, depth + 1)
    }
    measure(pattern, 0)
    return pattern
  },
)
