import { InvalidInputError } from './errors.js'
import { merged } from './merged.js'
import { namesOf } from './option-names.js'

/** Options as Flink holds them: text by key. */
export type Configuration = Readonly<Record<string, string>>

export interface OptionType<T> {
  /** Completes "expected ...". */
  readonly expected: string
  parse(text: string): T | undefined
}

export interface ConfigOption<T> {
  readonly key: string
  /** The key, then the older names that Flink still reads. */
  readonly keys: readonly string[]
  /** Throws `InvalidInputError` on a value that does not parse. */
  get(configuration: Configuration): T
  isSet(configuration: Configuration): boolean
}

/** Every option declared so far, once for each default: what is compared with Flink's own. */
export const DECLARED_OPTIONS = new Map<string, ConfigOption<unknown>>()

export function option<T, D extends T | undefined>(
  key: string,
  type: OptionType<T>,
  defaultValue: D,
): ConfigOption<T | D> {
  const names = namesOf(key)
  const declared: ConfigOption<T | D> = {
    key,
    keys: names,
    isSet: (configuration) => names.some((name) => configuration[name] !== undefined),
    get(configuration) {
      for (const name of names) {
        const text = configuration[name]
        if (text === undefined) continue
        const value = type.parse(text.trim())
        if (value !== undefined) return value
        throw new InvalidInputError(
          `Could not parse value '${text}' for key '${name}'. Expected ${type.expected}.`,
        )
      }
      return defaultValue
    },
  }
  DECLARED_OPTIONS.set(`${key}=${defaultValue}`, declared)
  return declared
}

/** `over` wins, even where it uses an option's older key and `base` the newer. */
export function layered(base: Configuration, over: Configuration): Configuration {
  const hidden: string[] = []
  for (const key of Object.keys(over)) {
    for (const name of namesOf(key))
      if (Object.hasOwn(base, name) && !Object.hasOwn(over, name)) hidden.push(name)
  }
  return merged(hidden.length > 0 ? without(base, hidden) : base, over)
}

export function without(configuration: Configuration, keys: readonly string[]): Configuration {
  return Object.fromEntries(Object.entries(configuration).filter(([key]) => !keys.includes(key)))
}

export const text: OptionType<string> = { expected: 'text', parse: (value) => value }

export const boolean: OptionType<boolean> = {
  expected: 'true or false',
  parse: (value) => (/^(true|false)$/i.test(value) ? value.toLowerCase() === 'true' : undefined),
}

export const JAVA_INT_MAX = 2 ** 31 - 1

export function integer(min = -JAVA_INT_MAX - 1, max = JAVA_INT_MAX): OptionType<number> {
  return {
    expected: `a whole number from ${min} to ${max}`,
    parse: (value) => (/^[+-]?\d+$/.test(value) ? decimal(min, max).parse(value) : undefined),
  }
}

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i

export function decimal(min: number, max = Number.MAX_VALUE): OptionType<number> {
  return {
    expected: `a number ${max === Number.MAX_VALUE ? `of at least ${min}` : `from ${min} to ${max}`}`,
    parse: (value) =>
      DECIMAL.test(value) && Number(value) >= min && Number(value) <= max
        ? Number(value)
        : undefined,
  }
}

/** Matches in any letter case, as Flink's enum options do. */
export function oneOf<const T extends string>(...names: readonly T[]): OptionType<T> {
  return {
    expected: `one of ${names.join(', ')}`,
    parse: (value) => names.find((name) => name.toLowerCase() === value.toLowerCase()),
  }
}

function unitTable(units: readonly (readonly [number, string])[]): Map<string, number> {
  return new Map(
    units.flatMap(([factor, labels]) => labels.split(',').map((l) => [l, factor] as const)),
  )
}

function parseAmount(value: string, units: Map<string, number>): number | undefined {
  const [, amount, unit = ''] = /^(\d+)\s*(\S*)$/.exec(value) ?? []
  const factor = units.get(unit.toLowerCase())
  const total = Math.floor(Number(amount) * (factor ?? Number.NaN))
  // Flink holds it in a long.
  return total <= 2 ** 63 ? total : undefined
}

const TIME_UNITS = unitTable([
  [86_400_000, 'd,day,days'],
  [3_600_000, 'h,hour,hours'],
  [60_000, 'min,m,minute,minutes'],
  [1000, 's,sec,secs,second,seconds'],
  [1, ',ms,milli,millis,millisecond,milliseconds'],
  [1e-3, 'µs,micro,micros,microsecond,microseconds'],
  [1e-6, 'ns,nano,nanos,nanosecond,nanoseconds'],
])

function parseIsoDuration(value: string): number | undefined {
  const match = /^P(?=.)(?:(\d+)D)?(?:T(?=.)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?)?$/i.exec(
    value,
  )
  if (!match) return undefined
  const [days = 0, hours = 0, minutes = 0, seconds = 0] = match
    .slice(1)
    .map((part) => Number(part ?? 0))
  return Math.round((((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000)
}

/** In milliseconds. */
export const duration: OptionType<number> = {
  expected: 'a duration such as "500 ms", "10 s" or "5 min"',
  parse: (value) => parseAmount(value, TIME_UNITS) ?? parseIsoDuration(value),
}

const SIZE_UNITS = unitTable([
  [1, ',b,bytes'],
  [2 ** 10, 'k,kb,kibibytes'],
  [2 ** 20, 'm,mb,mebibytes'],
  [2 ** 30, 'g,gb,gibibytes'],
  [2 ** 40, 't,tb,tebibytes'],
])

/** In bytes. */
export const memorySize: OptionType<number> = {
  expected: 'a size such as "512 mb" or "1 gb"',
  parse: (value) => parseAmount(value, SIZE_UNITS),
}

export const SENSITIVE_KEY =
  /password|secret|fs\.azure\.account\.key|apikey|api-key|auth-params|service-key|token|basic-auth|jaas\.config|http-headers|access-key|access\.key|accesskey/i

/** Hides the values that Flink hides. */
export function maskSecrets(configuration: Configuration): Configuration {
  return Object.fromEntries(
    Object.entries(configuration).map(([key, value]) => [
      key,
      SENSITIVE_KEY.test(key) ? '******' : value,
    ]),
  )
}
