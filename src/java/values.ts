import { InvalidInputError } from '../core/errors.js'
import { JavaEnum, JavaObject, type JavaValue } from './java-value.js'

/** Options nest a list in a map at most. */
const MAX_OPTION_DEPTH = 3
/** Back references let a short stream describe a vast text. */
const MAX_CONFIGURATION_CHARS = 16 * 2 ** 20

export function malformed(problem: string): InvalidInputError {
  return new InvalidInputError(problem, 'java.io.InvalidObjectException')
}

/** Follows fields, and gives null where one is missing. */
export function field(value: JavaValue, ...path: readonly string[]): JavaValue {
  let found = value
  for (let index = 0; index < path.length; index++) {
    if (!(found instanceof JavaObject)) return null
    found = found.get(path[index] as string)
  }
  return found
}

export function isA(value: JavaValue, ...simpleNames: readonly string[]): boolean {
  return value instanceof JavaObject && value.isA(...simpleNames)
}

export function requireObject(value: JavaValue, simpleName: string): JavaObject {
  if (value instanceof JavaObject && value.isA(simpleName)) return value
  throw malformed(`The graph has no ${simpleName} where one belongs.`)
}

/** A string, or the name of an enum's constant. */
export function textOf(value: JavaValue): string | undefined {
  if (value instanceof JavaEnum) return value.constant
  return typeof value === 'string' ? value : undefined
}

/** A primitive or a boxed number. */
export function numberOf(value: JavaValue): number | undefined {
  const plain = value instanceof JavaObject ? value.get('value') : value
  return typeof plain === 'number' || typeof plain === 'bigint' ? Number(plain) : undefined
}

export function requireNumber(owner: JavaObject, name: string): number {
  const value = numberOf(owner.get(name))
  if (value === undefined) throw malformed(`A ${owner.type.simpleName} has no ${name}.`)
  return value
}

/** One of Flink's `AbstractID`s, as it prints. */
export function idOf(value: JavaValue): string | undefined {
  const parts = [field(value, 'lowerPart'), field(value, 'upperPart')]
  if (!parts.every((part) => typeof part === 'bigint')) return undefined
  return parts.map((part) => BigInt.asUintN(64, part).toString(16).padStart(16, '0')).join('')
}

/** The items of an array or of one of the JDK's collections. A map's keys and values alternate. */
export function itemsOf(value: JavaValue): readonly JavaValue[] {
  // Unmodifiable views and `Arrays.asList` hold the real collection in a field.
  const inner = field(value, 'c') ?? field(value, 'm') ?? field(value, 'a') ?? value
  if (Array.isArray(inner)) return inner
  if (!(inner instanceof JavaObject)) return []
  if (inner.isA('Collections$SingletonList', 'Collections$SingletonSet'))
    return [inner.get('element')]
  if (inner.isA('Collections$SingletonMap')) return [inner.get('k'), inner.get('v')]
  // The first block of raw data is the collection's size. Later ones are byte arrays in it.
  const written = inner.annotations ?? []
  return written.slice(written.findIndex(Buffer.isBuffer) + 1)
}

export function entriesOf(map: JavaValue): [key: JavaValue, value: JavaValue][] {
  const items = itemsOf(map)
  const entries: [JavaValue, JavaValue][] = []
  for (let index = 1; index < items.length; index += 2)
    entries.push([items[index - 1] ?? null, items[index] ?? null])
  return entries
}

/** The typed values of one of Flink's `Configuration`s. */
export function optionsOf(configuration: JavaValue): Map<JavaValue, JavaValue> {
  return new Map(entriesOf(field(configuration, 'confData')))
}

const TIME_UNIT_MS = new Map([
  ['DAYS', 86_400_000],
  ['HOURS', 3_600_000],
  ['MINUTES', 60_000],
  ['SECONDS', 1000],
  ['MILLISECONDS', 1],
  ['MICROSECONDS', 1e-3],
  ['NANOSECONDS', 1e-6],
])
const SER_DURATION = 1

