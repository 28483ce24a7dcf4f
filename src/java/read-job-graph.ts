import { at } from '../core/errors.js'
import { numberIn } from '../core/group-by.js'
import type { JobEdge, JobGraph } from '../graph/job-graph.js'
import {
  CHAINING,
  CHECKPOINT_INTERVAL,
  FORCE_CHECKPOINTING,
  FORCE_UNALIGNED,
  PIPELINE_MAX_PARALLELISM,
  UNALIGNED,
} from '../graph/options.js'
import type { Plan, PlanEdge } from '../graph/plan.js'
import type { JavaObject, JavaValue } from './java-value.js'
import { settleCheckpoints, settleRestartStrategy, settleStorage } from './job-graph-settings.js'
import { hooksOfSettings } from './master-hooks.js'
import type { NestedStreams } from './nested-streams.js'
import { edgeEnds } from './stream-edges.js'
import { JobOptions, jobTypeOf, settleScheduler, takeSavepoint } from './upload-settings.js'
import { type DraftNode, readChain, type UploadedChain } from './uploaded-chain.js'
import {
  entriesOf,
  field,
  idOf,
  itemsOf,
  malformed,
  requireNumber,
  requireObject,
  textOf,
} from './values.js'

const EDGE_COST = 20
const KNOWN_STRATEGY = /^(REBALANCE|HASH|BROADCAST|SHUFFLE|GLOBAL|HASH\[.*\])$/s

type Chains = ReadonlyMap<JavaValue, UploadedChain>

/**
 * A 1.20 client uploads a compiled `JobGraph`. This works back to a plan that compiles to the same
 * vertices and ids, so that the job can be exported and edited like any other.
 */
export function planOfJobGraph(root: JavaObject, streams: NestedStreams): Plan {
  const options = readOptions(root, streams)
  const savepoint = takeSavepoint(options, root)
  const vertices = verticesOf(root)
  const chains: Chains = new Map(
    vertices.map((vertex, index) => [vertex, readChain(vertex, vertices.length - index, streams)]),
  )
  connect(vertices, chains, streams)
  placeChains(root, chains, PIPELINE_MAX_PARALLELISM.get(options.configuration))
  noteChosenParallelisms(chains)
  const nodes = [...chains.values()].flatMap((chain) => chain.nodes).sort((a, b) => a.id - b.id)
  allowWhatTheClientDid(options, nodes, chains)
  return {
    configuration: options.configuration,
    nodes: nodes.map(({ predecessors, outputOrder, ...node }) => ({
      ...node,
      predecessors: predecessors.length > 0 ? predecessors : undefined,
      outputOrder: outputOrder.length > 1 ? outputOrder : undefined,
    })),
    masterHooks: hooksOfSettings(root.get('snapshotSettings'), streams),
    ...savepoint,
  }
}

/** Puts the upload's own words and order on the graph compiled from its plan. */
export function asUploaded(compiled: JobGraph, root: JavaObject): JobGraph {
  const uploaded = new Map(verticesOf(root).map((vertex) => [idOf(vertex.get('id')), vertex]))
  const mismatch = (): Error => malformed("The graph's vertices do not match their operators.")
  if (uploaded.size !== compiled.vertices.length) throw mismatch()
  const vertices = compiled.vertices.map((vertex) => {
    const own = uploaded.get(vertex.id)
    if (!own) throw mismatch()
    const name = textOf(own.get('name')) ?? vertex.name
    const description = textOf(own.get('operatorPrettyName')) ?? name
    return { ...vertex, name, description, inputs: itemsOf(own.get('inputs')).map(jobEdgeOf) }
  })
  return { ...compiled, vertices, creationOrder: [...uploaded.keys()].flatMap((id) => id ?? []) }
}

function verticesOf(root: JavaObject): JavaObject[] {
  return entriesOf(root.get('taskVertices')).map(([, vertex]) => requireObject(vertex, 'JobVertex'))
}

function readOptions(root: JavaObject, streams: NestedStreams): JobOptions {
  const executionConfig = streams.skim(root.get('serializedExecutionConfig'))
  const options = new JobOptions(root, executionConfig)
  const snapshots = root.get('snapshotSettings')
  settleScheduler(options, root)
  settleRestartStrategy(options, executionConfig)
  if (jobTypeOf(root) === 'STREAMING')
    settleCheckpoints(options, field(snapshots, 'checkpointCoordinatorConfiguration'))
  settleStorage(
    options,
    streams.skim(field(snapshots, 'defaultStateBackend')),
    streams.skim(field(snapshots, 'defaultCheckpointStorage')),
  )
  return options
}

function jobEdgeOf(edge: JavaValue): JobEdge {
  const resultType = textOf(field(edge, 'source', 'resultType')) ?? ''
  if (resultType.startsWith('HYBRID')) throw malformed('Flinklet does not support hybrid shuffle.')
  const pipelined = resultType === 'PIPELINED' ? 'PIPELINED' : 'PIPELINED_BOUNDED'
  const pointwise = textOf(field(edge, 'distributionPattern')) === 'POINTWISE'
  return {
    source: idOf(field(edge, 'source', 'producer', 'id')) ?? '',
    shipStrategy: textOf(field(edge, 'shipStrategyName')) ?? '',
    distribution: pointwise ? 'POINTWISE' : 'ALL_TO_ALL',
    partitionType: resultType.startsWith('BLOCKING') ? 'BLOCKING' : pipelined,
  }
}

