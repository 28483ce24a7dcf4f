import { FLINK_RELEASES, type FlinkVersion } from '../../core/flink-version.js'
import {
  aggregateState,
  EXECUTION_STATES,
  type ExecutionState,
  emptyStateCounts,
  isGloballyTerminal,
  JOB_STATUSES,
} from '../../core/states.js'
import { isIncremental } from '../../graph/incremental.js'
import { PIPELINE_MAX_PARALLELISM } from '../../graph/options.js'
import { planView } from '../../graph/plan-view.js'
import type { AccessExecutionGraph } from '../../scheduler/access-execution-graph.js'
import { isAdaptive } from '../../scheduler/options.js'
import {
  ExecutionStateName,
  fields,
  Id,
  JobStatusName,
  named,
  oneOf,
  only,
  type Static,
  Type,
} from '../schema.js'
import { pendingOperators, shownVertices } from './dynamic-vertices.js'
import { StreamGraphInfo, streamGraphView } from './stream-graph.js'
import {
  IoMetricsInfo,
  ioMetricsView,
  StateCountsInfo,
  TIME_SPAN,
  timeSpanView,
  type Viewpoint,
} from './tasks.js'

/** Whether Flink would have no ExecutionGraph to show: the job is initializing, or failed at it. */
export function isSparse(job: AccessExecutionGraph): boolean {
  return job.vertices.length === 0
}

export function jobTimeSpan(
  { status, timestamps }: AccessExecutionGraph,
  now: number,
): Record<keyof typeof TIME_SPAN, number> {
  const start = timestamps.INITIALIZING
  const end = isGloballyTerminal(status) ? timestamps[status] : -1
  return { 'start-time': start, 'end-time': end, duration: (end < 0 ? now : end) - start }
}

const TASK_COUNTS = EXECUTION_STATES.map(
  (state) => state.toLowerCase() as Lowercase<ExecutionState>,
)

export const JobSummary = Type.Object({
  jid: Id,
  name: Type.String(),
  ...TIME_SPAN,
  state: JobStatusName,
  'last-modification': Type.Integer(),
  tasks: fields([...TASK_COUNTS, 'total'], Type.Integer()),
  'pending-operators': only('2.2', Type.Integer()),
})

export function jobSummaryView(
  job: AccessExecutionGraph,
  { now, flinkVersion }: Viewpoint,
): Static<typeof JobSummary> {
  const span = jobTimeSpan(job, now)
  const counts = emptyStateCounts()
  let total = 0
  let lastModification = Math.max(0, span['end-time'])
  const shown = shownVertices(job, flinkVersion)
  for (const { stateCounts, subtasks } of shown) {
    for (const state of EXECUTION_STATES) counts[state] += stateCounts[state]
    total += subtasks.length
    for (const { current } of subtasks) {
      lastModification = Math.max(lastModification, current.timestamps[current.state])
    }
  }
  return {
    jid: job.jobId,
    name: job.name,
    'start-time': span['start-time'],
    'end-time': span['end-time'],
    duration: span.duration,
    state: job.status,
    'last-modification': lastModification,
    tasks: {
      running: counts.RUNNING,
      canceling: counts.CANCELING,
      canceled: counts.CANCELED,
      total,
      created: counts.CREATED,
      scheduled: counts.SCHEDULED,
      deploying: counts.DEPLOYING,
      reconciling: counts.RECONCILING,
      finished: counts.FINISHED,
      initializing: counts.INITIALIZING,
      failed: counts.FAILED,
    },
    'pending-operators': pendingOperators(job, shown, flinkVersion),
  }
}

const PlanInput = Type.Object({
  id: Id,
  num: Type.Integer(),
  exchange: Type.String(),
  ship_strategy: Type.String(),
})

const PlanNode = Type.Object({
  id: Id,
  operator: Type.String(),
  parallelism: Type.Integer(),
  operator_strategy: Type.String(),
  description: Type.String(),
  optimizer_properties: Type.Object({}),
  inputs: Type.Optional(Type.Array(PlanInput)),
})

