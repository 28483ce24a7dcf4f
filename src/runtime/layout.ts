import { at, invariant } from '../core/errors.js'
import type { OperatorId } from '../core/ids.js'
import type { JobGraph } from '../graph/job-graph.js'
import type { PlanNode } from '../graph/plan.js'
import type {
  DeclaredStates,
  JobProgram,
  KeySelector,
  OperatorDescriptor,
} from '../streaming/program.js'

export interface NodeLayout {
  readonly plan: PlanNode
  readonly operatorId: OperatorId
  readonly operator: OperatorDescriptor
  readonly states: DeclaredStates | undefined
  readonly vertexIndex: number
  /** Whether every source that feeds it is bounded. */
  bounded: boolean
  readonly inputs: EdgeLayout[]
  readonly outputs: EdgeLayout[]
}

export interface EdgeLayout {
  readonly from: NodeLayout
  readonly to: NodeLayout
  readonly strategy: string
  /** Which of the consumer's functions takes its records: 0 or 1. */
  readonly input: number
  readonly tag: string | undefined
  /** Undefined unless the strategy is HASH. */
  readonly keySelector: KeySelector | undefined
  readonly exchange: 'chained' | 'pipelined' | 'blocking'
}

/** For each vertex, its operators: the head first, and each before those it feeds. */
export type JobLayout = readonly (readonly NodeLayout[])[]

/** Joins a JobGraph's chains with the program's functions. */
export function layOut(jobGraph: JobGraph, program: JobProgram): JobLayout {
  const planNodes = new Map(jobGraph.plan.nodes.map((node) => [node.id, node]))
  const chains = jobGraph.vertices.map((vertex, vertexIndex) =>
    vertex.operators.toReversed().map(({ id, nodeId }): NodeLayout => {
      const plan = planNodes.get(nodeId)
      const { operator, states } = program.nodes[nodeId] ?? {}
      if (!plan || !operator) throw new Error(`The job's code has no operator for node ${nodeId}.`)
      return {
        plan,
        operatorId: id,
        operator,
        states,
        vertexIndex,
        bounded: true,
        inputs: [],
        outputs: [],
      }
    }),
  )
  const nodes = new Map(chains.flat().map((node) => [node.plan.id, node]))
  for (const to of nodes.values()) {
    for (const [index, predecessor] of (to.plan.predecessors ?? []).entries()) {
      const from = nodes.get(predecessor.id)
      invariant(from, `node ${predecessor.id} is in no vertex`)
      const edge: EdgeLayout = {
        from,
        to,
        strategy: predecessor.ship_strategy,
        input: predecessor.input === 2 ? 1 : 0,
        tag: predecessor.outputTag,
        keySelector: program.nodes[to.plan.id]?.keySelectors?.[index],
        exchange: exchangeOf(jobGraph, from.vertexIndex, to.vertexIndex),
      }
      from.outputs.push(edge)
      to.inputs.push(edge)
    }
  }
  markUnbounded([...nodes.values()])
  return chains
}

function markUnbounded(nodes: readonly NodeLayout[]): void {
  const found = new Set(
    nodes.filter(({ operator }) => operator.kind === 'source' && !operator.source.bounded),
  )
  for (const node of found) {
    const { iteration, coLocationGroup } = node.plan
    node.bounded = false
    for (const { to } of node.outputs) found.add(to)
    if (iteration !== 'tail') continue
    for (const other of nodes) if (other.plan.coLocationGroup === coLocationGroup) found.add(other)
  }
}

function exchangeOf({ vertices }: JobGraph, from: number, to: number): EdgeLayout['exchange'] {
  if (from === to) return 'chained'
  const { id } = at(vertices, from)
  const input = at(vertices, to).inputs.find(({ source }) => source === id)
  return input?.partitionType === 'BLOCKING' ? 'blocking' : 'pipelined'
}
