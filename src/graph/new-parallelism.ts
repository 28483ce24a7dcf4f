import type { JobGraph } from './job-graph.js'
import { DEFAULT_PARALLELISM } from './options.js'
import type { PlanEdge, PlanNode } from './plan.js'
import { linkNodes, type StreamEdge, type StreamNode } from './stream-nodes.js'

/** Flink gives these their input's parallelism, and does not mark it as chosen. */
const TAKES_INPUTS = /^(Timestamps\/Watermarks|TableToDataStream)$/
/** So does SQL's planner, between two exchanges. It numbers its operators. */
const OF_SQL = /\[\d+\](: |$)/

interface Width {
  readonly parallelism: number
  /** False if the node may as well keep the old default as take the new one. */
  readonly sure: boolean
}

interface Reshaped {
  readonly nodes: readonly PlanNode[]
  /** Whether an edge has become FORWARD or has ceased to be, so that chains must be built anew. */
  readonly rewired: boolean
  /** Edges, as they were, that Flink may make FORWARD or not. Each has its reason. */
  readonly doubts: ReadonlyMap<PlanEdge, string>
}

/** The nodes that the job's program would make under another default parallelism. */
export function atParallelism(jobGraph: JobGraph, parallelism: number): Reshaped {
  const linked = linkNodes(jobGraph.plan)
  const usual = defaultOf(jobGraph)
  const widths = new Map<StreamNode, Width>()
  const widthOf = (node: StreamNode): Width => widths.get(node) ?? { parallelism, sure: true }
  for (const node of linked) {
    const { parallelism: old, parallelismFrom, maxParallelism, iteration } = node.plan
    const input = inheritedFrom(node)
    const isDefault = old === usual || (old < 0 && !jobGraph.dynamic)
    const isFixed = parallelismFrom === 'code' || (maxParallelism === 1 && !iteration)
    const sure = parallelismFrom !== 'unknown' || !isDefault || parallelism === usual
    const own = { parallelism: isDefault && !isFixed ? parallelism : old, sure }
    widths.set(node, input && !isFixed && sure ? widthOf(input) : own)
  }
  const wiring = new Wiring(jobGraph, widthOf, [usual, parallelism])
  const changed = new Map(
    linked.map((node) => {
      const predecessors = node.inEdges.map((edge) => wiring.rewire(edge))
      // It would otherwise pass for one at the default, the next time that changes.
      const stays = node.plan.parallelism === parallelism && parallelism !== usual
      const resized: PlanNode = {
        ...withWidth(node.plan, widthOf(node).parallelism),
        ...(stays && !inheritedFrom(node) && { parallelismFrom: 'code' }),
        ...(predecessors.length > 0 && { predecessors }),
      }
      return [node.plan, resized]
    }),
  )
  const nodes = jobGraph.plan.nodes.map((node) => changed.get(node) ?? node)
  return { nodes, rewired: wiring.rewired, doubts: wiring.doubts }
}

function defaultOf({ plan, configuration }: JobGraph): number {
  const stated = DEFAULT_PARALLELISM.get(configuration)
  if (stated > 0) return stated
  const open = plan.nodes.filter(({ parallelismFrom }) => parallelismFrom !== 'code')
  return open.reduce((most, node) => Math.max(most, node.parallelism), 1)
}

function inheritedFrom({ plan, inEdges: [first] }: StreamNode): StreamNode | undefined {
  if (first?.source.plan.parallelism !== plan.parallelism) return undefined
  const { source } = first
  // Behind a table with its own parallelism, the planner puts a step that takes an id and no node.
  const startsAnew = source.inEdges.length === 0 && plan.id > source.plan.id + 1
  const isSql =
    OF_SQL.test(plan.type) &&
    first.plan.ship_strategy === 'FORWARD' &&
    !(startsAnew && source.plan.maxParallelism !== 1)
  const inherits = plan.parallelismFrom === 'input' || TAKES_INPUTS.test(plan.type) || isSql
  return inherits ? source : undefined
}

function withWidth(node: PlanNode, parallelism: number): PlanNode {
  const isTight = node.iteration === 'tail' && node.maxParallelism === node.parallelism
  return { ...node, parallelism, ...(isTight && { maxParallelism: parallelism }) }
}

/** Where a program names no partitioning, Flink forwards between equal parallelisms, else rebalances. */
class Wiring {
  readonly doubts = new Map<PlanEdge, string>()
  rewired = false
  readonly #jobGraph: JobGraph
  readonly #widthOf: (node: StreamNode) => Width
  readonly #defaults: readonly number[]
  readonly #ranks: ReadonlyMap<number, number>

  constructor(jobGraph: JobGraph, widthOf: (node: StreamNode) => Width, defaults: number[]) {
    this.#jobGraph = jobGraph
    this.#widthOf = widthOf
    this.#defaults = defaults
    const ids = jobGraph.plan.nodes.map(({ id }) => id).sort((a, b) => a - b)
    this.#ranks = new Map(ids.map((id, rank) => [id, rank]))
  }

  rewire(edge: StreamEdge): PlanEdge {
    const { plan, source, target } = edge
    const wasEqual = source.plan.parallelism === target.plan.parallelism
    const isOpen = plan.ship_strategy === (wasEqual ? 'FORWARD' : 'REBALANCE') && !plan.explicit
    if (!isOpen) return plan
    const [from, to] = [this.#widthOf(source), this.#widthOf(target)]
    const mayBeEqual = this.#choices(from).some((width) => this.#choices(to).includes(width))
    if (from !== to && !(from.sure && to.sure) && mayBeEqual)
      this.doubts.set(plan, 'the graph does not say which of its operators set a parallelism')
    if (wasEqual === (from.parallelism === to.parallelism)) return plan
    const changed = wasEqual ? split(plan) : this.#join(edge)
    this.rewired ||= changed !== plan
    return changed
  }

  #choices({ parallelism, sure }: Width): readonly number[] {
    return sure ? [parallelism] : this.#defaults
  }

  #join({ plan, source, target }: StreamEdge): PlanEdge {
    const [from, to] = [source.plan.id, target.plan.id]
    if (target.plan.operatorId)
      this.doubts.set(plan, 'the graph does not say which of its operators may be chained')
    // A call of rebalance() takes a node id, and leaves no node. So do unions, keys and sinks.
    const idsBetween = (this.#ranks.get(to) ?? 0) - (this.#ranks.get(from) ?? 0)
    if (plan.explicit === undefined && (to < from || to - from > idsBetween)) {
      this.doubts.set(plan, 'the graph does not say whether the program calls rebalance()')
      if (!this.#ranks.has(to - 1) && !target.plan.type.endsWith(': Writer')) return plan
    }
    const ifUnchained = this.#jobGraph.dynamic ? 'RESCALE' : undefined
    return { ...plan, ship_strategy: 'FORWARD', ...(ifUnchained && { ifUnchained }) }
  }
}

function split({ ifUnchained, ...edge }: PlanEdge): PlanEdge {
  if (ifUnchained?.startsWith('HASH')) return { ...edge, ship_strategy: ifUnchained }
  return { ...edge, ship_strategy: 'REBALANCE', explicit: false }
}
