import type { OperatorId } from '../core/ids.js'
import { Chaining } from './chaining.js'
import { chainedOutputsOf, generatedId, hashNodes, withoutInputs } from './hashing.js'
import type { Plan } from './plan.js'
import { linkNodes, type StreamEdge } from './stream-nodes.js'

// A 1.20 upload states every id, and not whether it came from a uid. A generated one gives itself
// away: without its inputs' ids, it is the hash of a position in the graph.

interface Origin {
  readonly position: number
  /** The producing nodes, in the order in which they went into the id. */
  readonly inputs: readonly number[]
}

const byInput = (a: StreamEdge, b: StreamEdge): number =>
  (a.plan.input ?? 0) - (b.plan.input ?? 0) || a.plan.id - b.plan.id

/** By node id, for each `operatorId` that is seen to be a generated one. */
export function generatedOrigins(plan: Plan): Map<number, Origin> {
  const origins = new Map<number, Origin>()
  if (!plan.nodes.some((node) => node.operatorId)) return origins
  const nodes = linkNodes(plan)
  const chaining = new Chaining(nodes, plan.configuration ?? {})
  const ids = hashNodes(nodes, chaining)
  const tables = new Map<number, Map<OperatorId, number>>()
  for (const node of nodes) {
    const { operatorId } = node.plan
    if (!operatorId) continue
    const parts = { chainedOutputs: chainedOutputsOf(node, chaining), inputs: [] }
    const positions =
      tables.get(parts.chainedOutputs) ??
      new Map(nodes.map((_, position) => [generatedId(position, parts), position]))
    tables.set(parts.chainedOutputs, positions)
    // The upload keeps the order in which the vertices were wired, which may not be the program's.
    for (const edges of [node.inEdges, node.inEdges.toSorted(byInput)]) {
      const inputIds = edges.map(({ source }) => ids.get(source) ?? '')
      const position = positions.get(withoutInputs(operatorId, inputIds))
      if (position !== undefined)
        origins.set(node.plan.id, { position, inputs: edges.map((edge) => edge.plan.id) })
    }
  }
  return origins
}

/** `changed`, with each stated id that Flink generated for `plan` generated for the new chains. */
export function withStatedIdsRenewed(plan: Plan, changed: Plan): Plan {
  const origins = generatedOrigins(plan)
  if (origins.size === 0) return changed
  const nodes = linkNodes(changed)
  const chaining = new Chaining(nodes, changed.configuration ?? {})
  const ids = new Map([...hashNodes(nodes, chaining)].map(([node, id]) => [node.plan.id, id]))
  for (const node of nodes) {
    const origin = origins.get(node.plan.id)
    if (!origin) continue
    const inputs = origin.inputs.map((id) => ids.get(id) ?? '')
    const chainedOutputs = chainedOutputsOf(node, chaining)
    ids.set(node.plan.id, generatedId(origin.position, { chainedOutputs, inputs }))
  }
  return {
    ...changed,
    nodes: changed.nodes.map((node) =>
      origins.has(node.id) ? { ...node, operatorId: ids.get(node.id) } : node,
    ),
  }
}
