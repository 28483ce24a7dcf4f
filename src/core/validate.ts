import { Ajv, type ErrorObject } from 'ajv'
import { InvalidInputError } from './errors.js'
import { FieldError, type FieldFault, type FieldPath, isObject, shown } from './field-error.js'
import {
  type Converted,
  EXPECTED,
  type Parsed,
  type Static,
  TIDY,
  type Tidy,
  type TSchema,
} from './schema.js'

interface Keywords {
  readonly [TIDY]?: Tidy
  readonly [EXPECTED]?: string
  readonly type?: string
  readonly enum?: readonly unknown[]
  readonly anyOf?: readonly Keywords[]
  readonly items?: Keywords
  readonly properties?: Readonly<Record<string, Keywords>>
  readonly additionalProperties?: Keywords | boolean
  readonly minimum?: number
  readonly maximum?: number
  readonly minLength?: number
  readonly maxLength?: number
  readonly minItems?: number
  readonly maxItems?: number
}

const AJV_OPTIONS = {
  verbose: true,
  strict: false,
  strictNumbers: true,
  meta: false,
  validateSchema: false,
  validateFormats: false,
  // The first plan then takes 40 ms, and not 70.
  code: { optimize: false },
}
// Each compiles a schema on its first use, and keeps it.
const EXACT = new Ajv(AJV_OPTIONS)
const COERCING = new Ajv({ ...AJV_OPTIONS, coerceTypes: true })

interface ReadOptions {
  /** Where the value stands in its document. */
  readonly path?: FieldPath
  /** Reads "3" as a number, as Jackson and a query do. */
  readonly coerce?: boolean
}

/** Returns a tidy copy of `value` that fits the schema, or throws `FieldError`. */
export function read<S extends TSchema>(
  schema: S,
  value: unknown,
  { path = [], coerce }: ReadOptions = {},
): Parsed<S> {
  const copy = tidied(schema, value, path)
  const validate = (coerce ? COERCING : EXACT).compile(schema)
  if (validate(copy)) return copy as Parsed<S>
  // A union reports each of its branches and then itself. The deepest is the one that was meant.
  const faults = (validate.errors ?? []).map((issue) => faultOf(issue, path))
  throw new FieldError(faults.reduce((a, b) => (b.path.length >= a.path.length ? b : a)))
}

/** Adds what JSON Schema cannot say: `check` gets a value that fits, and refuses or completes it. */
export function checked<S extends TSchema, Out>(
  schema: S,
  check: (value: Parsed<S>, path: FieldPath) => Out,
): Converted<Static<S>, Out> {
  const tidy: Tidy = (value, path) => check(read(schema, value, { path }), path)
  return { ...schema, [TIDY]: tidy } as never
}

/** Runs a reader whose format has its own way to name a field. */
export function reworded<T>(word: (fault: FieldFault) => string, reader: () => T): T {
  try {
    return reader()
  } catch (error) {
    throw error instanceof FieldError ? new InvalidInputError(word(error.fault)) : error
  }
}

function tidied(schema: Keywords, given: unknown, path: FieldPath): unknown {
  const { [TIDY]: tidy, anyOf, items, properties = {}, additionalProperties: others } = schema
  const value = tidy ? tidy(given, path) : given
  const kind = Array.isArray(value) ? 'array' : typeof value
  const branch = anyOf?.find(({ type }) => type === kind)
  if (branch) return tidied(branch, value, path)
  if (items && Array.isArray(value))
    return Array.from(value, (item, index) => tidied(items, item, [...path, index]))
  if (schema.type !== 'object' || !isObject(value)) return value
  const copy = { ...value }
  for (const key of Object.keys(copy)) {
    const member = Object.hasOwn(properties, key) ? properties[key] : others
    if (typeof member === 'object' && copy[key] !== undefined)
      copy[key] = tidied(member, copy[key], [...path, key])
  }
  return copy
}

function faultOf(issue: ErrorObject, base: FieldPath): FieldFault {
  const { instancePath, keyword, params, data } = issue
  const schema = issue.parentSchema as Keywords
  const steps = instancePath.split('/').slice(1)
  const path = [...base, ...steps.map(stepOf)]
  if (keyword === 'required')
    return { issue, path: [...path, params.missingProperty], problem: 'is missing' }
  if (keyword === 'additionalProperties') {
    const known = Object.keys(schema.properties ?? {})
    const problem = `is no field here. Expected one of: ${known.join(', ')}`
    return { issue, path: [...path, params.additionalProperty], problem, known }
  }
  const given = keyword.endsWith('Items') ? (data as unknown[]).length : shown(data)
  return { issue, path, problem: `must be ${expected(schema)}, not ${given}` }
}

function stepOf(escaped: string): string | number {
  const isIndex = /^(0|[1-9]\d{0,6})$/.test(escaped)
  return isIndex ? Number(escaped) : escaped.replaceAll('~1', '/').replaceAll('~0', '~')
}

function expected(schema: Keywords): string {
  const { type, minimum, maximum, minLength = 0, maxLength, minItems = 0, maxItems } = schema
  const range = maximum === undefined ? '' : ` from ${minimum} to ${maximum}`
  if (schema[EXPECTED]) return schema[EXPECTED]
  if (schema.enum) return `one of ${schema.enum.join(', ')}`
  if (schema.anyOf) return schema.anyOf.map(expected).join(', or ')
  if (maxLength) return `text of ${minLength} to ${maxLength} characters`
  if (type === 'array') return maxItems ? `a list of ${minItems} to ${maxItems} items` : 'a list'
  if (type === 'boolean') return 'true or false'
  if (type === 'integer') return `a whole number${range}`
  return type === 'object' ? 'an object' : `a ${type}${range}`
}
