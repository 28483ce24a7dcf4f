import { at } from '../../core/errors.js'
import type { JobVertexId, OperatorId } from '../../core/ids.js'
import type { JobEdge, JobGraph, JobVertex } from '../../graph/job-graph.js'
import { isBounded, isSource, type PlanNode } from '../../graph/plan.js'

export interface ShapeOperator {
  readonly id: OperatorId
  readonly node: PlanNode
  /** Whether it reads from outside the job. The head of an iteration does not. */
  readonly source: boolean
}

interface ShapeInput {
  /** An index into `JobGraph.vertices`. */
  readonly producer: number
  readonly edge: JobEdge
}

/** What the load model needs to know of a vertex. */
export interface VertexShape {
  readonly vertex: JobVertex
  /** From the head of the chain to its tail. */
  readonly operators: readonly ShapeOperator[]
  readonly inputs: readonly ShapeInput[]
  readonly source: boolean
  /** False while it may go on by itself for ever, whatever its inputs do. */
  readonly bounded: boolean
  readonly hasConsumers: boolean
  /** Whether a blocking edge lies downstream, whose consumer starts only when this has finished. */
  readonly holdsBackStage: boolean
}

const known = new WeakMap<JobGraph, readonly VertexShape[]>()

/** Found once for a graph, since callers ask for every task and every report. */
export function vertexShapes(jobGraph: JobGraph): readonly VertexShape[] {
  const shapes = known.get(jobGraph) ?? findShapes(jobGraph)
  known.set(jobGraph, shapes)
  return shapes
}

function findShapes({ plan, vertices, type }: JobGraph): VertexShape[] {
  const nodes = new Map(plan.nodes.map((node, index) => [node.id, index]))
  const indexes = new Map(vertices.map((vertex, index) => [vertex.id, index]))
  const producers = new Set(vertices.flatMap(({ inputs }) => inputs.map((edge) => edge.source)))
  const reads = (node: PlanNode): boolean => isSource(node) && node.iteration === undefined
  const allBounded = plan.nodes.every((node) => !reads(node) || isBounded(node, type))
  const beforeBlocking = new Set<JobVertexId>()
  for (const { id, inputs } of vertices.toReversed()) {
    for (const { source, partitionType } of inputs)
      if (partitionType === 'BLOCKING' || beforeBlocking.has(id)) beforeBlocking.add(source)
  }
  return vertices.map((vertex) => {
    const pairs = [...(vertex.chainedSources ?? []), ...vertex.operators.toReversed()]
    const operators = [...new Map(pairs.map((pair) => [pair.id, pair])).values()].map((pair) => {
      const node = at(plan.nodes, nodes.get(pair.nodeId) ?? -1)
      return { id: pair.id, node, source: reads(node) }
    })
    return {
      vertex,
      operators,
      inputs: vertex.inputs.map((edge) => ({ producer: indexes.get(edge.source) ?? -1, edge })),
      source: operators.some(({ source }) => source),
      bounded: operators.every(({ node, source }) =>
        source ? isBounded(node, type) : node.iteration !== 'head' || allBounded,
      ),
      hasConsumers: producers.has(vertex.id),
      holdsBackStage: beforeBlocking.has(vertex.id),
    }
  })
}