function planStrategy({ shipStrategy, distribution }: JobEdge, sameWidth: boolean): string {
  if (distribution === 'POINTWISE')
    return shipStrategy === 'FORWARD' && sameWidth ? 'FORWARD' : 'RESCALE'
  return KNOWN_STRATEGY.test(shipStrategy) ? shipStrategy : 'CUSTOM'
}

/** Adds the edges between vertices, in such a way that none of them chains. */
function connect(vertices: readonly JavaObject[], chains: Chains, streams: NestedStreams): void {
  const owned = new Map(
    [...chains.values()].flatMap((chain) => chain.nodes.map((node) => [node.id, { node, chain }])),
  )
  const links = new Map<JavaValue, readonly [from: DraftNode, to: DraftNode]>()
  for (const [vertex, { head, inEdges }] of chains) {
    const inputs = itemsOf(field(vertex, 'inputs'))
    streams.spend(EDGE_COST * inputs.length)
    for (const [index, input] of inputs.entries()) {
      const producer = chains.get(field(input, 'source', 'producer'))
      const streamEdge = inEdges[index]
      const ends = streamEdge
        ? edgeEnds(requireObject(streamEdge, 'StreamEdge'))
        : { id: producer?.head.id }
      const { node: from, chain } = owned.get(ends.id ?? Number.NaN) ?? {}
      if (!from || chain !== producer) throw malformed('An edge has no producer.')
      const edge = jobEdgeOf(input)
      const planEdge: PlanEdge = {
        ...ends,
        id: from.id,
        ship_strategy: planStrategy(edge, from.parallelism === head.parallelism),
        exchangeMode: edge.partitionType === 'BLOCKING' ? 'BATCH' : 'PIPELINED',
      }
      head.predecessors.push(planEdge)
      links.set(input, [from, head])
    }
  }
  for (const edge of vertices.flatMap((vertex) => outputsOf(vertex, streams))) {
    const [from, to] = links.get(edge) ?? []
    if (from && to) from.outputOrder.push(to.id)
  }
  for (const [edge, [from, to]] of links) {
    if (jobEdgeOf(edge).shipStrategy === 'FORWARD') keepApart(from, to)
  }
}

function outputsOf(vertex: JavaObject, streams: NestedStreams): JavaValue[] {
  return entriesOf(vertex.get('results')).flatMap(([, result]) => {
    const consumers = itemsOf(field(result, 'consumers'))
    streams.spend(1 + consumers.length)
    return consumers
  })
}

function keepApart(from: DraftNode, to: DraftNode): void {
  to.chainingStrategy ??= 'HEAD'
  const wouldJoin = from.predecessors.length === 0 && from.outputOrder.length === 1
  if (to.chainingStrategy === 'HEAD_WITH_SOURCES' && wouldJoin) from.chainingStrategy = 'NEVER'
}

/** The upload keeps no names of groups, only which vertices share one. */
function placeChains(root: JavaObject, chains: Chains, defaultMaxParallelism: number): void {
  const sharing = new Map<JavaValue, number>()
  const coLocation = new Map<JavaValue, number>()
  for (const vertex of verticesOf(root).toReversed()) {
    const group = 1 + numberIn(sharing, vertex.get('slotSharingGroup'))
    const place = vertex.get('coLocationGroup')
    const maxParallelism = requireNumber(vertex, 'maxParallelism')
    for (const node of chains.get(vertex)?.nodes ?? []) {
      // A BATCH job would split its default group again.
      if (group > 1 || jobTypeOf(root) === 'BATCH') node.slotSharingGroup = `group-${group}`
      if (place !== null) node.coLocationGroup = `place-${1 + numberIn(coLocation, place)}`
      if (maxParallelism !== defaultMaxParallelism) node.maxParallelism = maxParallelism
    }
  }
}

/** The upload says only whether some operator of a vertex sets its parallelism. */
function noteChosenParallelisms(chains: Chains): void {
  for (const [vertex, { nodes }] of chains) {
    if (field(vertex, 'parallelismConfigured') !== true) continue
    for (const node of nodes) node.parallelismFrom = nodes.length === 1 ? 'code' : 'unknown'
  }
}

/** The client has checked the job already, perhaps under settings that no option records. */
function allowWhatTheClientDid(options: JobOptions, nodes: DraftNode[], chains: Chains): void {
  if (nodes.length > chains.size) options.settle(CHAINING, true)
  const { configuration } = options
  if (nodes.length === 0 || CHECKPOINT_INTERVAL.get(configuration) <= 0) return
  const iterative = at(nodes, 0).id < 0
  const custom = nodes.some((node) => node.predecessors.some((e) => e.ship_strategy === 'CUSTOM'))
  if (iterative) options.settle(FORCE_CHECKPOINTING, true)
  if ((iterative || custom) && UNALIGNED.get(configuration)) options.settle(FORCE_UNALIGNED, true)
}
