import type { StateMetaInfo } from '../checkpoint/snapshot.js'
import { InvalidInputError } from '../core/errors.js'
import { DataInput } from './data-input.js'

const HEADER_VERSION = 6
const SERIALIZER_VERSION = 2
const COMPOSITE_MARKER = 911_108
const NESTED_MARKER = 1_333_245
const TIMERS_KIND = 3
const MAX_SERIALIZER_DEPTH = 64

/** Flink's snapshots that are a class name and nothing else. */
const BODILESS =
  /^org\.apache\.flink\..*\$(?:(?:Boolean|Byte|Char|Short|Int|Long|Float|Double|String)(?:Value|PrimitiveArray|Array|Data)?|BigInt|BigDec|Date|SqlDate|SqlTime|SqlTimestamp|Instant|LocalDate|LocalTime|LocalDateTime|Void|VoidNamespace|TimeWindow|GlobalWindow)SerializerSnapshot$/

/** As much of a state stream's header as could be read. */
interface StateHeader {
  keySerializer?: string
  readonly states: StateMetaInfo[]
  complete: boolean
}

export function readKeyedHeader(bytes: Buffer): StateHeader {
  return readHeader(bytes, (input, header) => {
    const readKey = (name: string): void => {
      header.keySerializer = name
    }
    return readSerializer(input, readKey) && readStates(input, header.states)
  })
}

export function readOperatorHeader(bytes: Buffer): StateHeader {
  // Lists first, then broadcast states.
  return readHeader(
    bytes,
    (input, { states }) => readStates(input, states) && readStates(input, states),
  )
}

/** Old releases lay headers out in other ways, so one that cannot be read is no error. */
function readHeader(
  bytes: Buffer,
  readBody: (input: DataInput, header: StateHeader) => boolean,
): StateHeader {
  const input = new DataInput(bytes)
  const header: StateHeader = { states: [], complete: false }
  if (input.remaining < 5 || input.int() !== HEADER_VERSION) return header
  input.skip(1)
  try {
    header.complete = readBody(input, header)
  } catch (error) {
    if (!(error instanceof InvalidInputError)) throw error
  }
  return header
}

/** Like each reader below, false once it meets a body of unknown length. */
function readStates(input: DataInput, states: StateMetaInfo[]): boolean {
  for (let left = input.count(1, input.short()); left > 0; left--) {
    const name = input.utf()
    const kind = input.int()
    const options = new Map(input.list(() => [input.utf(), input.utf()] as const))
    const type = kind === TIMERS_KIND ? 'TIMERS' : options.get('KEYED_STATE_TYPE')
    const serializers: Record<string, string> = {}
    states.push({ name, ...(type && { type }), serializers })
    for (let roles = input.count(); roles > 0; roles--) {
      const role = input.utf()
      const readRole = (className: string): void => {
        serializers[role] = className
      }
      if (!/^[A-Z_]+$/.test(role) || !readSerializer(input, readRole)) return false
    }
  }
  return true
}

function readSerializer(input: DataInput, found: (className: string) => void): boolean {
  if (input.int() !== SERIALIZER_VERSION) return false
  const className = input.utf()
  found(className)
  return skipSnapshot(input, className, 0)
}

function skipSnapshot(input: DataInput, className: string, depth: number): boolean {
  input.skip(4)
  if (BODILESS.test(className)) return true
  if (className.endsWith('.PojoSerializerSnapshot')) return skipPojo(input)
  const isRow = className.endsWith('.RowDataSerializer$RowDataSerializerSnapshot')
  if (depth > MAX_SERIALIZER_DEPTH || !(isRow || input.int() === COMPOSITE_MARKER)) return false
  input.skipPast(NESTED_MARKER)
  input.skip(4)
  for (let nested = input.count(); nested > 0; nested--)
    if (!skipSnapshot(input, input.utf(), depth + 1)) return false
  return true
}

/** Its class, then maps of its fields, its registered subclasses and its other subclasses. */
function skipPojo(input: DataInput): boolean {
  input.utf()
  for (let map = 0; map < 3; map++) {
    input.skip(8)
    for (let entries = input.count(); entries > 0; entries--) {
      input.utf()
      for (let part = 0; part < 2; part++) if (input.byte() !== 0) input.bytes()
    }
  }
  return true
}
