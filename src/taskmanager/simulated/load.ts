import { type LoadChange, parseLoad } from '../../api/load-format.js'
import { at, InvalidInputError } from '../../core/errors.js'
import { operatorIdOfUid } from '../../graph/hashing.js'
import type { VertexShape } from './vertex-shape.js'

type WithoutDefault = 'partitions' | 'watermarkDelay'
/** What holds for a vertex now. Amounts are records, and rates are records a second. */
export type VertexLoad = Required<Omit<LoadChange, WithoutDefault | 'backlog'>> &
  Pick<LoadChange, WithoutDefault>

export const DEFAULT_LOAD: VertexLoad = {
  rate: 0,
  capacity: 1_000_000,
  selectivity: 1,
  skew: 0,
  recordBytes: 100,
  keys: 1_000_000,
  bytesPerKey: 64,
}

export const SOURCE_FIELDS: readonly string[] = ['rate', 'partitions', 'backlog', 'watermarkDelay']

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
