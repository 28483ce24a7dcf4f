import { at, InvalidInputError, invariant } from '../core/errors.js'
import { numberIn } from '../core/group-by.js'
import type { OperatorId } from '../core/ids.js'
import { chainDescription, chainName } from './chain-names.js'
import { groupOf } from './chaining.js'
import type { Chain } from './chains.js'
import { hashNodes } from './hashing.js'
import { type JobGraph, type JobVertex, jobEdge, type OperatorIdPair } from './job-graph.js'
import { DESCRIPTION_MODE, NAME_INDEX_PREFIX } from './options.js'
import { nodeLabel } from './plan.js'
import type { StreamNode } from './stream-nodes.js'
import {
  type CompileContext,
  draftVertices,
  linkedBy,
  sortTopologically,
  type VertexDraft,
} from './vertex-drafts.js'

type Groups = Pick<JobVertex, 'slotSharingGroup' | 'coLocationGroup'>

/** The work of Flink's StreamingJobGraphGenerator. */
export function createJobVertices(
  context: CompileContext,
): Pick<JobGraph, 'vertices' | 'creationOrder'> {
  const { chaining, configuration } = context
  const ids = hashNodes(context.nodes, chaining)
  const idOf = (node: StreamNode): OperatorId => {
    const id = ids.get(node)
    invariant(id, 'every node is hashed')
    return id
  }
  const pairOf = (node: StreamNode): OperatorIdPair => ({
    id: idOf(node),
    nodeId: node.plan.id,
    ...(node.plan.uidHash && { userDefinedId: node.plan.uidHash.toLowerCase() }),
  })
  const sourcesOf = ({ sources }: Chain): OperatorIdPair[] =>
    sources
      .map((node) => ({ id: idOf(node), nodeId: node.plan.id }))
      .sort((a, b) => a.nodeId - b.nodeId)
  const drafts = draftVertices(context)
  const sorted = sortTopologically(drafts)
  const groups = assignGroups(sorted, context)
  const prefixed = NAME_INDEX_PREFIX.get(configuration)
  const descriptionMode = DESCRIPTION_MODE.get(configuration)
  const vertices = sorted.map(
    ({ chain, parallelism, maxParallelism, inputs }, index): JobVertex => ({
      id: idOf(chain.head),
      name: (prefixed ? `[vertex-${index}]` : '') + chainName(chain, chaining),
      description: chainDescription(chain, chaining, descriptionMode),
      parallelism,
      maxParallelism,
      ...at(groups, index),
      operators: chain.operators.map(pairOf),
      ...(chain.sources.length > 0 && { chainedSources: sourcesOf(chain) }),
      inputs: inputs.map(({ producer, shipStrategy, partitionType }) =>
        jobEdge(idOf(producer.chain.head), shipStrategy, partitionType),
      ),
    }),
  )
  return { vertices, creationOrder: drafts.map((draft) => idOf(draft.chain.head)) }
}

/** In a BATCH job the default group splits into one for each set of pipelined vertices. */
function assignGroups(sorted: readonly VertexDraft[], { type }: CompileContext): Groups[] {
  const regions =
    type === 'BATCH' ? linkedBy(sorted, (edge) => edge.partitionType !== 'BLOCKING') : undefined
  const sharing = new Map<string | number, number>()
  const coLocation = new Map<string, number>()
  const sharingOfCoLocation: number[] = []
  return sorted.map(({ chain: { head }, index }) => {
    const name = groupOf(head.plan)
    const slotSharingGroup = numberIn(
      sharing,
      regions && name === 'default' ? regions.find(index) : name,
    )
    if (head.plan.coLocationGroup === undefined) return { slotSharingGroup }
    const coLocationGroup = numberIn(coLocation, head.plan.coLocationGroup)
    sharingOfCoLocation[coLocationGroup] ??= slotSharingGroup
    if (sharingOfCoLocation[coLocationGroup] !== slotSharingGroup) {
      throw new InvalidInputError(
        `Cannot co-locate operators from different slot sharing groups: see the coLocationGroup of ${nodeLabel(head.plan)}.`,
        'java.lang.IllegalStateException',
      )
    }
    return { slotSharingGroup, coLocationGroup }
  })
}
