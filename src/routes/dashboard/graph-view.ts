import type { GraphVertex } from '../../api/dashboard.js'
import { at } from '../../core/errors.js'
import { whyNotChained } from '../../graph/explain.js'
import type { JobGraph } from '../../graph/job-graph.js'
import { isStateful, type PlanNode, unchainedStrategy } from '../../graph/plan.js'
import { vertexShapes } from '../../taskmanager/simulated/vertex-shape.js'

/** The producing nodes of a head's edges, by producing vertex and strategy, the first one last. */
function producingNodes(
  head: PlanNode | undefined,
  vertexOf: ReadonlyMap<number, number>,
): Map<string, number[]> {
  const nodes = new Map<string, number[]>()
  for (const edge of head?.predecessors?.toReversed() ?? []) {
    const key = `${vertexOf.get(edge.id)} ${unchainedStrategy(edge)}`
    const alike = nodes.get(key) ?? []
    alike.push(edge.id)
    nodes.set(key, alike)
  }
  return nodes
}

/** The StreamGraph and the JobGraph in one: vertices, each with its chain of operators. */
export function graphView(jobGraph: JobGraph): GraphVertex[] {
  const shapes = vertexShapes(jobGraph)
  const reasons = whyNotChained(jobGraph)
  const vertexOf = new Map(
    shapes.flatMap(({ operators }, index) =>
      operators.map(({ node }) => [node.id, index] as const),
    ),
  )
  return shapes.map(({ vertex, operators, inputs }, index) => {
    const headNode = vertex.operators.at(-1)?.nodeId
    const head = operators.find(({ node }) => node.id === headNode)
    const producing = producingNodes(head?.node, vertexOf)
    return {
      id: vertex.id,
      name: vertex.name,
      parallelism: vertex.parallelism,
      headNode,
      operators: operators.map(({ id, node }) => ({
        nodeId: node.id,
        id,
        name: node.type,
        uid: node.uid,
        stateful: isStateful(node),
        chainedTo: (node.predecessors ?? [])
          .map((edge) => edge.id)
          .filter((nodeId) => vertexOf.get(nodeId) === index),
      })),
      inputs: inputs.map(({ producer, edge }, input) => ({
        producer,
        fromNode: producing.get(`${producer} ${edge.shipStrategy}`)?.pop(),
        strategy: edge.shipStrategy,
        pointwise: edge.distribution === 'POINTWISE',
        blocking: edge.partitionType === 'BLOCKING',
        reason: at(at(reasons, index), input),
      })),
    }
  })
}
