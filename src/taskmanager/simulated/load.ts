import { duration } from '../../core/configuration.js'
import { at, InvalidInputError } from '../../core/errors.js'
import { operatorIdOfUid } from '../../graph/hashing.js'
import { DAY_MS, type Rate, type RateStep } from './arrival-rate.js'
import type { VertexShape } from './vertex-shape.js'

export const MAX_AMOUNT = 1e12
export const MAX_PARTITIONS = 100_000
export const MAX_STEPS = 100_000

/** Amounts are records, and rates are records a second. */
export interface VertexLoad {
  /** Sources: what arrives for all subtasks together. */
  readonly rate: Rate
  /** Sources: without it, every subtask reads an equal part. */
  readonly partitions?: number
  /** Sources: how far watermarks trail the records read, in ms. Without it there are none. */
  readonly watermarkDelay?: number
  /** What one subtask can take in. */
  readonly capacity: number
  /** Records out for each record in. */
  readonly selectivity: number
  /** The fraction of the input that goes to one subtask, as with a hot key. */
  readonly skew: number
  /** The size of a record that it emits. */
  readonly recordBytes: number
  /** Keyed state: how many keys there are, and what each one holds. */
  readonly keys: number
  readonly bytesPerKey: number
}

export const DEFAULT_LOAD: VertexLoad = {
  rate: 0,
  capacity: 1_000_000,
  selectivity: 1,
  skew: 0,
  recordBytes: 100,
  keys: 1_000_000,
  bytesPerKey: 64,
}

/** A field that is present but undefined goes back to its default. */
export interface LoadChange extends Partial<VertexLoad> {
  /** Sources: the records that wait now. */
  readonly backlog?: number
}

type Fields = Readonly<Record<string, unknown>>
type Reader<T> = (value: unknown, path: string) => T

function refuse(path: string, expected: string, value: unknown): never {
  const given = typeof value === 'number' ? String(value) : (JSON.stringify(value) ?? 'nothing')
  throw new InvalidInputError(
    `Invalid load: ${path} must be ${expected}, not ${given.slice(0, 80)}.`,
  )
}

function object(value: unknown, path: string, allowed?: readonly string[]): Fields {
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    refuse(path, 'an object', value)
  const unknown = allowed && Object.keys(value).find((key) => !allowed.includes(key))
  if (unknown === undefined) return value as Fields
  throw new InvalidInputError(
    `Invalid load: ${path} has no field '${unknown}'. Its fields are ${allowed?.join(', ')}.`,
  )
}

function number(min: number, max: number, kind = 'number'): Reader<number> {
  return (value, path) =>
    typeof value === 'number' &&
    value >= min &&
    value <= max &&
    (kind === 'number' || Number.isInteger(value))
      ? value
      : refuse(path, `a ${kind} from ${min} to ${max}`, value)
}

const amount = number(0, MAX_AMOUNT)

function millis(value: unknown, path: string): number {
  const parsed = typeof value === 'string' ? duration.parse(value.trim()) : value
  return typeof parsed === 'number' && parsed >= 0 && parsed <= MAX_AMOUNT
    ? Math.round(parsed)
    : refuse(path, `milliseconds or ${duration.expected}`, value)
}

function timeOfDay(value: unknown, path: string): number {
  if (typeof value === 'number' && value >= 0 && value < DAY_MS) return value
  const match = typeof value === 'string' && /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(value.trim())
  if (!match) refuse(path, 'a time of day in UTC such as "14:30"', value)
  return (Number(match[1]) * 60 + Number(match[2])) * 60_000
}

function steps(value: unknown, path: string): RateStep[] {
  if (!Array.isArray(value) || value.length === 0 || value.length > MAX_STEPS)
    refuse(path, `a list of 1 to ${MAX_STEPS} steps`, value)
  let previous = -1
  return value.map((item, index) => {
    const step = object(item, `${path}[${index}]`, ['after', 'rate'])
    const after = millis(step.after ?? 0, `${path}[${index}].after`)
    if (after <= previous)
      refuse(`${path}[${index}].after`, 'later than the step before it', step.after)
    previous = after
    return { after, rate: amount(step.rate, `${path}[${index}].rate`) }
  })
}

export function parseRate(value: unknown, path: string): Rate {
  if (typeof value !== 'object') return amount(value, path)
  const fields = object(value, path, ['steps', 'daily'])
  if (Object.keys(fields).length !== 1) refuse(path, 'a number, or one of steps and daily', value)
  if ('steps' in fields) return { steps: steps(fields.steps, `${path}.steps`) }
  const curve = object(fields.daily, `${path}.daily`, ['min', 'max', 'peakAt'])
  const min = amount(curve.min, `${path}.daily.min`)
  const max = number(min, MAX_AMOUNT)(curve.max, `${path}.daily.max`)
  return { daily: { min, max, peakAt: timeOfDay(curve.peakAt ?? '12:00', `${path}.daily.peakAt`) } }
}

