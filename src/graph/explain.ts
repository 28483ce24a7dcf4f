import { groupBy } from '../core/group-by.js'
import { Chaining } from './chaining.js'
import { type JobGraph, operatorsOf } from './job-graph.js'
import { unchainedStrategy } from './plan.js'
import { linkNodes } from './stream-nodes.js'

/** A JobGraph that Flink compiled keeps no chaining strategies. */
const UNKNOWN = 'the uploaded graph does not record the reason'

/**
 * Why each edge between two vertices is not inside a chain, by vertex index and then by input.
 * Each reason completes "not chained because ...".
 */
export function whyNotChained(jobGraph: JobGraph): string[][] {
  const nodes = linkNodes(jobGraph.plan)
  const chaining = new Chaining(nodes, jobGraph.configuration)
  const byId = new Map(nodes.map((node) => [node.plan.id, node]))
  const vertexOf = new Map(
    jobGraph.vertices.flatMap((vertex) =>
      operatorsOf(vertex).map(({ nodeId }) => [nodeId, vertex.id] as const),
    ),
  )
  return jobGraph.vertices.map(({ operators, inputs }) => {
    const head = byId.get(operators.at(-1)?.nodeId ?? Number.NaN)
    const edges = groupBy(
      head?.inEdges.toReversed() ?? [],
      (edge) => `${vertexOf.get(edge.source.plan.id)} ${unchainedStrategy(edge.plan)}`,
    )
    return inputs.map(({ source, shipStrategy }) => {
      const edge = edges.get(`${source} ${shipStrategy}`)?.pop()
      return (edge && chaining.whyNotChained(edge)) ?? UNKNOWN
    })
  })
}
