import { isDeepStrictEqual } from 'node:util'
import { toThrowable } from '../../src/core/errors.js'
import type { JobGraph } from '../../src/graph/job-graph.js'
import { decideParallelism, parallelismFault } from '../../src/graph/parallelism.js'
import { parsePlan } from '../../src/graph/parse-plan.js'
import { planView } from '../../src/graph/plan-view.js'
import { pointwiseProducers } from '../../src/graph/pointwise.js'
import { pipelinedRegions } from '../../src/graph/regions.js'
import { sharedSlots, slotRequirements } from '../../src/graph/slot-sharing.js'
import { StreamGraph } from '../../src/graph/stream-graph.js'

export const compile = (plan: unknown, jobId?: string) =>
  new StreamGraph(parsePlan(plan)).getJobGraph(jobId)

/** A node named `op<id>` that reads `inputs`: ids for FORWARD edges, or whole edges. */
export const node = (id: number, inputs: (number | object)[] = [], fields: object = {}) => ({
  id,
  type: `op${id}`,
  parallelism: 1,
  predecessors: inputs.map((input) => (typeof input === 'number' ? edge(input, 'FORWARD') : input)),
  ...fields,
})

export const edge = (id: number, ship_strategy: string, fields: object = {}) => ({
  id,
  ship_strategy,
  ...fields,
})

export const range = (length: number, start = 0) => Array.from({ length }, (_, i) => start + i)

export function refusalOf(plan: unknown) {
  try {
    const jobGraph = compile(plan)
    return parallelismFault(jobGraph, decideParallelism(jobGraph))
  } catch (error) {
    return toThrowable(error)
  }
}

/** Members as "vertex/subtask". */
export function groupsOf(assignment: readonly Int32Array[]) {
  const groups: string[][] = []
  for (const [vertex, subtasks] of assignment.entries()) {
    for (const [subtask, group] of subtasks.entries()) {
      groups[group] ??= []
      groups[group].push(`${vertex}/${subtask}`)
    }
  }
  return groups
}

function executionOf(jobGraph: JobGraph) {
  const { vertices } = jobGraph
  const decided = decideParallelism(jobGraph)
  const maxParallelism = decided.map((vertex) => vertex.maxParallelism)
  if (vertices.some((vertex) => vertex.parallelism < 0)) return { maxParallelism }
  const widths = new Map(vertices.map((vertex) => [vertex.id, vertex.parallelism]))
  const pointwise = vertices.flatMap(({ inputs, parallelism }, vertex) =>
    inputs.flatMap(({ source, distribution }, input) => {
      if (distribution !== 'POINTWISE') return []
      const producers = range(parallelism)
        .map((index) => pointwiseProducers(widths.get(source) ?? 0, parallelism, index))
        .map(({ start, end }) => range(end - start, start))
      return { vertex, input, producers }
    }),
  )
  return {
    maxParallelism,
    regions: groupsOf(pipelinedRegions(jobGraph, decided).regionOf),
    pointwise,
    ...slotRequirements(jobGraph, decided),
    sharedSlots: groupsOf(sharedSlots(jobGraph, decided).slotOf),
  }
}

/** Where Flinklet's answer for a recorded case is not Flink's. */
export function differences({ name, flinkVersion, plan, expected }: any) {
  const version = flinkVersion === '1.20.1' ? '1.20' : '2.2'
  const jobGraph = new StreamGraph(parsePlan(plan), version).getJobGraph(expected.job.id)
  const { checkpointing, restartStrategy, ...job } = expected.job
  const { jobId: id, type, dynamic, savepoint = null } = jobGraph
  const pairs = {
    job: [{ id, name: jobGraph.name, type, dynamic, savepoint }, job],
    vertices: [jobGraph.vertices.map(({ description, ...rest }) => rest), expected.vertices],
    restPlan: [{ plan: planView(jobGraph) }, expected.restPlan],
    execution: [executionOf(jobGraph), expected.execution],
  }
  return Object.entries(pairs)
    .filter(([, [found, wanted]]) => !isDeepStrictEqual(found, wanted))
    .map(([part, [found, wanted]]) => ({ name, part, found, wanted }))
}
