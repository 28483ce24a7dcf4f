import { isObject, refuse } from '../core/field-error.js'
import { Type } from '../core/schema.js'
import { read } from '../core/validate.js'
import { assertWithinLimit } from './limits.js'
import { looseRecord } from './loose-record.js'
import type { PlanEdge, PlanNode } from './plan.js'
import { EDGE, NODE, NODE_ID } from './plan-schema.js'

/** A bare plan shows an iteration's ends only by their negative ids and their names. */
export function markIterationEnd(node: PlanNode): PlanNode {
  if (node.id >= 0 || node.iteration) return node
  const [, end, number] = /^Iteration(Source|Sink)-(-?\d+)$/.exec(node.type) ?? []
  if (!end) return node
  return {
    chainingStrategy: 'NEVER',
    coLocationGroup: `IterationCoLocationGroup-${number}`,
    // Flink pins the tail's max parallelism to its parallelism.
    ...(end === 'Sink' && { maxParallelism: node.parallelism }),
    ...node,
    iteration: end === 'Source' ? 'head' : 'tail',
  }
}

/** An iteration drawn as one node that holds its steps, without its head and tail. */
const NESTED = looseRecord(
  { id: NODE_ID, step_function: Type.Array(NODE), predecessors: Type.Array(EDGE) },
  ['id', 'step_function'],
)

export function isNestedIteration(node: unknown): boolean {
  return isObject(node) && node.step_function !== undefined
}

/**
 * Reads nodes of which some are nested iterations. That form does not say where the loop closes,
 * so the last step feeds both the tail and whatever reads the iteration.
 */
export function unnestIterations(values: readonly unknown[]): PlanNode[] {
  const lastSteps = new Map<number, number>()
  const items = values.map((value, index) => {
    const where = { path: ['nodes', index] }
    return isNestedIteration(value) ? read(NESTED, value, where) : read(NODE, value, where)
  })
  const all = items.flatMap((item): { id: number }[] =>
    'step_function' in item ? [item, ...item.step_function] : [item],
  )
  assertWithinLimit('nodes', all.length)
  let freeId = all.reduce((lowest, { id }) => Math.min(lowest, id), 0)
  const nodes = items.flatMap((item, index): PlanNode[] => {
    if (!('step_function' in item)) return [item]
    const [first, ...rest] = item.step_function
    if (!first) refuse(['nodes', index, 'step_function'], 'is empty')
    const last = rest.at(-1) ?? first
    const end = (name: string, { parallelism }: PlanNode): PlanNode => ({
      id: --freeId,
      type: `Iteration${name}-${item.id}`,
      parallelism,
    })
    const head = end('Source', first)
    const tail = { ...end('Sink', last), predecessors: [forwardFrom(last)] }
    const inputs = [...(item.predecessors ?? []), ...(first.predecessors ?? []), forwardFrom(head)]
    lastSteps.set(item.id, last.id)
    return [head, { ...first, predecessors: inputs }, ...rest, tail]
  })
  const redirect = (edge: PlanEdge): PlanEdge => ({
    ...edge,
    id: lastSteps.get(edge.id) ?? edge.id,
  })
  return nodes.map((node) =>
    node.predecessors ? { ...node, predecessors: node.predecessors.map(redirect) } : node,
  )
}

function forwardFrom({ id }: PlanNode): PlanEdge {
  return { id, ship_strategy: 'FORWARD' }
}
