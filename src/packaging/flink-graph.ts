import { type Configuration, without } from '../core/configuration.js'
import { InvalidInputError, invariant } from '../core/errors.js'
import { DEFAULT_PARALLELISM } from '../graph/options.js'
import type { Plan, PlanEdge, PlanNode } from '../graph/plan.js'
import { claimsOf, declaresAll } from '../runtime/rehearse.js'
import { TIMER_STATES } from '../runtime/state/timers.js'
import { flinkConnectorOf } from '../streaming/flink-connectors.js'
import type { TimeDomain } from '../streaming/functions.js'
import type { JobProgram, NodeProgram } from '../streaming/program.js'
import type { BundleCode, SourceCode } from './code-format.js'

/** What stack traces call the worker's own code. */
export const WORKER_SCRIPT = 'flinklet-worker.js'
/** Holds the chunks of `executeAndCollect`, encoded, in base64. */
export const COLLECTED_ACCUMULATOR = '_flinklet_collected'
/** Further jars, with semicolons between them. They go into the job's jar. */
export const JARS_OPTION = 'pipeline.jars'
export const TIMER_SERVICES: Readonly<Record<TimeDomain, string>> = {
  EVENT_TIME: 'event-time',
  PROCESSING_TIME: 'processing-time',
}

/** The state that holds the records of a state's bags. */
export const chunksOf = (name: string): string => `${name}/records`
/** A record carries one key for each keyed input that it goes to, under this number. */
export const slotOf = (position: number, input: number): number => 2 * position + input

/** A job as `java/runner/Graph.java` reads it. */
export interface FlinkGraph {
  readonly name: string
  readonly configuration: Configuration
  /** Each after those that feed it. */
  readonly nodes: readonly FlinkNode[]
  /** A `GraphCode` as JSON, which Java only hands on. */
  readonly code: string
}

export interface GraphCode {
  readonly plan: Plan
  /** Without its bundle, which is in the jar. */
  readonly code: SourceCode | BundleCode
}

interface FlinkNode extends Pick<PlanNode, 'uid' | 'uidHash' | 'maxParallelism'> {
  readonly position: number
  readonly name: string
  readonly description: string | undefined
  /** -1 for the default of whoever runs the jar. */
  readonly parallelism: number
  readonly parallelismFrom: string | undefined
  readonly chaining: string | undefined
  readonly slotSharingGroup: string | undefined
  readonly inputs: readonly FlinkInput[]
  /** The kind of a TypeScript source. */
  readonly source: string | undefined
  readonly bounded: boolean
  /** Of one of Flink's connectors. */
  readonly table: string | undefined
  readonly states: readonly FlinkState[]
  /** Whether it can ask for no others. */
  readonly declared: boolean
  /** Whether it has the state `_flinklet`. One without state has none, so that it can be removed. */
  readonly marked: boolean
  /** Whether its second input fills broadcast state. */
  readonly broadcast: boolean
}

interface FlinkInput {
  readonly slot: number
  readonly keyed: boolean
  readonly edges: readonly {
    readonly from: number
    /** Undefined for what Flink would choose. */
    readonly strategy: string | undefined
    readonly tag: string | undefined
    readonly blocking: boolean
  }[]
}

interface FlinkState {
  readonly name: string
  readonly kind: string
  /** Of a window's state, which is a MAP whatever it holds. */
  readonly type?: string
  readonly ttlMs?: number | undefined
}

