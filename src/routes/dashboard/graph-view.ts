import type { GraphVertex } from '../../api/dashboard.js'
import { at } from '../../core/errors.js'
import { groupBy } from '../../core/group-by.js'
import { whyNotChained } from '../../graph/explain.js'
import type { JobGraph } from '../../graph/job-graph.js'
import { isStateful, unchainedStrategy } from '../../graph/plan.js'
import { vertexShapes } from '../../taskmanager/simulated/vertex-shape.js'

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
    // The head's edges by producing vertex and strategy. Each input takes the first that is left.
    const edges = groupBy(
      head?.node.predecessors?.toReversed() ?? [],
      (edge) => `${vertexOf.get(edge.id)} ${unchainedStrategy(edge)}`,
    )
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
        fromNode: edges.get(`${producer} ${edge.shipStrategy}`)?.pop()?.id,
        strategy: edge.shipStrategy,
        pointwise: edge.distribution === 'POINTWISE',
        blocking: edge.partitionType === 'BLOCKING',
        reason: at(at(reasons, index), input),
      })),
    }
  })
}
