import { bucketOrder } from '../../graph/incremental.js'
import { unresolvedError } from '../errors.js'
import type { MetricGroup } from '../metrics/metric-group.js'
import { type Static, Type } from '../schema.js'
import { sum } from './statistics.js'

/** Flink takes a list separated by commas, a repeated parameter, or both. */
export function listParameter(description: string): ReturnType<typeof Type.Optional<typeof List>> {
  return Type.Optional({ ...List, description })
}

const List = Type.Unsafe<string | string[]>({
  type: ['string', 'array'],
  items: { type: 'string' },
})

export function itemsOf(parameter: string | string[] | undefined): string[] | undefined {
  return parameter === undefined ? undefined : [parameter].flat().join(',').split(',')
}

export const MetricList = Type.Array(
  Type.Object({ id: Type.String(), value: Type.Optional(Type.String()) }),
)

function javaHashCode(text: string): number {
  let hash = 0
  for (let n = 0; n < text.length; n++) hash = (Math.imul(31, hash) + text.charCodeAt(n)) | 0
  return hash
}

/** Flink answers from a HashSet of the names, so a caller cannot count on the order that it asked in. */
function inHashOrder(names: readonly string[]): string[] {
  // A HashSet that is made from a list asks for one more bucket than it needs.
  const before = bucketOrder(Math.floor(names.length / 0.75 + 1) * 0.75)
  const hashes = new Map(names.map((name) => [name, javaHashCode(name)]))
  return [...hashes].sort(([, a], [, b]) => before(a, b)).map(([name]) => name)
}

/** Without names, the names that there are. Unknown names are left out. */
export function metricsView(
  group: MetricGroup | undefined,
  names: readonly string[] | undefined,
): Static<typeof MetricList> {
  if (!group) return []
  if (!names) return Array.from(group.keys(), (id) => ({ id }))
  return inHashOrder(names).flatMap((id) => {
    const value = group.get(id)
    return value === undefined ? [] : { id, value }
  })
}

const mean = (values: readonly number[]): number => sum(values) / values.length

const AGGREGATES = {
  min: (values: readonly number[]): number => values.reduce((a, b) => Math.min(a, b)),
  max: (values: readonly number[]): number => values.reduce((a, b) => Math.max(a, b)),
  avg: mean,
  sum,
  /** The mean deviation as a percentage of the mean. */
  skew(values: readonly number[]): number {
    const average = mean(values)
    if (average === 0) return 0
    return Math.min(100, (mean(values.map((value) => Math.abs(average - value))) / average) * 100)
  },
}

type Aggregate = keyof typeof AGGREGATES
const AGGREGATE_NAMES = Object.keys(AGGREGATES) as Aggregate[]

export function parseAggregates(parameter: string | string[] | undefined): Aggregate[] {
  const asked = itemsOf(parameter)
  if (!asked) return AGGREGATE_NAMES
  const names = asked.map((name) => name.toLowerCase())
  if (!names.every((name) => Object.hasOwn(AGGREGATES, name)))
    throw unresolvedError('query', 'agg', asked.join(','))
  return AGGREGATE_NAMES.filter((name) => names.includes(name))
}

export const AggregatedMetricList = Type.Array(
  Type.Object({
    id: Type.String(),
    ...Object.fromEntries(AGGREGATE_NAMES.map((name) => [name, Type.Optional(Type.Number())])),
  }),
)

/** As in Flink, one unknown name empties the whole answer, and a metric of text is left out. */
export function aggregatedMetricsView(
  groups: readonly MetricGroup[],
  names: readonly string[] | undefined,
  aggregates: readonly Aggregate[],
): Static<typeof AggregatedMetricList> {
  if (!names) {
    const known = new Set<string>()
    for (const group of groups) for (const id of group.keys()) known.add(id)
    return Array.from(known, (id) => ({ id }))
  }
  const views = new Map<string, { id: string }>()
  for (const id of new Set(names)) {
    const values = groups.flatMap((group) => group.get(id) ?? []).map(Number)
    if (values.length === 0) return []
    if (values.some(Number.isNaN)) continue
    const results = aggregates.map((name) => [name, AGGREGATES[name](values)])
    views.set(id, { id, ...Object.fromEntries(results) })
  }
  return names.flatMap((id) => views.get(id) ?? [])
}