export const PlanInfo = named(
  'PlanInfo',
  Type.Unsafe<object>(
    Type.Object(
      {
        jid: Type.Optional(Type.String()),
        name: Type.Optional(Type.String()),
        type: Type.Optional(Type.String()),
        nodes: Type.Optional(Type.Array(PlanNode)),
      },
      {
        description: 'Until the job is initialized its fields are empty, or absent as Flink 1.20.',
      },
    ),
  ),
)

/** The submitted plan, with the parallelism that the scheduler has decided. */
export function jobPlanView(job: AccessExecutionGraph, flinkVersion: FlinkVersion): object {
  const { jobGraph } = job
  if (!jobGraph || isSparse(job)) return FLINK_RELEASES[flinkVersion].emptyPlan
  const shown = new Map(shownVertices(job, flinkVersion).map((vertex) => [vertex.id, vertex]))
  // The adaptive scheduler writes the plan anew for each run, and 2.x makes the vertices of a
  // dynamic job as it goes. Both list them in topological order.
  const rewritten = isAdaptive(job.configuration, job.type) || isIncremental(jobGraph, flinkVersion)
  const creationOrder = rewritten ? [...shown.keys()] : jobGraph.creationOrder
  const decided = job.vertices.map((vertex) => shown.get(vertex.id) ?? vertex)
  return planView({ ...jobGraph, creationOrder }, decided)
}

const VertexSummary = Type.Object({
  id: Id,
  slotSharingGroupId: Id,
  name: Type.String(),
  maxParallelism: Type.Integer(),
  parallelism: Type.Integer(),
  status: ExecutionStateName,
  ...TIME_SPAN,
  tasks: StateCountsInfo,
  metrics: IoMetricsInfo,
})

export const JobDetails = Type.Object({
  jid: Id,
  name: Type.String(),
  isStoppable: Type.Boolean(),
  state: JobStatusName,
  'job-type': oneOf(['STREAMING', 'BATCH']),
  ...TIME_SPAN,
  maxParallelism: Type.Integer(),
  now: Type.Integer(),
  timestamps: fields(JOB_STATUSES, Type.Integer()),
  vertices: Type.Array(VertexSummary),
  'status-counts': StateCountsInfo,
  plan: PlanInfo,
  'stream-graph': Type.Optional(StreamGraphInfo),
  'pending-operators': only('2.2', Type.Integer()),
})

export function jobDetailsView(
  job: AccessExecutionGraph,
  { now, flinkVersion }: Viewpoint,
): Static<typeof JobDetails> {
  const statusCounts = emptyStateCounts()
  const shown = shownVertices(job, flinkVersion)
  const vertices = shown.map((vertex) => {
    const tasks = vertex.subtasks.map(({ current }) => current)
    const status = aggregateState(vertex.stateCounts, vertex.parallelism)
    statusCounts[status]++
    return {
      id: vertex.id,
      slotSharingGroupId: vertex.slotSharingGroupId,
      name: vertex.name,
      maxParallelism: vertex.maxParallelism,
      parallelism: vertex.parallelism,
      status,
      ...timeSpanView(tasks, now),
      tasks: vertex.stateCounts,
      metrics: ioMetricsView(tasks),
    }
  })
  return {
    jid: job.jobId,
    name: job.name,
    isStoppable: false,
    state: job.status,
    'job-type': job.type,
    ...jobTimeSpan(job, now),
    maxParallelism: isSparse(job) ? -1 : PIPELINE_MAX_PARALLELISM.get(job.configuration),
    now,
    timestamps: job.timestamps,
    vertices,
    'status-counts': statusCounts,
    plan: jobPlanView(job, flinkVersion),
    'stream-graph': streamGraphView(job, flinkVersion),
    'pending-operators': pendingOperators(job, shown, flinkVersion),
  }
}
