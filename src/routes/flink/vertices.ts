import { FLINK_RELEASES } from '../../core/flink-version.js'
import { groupBy } from '../../core/group-by.js'
import { aggregateState, emptyStateCounts, isTerminal } from '../../core/states.js'
import type { AccessExecution } from '../../scheduler/access-execution-graph.js'
import { FAITHFUL, modelled, route, routes } from '../api.js'
import { ErrorBody, ExecutionStateName, Id, type Static, Type } from '../schema.js'
import { AccumulatorList, accumulatorsView } from '../views/accumulators.js'
import {
  AggregatedInfo,
  AttemptInfo,
  aggregatedView,
  attemptView,
  endpointOf,
  IoMetricsInfo,
  ioMetricsView,
  PLACE,
  placeView,
  StateCountsInfo,
  TIME_SPAN,
  timeSpanView,
  UNASSIGNED,
  type Viewpoint,
  viewpoint,
} from '../views/tasks.js'
import { requireVertex, vertexNotFound } from './job-lookup.js'

export const TASK_METRICS = modelled(
  'Record counts and times of simulated tasks come from the load model.',
)

const VERTEX = '/jobs/:jobid/vertices/:vertexid'
const HEADING = { id: Id, name: Type.String(), now: Type.Integer() }

const VertexDetails = Type.Object({
  ...HEADING,
  parallelism: Type.Integer(),
  maxParallelism: Type.Integer(),
  subtasks: Type.Array(AttemptInfo),
  aggregated: AggregatedInfo,
})

const SubtaskTimes = Type.Object({
  subtask: Type.Integer(),
  ...PLACE,
  duration: Type.Integer(),
  timestamps: StateCountsInfo,
})

const TaskManagerTasks = Type.Object({
  ...PLACE,
  status: ExecutionStateName,
  ...TIME_SPAN,
  metrics: IoMetricsInfo,
  'status-counts': StateCountsInfo,
  'taskmanager-id': Type.String(),
  aggregated: AggregatedInfo,
})

/** `tasks` all run on one TaskManager, or all on none. */
function taskManagerTasksView(
  tasks: readonly AccessExecution[],
  view: Viewpoint,
): Static<typeof TaskManagerTasks> {
  const location = tasks[0]?.location
  const endpoint = endpointOf(location)
  const counts = emptyStateCounts()
  for (const { state } of tasks) counts[state]++
  return {
    host: FLINK_RELEASES[view.flinkVersion].deprecatedFields ? endpoint : undefined,
    endpoint,
    status: aggregateState(counts, tasks.length),
    ...timeSpanView(tasks, view.now),
    metrics: ioMetricsView(tasks),
    'status-counts': counts,
    'taskmanager-id': location?.id ?? UNASSIGNED,
    aggregated: aggregatedView(tasks.map((task) => attemptView(task, view))),
  }
}

export const vertexRoutes = routes(
  route(`GET ${VERTEX}`, {
    operationId: 'getJobVertexDetails',
    summary: 'Gives the current attempt of each subtask of a vertex.',
    'x-flink': TASK_METRICS,
    response: { 200: VertexDetails, 404: ErrorBody },
    answer({ params }, context) {
      const { vertex } = requireVertex(context, params, vertexNotFound)
      const { id, name, parallelism, maxParallelism } = vertex
      const view = viewpoint(context)
      const subtasks = vertex.subtasks.map(({ current }) => attemptView(current, view))
      const aggregated = aggregatedView(subtasks)
      return { id, name, parallelism, maxParallelism, now: view.now, subtasks, aggregated }
    },
  }),
  route(`GET ${VERTEX}/subtasktimes`, {
    operationId: 'getSubtasksTimes',
    summary: 'Gives the time at which each subtask entered each state.',
    'x-flink': FAITHFUL,
    response: {
      200: Type.Object({ ...HEADING, subtasks: Type.Array(SubtaskTimes) }),
      404: ErrorBody,
    },
    answer({ params }, context) {
      const { vertex } = requireVertex(context, params)
      const { now, flinkVersion } = viewpoint(context)
      const subtasks = vertex.subtasks.map(({ current }) => {
        const { subtask, location, state, timestamps } = current
        const end = isTerminal(state) ? timestamps[state] : now
        const duration = timestamps.SCHEDULED > 0 ? end - timestamps.SCHEDULED : -1
        return { subtask, ...placeView(location, flinkVersion), duration, timestamps }
      })
      return { id: vertex.id, name: vertex.name, now, subtasks }
    },
  }),
  route(`GET ${VERTEX}/taskmanagers`, {
    operationId: 'getJobVertexTaskManagers',
    summary: 'Gives the tasks of a vertex, summed by TaskManager.',
    'x-flink': TASK_METRICS,
    response: {
      200: Type.Object({ ...HEADING, taskmanagers: Type.Array(TaskManagerTasks) }),
      404: ErrorBody,
    },
    answer({ params }, context) {
      const { vertex } = requireVertex(context, params, vertexNotFound)
      const all = vertex.subtasks.map(({ current }) => current)
      const groups = groupBy(all, ({ location }) => location?.id)
      const view = viewpoint(context)
      const taskmanagers = [...groups.values()].map((tasks) => taskManagerTasksView(tasks, view))
      return { id: vertex.id, name: vertex.name, now: view.now, taskmanagers }
    },
  }),
  route(`GET ${VERTEX}/accumulators`, {
    operationId: 'getJobVertexAccumulators',
    summary: 'Gives the accumulators of a vertex, merged over its subtasks.',
    'x-flink': FAITHFUL,
    response: {
      200: Type.Object({ id: Id, 'user-accumulators': AccumulatorList }),
      404: ErrorBody,
    },
    answer({ params }, context) {
      const { job, vertex, vertexIndex } = requireVertex(context, params)
      return { id: vertex.id, 'user-accumulators': accumulatorsView(job.accumulators(vertexIndex)) }
    },
  }),
)
