import { at } from '../core/errors.js'
import { FLINK_RELEASES, type FlinkVersion } from '../core/flink-version.js'
import { numberIn } from '../core/group-by.js'
import type { JobVertexId } from '../core/ids.js'
import { Chaining, groupOf } from './chaining.js'
import { DisjointSets } from './disjoint-sets.js'
import { NodeHasher } from './hashing.js'
import {
  type JobGraph,
  type JobVertex,
  jobEdge,
  type OperatorIdPair,
  operatorsOf,
} from './job-graph.js'
import { NAME_INDEX_PREFIX } from './options.js'
import { unchainedStrategy } from './plan.js'
import { linkNodes, type StreamNode } from './stream-nodes.js'

/** Whether Flink makes each of the job's vertices only once all its producers have finished. */
export function isIncremental(jobGraph: JobGraph, flinkVersion: FlinkVersion): boolean {
  const { dynamic, uploadedAs, vertices } = jobGraph
  if (!dynamic || !FLINK_RELEASES[flinkVersion].incrementalGraphs || uploadedAs === 'JobGraph')
    return false
  return vertices.every(({ inputs }) => inputs.every((edge) => edge.partitionType === 'BLOCKING'))
}

/** The order of a Java HashMap that has `count` node ids as its keys. */
export function bucketOrder(count: number): (a: number, b: number) => number {
  const mask = Math.max(16, 2 ** Math.ceil(Math.log2(count / 0.75))) - 1
  const bucket = (id: number): number => (id ^ (id >>> 16)) & mask
  return (a, b) => bucket(a) - bucket(b)
}

const headOf = ({ operators }: JobVertex): number => at(operators, operators.length - 1).nodeId

/** The vertices in the batches in which they are made, if they finish in the order of their making. */
function steps({ vertices }: JobGraph): JobVertex[][] {
  const byHead = vertices.toSorted((a, b) => headOf(a) - headOf(b))
  const consumers = new Map(vertices.map(({ id }) => [id, [] as JobVertex[]]))
  const awaited = new Map(vertices.map((vertex) => [vertex, vertex.inputs.length]))
  for (const vertex of byHead)
    for (const { source } of vertex.inputs) consumers.get(source)?.push(vertex)
  const lastInputDone = (vertex: JobVertex): boolean => {
    awaited.set(vertex, (awaited.get(vertex) ?? 0) - 1)
    return awaited.get(vertex) === 0
  }
  const made = [byHead.filter(({ inputs }) => inputs.length === 0)]
  for (const step of made)
    for (const { id } of step) made.push(consumers.get(id)?.filter(lastInputDone) ?? [])
  return made
}

/** Chained sources come first, and then each chain as it is made, depth first from its head. */
function hashInOrder(
  nodes: ReadonlyMap<number, StreamNode>,
  chaining: Chaining,
  order: readonly JobVertex[],
): NodeHasher {
  const hasher = new NodeHasher(chaining)
  const sources = [...nodes.values()].filter(({ inEdges }) => inEdges.length === 0)
  const before = bucketOrder(sources.length)
  sources.sort((a, b) => before(a.plan.id, b.plan.id) || a.plan.id - b.plan.id)
  for (const source of sources) if (chaining.isChainedSource(source)) hasher.hash(source)
  for (const vertex of order) {
    const stack = [nodes.get(headOf(vertex))]
    for (let node = stack.pop(); node; node = stack.pop()) {
      hasher.hash(node)
      for (const edge of node.outEdges.toReversed())
        if (chaining.isChained(edge)) stack.push(edge.target)
    }
  }
  return hasher
}

/** Each vertex has the lowest max parallelism of all operators that FORWARD edges tie to it. */
function maxParallelisms({ vertices, plan }: JobGraph, chaining: Chaining): Map<JobVertex, number> {
  const indexes = new Map(vertices.map(({ id }, index) => [id, index]))
  const tied = new DisjointSets(vertices.length)
  for (const [index, { inputs }] of vertices.entries()) {
    for (const { source, shipStrategy } of inputs)
      if (shipStrategy === 'FORWARD') tied.join(index, indexes.get(source) ?? index)
  }
  const ofNode = new Map(plan.nodes.map((node) => [node.id, chaining.maxParallelismOf(node)]))
  const lowest = new Map<number, number>()
  for (const [index, vertex] of vertices.entries()) {
    const group = tied.find(index)
    for (const { nodeId } of operatorsOf(vertex)) {
      const max = ofNode.get(nodeId) ?? -1
      if (max > 0) lowest.set(group, Math.min(max, lowest.get(group) ?? max))
    }
  }
  return new Map(vertices.map((vertex, index) => [vertex, lowest.get(tied.find(index)) ?? -1]))
}

/**
 * What Flink's AdaptiveGraphManager makes of an incremental job. The chains are those of the whole
 * graph, but a generated id depends on how many nodes were hashed before it.
 */
export function asMadeIncrementally(jobGraph: JobGraph): JobGraph {
  const linked = linkNodes(jobGraph.plan)
  const nodes = new Map(linked.map((node) => [node.plan.id, node]))
  const made = steps(jobGraph)
  const order = made.flat()
  const chaining = new Chaining(linked, jobGraph.configuration)
  const { ids } = hashInOrder(nodes, chaining, order)
  const maxima = maxParallelisms(jobGraph, chaining)
  const idOf = (nodeId: number): JobVertexId => ids.get(nodes.get(nodeId) as StreamNode) ?? ''
  const rehashed = (pair: OperatorIdPair): OperatorIdPair => ({ ...pair, id: idOf(pair.nodeId) })
  const owners = new Map(
    order.flatMap((vertex) => operatorsOf(vertex).map(({ nodeId }) => [nodeId, vertex] as const)),
  )
  const stepOf = new Map(made.flatMap((step, n) => step.map((vertex) => [vertex, n] as const)))
  const prefixed = NAME_INDEX_PREFIX.get(jobGraph.configuration)
  const groups = new Map<string, number>()

  const vertices = order.map((vertex, index): JobVertex => {
    const head = nodes.get(headOf(vertex)) as StreamNode
    // A named group is made anew at each step.
    const name = groupOf(head.plan)
    const group = name === 'default' ? `${index}` : `${stepOf.get(vertex)} ${name}`
    const inputs = head.inEdges.flatMap((edge) => {
      const producer = owners.get(edge.source.plan.id)
      if (!producer || producer === vertex) return []
      return jobEdge(idOf(headOf(producer)), unchainedStrategy(edge.plan), 'BLOCKING')
    })
    return {
      ...vertex,
      id: idOf(head.plan.id),
      name: prefixed ? vertex.name.replace(/\d+/, `${index}`) : vertex.name,
      maxParallelism: maxima.get(vertex) ?? -1,
      slotSharingGroup: numberIn(groups, group),
      operators: vertex.operators.map(rehashed),
      ...(vertex.chainedSources && { chainedSources: vertex.chainedSources.map(rehashed) }),
      inputs,
    }
  })
  return { ...jobGraph, vertices, creationOrder: vertices.map(({ id }) => id) }
}

/** A job that restores keeps the ids of the whole graph, which are those that `flinklet check` judges. */
export function graphToRun(jobGraph: JobGraph, flinkVersion: FlinkVersion): JobGraph {
  const remade = isIncremental(jobGraph, flinkVersion) && !jobGraph.savepoint
  return remade ? asMadeIncrementally(jobGraph) : jobGraph
}
