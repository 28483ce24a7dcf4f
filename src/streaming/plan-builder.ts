import type { Configuration } from '../core/configuration.js'
import { InvalidInputError, invariant } from '../core/errors.js'
import { SCHEDULER } from '../graph/options.js'
import type { JobType, PlanEdge, PlanNode } from '../graph/plan.js'
import type { KeySelector, NodeProgram, OperatorDescriptor } from './program.js'
import type { OperatorSettings, Partitioning } from './transformation.js'

/** Where a stream's records come from, and how they are to be sent on. */
export interface Outlet {
  readonly nodeId: number
  readonly partitioning?: Partitioning
  readonly tag?: string
  /** In BATCH the edge is blocking, so that a failure behind it does not repeat the producer. */
  readonly endsRegion?: boolean
}

interface NodeSpec {
  readonly id: number
  readonly operator: OperatorDescriptor
  readonly settings: OperatorSettings
  /** For each input of the operator, the streams of its union. */
  readonly inputs: readonly (readonly Outlet[])[]
  readonly keyed: boolean
  readonly pact?: 'Data Source' | 'Data Sink'
}

type Draft = { -readonly [Name in keyof PlanNode]: PlanNode[Name] } & {
  predecessors: PlanEdge[]
  outputOrder: number[]
}

/** Holds a plan's nodes and what they do, and decides what the job leaves open about an edge. */
export class PlanBuilder {
  readonly programs: Record<number, NodeProgram> = {}
  readonly #drafts = new Map<number, Draft>()
  readonly #batch: boolean
  readonly #dynamic: boolean

  constructor(jobType: JobType, configuration: Configuration) {
    this.#batch = jobType === 'BATCH'
    this.#dynamic = this.#batch && SCHEDULER.get(configuration).toLowerCase() === 'adaptivebatch'
  }

  add({ id, operator, settings, inputs, keyed, pact }: NodeSpec): Draft {
    // In BATCH, Flink sorts a keyed operator's input, which needs the head of a chain.
    const sorted = this.#batch && keyed
    const draft: Draft = {
      id,
      type: settings.name,
      pact: pact ?? 'Operator',
      contents: settings.description ?? settings.name,
      parallelism: settings.parallelism,
      predecessors: [],
      uid: settings.uid,
      uidHash: settings.uidHash,
      maxParallelism: settings.maxParallelism,
      chainingStrategy: sorted ? 'HEAD' : settings.chainingStrategy,
      slotSharingGroup: settings.slotSharingGroup ?? this.#sharedGroup(inputs.flat()),
      outputOrder: [],
    }
    if (keyed) draft.keyed = true
    if (this.#dynamic && !settings.parallelismConfigured) draft.autoParallelism = true
    if (settings.parallelismConfigured) draft.parallelismFrom = 'code'
    else if (operator.kind === 'watermarks' || operator.kind === 'joinSide')
      draft.parallelismFrom = 'input'
    if (operator.kind === 'source') draft.bounded = operator.source.bounded
    if (operator.kind === 'writer' || operator.kind === 'async') draft.yielding = true
    if (operator.kind === 'process' && operator.broadcast) draft.stateful = true
    if (operator.kind === 'committer' || operator.kind === 'collect') draft.stateful = true
    this.#drafts.set(id, draft)
    this.programs[id] = { operator, ...(settings.states && { states: settings.states }) }
    // In BATCH the broadcast side is read first, so neither may wait in a queue for the other.
    const stored = (outlets: readonly Outlet[]): Outlet[] =>
      outlets.map((outlet) => ({ ...outlet, endsRegion: true }))
    this.#connect(draft, 'broadcast' in operator ? inputs.map(stored) : inputs)
    return draft
  }

  openLoop(loop: { head: number; tail: number; loopId: number; parallelism: number }): void {
    const { loopId, parallelism } = loop
    const settings = {
      parallelism,
      parallelismConfigured: true,
      chainingStrategy: 'NEVER',
    } as const
    const common = { inputs: [], keyed: false }
    const head = this.add({
      ...common,
      id: loop.head,
      pact: 'Data Source',
      operator: { kind: 'iterationHead' },
      settings: { ...settings, name: `IterationSource-${loopId}` },
    })
    const tail = this.add({
      ...common,
      id: loop.tail,
      pact: 'Data Sink',
      operator: { kind: 'iterationTail' },
      settings: { ...settings, name: `IterationSink-${loopId}`, maxParallelism: parallelism },
    })
    head.parallelismFrom = tail.parallelismFrom = undefined
    head.iteration = 'head'
    tail.iteration = 'tail'
    head.coLocationGroup = tail.coLocationGroup = `IterationCoLocationGroup-${loopId}`
  }

  closeLoop(head: number, tail: number, feedback: readonly Outlet[]): void {
    this.#connect(this.#draft(tail), [feedback])
    const group = this.#sharedGroup(feedback)
    this.#draft(head).slotSharingGroup = this.#draft(tail).slotSharingGroup = group
  }

  /** With everything left out that is at its default. */
  nodes(): PlanNode[] {
    return Array.from(this.#drafts.values(), ({ predecessors, outputOrder, ...node }) => {
      const ascending = outputOrder.every((id, index) => id >= (outputOrder[index - 1] ?? id))
      const set = Object.entries(node).filter(([, value]) => value !== undefined)
      return {
        ...(Object.fromEntries(set) as typeof node),
        ...(predecessors.length > 0 && { predecessors }),
        ...(!ascending && { outputOrder }),
      }
    })
  }

