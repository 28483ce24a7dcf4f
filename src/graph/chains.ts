import { FLINK_RELEASES, type FlinkVersion } from '../core/flink-version.js'
import type { Chaining } from './chaining.js'
import type { StreamEdge, StreamNode } from './stream-nodes.js'

/** The nodes of one future JobVertex. */
export interface Chain {
  readonly head: StreamNode
  /** Consumers before producers, so the head is last. */
  readonly operators: StreamNode[]
  readonly sources: readonly StreamNode[]
  /** The edges that leave the chain, in the order of the walk. */
  readonly outputs: StreamEdge[]
}

export interface Chains {
  /** In Flink's order of creation: a chain comes after those that it feeds. */
  readonly chains: readonly Chain[]
  /** The nodes that emit nothing until their input ends. */
  readonly blocking: ReadonlySet<StreamNode>
}

interface Visit {
  readonly node: StreamNode
  readonly chain: Chain
  /** Known on the way down, so a blocking branch does not mark its siblings. */
  readonly blocksBelow: boolean
  /** Chained edges first. */
  readonly edges: readonly StreamEdge[]
  next: number
}

/** Flink's recursive `createChain`, on a stack of its own so that depth costs no call frames. */
export function buildChains(
  nodes: readonly StreamNode[],
  chaining: Chaining,
  flinkVersion: FlinkVersion,
): Chains {
  const chains: Chain[] = []
  const blocking = new Set<StreamNode>()
  const started = new Set<StreamNode>()
  const stack: Visit[] = []

  const enter = (node: StreamNode, chain: Chain, blockedAbove: boolean): void => {
    const edges = node.outEdges.toSorted(
      (a, b) => Number(chaining.isChained(b)) - Number(chaining.isChained(a)),
    )
    const blocksItself = node.plan.blockingOutput === true
    if (blocksItself || blockedAbove) blocking.add(node)
    const blocksBelow =
      blocksItself || (blockedAbove && FLINK_RELEASES[flinkVersion].blocksAllBelow)
    stack.push({ node, chain, blocksBelow, edges, next: 0 })
  }
  const startChain = (head: StreamNode): void => {
    if (started.has(head)) return
    started.add(head)
    const sources = head.inEdges
      .map((edge) => edge.source)
      .filter((n) => chaining.isChainedSource(n))
    enter(head, { head, operators: [], sources, outputs: [] }, false)
  }
  const leave = ({ node, chain }: Visit): void => {
    stack.pop()
    chain.operators.push(node)
    const above = stack.at(-1)
    if (node === chain.head) chains.push(chain)
    else if (above && blocking.has(node)) blocking.add(above.node)
  }

  for (const entry of entryPoints(nodes, chaining)) {
    startChain(entry)
    for (let visit = stack.at(-1); visit; visit = stack.at(-1)) {
      const edge = visit.edges[visit.next++]
      if (!edge) leave(visit)
      else if (chaining.isChained(edge)) enter(edge.target, visit.chain, visit.blocksBelow)
      else {
        visit.chain.outputs.push(edge)
        startChain(edge.target)
      }
    }
  }
  return { chains, blocking }
}

function entryPoints(nodes: readonly StreamNode[], chaining: Chaining): StreamNode[] {
  return nodes
    .filter((node) => node.inEdges.length === 0)
    .map((node) => (chaining.isChainedSource(node) && node.outEdges[0]?.target) || node)
    .sort((a, b) => a.plan.id - b.plan.id)
}
