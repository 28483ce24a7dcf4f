import { at } from '../../core/errors.js'
import type { FlinkVersion } from '../../core/flink-version.js'
import { bucketOrder, isIncremental } from '../../graph/incremental.js'
import { operatorsOf } from '../../graph/job-graph.js'
import type { AccessExecutionGraph } from '../../scheduler/access-execution-graph.js'
import { Id, type Static, Type } from '../schema.js'
import { progressOf } from './dynamic-vertices.js'

const StreamEdge = Type.Object({
  num: Type.Integer(),
  id: Type.String(),
  ship_strategy: Type.String(),
  exchange: Type.String(),
})

const StreamNode = Type.Object({
  id: Type.String(),
  parallelism: Type.Integer(),
  operator: Type.String(),
  description: Type.String(),
  job_vertex_id: Type.Optional(Id),
  inputs: Type.Array(StreamEdge),
})

export const StreamGraphInfo = Type.Object(
  { nodes: Type.Array(StreamNode) },
  { description: 'The operators of a dynamic BATCH job. Only as Flink 2.2.' },
)

export function streamGraphView(
  job: AccessExecutionGraph,
  flinkVersion: FlinkVersion,
): Static<typeof StreamGraphInfo> | undefined {
  const { jobGraph, vertices } = job
  if (!jobGraph || vertices.length === 0 || !isIncremental(jobGraph, flinkVersion)) return undefined
  const progress = progressOf(job, jobGraph)
  // Flink writes this anew whenever a vertex finishes, before it sizes those that it then makes.
  const writtenAt = [...progress.values()]
    .filter(({ finishedAt }) => Number.isFinite(finishedAt))
    .reduce((latest, { finishedAt }) => Math.max(latest, finishedAt), 0)
  const placeOf = new Map(
    jobGraph.vertices.flatMap((vertex, index) => {
      const { fedAt = 0, finishedAt } = progress.get(vertex.id) ?? {}
      const isSized = fedAt < writtenAt || Number.isFinite(finishedAt)
      const { parallelism } = isSized ? at(vertices, index) : vertex
      const vertexId = Number.isFinite(fedAt) ? vertex.id : undefined
      return operatorsOf(vertex).map(({ nodeId }) => [nodeId, { parallelism, vertexId }] as const)
    }),
  )
  const { nodes } = jobGraph.plan
  const before = bucketOrder(nodes.length)
  return {
    nodes: nodes
      .toSorted((a, b) => before(a.id, b.id))
      .map((node) => ({
        id: String(node.id),
        parallelism: placeOf.get(node.id)?.parallelism ?? -1,
        operator: node.type,
        description: node.contents ?? node.type,
        job_vertex_id: placeOf.get(node.id)?.vertexId,
        inputs: (node.predecessors ?? []).map((edge, num) => ({
          num,
          id: String(edge.id),
          ship_strategy: edge.ship_strategy,
          exchange: edge.exchangeMode ?? 'UNDEFINED',
        })),
      })),
  }
}