  #draft(id: number): Draft {
    const draft = this.#drafts.get(id)
    invariant(draft, `node ${id} is read before it is added`)
    return draft
  }

  /** A node inherits the slot sharing group that all its inputs agree on. */
  #sharedGroup(inputs: readonly Outlet[]): string | undefined {
    const groups = new Set(inputs.map(({ nodeId }) => this.#draft(nodeId).slotSharingGroup))
    return groups.size === 1 ? [...groups][0] : undefined
  }

  #connect(consumer: Draft, inputs: NodeSpec['inputs']): void {
    const keySelectors: Record<number, KeySelector> = {}
    inputs.forEach((outlets, index) => {
      for (const { nodeId, partitioning, tag, endsRegion } of outlets) {
        const producer = this.#draft(nodeId)
        if (partitioning?.strategy === 'HASH') {
          keySelectors[consumer.predecessors.length] = partitioning.keySelector
        }
        producer.outputOrder.push(consumer.id)
        consumer.predecessors.push({
          id: nodeId,
          ...this.#shipping(producer, consumer, partitioning),
          side: 'second',
          ...(inputs.length > 1 && { input: index + 1 }),
          ...(tag !== undefined && { outputTag: tag }),
          ...(endsRegion && this.#batch && { exchangeMode: 'BATCH' }),
        })
      }
    })
    const program = this.programs[consumer.id]
    if (program && Object.keys(keySelectors).length > 0) {
      this.programs[consumer.id] = { ...program, keySelectors }
    }
  }

  #shipping(
    producer: Draft,
    consumer: Draft,
    partitioning: Partitioning | undefined,
  ): Pick<PlanEdge, 'ship_strategy' | 'ifUnchained' | 'explicit'> {
    const equal = producer.parallelism === consumer.parallelism
    if (partitioning?.strategy === 'FORWARD' && !equal) {
      const [from, to] = [producer, consumer].map(
        ({ type, id, parallelism }) => `${type}-${id} parallelism: ${parallelism}`,
      )
      throw new InvalidInputError(
        `Forward partitioning does not allow change of parallelism. Upstream operation: ${from}, downstream operation: ${to} You must use another partitioning strategy, such as broadcast, rebalance, shuffle or global.`,
        'java.lang.UnsupportedOperationException',
      )
    }
    if (partitioning) {
      const { strategy } = partitioning
      const isAlsoImplied = strategy === 'FORWARD' || strategy === 'REBALANCE'
      return { ship_strategy: strategy, ...(isAlsoImplied && { explicit: true }) }
    }
    if (!equal) return { ship_strategy: 'REBALANCE', explicit: false }
    return { ship_strategy: 'FORWARD', ...(this.#dynamic && { ifUnchained: 'RESCALE' }) }
  }
}
