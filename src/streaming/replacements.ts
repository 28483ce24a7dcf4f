import { InvalidInputError } from '../core/errors.js'
import { flinkConnectorOf } from './flink-connectors.js'
import type { AnySource, OperatorDescriptor, WatermarkStrategy } from './program.js'
import type { OperatorTransformation, Transformation } from './transformation.js'

/** What a test puts in the place of a source, or the array that it gets from a sink. */
export type Replacement = { readonly source: AnySource } | { readonly written: unknown[] }

const SINKS: readonly OperatorDescriptor['kind'][] = ['writer', 'forEach', 'print']

/** Each operator keeps its uid, its parallelism and its watermarks. */
export function replaceEnds(
  all: readonly Transformation[],
  replacements: ReadonlyMap<string, Replacement>,
): void {
  for (const [uid, replacement] of replacements) {
    const role = 'source' in replacement ? 'source' : 'sink'
    const ends = all.filter(
      (each): each is OperatorTransformation =>
        each.kind === 'operator' &&
        (role === 'source' ? each.inputs.length === 0 : SINKS.includes(each.operator.kind)),
    )
    const end = ends.find(({ settings }) => settings.uid === uid)
    if (!end) {
      const uids = ends.flatMap(({ settings }) => (settings.uid ? `"${settings.uid}"` : []))
      const others =
        uids.length > 0 ? `It has ${uids.join(', ')}.` : `None of its ${role}s has one.`
      throw new InvalidInputError(`The job has no ${role} with the uid "${uid}". ${others}`)
    }
    const operator: OperatorDescriptor =
      'source' in replacement
        ? { kind: 'source', source: replacement.source, watermarks: watermarksOf(end.operator) }
        : { kind: 'forEach', action: (record) => void replacement.written.push(record) }
    Object.assign(end, { operator })
  }
}

function watermarksOf(source: OperatorDescriptor): WatermarkStrategy<unknown> | undefined {
  const { column, maxOutOfOrdernessMs } = flinkConnectorOf(source)?.eventTime ?? {}
  if (source.kind === 'source' && source.watermarks) return source.watermarks
  if (column === undefined) return undefined
  return { timestamp: (row) => Reflect.get(Object(row), column), maxOutOfOrdernessMs }
}
