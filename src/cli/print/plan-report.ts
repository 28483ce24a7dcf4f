import { at, InvalidInputError } from '../../core/errors.js'
import { whyNotChained } from '../../graph/explain.js'
import { type JobGraph, type JobVertex, operatorsOf } from '../../graph/job-graph.js'
import {
  decideParallelism,
  parallelismFault,
  type VertexParallelism,
} from '../../graph/parallelism.js'
import { isStateful } from '../../graph/plan.js'
import { pipelinedRegions } from '../../graph/regions.js'
import { sharedSlots, slotRequirements } from '../../graph/slot-sharing.js'

export interface OperatorReport {
  readonly id: string
  readonly nodeId: number
  readonly name: string
  readonly uid?: string | undefined
  readonly userDefinedId?: string | undefined
  readonly stateful: boolean
  /** The id follows from the graph's shape, so a change elsewhere in the job can change it. */
  readonly generatedId: boolean
}

interface InputReport {
  /** The producer's index. */
  readonly from: number
  readonly shipStrategy: string
  readonly blocking: boolean
  readonly notChainedBecause: string
}

export interface VertexReport extends VertexParallelism {
  readonly vertex: JobVertex
  readonly groupName: string
  readonly operators: readonly OperatorReport[]
  readonly inputs: readonly InputReport[]
  readonly regionOf: Int32Array
  readonly slotOf: Int32Array
}

/** All that `flinklet plan` shows, in any format. */
export interface PlanReport {
  readonly jobGraph: JobGraph
  readonly vertices: readonly VertexReport[]
  readonly regions: number
  readonly slots: number
  readonly minSlots: number
}

/** Throws `InvalidInputError` for a job that a cluster would accept and then fail at once. */
export function planReport(jobGraph: JobGraph): PlanReport {
  const decided = decideParallelism(jobGraph)
  const fault = parallelismFault(jobGraph, decided)
  if (fault) throw new InvalidInputError(fault.message, fault.className)
  const { count: regions, regionOf } = pipelinedRegions(jobGraph, decided)
  const { slotOf } = sharedSlots(jobGraph, decided)
  const reasons = whyNotChained(jobGraph)
  const nodes = new Map(jobGraph.plan.nodes.map((node) => [node.id, node]))
  const indexOf = new Map(jobGraph.vertices.map((vertex, index) => [vertex.id, index]))
  const vertices = jobGraph.vertices.map(
    (vertex, index): VertexReport => ({
      vertex,
      ...at(decided, index),
      groupName: nodes.get(at(vertex.operators, 0).nodeId)?.slotSharingGroup ?? 'default',
      operators: operatorsOf(vertex).flatMap((pair) => {
        const node = nodes.get(pair.nodeId)
        if (!node) return []
        const generatedId = node.uid === undefined && node.operatorId === undefined
        return { ...pair, name: node.type, uid: node.uid, stateful: isStateful(node), generatedId }
      }),
      inputs: vertex.inputs.map(({ source, shipStrategy, partitionType }, input) => ({
        from: indexOf.get(source) ?? index,
        shipStrategy,
        blocking: partitionType === 'BLOCKING',
        notChainedBecause: at(at(reasons, index), input),
      })),
      regionOf: at(regionOf, index),
      slotOf: at(slotOf, index),
    }),
  )
  return { jobGraph, vertices, regions, ...slotRequirements(jobGraph, decided) }
}

/** Each group's subtasks, written "vertex index/subtask index". */
function members(assignment: readonly Int32Array[]): string[][] {
  const groups: string[][] = []
  for (const [vertex, subtasks] of assignment.entries()) {
    for (const [subtask, group] of subtasks.entries()) {
      groups[group] ??= []
      groups[group].push(`${vertex}/${subtask}`)
    }
  }
  return groups
}

/** Holds nothing random, so that two runs can be compared. */
export function planJson({ jobGraph, vertices, slots, minSlots }: PlanReport): object {
  const { name, type, dynamic } = jobGraph
  return {
    job: { id: jobGraph.plan.jobId, name, type, dynamic },
    vertices: jobGraph.vertices.map(({ description: _, ...vertex }) => vertex),
    operators: vertices.flatMap(({ operators }, vertex) =>
      operators.map((operator) => ({ ...operator, vertex })),
    ),
    notChained: vertices.flatMap(({ inputs }, vertex) =>
      inputs.map(({ notChainedBecause: reason }, input) => ({ vertex, input, reason })),
    ),
    execution: {
      parallelism: vertices.map((vertex) => vertex.parallelism),
      maxParallelism: vertices.map((vertex) => vertex.maxParallelism),
      regions: members(vertices.map((vertex) => vertex.regionOf)),
      sharedSlots: members(vertices.map((vertex) => vertex.slotOf)),
      slots,
      minSlots,
    },
  }
}
