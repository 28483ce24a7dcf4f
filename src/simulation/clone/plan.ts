import { unescapeHtml4 } from '../../graph/html-entities.js'
import type { PlanEdge, PlanNode } from '../../graph/plan.js'
import { type ChainLink, contentsInTree } from '../../java/chain-contents.js'
import type { InputAnswer, JobAnswer, PlanNodeAnswer, VertexAnswer } from './answers.js'
import { masked } from './settings.js'

const KNOWN_STRATEGY = /^(FORWARD|REBALANCE|RESCALE|HASH|BROADCAST|SHUFFLE|GLOBAL)(\[.*\])?$/s

type Operator = Pick<PlanNode, 'type' | 'contents'>

/** A chain with branches stays one operator, under the chain's name: REST does not say where they part. */
function operatorsIn({ name }: VertexAnswer, view: PlanNodeAnswer | undefined): Operator[] {
  const html = (view?.description ?? '').replaceAll('<br/>', '\n').replaceAll('&#92;', '\\')
  const tree = unescapeHtml4(html)
  const names = name.includes(' -> (') ? [name] : name.split(' -> ')
  const [head] = names.reduceRight((next: ChainLink[], _, id) => [{ id, next }], [])
  const contents = head && contentsInTree(tree, head)
  const operators = contents?.size
    ? names.map((type, id) => ({ type, contents: contents.get(id) }))
    : [{ type: name, contents: tree.replace(/\n$/, '') }]
  return operators.map(({ type, contents }) => ({
    type: masked(type),
    ...(contents && contents !== type && { contents: masked(contents) }),
  }))
}

function edgeOf(input: InputAnswer, producer: PlanNode, parallelism: number): PlanEdge {
  const { ship_strategy: given = 'FORWARD', exchange } = input
  // A rescale may have left a FORWARD edge between unequal parallelisms, which no plan can state.
  const isUneven = given === 'FORWARD' && producer.parallelism !== parallelism
  return {
    id: producer.id,
    ship_strategy: isUneven ? 'RESCALE' : KNOWN_STRATEGY.test(given) ? given : 'CUSTOM',
    ...(exchange?.startsWith('blocking') && { exchangeMode: 'BATCH' }),
  }
}

/** Nodes that compile to the job's vertices, with their ids. REST shows no other operator's id. */
export function nodesOf({ vertices, plan }: JobAnswer): PlanNode[] {
  const views = new Map(plan?.nodes?.map((view) => [view.id, view]))
  const groups = [...new Set(vertices.map(({ slotSharingGroupId }) => slotSharingGroupId))]
  const tails = new Map<string, PlanNode>()
  const nodes: PlanNode[] = []
  for (const vertex of vertices) {
    const { id: operatorId, parallelism, maxParallelism, status } = vertex
    const view = views.get(operatorId)
    const group = groups.indexOf(vertex.slotSharingGroupId)
    const inputs = (view?.inputs ?? []).flatMap((input) => {
      const producer = tails.get(input.id)
      return producer ? edgeOf(input, producer, parallelism) : []
    })
    const ofHead: Partial<PlanNode> = {
      operatorId,
      ...(inputs.length > 0
        ? { predecessors: inputs, chainingStrategy: 'HEAD' }
        : status === 'FINISHED' && { bounded: true }),
      ...(inputs.some(({ ship_strategy }) => ship_strategy.startsWith('HASH')) && { keyed: true }),
    }
    for (const [index, operator] of operatorsIn(vertex, view).entries()) {
      const id = nodes.length + 1
      const chained: Partial<PlanNode> = {
        // An id that is generated from its place could be the very one that a real vertex has.
        uid: `${operatorId}-${index}`,
        predecessors: [{ id: id - 1, ship_strategy: 'FORWARD' }],
      }
      const node: PlanNode = {
        id,
        ...operator,
        parallelism,
        maxParallelism,
        ...(group > 0 && { slotSharingGroup: `group-${group + 1}` }),
        ...(index === 0 ? ofHead : chained),
      }
      nodes.push(node)
      tails.set(operatorId, node)
    }
  }
  return nodes
}
