import { checkRestore, type RestoreVerdict } from '../checkpoint/restore.js'
import { hasState, type OperatorState } from '../checkpoint/snapshot.js'
import { at, invariant } from '../core/errors.js'
import type { FlinkVersion } from '../core/flink-version.js'
import type { OperatorId } from '../core/ids.js'
import { operatorIdOfUid } from '../graph/hashing.js'
import type { JobGraph, JobVertex } from '../graph/job-graph.js'
import { decideParallelism } from '../graph/parallelism.js'
import type { PlanNode } from '../graph/plan.js'
import type { FoundSnapshot } from '../storage/read-snapshot.js'
import type { Findings } from './findings.js'
import type { Examiner } from './snapshot/state-files.js'

export interface CheckRequest {
  readonly jobGraph: JobGraph
  readonly found: FoundSnapshot
  readonly allowNonRestoredState: boolean
  readonly flinkVersion: FlinkVersion
  /** Whether the job's own functions will read the state, and not a simulation. */
  readonly executed: boolean
  /** Those of a jar's job. A 1.20 graph has only their hashes. */
  readonly uids?: readonly string[]
}

/** An operator of the new job, with the snapshot's entry that it is matched with. */
export interface JobOperator {
  readonly id: OperatorId
  readonly node: PlanNode
  readonly vertex: JobVertex
  readonly parallelism: number
  /** Once the vertex has adopted the snapshot's. */
  readonly maxParallelism: number
  readonly state: OperatorState | undefined
}

export type StatefulOperator = JobOperator & { readonly state: OperatorState }

/** A job beside a snapshot, and the JobManager's verdict on the two. */
export interface Pairing extends CheckRequest {
  readonly verdict: RestoreVerdict
  /** Vertex by vertex, each chain from its head. */
  readonly operators: readonly JobOperator[]
  /** The same, by vertex. */
  readonly chains: ReadonlyMap<JobVertex, readonly JobOperator[]>
}

/** A check under way. */
export interface Check {
  readonly pairing: Pairing
  readonly files: Examiner
  readonly findings: Findings
}

export function pair(request: CheckRequest): Pairing {
  const { jobGraph, found, allowNonRestoredState, flinkVersion } = request
  const decided = decideParallelism(jobGraph)
  const verdict = checkRestore({
    jobGraph,
    parallelism: decided,
    snapshot: found.snapshot,
    externalPath: found.folder.external,
    allowNonRestoredState,
    flinkVersion,
  })
  const nodes = new Map(jobGraph.plan.nodes.map((node) => [node.id, node]))
  const uids = new Map(request.uids?.map((uid) => [operatorIdOfUid(uid), uid]))
  const chains = new Map<JobVertex, JobOperator[]>()
  for (const [index, vertex] of jobGraph.vertices.entries()) {
    const { parallelism } = at(decided, index)
    const maxParallelism = at(verdict.maxParallelism, index)
    const chain = vertex.operators.toReversed().map(({ id, nodeId }): JobOperator => {
      const planned = nodes.get(nodeId)
      invariant(planned, `operator ${id} has no node`)
      const node = uids.has(id) ? { ...planned, uid: uids.get(id) } : planned
      return { id, node, vertex, parallelism, maxParallelism, state: verdict.operators.get(id) }
    })
    chains.set(vertex, chain)
  }
  return { ...request, verdict, chains, operators: [...chains.values()].flat() }
}

export function receivesState(operator: JobOperator): operator is StatefulOperator {
  return operator.state !== undefined && hasState(operator.state)
}

/** Flink's own `getExecutionPlan()` shows a key only as a HASH input. */
export function hasKey(node: PlanNode): boolean {
  return node.keyed ?? node.predecessors?.some((edge) => edge.ship_strategy === 'HASH') ?? false
}

export function operatorLabel({ node }: JobOperator): string {
  return node.uid === undefined ? `"${node.type}"` : `"${node.type}" (uid "${node.uid}")`
}

export function stateLabel({ name, uid, operatorId }: OperatorState): string {
  if (name === undefined) return operatorId
  return uid === undefined ? `"${name}"` : `"${name}" (uid "${uid}")`
}

/** SQL numbers its operators, as in `GroupAggregate[4]`, and the numbers shift with any change. */
export function plainName(name: string): string {
  return name.replace(/\[\d+\]/g, '')
}