/** Throws `InvalidInputError`, naming it, for what does not run on Flink. */
export function describeGraph(
  { plan, program }: { readonly plan: Plan; readonly program: JobProgram },
  code: GraphCode['code'],
): FlinkGraph {
  if (plan.nodes.some(({ iteration }) => iteration)) {
    throw new InvalidInputError(
      'iterate() does not run on Apache Flink, which has had no loops since 2.0. Do the repeated work inside one function, or send the records round through a connector.',
    )
  }
  const positions = new Map(plan.nodes.map(({ id }, position) => [id, position]))
  const hasDefault = DEFAULT_PARALLELISM.isSet(plan.configuration ?? {})
  const nodes = plan.nodes.map((node, position): FlinkNode => {
    const functions = program.nodes[node.id]
    invariant(functions, `node ${node.id} has no functions`)
    const inputs = inputsOf(node, position, positions)
    const given = hasDefault || node.parallelismFrom === 'code'
    return {
      ...describeNode(node, functions),
      position,
      inputs,
      parallelism: given ? node.parallelism : -1,
    }
  })
  const configuration = {
    ...without(plan.configuration ?? {}, [JARS_OPTION]),
    ...(plan.savepointPath !== undefined && {
      'execution.state-recovery.path': plan.savepointPath,
    }),
    ...(plan.allowNonRestoredState && {
      'execution.state-recovery.ignore-unclaimed-state': 'true',
    }),
  }
  const light =
    code.kind === 'source' ? code : { ...code, content: { ...code.content, bundle: '' } }
  const name = plan.jobName ?? 'Flink Streaming Job'
  return { name, configuration, nodes, code: JSON.stringify({ plan, code: light }) }
}

function describeNode(
  node: PlanNode,
  functions: NodeProgram,
): Omit<FlinkNode, 'position' | 'inputs' | 'parallelism'> {
  const { operator } = functions
  const { uid, uidHash, maxParallelism, parallelismFrom, slotSharingGroup } = node
  const source = operator.kind === 'source' ? operator.source : undefined
  const states = source ? [] : statesOf(functions)
  const finishes = operator.kind === 'process' && operator.function.finish !== undefined
  // Flink tells only a task with state which checkpoint it starts from, and a writer must know.
  const commits = operator.kind === 'writer' && !flinkConnectorOf(operator)
  // Flink puts that before the name of a source.
  const name = source ? node.type.replace(/^Source: /, '') : node.type
  return {
    ...{ uid, uidHash, maxParallelism, parallelismFrom, slotSharingGroup, name, states },
    description: node.contents === node.type ? undefined : node.contents,
    chaining: node.chainingStrategy,
    source: source && ('builtIn' in source ? source.builtIn : 'custom'),
    bounded: source?.bounded ?? true,
    table: flinkConnectorOf(operator)?.table,
    broadcast: 'broadcast' in operator,
    declared: declaresAll(functions),
    marked: states.length > 0 || node.keyed === true || finishes || commits,
  }
}

function statesOf(functions: NodeProgram): FlinkState[] {
  return claimsOf(functions).flatMap(({ name, kind, ttlMs, panes }): FlinkState[] => {
    if (kind === 'TIMERS') {
      const domain = name === TIMER_STATES.EVENT_TIME ? 'EVENT_TIME' : 'PROCESSING_TIME'
      return [{ name: TIMER_SERVICES[domain], kind }]
    }
    if (!panes) return [{ name, kind, ttlMs }]
    return [
      { name, kind: 'MAP', type: kind },
      { name: chunksOf(name), kind: 'MAP' },
    ]
  })
}

function inputsOf(
  { predecessors = [], keyed }: PlanNode,
  position: number,
  positions: ReadonlyMap<number, number>,
): FlinkInput[] {
  const isImplied = ({ ship_strategy: strategy, explicit }: PlanEdge): boolean =>
    !explicit && (strategy === 'FORWARD' || strategy === 'REBALANCE')
  return [1, 2].flatMap((number) => {
    const union = predecessors.filter(({ input = 1 }) => input === number)
    if (union.length === 0) return []
    return {
      slot: slotOf(position, number - 1),
      keyed: keyed === true && union.every(({ ship_strategy }) => ship_strategy === 'HASH'),
      edges: union.map((edge) => ({
        from: positions.get(edge.id) as number,
        strategy: isImplied(edge) ? undefined : edge.ship_strategy,
        tag: edge.outputTag,
        blocking: edge.exchangeMode === 'BATCH',
      })),
    }
  })
}
