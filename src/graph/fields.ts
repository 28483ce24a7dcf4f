import { InvalidInputError } from '../core/errors.js'

export type JsonSchema = Readonly<Record<string, unknown>>

/** Names a place in the plan. It is worked out only for an error. */
export type Where = () => string

/** Reads one JSON value and describes it, so that the parser and the schema cannot drift apart. */
export interface Field<T> {
  readonly schema: JsonSchema
  read(value: unknown, where: Where): T
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

function shown(value: unknown): string {
  if (Array.isArray(value)) return 'a list'
  if (isObject(value)) return 'an object'
  if (typeof value !== 'string') return String(value)
  return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}...` : value)
}

export function invalid(where: Where, problem: string): InvalidInputError {
  return new InvalidInputError(`Invalid plan: ${where()} ${problem}.`)
}

export function field<T>(
  schema: JsonSchema,
  expected: string,
  parse: (value: unknown, where: Where) => T | undefined,
): Field<T> {
  return {
    schema,
    read(value, where) {
      const parsed = parse(value, where)
      if (parsed === undefined) throw invalid(where, `must be ${expected}, not ${shown(value)}`)
      return parsed
    },
  }
}

export function described<T>(description: string, base: Field<T>): Field<T> {
  return { ...base, schema: { description, ...base.schema } }
}

export const string: Field<string> = field({ type: 'string' }, 'a string', (value) =>
  typeof value === 'string' ? value : undefined,
)

export const flag: Field<boolean> = field({ type: 'boolean' }, 'true or false', (value) =>
  typeof value === 'boolean' ? value : undefined,
)

export function isWhole(value: unknown, minimum: number, maximum: number): value is number {
  return Number.isInteger(value) && Number(value) >= minimum && Number(value) <= maximum
}

export function whole(minimum: number, maximum: number): Field<number> {
  return field(
    { type: 'integer', minimum, maximum },
    `a whole number from ${minimum} to ${maximum}`,
    (value) => (isWhole(value, minimum, maximum) ? value : undefined),
  )
}

/** Letter case and separators do not tell names apart. */
function folded(name: string): string {
  return name.toLowerCase().replace(/[-_ ]/g, '')
}

export function choice<const T extends string>(...names: readonly T[]): Field<T> {
  const byFolded = new Map(names.map((name) => [folded(name), name]))
  return field({ type: 'string', enum: names }, `one of ${names.join(', ')}`, (value) =>
    typeof value === 'string' ? byFolded.get(folded(value)) : undefined,
  )
}

export function list<T>(item: Field<T>): Field<T[]> {
  return field({ type: 'array', items: item.schema }, 'a list', (value, where) =>
    Array.isArray(value)
      ? Array.from(value, (each, index) => item.read(each, () => `${where()}[${index}]`))
      : undefined,
  )
}

export interface Shape<T> {
  readonly fields: { readonly [Key in keyof T]-?: Field<NonNullable<T[Key]>> }
  readonly required: readonly (keyof T & string)[]
  /** Names a member of the object at `where`. */
  path?(where: Where, key: string, value: Record<string, unknown>): string
}

/** Short names are too close to other words for a guess. */
const MIN_GUESSED_LENGTH = 7

/** One letter added, dropped or changed, or two neighbours swapped. */
function isMisspelling(word: string, name: string): boolean {
  if (name.length < MIN_GUESSED_LENGTH || Math.abs(word.length - name.length) > 1) return false
  let same = 0
  while (same < name.length && word[same] === name[same]) same++
  const [a, b] = [word.slice(same), name.slice(same)]
  const swapped = a.charAt(1) + a.charAt(0) + a.slice(2)
  return a.slice(1) === b || a === b.slice(1) || a.slice(1) === b.slice(1) || swapped === b
}

/**
 * A null counts as left out. An unknown member is dropped, unless it looks like a misspelt one:
 * dropping that would quietly give another job.
 */
export function record<T>({ fields, required, path }: Shape<T>): Field<T> {
  const entries = Object.entries<Field<unknown>>(fields)
  const exact = new Map(entries.map((entry) => [entry[0], entry]))
  const loose = new Map(entries.map((entry) => [folded(entry[0]), entry]))
  const properties = Object.fromEntries(entries.map(([name, { schema }]) => [name, schema]))
  return field({ type: 'object', required, properties }, 'an object', (value, where) => {
    if (!isObject(value)) return undefined
    const member = (key: string): Where => {
      return () => path?.(where, key, value) ?? `${where()}.${key}`
    }
    const result: Record<string, unknown> = {}
    for (const key of Object.keys(value)) {
      const given = value[key]
      if (given === null || given === undefined) continue
      const entry = exact.get(key) ?? loose.get(folded(key))
      if (!entry) {
        const word = folded(key)
        const meant = [...loose].find(([name]) => isMisspelling(word, name))?.[1][0]
        if (meant) throw invalid(member(key), `is not a field; the nearest is "${meant}"`)
        continue
      }
      const [name, reader] = entry
      if (name in result) throw invalid(member(name), 'is given twice, in two spellings')
      result[name] = reader.read(given, member(key))
    }
    for (const name of required) if (!(name in result)) throw invalid(member(name), 'is missing')
    return result as T
  })
}
