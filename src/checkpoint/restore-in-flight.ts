import { at } from '../core/errors.js'
import { FLINK_RELEASES, type FlinkVersion } from '../core/flink-version.js'
import type { JobGraph } from '../graph/job-graph.js'
import { type RestoreFault, restoreFault } from './restore-faults.js'
import { type RestoredEdge, type RestoredVertex, visitingOrder } from './restored-vertex.js'
import type { OperatorState } from './snapshot.js'

type Side = 'input' | 'output'

const SIDES = ['input', 'output'] as const
const HANDLE_KIND = { input: 'inputChannel', output: 'resultSubpartition' } as const
const OPPOSITE = { input: 'output', output: 'input' } as const

/** The rules for the in-flight data of an unaligned checkpoint. */
export class InFlightData {
  readonly #jobGraph: JobGraph
  readonly #flinkVersion: FlinkVersion
  /** The gates and partitions that have data, for the operator now at each end of a chain. */
  readonly #channels = new Map<RestoredVertex, Record<Side, Set<number>>>()
  #partitions: Map<RestoredEdge, number> | undefined

  constructor(jobGraph: JobGraph, vertices: readonly RestoredVertex[], flinkVersion: FlinkVersion) {
    this.#jobGraph = jobGraph
    this.#flinkVersion = flinkVersion
    for (const restored of vertices) {
      const input = channelsOf(restored.states[placeOf(restored, 'input')], 'input')
      const output = channelsOf(restored.states[placeOf(restored, 'output')], 'output')
      if (input.size + output.size > 0) this.#channels.set(restored, { input, output })
    }
  }

  /** Whether a neighbour has data on the side that faces this vertex. */
  faces(restored: RestoredVertex): boolean {
    return SIDES.some((side) => this.#neighbourHasData(restored, side))
  }

  faults(restored: RestoredVertex): RestoreFault[] {
    return SIDES.filter(
      (side) => this.#hasData(restored, side) || this.#neighbourHasData(restored, side),
    ).flatMap((side) => [...misplacedFault(restored, side), ...this.#rescaleFault(restored, side)])
  }

  #hasData(restored: RestoredVertex, side: Side): boolean {
    return (this.#channels.get(restored)?.[side].size ?? 0) > 0
  }

  #neighbourHasData(restored: RestoredVertex, side: Side): boolean {
    return edgesOf(restored, side).some((link) =>
      this.#hasData(side === 'input' ? link.producer : link.consumer, OPPOSITE[side]),
    )
  }

  #rescaleFault(restored: RestoredVertex, side: Side): RestoreFault[] {
    const oldParallelism = oldParallelismOf(restored, side)
    const redistributed =
      oldParallelism !== restored.parallelism || (side === 'input' && refiltersInput(restored))
    if (!redistributed) return []
    const link = edgesOf(restored, side).find(
      (link) =>
        isFixed(link) &&
        (FLINK_RELEASES[this.#flinkVersion].refusesEmptyFixedEdges || this.#edgeHasData(link)),
    )
    if (!link) return []
    const facts = { vertex: restored.vertex, side, edge: link.edge, oldParallelism }
    return [restoreFault({ kind: 'in-flight-data-rescaled', ...facts })]
  }

  #edgeHasData(link: RestoredEdge): boolean {
    if (this.#channels.get(link.consumer)?.input.has(link.gate)) return true
    const output = this.#channels.get(link.producer)?.output
    if (!output?.size) return false
    this.#partitions ??= partitionIndexes(this.#jobGraph, [...this.#channels.keys()])
    return output.has(this.#partitions.get(link) ?? 0)
  }
}

/** Input data is filed under the chain's head, output data under the first operator listed. */
function placeOf({ vertex }: RestoredVertex, side: Side): number {
  return side === 'input' ? vertex.operators.length - 1 : 0
}

function edgesOf(restored: RestoredVertex, side: Side): readonly RestoredEdge[] {
  return side === 'input' ? restored.inputs : restored.outputs
}

function oldParallelismOf(restored: RestoredVertex, side: Side): number {
  return restored.states[placeOf(restored, side)]?.parallelism ?? restored.parallelism
}

function channelsOf(state: OperatorState | undefined, side: Side): Set<number> {
  const channels = new Set<number>()
  for (const subtask of state?.subtasks ?? [])
    for (const handle of subtask.handles)
      if (handle.kind === HANDLE_KIND[side])
        for (const index of handle.channelIndexes ?? [0]) channels.add(index)
  return channels
}

/** Records of these edges cannot be dealt to other subtasks. */
function isFixed({ edge }: RestoredEdge): boolean {
  return edge.distribution === 'POINTWISE' || edge.shipStrategy === 'BROADCAST'
}

/** Behind a custom partitioner, Flink also deals the data out again if a producer was rescaled. */
function refiltersInput({ inputs }: RestoredVertex): boolean {
  return (
    inputs.some(({ edge }) => edge.shipStrategy === 'CUSTOM') &&
    inputs.some(({ producer }) => oldParallelismOf(producer, 'output') !== producer.parallelism)
  )
}

function misplacedFault(restored: RestoredVertex, side: Side): RestoreFault[] {
  const { vertex, states } = restored
  const operatorIds = visitingOrder(vertex)
    .filter((index) => index !== placeOf(restored, side))
    .filter((index) => channelsOf(states[index], side).size > 0)
    .map((index) => at(vertex.operators, index).id)
  if (operatorIds.length === 0) return []
  return [restoreFault({ kind: 'in-flight-data-chained', vertex, side, operatorIds })]
}

/** Flink numbers a chain's results operator by operator, head last, each in its output order. */
function partitionIndexes(
  { plan }: JobGraph,
  producers: readonly RestoredVertex[],
): Map<RestoredEdge, number> {
  const nodes = new Map(plan.nodes.map((node) => [node.id, node]))
  const indexes = new Map<RestoredEdge, number>()
  for (const { vertex, outputs } of producers) {
    const places = new Map(vertex.operators.map(({ nodeId }, place) => [nodeId, place]))
    const seen = new Map<RestoredVertex, number>()
    const ranked = outputs.map((link) => {
      const head = link.consumer.vertex.operators.at(-1)?.nodeId ?? -1
      const nth = seen.get(link.consumer) ?? 0
      seen.set(link.consumer, nth + 1)
      const sources = (nodes.get(head)?.predecessors ?? [])
        .map(({ id }) => id)
        .filter((id) => places.has(id))
        .sort((a, b) => (places.get(a) ?? 0) - (places.get(b) ?? 0))
      const source = sources[nth] ?? -1
      const order = nodes.get(source)?.outputOrder?.indexOf(head) ?? head
      return { link, place: places.get(source) ?? 0, order }
    })
    ranked.sort((a, b) => a.place - b.place || a.order - b.order)
    for (const [index, { link }] of ranked.entries()) indexes.set(link, index)
  }
  return indexes
}
