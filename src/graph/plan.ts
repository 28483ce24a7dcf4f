import type { Configuration } from '../core/configuration.js'

export type JobType = 'STREAMING' | 'BATCH'
export type ChainingStrategy = 'ALWAYS' | 'NEVER' | 'HEAD' | 'HEAD_WITH_SOURCES'

export interface PlanEdge {
  /** The producing node. */
  readonly id: number
  readonly ship_strategy: string
  readonly side?: string
  /** 1, 2, ... on operators with several inputs. Edges with the same number form a union. */
  readonly input?: number
  readonly outputTag?: string
  readonly exchangeMode?: 'PIPELINED' | 'BATCH'
  /** Dynamic jobs: what this FORWARD edge becomes unless it is chained. */
  readonly ifUnchained?: string
  /** Flinklet's own: whether the program asks for this FORWARD or REBALANCE, at any parallelism. */
  readonly explicit?: boolean
}

export interface PlanNode {
  readonly id: number
  /** The operator's name. */
  readonly type: string
  readonly pact?: string
  /** The operator's description. */
  readonly contents?: string
  readonly parallelism: number
  readonly predecessors?: readonly PlanEdge[]
  readonly uid?: string
  readonly uidHash?: string
  readonly maxParallelism?: number
  readonly chainingStrategy?: ChainingStrategy
  readonly slotSharingGroup?: string
  readonly coLocationGroup?: string
  readonly legacySource?: boolean
  readonly yielding?: boolean
  readonly blockingOutput?: boolean
  readonly autoParallelism?: boolean
  readonly outputOrder?: readonly number[]
  readonly keyed?: boolean
  readonly iteration?: 'head' | 'tail'
  /** Flinklet's own. Default: true for sources and keyed nodes. */
  readonly stateful?: boolean
  /** Flinklet's own: what decides the parallelism, if not the job's default. */
  readonly parallelismFrom?: 'code' | 'input' | 'unknown'
  /** Flinklet's own, on sources. Default: true only in BATCH. */
  readonly bounded?: boolean
  /** Flinklet's own: fixes the id as a uid would. A 1.20 upload keeps only the hash of a uid. */
  readonly operatorId?: string
  /** Flinklet's own, from an upload: the Java class of the key's serializer. */
  readonly keySerializer?: string
  /** Flinklet's own, from an upload: the accumulator in which a collect sink leaves its last rows. */
  readonly collectAccumulator?: string
}

/** A StreamGraph as JSON: Flink's `getExecutionPlan()` plus what that leaves out. */
export interface Plan {
  readonly jobName?: string
  readonly jobType?: JobType
  readonly configuration?: Configuration
  readonly nodes: readonly PlanNode[]
  readonly jobId?: string
  readonly savepointPath?: string
  readonly allowNonRestoredState?: boolean
  /**
   * Flinklet's own: the ids of the job's checkpoint hooks, in which `*` stands for any text. If
   * absent, hook state is not checked.
   */
  readonly masterHooks?: readonly string[]
  /** Load for simulated tasks, by vertex name or id. The load model checks its content. */
  readonly load?: Readonly<Record<string, unknown>>
}

export function isSource(node: PlanNode): boolean {
  return (node.predecessors?.length ?? 0) === 0
}

export function isStateful(node: PlanNode): boolean {
  return node.stateful ?? ((isSource(node) && node.iteration === undefined) || node.keyed === true)
}

export function isBounded(source: PlanNode, jobType: JobType): boolean {
  return source.bounded ?? jobType === 'BATCH'
}

/** How messages name a node. */
export function nodeLabel(node: Pick<PlanNode, 'id' | 'type'>): string {
  const name = node.type.length > 80 ? `${node.type.slice(0, 80)}...` : node.type
  return `node ${node.id} (${name})`
}

/** The ship strategy of an edge that ends up between two vertices. */
export function unchainedStrategy(edge: PlanEdge): string {
  return edge.ship_strategy === 'FORWARD' ? (edge.ifUnchained ?? 'FORWARD') : edge.ship_strategy
}
