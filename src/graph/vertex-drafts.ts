import type { Configuration } from '../core/configuration.js'
import { at, InvalidInputError, invariant } from '../core/errors.js'
import type { FlinkVersion } from '../core/flink-version.js'
import { groupBy } from '../core/group-by.js'
import type { Chaining } from './chaining.js'
import { buildChains, type Chain } from './chains.js'
import { DisjointSets } from './disjoint-sets.js'
import type { ResultPartitionType } from './job-graph.js'
import { AUTO_PARALLELISM, BATCH_SHUFFLE_MODE } from './options.js'
import { type JobType, unchainedStrategy } from './plan.js'
import type { StreamEdge, StreamNode } from './stream-nodes.js'

export interface CompileContext {
  readonly nodes: readonly StreamNode[]
  readonly chaining: Chaining
  readonly configuration: Configuration
  readonly type: JobType
  readonly dynamic: boolean
  readonly flinkVersion: FlinkVersion
}

/** A JobVertex before it has a name and its groups. */
export interface VertexDraft {
  /** Its place in the order of creation. */
  readonly index: number
  readonly chain: Chain
  parallelism: number
  maxParallelism: number
  readonly inputs: EdgeDraft[]
  readonly outputs: EdgeDraft[]
}

interface EdgeDraft {
  readonly edge: StreamEdge
  readonly producer: VertexDraft
  readonly consumer: VertexDraft
  readonly shipStrategy: string
  readonly partitionType: ResultPartitionType
}

/** Connected vertices, in the order of creation, which also orders each one's inputs. */
export function draftVertices(context: CompileContext): VertexDraft[] {
  const { chains, blocking } = buildChains(context.nodes, context.chaining, context.flinkVersion)
  const drafts = chains.map(
    (chain, index): VertexDraft => ({
      index,
      chain,
      parallelism: chain.head.plan.parallelism,
      maxParallelism: context.chaining.maxParallelismOf(chain.head.plan),
      inputs: [],
      outputs: [],
    }),
  )
  const byHead = new Map(drafts.map((draft) => [draft.chain.head, draft]))
  const allBlocking = blocksByDefault(context)
  for (const producer of drafts) {
    for (const edge of producer.chain.outputs) {
      const consumer = byHead.get(edge.target)
      invariant(consumer, 'an unchained edge ends at the head of a chain')
      const { exchangeMode } = edge.plan
      const blocks = exchangeMode
        ? exchangeMode === 'BATCH'
        : allBlocking || blocking.has(edge.source)
      const draft: EdgeDraft = {
        edge,
        producer,
        consumer,
        shipStrategy: unchainedStrategy(edge.plan),
        partitionType: blocks ? 'BLOCKING' : 'PIPELINED_BOUNDED',
      }
      producer.outputs.push(draft)
      consumer.inputs.push(draft)
    }
  }
  if (context.dynamic) settleDynamicParallelism(drafts, context.configuration)
  return drafts
}

function blocksByDefault({ type, configuration }: CompileContext): boolean {
  if (type !== 'BATCH') return false
  const mode = BATCH_SHUFFLE_MODE.get(configuration)
  if (mode.includes('HYBRID')) {
    throw new InvalidInputError(
      `Flinklet does not support hybrid shuffle (${BATCH_SHUFFLE_MODE.key}: ${mode}).`,
      'java.lang.UnsupportedOperationException',
    )
  }
  return mode === 'ALL_EXCHANGES_BLOCKING'
}

/** The vertices that `joins` links, by `VertexDraft.index`. */
export function linkedBy(
  drafts: readonly VertexDraft[],
  joins: (edge: EdgeDraft) => boolean,
): DisjointSets {
  const sets = new DisjointSets(drafts.length)
  for (const { outputs } of drafts) {
    for (const edge of outputs) if (joins(edge)) sets.join(edge.producer.index, edge.consumer.index)
  }
  return sets
}

/** Leaves a default parallelism to the scheduler, unless a FORWARD edge ties it to a chosen one. */
function settleDynamicParallelism(
  drafts: readonly VertexDraft[],
  configuration: Configuration,
): void {
  const auto = AUTO_PARALLELISM.get(configuration)
  for (const draft of drafts) {
    const members = [...draft.chain.operators, ...draft.chain.sources]
    if (auto && members.every((node) => node.plan.autoParallelism)) draft.parallelism = -1
  }
  const groups = linkedBy(drafts, (edge) => edge.shipStrategy === 'FORWARD')
  for (const { index, parallelism, maxParallelism: max } of drafts) {
    const first = at(drafts, groups.find(index))
    first.parallelism = Math.max(first.parallelism, parallelism)
    if (max > 0 && (first.maxParallelism < 0 || max < first.maxParallelism))
      first.maxParallelism = max
  }
  for (const draft of drafts) {
    const first = at(drafts, groups.find(draft.index))
    draft.parallelism = first.parallelism
    draft.maxParallelism = first.maxParallelism
  }
}

/** Flink's order: the vertices without inputs, then depth first into whatever has become ready. */
export function sortTopologically(drafts: readonly VertexDraft[]): VertexDraft[] {
  const sorted: VertexDraft[] = []
  const listed = new Set<VertexDraft>()
  const waiting = drafts.map((draft) => draft.inputs.length)
  const list = (draft: VertexDraft): void => {
    sorted.push(draft)
    listed.add(draft)
    for (const { consumer } of draft.outputs)
      waiting[consumer.index] = at(waiting, consumer.index) - 1
  }
  const sources = drafts.filter((draft) => draft.inputs.length === 0)
  for (const source of sources) list(source)
  const stack = sources.flatMap(consumersByResult).reverse()
  for (let draft = stack.pop(); draft; draft = stack.pop()) {
    if (listed.has(draft) || at(waiting, draft.index) > 0) continue
    list(draft)
    for (const consumer of consumersByResult(draft).reverse()) stack.push(consumer)
  }
  return sorted
}

/** Blocking edges that would write the same data share one result, and are visited together. */
function consumersByResult({ outputs }: VertexDraft): VertexDraft[] {
  const results = groupBy(outputs, (output) => {
    const { edge, consumer, shipStrategy, partitionType } = output
    if (partitionType !== 'BLOCKING') return output
    const data = [edge.source.plan.id, shipStrategy, edge.plan.outputTag]
    return JSON.stringify([data, consumer.parallelism, consumer.maxParallelism])
  })
  return [...results.values()].flat().map(({ consumer }) => consumer)
}
