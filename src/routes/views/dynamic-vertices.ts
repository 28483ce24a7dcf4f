import { at } from '../../core/errors.js'
import { FLINK_RELEASES, type FlinkVersion } from '../../core/flink-version.js'
import type { JobVertexId } from '../../core/ids.js'
import { emptyStateCounts } from '../../core/states.js'
import { isIncremental } from '../../graph/incremental.js'
import { type JobGraph, type JobVertex, operatorsOf } from '../../graph/job-graph.js'
import type {
  AccessExecutionGraph,
  AccessExecutionJobVertex,
} from '../../scheduler/access-execution-graph.js'

// The scheduler has every task of a dynamic BATCH job from the start. Flink makes them as it goes.

/** When the vertex had first finished. A failover may run it again, but takes no vertex back. */
function finishedAt({ subtasks }: AccessExecutionJobVertex): number {
  let latest = 0
  for (const { current, priorAttempts } of subtasks) {
    const done = [...priorAttempts, current].find(({ state }) => state === 'FINISHED')
    if (!done) return Number.POSITIVE_INFINITY
    latest = Math.max(latest, done.timestamps.FINISHED)
  }
  return latest
}

/** By vertex id: when it finished, and when its last producer did. Infinite until then. */
export function progressOf(
  { vertices }: AccessExecutionGraph,
  jobGraph: JobGraph,
): Map<JobVertexId, { readonly fedAt: number; readonly finishedAt: number }> {
  const progress: ReturnType<typeof progressOf> = new Map()
  for (const [index, vertex] of vertices.entries()) {
    const fedAt = at(jobGraph.vertices, index).inputs.reduce(
      (latest, { source }) => Math.max(latest, progress.get(source)?.finishedAt ?? 0),
      0,
    )
    progress.set(vertex.id, { fedAt, finishedAt: finishedAt(vertex) })
  }
  return progress
}

/**
 * The vertices as Flink lists them. Of a dynamic job, 2.x leaves out those with a producer that has
 * not finished. 1.20 lists them without tasks, unless their parallelism and all before it is known.
 */
export function shownVertices(
  job: AccessExecutionGraph,
  flinkVersion: FlinkVersion,
): readonly AccessExecutionJobVertex[] {
  const { jobGraph, vertices, status } = job
  if (!jobGraph?.dynamic || status === 'FINISHED') return vertices
  const progress = progressOf(job, jobGraph)
  const isFed = ({ id }: { id: JobVertexId }): boolean => Number.isFinite(progress.get(id)?.fedAt)
  if (isIncremental(jobGraph, flinkVersion)) return vertices.filter(isFed)
  const initialized = new Set<JobVertexId>()
  const isTied = ({ inputs }: JobVertex): boolean =>
    inputs.some(({ shipStrategy, source }) => shipStrategy === 'FORWARD' && initialized.has(source))
  return vertices.map((vertex, index) => {
    const planned = at(jobGraph.vertices, index)
    const decided = planned.parallelism > 0 || isTied(planned)
    const follows = decided && planned.inputs.every(({ source }) => initialized.has(source))
    const started = vertex.subtasks.some(({ current }) => current.timestamps.SCHEDULED > 0)
    if (follows || started || isFed(vertex)) {
      initialized.add(vertex.id)
      return vertex
    }
    const { id, name, maxParallelism, slotSharingGroupId } = vertex
    const parallelism = decided ? vertex.parallelism : -1
    const tasks = { stateCounts: emptyStateCounts(), subtasks: [] }
    return { id, name, parallelism, maxParallelism, slotSharingGroupId, ...tasks }
  })
}

/** How many operators are in none of the `shown` vertices. 1.20 has no such field. */
export function pendingOperators(
  { jobGraph, vertices }: AccessExecutionGraph,
  shown: readonly AccessExecutionJobVertex[],
  flinkVersion: FlinkVersion,
): number | undefined {
  if (!FLINK_RELEASES[flinkVersion].incrementalGraphs) return undefined
  if (!jobGraph || shown.length === vertices.length) return 0
  const ids = new Set(shown.map(({ id }) => id))
  return jobGraph.vertices.flatMap((vertex) => (ids.has(vertex.id) ? [] : operatorsOf(vertex)))
    .length
}
