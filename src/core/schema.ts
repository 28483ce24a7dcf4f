// The one way to describe data: JSON Schema, with TypeBox's types. validate.ts enforces it.
import type * as Box from 'typebox'
import { duration as durationText } from './configuration.js'
import { type FieldPath, isObject, refuse, shown } from './field-error.js'
import { parseId } from './ids.js'

export type { Static, TSchema } from 'typebox'

type Frozen<T> = T extends object ? { readonly [Key in keyof T]: Frozen<T[Key]> } : T
/** Data as people write it, and as `read` returns it: "30 s" has become 30000. */
export type Written<S extends Box.TSchema> = Frozen<Box.Static<S>>
export type Parsed<S extends Box.TSchema> = Frozen<Box.StaticDecode<S>>
export type Converted<In, Out = In> = Box.TCodec<Box.TUnsafe<In>, Out>

// Symbols are left out of the published documents.
const OPTIONAL = Symbol('optional')
/** Completes "must be ..." where the keywords would say it badly. */
export const EXPECTED = Symbol('expected')
/** Brings a value into its one spelling before it is validated, and passes on what it cannot. */
export const TIDY = Symbol('tidy')
export type Tidy = (value: unknown, path: FieldPath) => unknown

type Json = Record<string, unknown>

const scalar =
  (type: string) =>
  (options?: Json): Json => ({ type, ...options })

const constructors = {
  String: scalar('string'),
  Integer: scalar('integer'),
  Number: scalar('number'),
  Boolean: scalar('boolean'),
  Null: scalar('null'),
  Unknown: (options?: Json): Json => ({ ...options }),
  Unsafe: (schema: Json): Json => ({ ...schema }),
  Literal: (value: unknown): Json => ({ type: typeof value, const: value }),
  Array: (items: Json, options?: Json): Json => ({ type: 'array', items, ...options }),
  Union: (anyOf: readonly Json[], options?: Json): Json => ({ anyOf, ...options }),
  Optional: (schema: Json): Json => ({ ...schema, [OPTIONAL]: true }),
  Object(properties: Readonly<Record<string, Json>>, options?: Json): Json {
    const required = Object.keys(properties).filter((key) => !(OPTIONAL in Object(properties[key])))
    return { type: 'object', ...(required.length > 0 && { required }), properties, ...options }
  },
}

/** TypeBox's own constructors make the same JSON, but importing them takes 200 ms. */
export const Type = constructors as unknown as Pick<typeof Box.Type, keyof typeof constructors>

/** A schema that the published documents list once, under this name, and refer to. */
export function named<S extends Box.TSchema>(title: string, schema: S): S {
  return { ...schema, title }
}

export function described<S extends Box.TSchema>(description: string, schema: S): S {
  return { description, ...schema }
}

export function expecting<S extends Box.TSchema>(expected: string, schema: S): S {
  return { ...schema, [EXPECTED]: expected }
}

/** `tidy` runs after the schema's own. */
export function tidying<S extends Box.TSchema>(schema: S, tidy: Tidy): S {
  const first = (schema as { [TIDY]?: Tidy })[TIDY] ?? ((value: unknown) => value)
  return { ...schema, [TIDY]: (value: unknown, path: FieldPath) => tidy(first(value, path), path) }
}

/** Text is parsed or refused. Any other value is for `schema` to judge. */
export function parsing<S extends Box.TSchema, Out>(
  expected: string,
  schema: S,
  parse: (text: string) => Out | undefined,
): Converted<Box.Static<S>, Out> {
  const tidy: Tidy = (value, path) =>
    typeof value === 'string'
      ? (parse(value.trim()) ?? refuse(path, `must be ${expected}, not ${shown(value)}`))
      : value
  return tidying(expecting(expected, schema), tidy) as never
}

/** An object that is published as `schema`, and that a reader of its own holds to it later. */
export function later<T = object>(schema: Box.TSchema): Box.TUnsafe<T> {
  return Type.Unsafe({ type: 'object', toJSON: () => schema })
}

export const ID_PATTERN = '^[0-9a-fA-F]{32}$'

/** A job, vertex, operator or trigger id. It is read in lower case. */
export const Id = tidying(
  expecting('32 hexadecimal digits', Type.String({ pattern: ID_PATTERN })),
  (value) => (typeof value === 'string' && parseId(value)) || value,
)

/** YAML and JSON have numbers and booleans where Flink has text. */
export const Scalar = tidying(
  expecting(
    'a string, a number or a boolean',
    Type.Union([Type.String(), Type.Number(), Type.Boolean()]),
  ),
  (value) => (typeof value === 'number' || typeof value === 'boolean' ? String(value) : value),
) as unknown as Converted<string | number | boolean, string>

export const flag = Type.Boolean()
export const text = (maxLength = 4096): Box.TString => Type.String({ minLength: 1, maxLength })
export const number = (minimum: number, maximum: number): Box.TNumber =>
  Type.Number({ minimum, maximum })
export const whole = (minimum: number, maximum = Number.MAX_SAFE_INTEGER): Box.TInteger =>
  Type.Integer({ minimum, maximum })

export function oneOf<const T extends string>(names: readonly T[]): Box.TUnsafe<T> {
  return Type.Unsafe({ type: 'string', enum: names })
}

/** Letter case and separators do not tell names apart. */
export const folded = (name: string): string => name.toLowerCase().replace(/[-_ ]/g, '')

/** As `oneOf`, in any spelling. */
export function choice<const T extends string>(names: readonly T[]): Box.TUnsafe<T> {
  const byFolded = new Map(names.map((name) => [folded(name), name]))
  return tidying(oneOf(names), (value) =>
    typeof value === 'string' ? (byFolded.get(folded(value)) ?? value) : value,
  )
}

/** Milliseconds, or text as in Flink's options. */
export function duration(minimum = 0): Converted<number | string, number> {
  const least = minimum > 0 ? `, at least ${minimum} ms` : ''
  const schema = Type.Union([whole(minimum, 1e12), Type.String()])
  return parsing(`milliseconds or ${durationText.expected}${least}`, schema, durationText.parse)
}

/** An object whose keys are data. */
export function mapOf<S extends Box.TSchema>(
  values: S,
): Converted<Record<string, Box.Static<S>>, Record<string, Box.StaticDecode<S>>> {
  return { type: 'object', additionalProperties: values } as never
}

export function withoutNulls(value: unknown): unknown {
  if (!isObject(value)) return value
  return Object.fromEntries(Object.entries(value).filter(([, item]) => (item ?? null) !== null))
}

export type Fields<P extends Box.TProperties, Required> = Box.TObject<{
  [Key in keyof P]: Key extends Required ? P[Key] : Box.TOptional<P[Key]>
}>

/** An object that has the `required` fields, and may have these others and unknown ones. */
export function partial<P extends Box.TProperties, Required extends keyof P = never>(
  properties: P,
  required: readonly Required[] = [],
): Fields<P, Required> {
  return { type: 'object', ...(required.length > 0 && { required }), properties } as never
}

/** As `partial`, but a null counts as left out, and a misspelt field is not passed over. */
export function record<P extends Box.TProperties, Required extends keyof P = never>(
  properties: P,
  required: readonly Required[] = [],
): Fields<P, Required> {
  return tidying({ ...partial(properties, required), additionalProperties: false }, withoutNulls)
}

export function nullable<T extends Box.TSchema>(schema: T): Box.TUnion<[T, Box.TNull]> {
  return Type.Union([schema, Type.Null()])
}
