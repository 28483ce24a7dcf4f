import type { Configuration } from '../core/configuration.js'
import type { JobId, JobVertexId, OperatorId } from '../core/ids.js'
import type { JobType, Plan } from './plan.js'

type DistributionPattern = 'POINTWISE' | 'ALL_TO_ALL'
export type ResultPartitionType = 'PIPELINED' | 'PIPELINED_BOUNDED' | 'BLOCKING'

export interface OperatorIdPair {
  readonly id: OperatorId
  /** The node of `JobGraph.plan` that it runs. */
  readonly nodeId: number
  /** From `uidHash`: preferred on restore if the snapshot has it. */
  readonly userDefinedId?: OperatorId
}

export interface JobEdge {
  readonly source: JobVertexId
  readonly shipStrategy: string
  readonly distribution: DistributionPattern
  readonly partitionType: ResultPartitionType
}

export interface JobVertex {
  readonly id: JobVertexId
  readonly name: string
  /** The operator tree as plain text, with newlines. */
  readonly description: string
  /** -1 in a dynamic job where the scheduler decides. */
  readonly parallelism: number
  /** -1 if the job does not set it. */
  readonly maxParallelism: number
  /** Both kinds of group are numbered by first appearance. */
  readonly slotSharingGroup: number
  readonly coLocationGroup?: number
  /** In Flink's order: the head is last. */
  readonly operators: readonly OperatorIdPair[]
  readonly chainedSources?: readonly OperatorIdPair[]
  readonly inputs: readonly JobEdge[]
}

export interface SavepointRestoreSettings {
  readonly path: string
  readonly allowNonRestoredState: boolean
  readonly claimMode: 'NO_CLAIM' | 'CLAIM' | 'LEGACY'
}

/** Plain data, because the job store keeps it as JSON. */
export interface JobGraph {
  readonly jobId: JobId
  readonly name: string
  readonly type: JobType
  readonly dynamic: boolean
  /** In Flink's topological order. */
  readonly vertices: readonly JobVertex[]
  /** The order in which Flink creates the vertices, and lists them in its REST plan. */
  readonly creationOrder: readonly JobVertexId[]
  /** The job's own options, with its checkpoint and restart settings. */
  readonly configuration: Configuration
  readonly savepoint?: SavepointRestoreSettings
  /** What Flink's client serialized, if it came from there: 2.x sends a StreamGraph. */
  readonly uploadedAs?: 'StreamGraph' | 'JobGraph'
  /** The StreamGraph behind it, with every node that an operator names. */
  readonly plan: Plan
}

/** Every operator that runs in the vertex: its chained sources, then producers before consumers. */
export function operatorsOf({ operators, chainedSources = [] }: JobVertex): OperatorIdPair[] {
  return [...chainedSources, ...operators.toReversed()]
}

export function jobEdge(
  source: JobVertexId,
  shipStrategy: string,
  partitionType: ResultPartitionType,
): JobEdge {
  const distribution = /^(FORWARD|RESCALE)$/.test(shipStrategy) ? 'POINTWISE' : 'ALL_TO_ALL'
  return { source, shipStrategy, distribution, partitionType }
}