const READERS: { readonly [K in keyof LoadChange]-?: Reader<LoadChange[K]> } = {
  rate: parseRate,
  partitions: number(1, MAX_PARTITIONS, 'whole number'),
  backlog: amount,
  watermarkDelay: millis,
  capacity: number(0.001, MAX_AMOUNT),
  selectivity: number(0, 1_000_000),
  skew: number(0, 1),
  recordBytes: number(0, 2 ** 31),
  keys: number(1, MAX_AMOUNT),
  bytesPerKey: number(0, 2 ** 31),
}

export const SOURCE_FIELDS: readonly string[] = ['rate', 'partitions', 'backlog', 'watermarkDelay']

export function parseVertexLoad(value: unknown, path: string): LoadChange {
  return Object.fromEntries(
    Object.entries(object(value, path, Object.keys(READERS))).map(([field, given]) => [
      field,
      given === null ? undefined : READERS[field as keyof LoadChange](given, `${path}.${field}`),
    ]),
  )
}

/** Checks a load as far as that can be done without a graph. `vertices` may be left out. */
export function parseLoad(json: unknown): Map<string, LoadChange> {
  const top = object(json, 'the load')
  const vertices =
    'vertices' in top ? object(object(top, 'the load', ['vertices']).vertices, 'vertices') : top
  return new Map(
    Object.entries(vertices).map(([name, value]) => [name, parseVertexLoad(value, `'${name}'`)]),
  )
}

/**
 * Checks a load against a job, and returns it by vertex index.
 *
 * @param timed Whether `sim.job.duration` is set, so that records arrive at bounded sources too.
 */
export function resolveLoad(
  json: unknown,
  shapes: readonly VertexShape[],
  timed: boolean,
): Map<number, LoadChange> {
  const changes = new Map<number, LoadChange>()
  if (json === undefined) return changes
  const find = vertexFinder(shapes)
  for (const [name, change] of parseLoad(json)) {
    const index = find(name)
    const { source, bounded, vertex } = at(shapes, index)
    const earlier = changes.get(index) ?? {}
    for (const field of Object.keys(change)) {
      if (!source && SOURCE_FIELDS.includes(field))
        throw new InvalidInputError(`Invalid load: '${name}' is no source, so it has no ${field}.`)
      if (field in earlier) {
        throw new InvalidInputError(
          `Invalid load: ${field} is given twice for the vertex '${vertex.name}', once as '${name}'. Chained operators share one load.`,
        )
      }
    }
    if (change.rate && bounded && !timed) {
      throw new InvalidInputError(
        `Invalid load: '${name}' is bounded, so it has no rate. Give it a backlog, or set sim.job.duration.`,
      )
    }
    changes.set(index, { ...earlier, ...change })
  }
  return changes
}

/** By id, else by the vertex's name, else by the name, uid or id of one of its operators. */
function vertexFinder(shapes: readonly VertexShape[]): (name: string) => number {
  const tables = [
    ({ vertex }: VertexShape) => [vertex.id],
    ({ vertex }: VertexShape) => [vertex.name],
    ({ operators }: VertexShape) => operators.flatMap(({ node }) => [node.type, node.uid ?? []]),
    ({ operators }: VertexShape) => operators.map(({ id }) => id),
  ].map((namesOf) => {
    const table = new Map<string, Set<number>>()
    shapes.forEach((shape, index) => {
      for (const name of namesOf(shape).flat())
        table.set(name, (table.get(name) ?? new Set<number>()).add(index))
    })
    return table
  })
  const list = (indexes: number[]): string =>
    indexes
      .slice(0, 20)
      .map((index) => `'${at(shapes, index).vertex.name}' (${at(shapes, index).vertex.id})`)
      .join(', ') + (indexes.length > 20 ? ` and ${indexes.length - 20} more` : '')
  return (name) => {
    const key = /^[0-9a-f]{32}$/i.test(name) ? name.toLowerCase() : name
    const lookUp = (key: string): Set<number> | undefined =>
      tables.find((table) => table.has(key))?.get(key)
    // A 1.20 upload has only the hash of a uid.
    const found = [...(lookUp(key) ?? lookUp(operatorIdOfUid(name)) ?? [])]
    if (found.length === 1) return at(found, 0)
    throw new InvalidInputError(
      found.length === 0
        ? `Invalid load: the job has no vertex '${name}'. It has ${list([...shapes.keys()])}.`
        : `Invalid load: '${name}' could be ${list(found)}. Use an id.`,
    )
  }
}
