import { randomUUID } from 'node:crypto'
import { type CheckpointRow, type JobView, type LiveVertex, pageOf } from '../../api/dashboard.js'
import type { CheckpointStats } from '../../checkpoint/checkpoint-stats.js'
import type { JobGraph } from '../../graph/job-graph.js'
import type { AccessExecutionGraph } from '../../scheduler/access-execution-graph.js'
import type { JobRecord } from '../../simulation/record/job-record.js'
import { vertexShapes } from '../../taskmanager/simulated/vertex-shape.js'
import type { RouteContext } from '../context.js'
import { LiveMetrics, type VertexMetrics } from '../metrics/metric-store.js'
import { jobRow, verticesOf } from './cluster-view.js'
import { liveVertex, subtaskRow } from './vertex-view.js'

const SUBTASKS_A_PAGE = 8
const LANES_A_PAGE = 10
/** A vertex gets fewer cells in a job of many vertices, which bounds the size of an answer. */
const CELLS = { aJob: 10_000, mostAVertex: 100, leastAVertex: 8 }

const graphKeys = new WeakMap<JobGraph, string>()

/** After a reset or a restart, a seeded cluster gives a job's id to another job. */
function graphKey(jobGraph: JobGraph | undefined): string {
  if (!jobGraph) return ''
  if (!graphKeys.has(jobGraph)) graphKeys.set(jobGraph, randomUUID())
  return graphKeys.get(jobGraph) ?? ''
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

function flowOf(
  { jobGraph }: AccessExecutionGraph,
  vertices: readonly LiveVertex[],
  metrics: readonly VertexMetrics[],
): Omit<JobView['flow'], 'backlog'> {
  let sources = 0
  let sinks = 0
  for (const [index, shape] of (jobGraph ? vertexShapes(jobGraph) : []).entries()) {
    const vertex = vertices[index]
    if (!shape.hasConsumers) sinks += vertex?.recordsIn ?? 0
    if (!shape.source) continue
    for (const { execution, reading } of metrics[index]?.values() ?? [])
      if (execution.state === 'RUNNING') sources += reading.source?.perSecond ?? 0
  }
  return { sources, sinks }
}

export function jobView(
  record: JobRecord,
  context: RouteContext,
  { vertex = 0, subtasks = 0, lanes = 0 }: { vertex?: number; subtasks?: number; lanes?: number },
): JobView {
  const { job } = record
  const withTasks = verticesOf(record)
  const metrics = new LiveMetrics(context).vertices(job)
  const load = context.taskExecutors.findLoad(job.jobId)?.view(context.clock.now())
  const backlog = load && Object.values(load).reduce((sum, each) => sum + (each.backlog ?? 0), 0)
  const fairShare = Math.floor(CELLS.aJob / withTasks.length)
  const maxCells = Math.max(CELLS.leastAVertex, Math.min(CELLS.mostAVertex, fairShare))
  const vertices = withTasks.map((each, index) =>
    liveVertex(each, { metrics: metrics[index], backlog: load?.[each.id]?.backlog, maxCells }),
  )
  const page = pageOf(withTasks[vertex]?.subtasks ?? [], subtasks, SUBTASKS_A_PAGE)
  const { phases, attempts, events, dropped } = context.record.history(record)
  const allLanes = (job.jobGraph?.vertices ?? []).map(({ id, name }) => ({
    name,
    attempts: attempts[id] ?? [],
  }))
  // What was in progress went down with its JobManager.
  const checkpoints = (job.checkpointStats?.history ?? []).filter(
    ({ status }) => status !== 'IN_PROGRESS' || record.status !== 'SUSPENDED',
  )
  return {
    ...jobRow(record),
    outages: record.outages,
    type: job.type,
    executed: job.executed,
    graphOrigin: job.graphOrigin,
    savepointDirectory: job.checkpointSettings?.savepointDirectory,
    graphKey: graphKey(job.jobGraph),
    flow: { ...flowOf(job, vertices, metrics), backlog },
    vertices,
    subtasks: {
      ...page,
      items: page.items.map(({ current }) => subtaskRow(current, metrics[vertex])),
    },
    checkpoints: checkpoints.map(checkpointRow),
    completedCheckpoints: record.completedCheckpoints,
    restoredFrom: record.restoredFrom,
    phases,
    lanes: pageOf(allLanes, lanes, LANES_A_PAGE),
    events,
    droppedEvents: dropped,
    gaps: record.log.gaps(),
    series: context.record.series(record),
  }
}
