import { serializeAccumulator } from '../../java/write-accumulator.js'
import { serializeEndOfRows } from '../../java/write-collect.js'
import type { AccessExecutionGraph } from '../../scheduler/access-execution-graph.js'
import type { Accumulator } from '../../taskmanager/gateway.js'
import { fields, mapOf, type Static, Type } from '../schema.js'

export const AccumulatorList = Type.Array(fields(['name', 'type', 'value'], Type.String()))

export const SerializedAccumulators = mapOf(
  Type.String({ description: 'A Java-serialized value, in base64.' }),
)

function valueText({ type, value }: Accumulator): string {
  const isDouble = typeof value === 'number' && /^(Double|Average)/.test(type)
  return isDouble && Number.isInteger(value) ? value.toFixed(1) : String(value)
}

export function accumulatorsView(
  accumulators: readonly Accumulator[],
): Static<typeof AccumulatorList> {
  return accumulators.map((item) => ({ name: item.name, type: item.type, value: valueText(item) }))
}

export function serializedAccumulatorsView(
  accumulators: readonly Accumulator[],
): Record<string, string> {
  return Object.fromEntries(
    accumulators.map((item) => [item.name, serializeAccumulator(item).toString('base64')]),
  )
}

/** What each collect sink of a finished job leaves behind, and by which its client ends the result. */
export function endsOfRowsView({ jobGraph, status }: AccessExecutionGraph): Record<string, string> {
  const nodes = status === 'FINISHED' ? (jobGraph?.plan.nodes ?? []) : []
  const names = nodes.flatMap(({ collectAccumulator }) => collectAccumulator ?? [])
  return Object.fromEntries(names.map((name) => [name, serializeEndOfRows().toString('base64')]))
}
