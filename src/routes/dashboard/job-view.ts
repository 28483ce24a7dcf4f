import { type CheckpointRow, type JobView, type LiveVertex, pageOf } from '../../api/dashboard.js'
import type { CheckpointStats } from '../../checkpoint/checkpoint-stats.js'
import { headline, rootCause, stackTrace } from '../../core/errors.js'
import type { JobGraph } from '../../graph/job-graph.js'
import type { AccessExecutionGraph } from '../../scheduler/access-execution-graph.js'
import { vertexShapes } from '../../taskmanager/simulated/vertex-shape.js'
import type { RouteContext } from '../context.js'
import { LiveMetrics, type VertexMetrics } from '../metrics/metric-store.js'
import { jobRow } from './cluster-view.js'
import { liveVertex, subtaskRow } from './vertex-view.js'

const SUBTASKS_A_PAGE = 8
/** A vertex gets fewer cells in a job of many vertices, which bounds the size of an answer. */
const CELLS = { aJob: 10_000, mostAVertex: 100, leastAVertex: 8 }

const graphKeys = new WeakMap<JobGraph, number>()
let lastGraphKey = 0

/** After a reset, a seeded cluster gives a job's id to another job. */
function graphKey(jobGraph: JobGraph | undefined): number {
  if (!jobGraph) return 0
  if (!graphKeys.has(jobGraph)) graphKeys.set(jobGraph, ++lastGraphKey)
  return graphKeys.get(jobGraph) ?? 0
}

function checkpointRow(stats: CheckpointStats): CheckpointRow {
  const isKept = !stats.discarded && !stats.externalPath?.startsWith('<')
  return {
    id: stats.id,
    savepoint: stats.type.kind === 'savepoint',
    status: stats.status,
    triggered: stats.triggerTimestamp,
    bytes: stats.stateSize,
    path: isKept ? stats.externalPath : undefined,
    failure: stats.failureMessage,
  }
}

function checkpointRows({ checkpointStats }: AccessExecutionGraph): CheckpointRow[] {
  const { history = [], latestSavepoint } = checkpointStats ?? {}
  const isListed = !latestSavepoint || history.some(({ id }) => id === latestSavepoint.id)
  return (isListed ? history : [...history, latestSavepoint]).map(checkpointRow)
}

function flowOf(
  { jobGraph }: AccessExecutionGraph,
  vertices: readonly LiveVertex[],
  metrics: readonly VertexMetrics[],
): JobView['flow'] {
  let sources = 0
  let sinks = 0
  let backlog: number | undefined
  for (const [index, shape] of (jobGraph ? vertexShapes(jobGraph) : []).entries()) {
    const vertex = vertices[index]
    if (!shape.hasConsumers) sinks += vertex?.recordsIn ?? 0
    if (vertex?.backlog !== undefined) backlog = (backlog ?? 0) + vertex.backlog
    if (!shape.source) continue
    for (const { execution, reading } of metrics[index]?.values() ?? [])
      if (execution.state === 'RUNNING') sources += reading.source?.perSecond ?? 0
  }
  return { sources, sinks, backlog }
}

export function jobView(
  job: AccessExecutionGraph,
  context: RouteContext,
  { vertex = 0, subtasks = 0 }: { readonly vertex?: number; readonly subtasks?: number },
): JobView {
  const metrics = new LiveMetrics(context).vertices(job)
  const load = context.taskExecutors.findLoad(job.jobId)?.view(context.clock.now()) ?? {}
  const fairShare = Math.floor(CELLS.aJob / job.vertices.length)
  const maxCells = Math.max(CELLS.leastAVertex, Math.min(CELLS.mostAVertex, fairShare))
  const vertices = job.vertices.map((each, index) =>
    liveVertex(each, {
      metrics: metrics[index],
      backlog: load[each.id]?.backlog ?? undefined,
      maxCells,
    }),
  )
  const page = pageOf(job.vertices[vertex]?.subtasks ?? [], subtasks, SUBTASKS_A_PAGE)
  const restored = job.checkpointStats?.latestRestored
  return {
    ...jobRow(job),
    type: job.type,
    executed: job.executed,
    graphOrigin: job.graphOrigin,
    savepointDirectory: job.checkpointSettings?.savepointDirectory,
    failure: job.failure && headline(rootCause(job.failure)),
    statusHistory: job.statusHistory,
    graphKey: graphKey(job.jobGraph),
    flow: flowOf(job, vertices, metrics),
    vertices,
    subtasks: {
      ...page,
      items: page.items.map(({ current }) => subtaskRow(current, metrics[vertex])),
    },
    checkpoints: checkpointRows(job),
    completedCheckpoints: job.checkpointStats?.counts.completed ?? 0,
    failures: job.exceptionHistory.toReversed().map(({ timestamp, taskName, failure }) => ({
      time: timestamp,
      task: taskName,
      cause: headline(rootCause(failure)),
      trace: stackTrace(failure),
    })),
    restoredFrom: job.restoredFrom,
    latestRestore: restored && { id: restored.id, time: restored.restoreTimestamp },
  }
}