/** Of a `java.time.Duration`, or of the `Time` that Flink had before it. */
export function millisOf(value: JavaValue): bigint | undefined {
  if (isA(value, 'Time')) {
    const unit = TIME_UNIT_MS.get(textOf(field(value, 'unit')) ?? '') ?? 0
    const size = field(value, 'size')
    return typeof size === 'bigint' ? BigInt(Math.floor(Number(size) * unit)) : undefined
  }
  const data = value instanceof JavaObject && value.isA('Ser') ? value.annotations?.[0] : undefined
  if (!Buffer.isBuffer(data) || data.length !== 13 || data[0] !== SER_DURATION) return undefined
  return data.readBigInt64BE(1) * 1000n + BigInt(Math.floor(data.readInt32BE(9) / 1e6))
}

function inLargestUnit(amount: bigint, units: readonly (readonly [bigint, string])[]): string {
  const fitting = units.filter(([size]) => size === 1n || (amount !== 0n && amount % size === 0n))
  const [size = 1n, label] = fitting.at(-1) ?? []
  return `${amount / size} ${label}`
}

export function durationText(millis: bigint): string {
  return inLargestUnit(millis, [
    [1n, 'ms'],
    [1000n, 's'],
    [60_000n, 'min'],
    [3_600_000n, 'h'],
    [86_400_000n, 'd'],
  ])
}

function memoryText(bytes: bigint): string {
  const labels = ['bytes', 'kb', 'mb', 'gb', 'tb']
  return inLargestUnit(
    bytes,
    labels.map((label, power) => [1024n ** BigInt(power), label]),
  )
}

function scalarText(value: JavaValue): string | undefined {
  if (!(value instanceof JavaObject)) return textOf(value)
  const millis = millisOf(value)
  if (millis !== undefined) return durationText(millis)
  const bytes = value.get('bytes')
  if (typeof bytes === 'bigint') return memoryText(bytes)
  const boxed = value.get('value')
  if (typeof boxed === 'object') return undefined
  if (typeof boxed !== 'number' || !value.isA('Double', 'Float')) return String(boxed)
  const shortest = value.isA('Float') ? Number(boxed.toPrecision(7)) : boxed
  return Number.isInteger(shortest) ? shortest.toFixed(1) : String(shortest)
}

function isMap(value: JavaObject): boolean {
  const IMMUTABLE_MAP = 3
  if (value.isA('CollSer')) return ((numberOf(value.get('tag')) ?? 0) & 0xff) === IMMUTABLE_MAP
  return value.type.lineage.some(({ name }) => /(Map|Hashtable)$/.test(name))
}

/** Options as text, with lists and maps in YAML's flow style. Other objects are left out. */
export function textOptionsOf(configuration: JavaValue): Map<string, string> {
  let chars = 0
  const format = (value: JavaValue, depth: number): string | undefined => {
    const scalar = scalarText(value)
    chars += 8 + (scalar?.length ?? 0)
    if (chars > MAX_CONFIGURATION_CHARS)
      throw malformed(`The job's options are longer than ${MAX_CONFIGURATION_CHARS} characters.`)
    if (scalar !== undefined)
      return depth === 0 || /^[\w.$/-]+$/.test(scalar)
        ? scalar
        : `'${scalar.replaceAll("'", "''")}'`
    if (!(value instanceof JavaObject) || depth >= MAX_OPTION_DEPTH) return undefined
    if (!value.type.lineage.some(({ name }) => name.startsWith('java.util.'))) return undefined
    const item = (each: JavaValue): string => format(each, depth + 1) ?? 'null'
    if (!isMap(value)) return `[${itemsOf(value).map(item).join(', ')}]`
    const pairs = entriesOf(value).map((pair) => pair.map(item).join(': '))
    return `{${pairs.join(', ')}}`
  }
  const options = new Map<string, string>()
  for (const [key, value] of optionsOf(configuration)) {
    const text = format(value, 0)
    if (typeof key === 'string' && text !== undefined) options.set(key, text)
  }
  return options
}
