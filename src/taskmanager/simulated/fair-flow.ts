import { at } from '../../core/errors.js'

interface FlowInput {
  /** The index of an earlier node. */
  readonly producer: number
  /** Records that come in here for each record that the producer takes in. */
  readonly gain: number
}

export interface FlowNode {
  /** What it would take from its own feed, if nothing held it back. May be infinite. */
  readonly demand: number
  /** The most that it can take in. Finite wherever the demand is not. */
  readonly limit: number
  readonly inputs: readonly FlowInput[]
}

interface Flow {
  /** What each node takes from its own feed. */
  readonly fed: Float64Array
  /** That, and what comes from its producers. */
  readonly input: Float64Array
  /** 1 where a node has more to send than a consumer will take. */
  readonly backPressured: Uint8Array
}

const TOLERANCE = 1 + 1e-12

/**
 * The steady flow through a graph without buffers, max-min fair among its feeds: all speed up
 * together, and each stops at its demand or when a node downstream of it is full.
 */
export function fairFlow(nodes: readonly FlowNode[]): Flow {
  const fed = new Float64Array(nodes.length)
  const rising = Float64Array.from(nodes, ({ demand }) => (demand > 0 ? 1 : 0))
  const full = new Uint8Array(nodes.length)
  while (rising.includes(1)) {
    const settled = propagate(nodes, fed)
    const slope = propagate(nodes, rising)
    const levels = nodes.map(({ limit }, index) =>
      at(slope, index) > 0
        ? Math.max(0, limit - at(settled, index)) / at(slope, index)
        : Number.POSITIVE_INFINITY,
    )
    // Feeds that share no node do not wait for each other, so each round settles many.
    const ceilings = lowestDownstream(nodes, levels)
    const satisfied = [...nodes.keys()].filter(
      (index) => rising[index] && at(nodes, index).demand <= at(ceilings, index) * TOLERANCE,
    )
    for (const index of satisfied) {
      fed[index] = at(nodes, index).demand
      rising[index] = 0
    }
    if (satisfied.length > 0) continue
    const bottlenecks = findBottlenecks(nodes, rising, levels, ceilings)
    const stops = lowestDownstream(
      nodes,
      levels.map((level, index) => (bottlenecks[index] ? level : Number.POSITIVE_INFINITY)),
    )
    for (const index of nodes.keys()) {
      if (bottlenecks[index]) full[index] = 1
      if (!rising[index] || at(stops, index) === Number.POSITIVE_INFINITY) continue
      fed[index] = at(stops, index)
      rising[index] = 0
    }
  }
  return { fed, input: propagate(nodes, fed), backPressured: backPressure(nodes, fed, full) }
}

/** Selectivities multiply along a path; this keeps the product a number. */
const MAX_FLOW = 1e200

function propagate(nodes: readonly FlowNode[], fed: Float64Array): Float64Array {
  const input = fed.slice()
  nodes.forEach(({ inputs }, index) => {
    for (const { producer, gain } of inputs)
      input[index] = Math.min(MAX_FLOW, at(input, index) + at(input, producer) * gain)
  })
  return input
}

function lowestDownstream(nodes: readonly FlowNode[], levels: readonly number[]): number[] {
  const lowest = [...levels]
  for (let index = nodes.length - 1; index >= 0; index--) {
    for (const { producer, gain } of at(nodes, index).inputs)
      if (gain > 0) lowest[producer] = Math.min(at(lowest, producer), at(lowest, index))
  }
  return lowest
}

/** The nodes that fill up before any of the rising feeds that reach them is stopped elsewhere. */
function findBottlenecks(
  nodes: readonly FlowNode[],
  rising: Float64Array,
  levels: readonly number[],
  ceilings: readonly number[],
): boolean[] {
  const firstStop: number[] = []
  return nodes.map(({ inputs }, index) => {
    let stop = rising[index] ? at(ceilings, index) : Number.POSITIVE_INFINITY
    for (const { producer, gain } of inputs)
      if (gain > 0) stop = Math.min(stop, at(firstStop, producer))
    firstStop.push(stop)
    return Number.isFinite(stop) && at(levels, index) <= stop * TOLERANCE
  })
}

function backPressure(nodes: readonly FlowNode[], fed: Float64Array, full: Uint8Array): Uint8Array {
  const hasMore: boolean[] = []
  for (const [index, { demand, inputs }] of nodes.entries()) {
    const fromProducers = inputs.some(({ producer, gain }) => gain > 0 && hasMore[producer])
    hasMore.push(fromProducers || at(fed, index) < demand)
  }
  const backPressured = new Uint8Array(nodes.length)
  for (let index = nodes.length - 1; index >= 0; index--) {
    if (!full[index] && !backPressured[index]) continue
    for (const { producer, gain } of at(nodes, index).inputs)
      if (gain > 0 && hasMore[producer]) backPressured[producer] = 1
  }
  return backPressured
}
