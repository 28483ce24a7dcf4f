import type { OperatorId } from '../core/ids.js'
import { Chaining } from './chaining.js'
import { type JobGraph, type JobVertex, operatorsOf } from './job-graph.js'
import { atParallelism } from './new-parallelism.js'
import { type JobOverrides, parallelismOf, withOtherOptions, withOverrides } from './overrides.js'
import type { Plan, PlanEdge } from './plan.js'
import { generatedOrigins } from './stated-ids.js'
import { linkNodes, type StreamNode } from './stream-nodes.js'

export interface UncertainVertex {
  /** As `withOverrides` builds it. */
  readonly vertex: JobVertex
  /** Those that may differ in Flink. Without any, the doubt is of its chain and max parallelism. */
  readonly operatorIds: readonly OperatorId[]
  /** Completes "because ...". */
  readonly reason: string
}

/**
 * The vertices that Flink may build otherwise than `withOverrides` does, because the graph does not
 * hold all that decides its chains at the new parallelism. `jobGraph` is the one before the change.
 */
export function uncertainVertices(jobGraph: JobGraph, overrides: JobOverrides): UncertainVertex[] {
  const parallelism = parallelismOf(overrides)
  if (parallelism === -1) return []
  const { vertices } = withOverrides(jobGraph, overrides)
  const before = withOtherOptions(jobGraph, overrides.configuration)
  const { doubts } = atParallelism(before, parallelism)
  if (doubts.size === 0) return []
  const { ends, ids } = spread(before.plan, doubts)
  return vertices.flatMap((vertex) => {
    const operators = operatorsOf(vertex)
    const [reason] = operators.flatMap(({ nodeId }) => ends.get(nodeId) ?? ids.get(nodeId) ?? [])
    const operatorIds = operators.filter(({ nodeId }) => ids.has(nodeId)).map(({ id }) => id)
    return reason === undefined ? [] : [{ vertex, operatorIds, reason }]
  })
}

type Reasons = Map<number, string>

/** By node id: the ends of the doubtful edges that could chain, and the ids that depend on those. */
function spread(
  plan: Plan,
  doubts: ReadonlyMap<PlanEdge, string>,
): { ends: Reasons; ids: Reasons } {
  const reasons = new Map<PlanEdge, string>()
  const forwarded = (edge: PlanEdge): PlanEdge => {
    const reason = doubts.get(edge)
    const changed = { ...edge, ship_strategy: reason ? 'FORWARD' : edge.ship_strategy }
    if (reason) reasons.set(changed, reason)
    return changed
  }
  const nodes = linkNodes({
    nodes: plan.nodes.map((node) => ({
      ...node,
      parallelism: 1,
      // A chain may split behind the source, and then lets a yielding operator in.
      legacySource: false,
      predecessors: node.predecessors?.map(forwarded),
    })),
  })
  const chaining = new Chaining(nodes, plan.configuration ?? {})
  const origins = generatedOrigins(plan)
  // With several inputs in an unknown order, a generated id cannot always be told from a uid's.
  const isGenerated = ({ plan: { id, uid, operatorId }, inEdges }: StreamNode): boolean =>
    operatorId ? origins.has(id) || inEdges.length > 1 : uid === undefined
  const [ends, ids]: [Reasons, Reasons] = [new Map(), new Map()]
  for (const node of nodes) {
    let reason = node.inEdges.map((edge) => ids.get(edge.plan.id)).find(Boolean)
    for (const edge of node.outEdges) {
      const own = reasons.get(edge.plan)
      if (!own || chaining.whyNotChained(edge)) continue
      ends.set(node.plan.id, own).set(edge.target.plan.id, own)
      reason = own
    }
    if (reason && isGenerated(node)) ids.set(node.plan.id, reason)
  }
  return { ends, ids }
}
