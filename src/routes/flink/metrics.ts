import { modelled, route, routes, unsupported } from '../api.js'
import { unresolvedError } from '../errors.js'
import type { MetricGroup } from '../metrics/metric-group.js'
import { metricStore, type VertexMetrics } from '../metrics/metric-store.js'
import { ErrorBody, ID_PATTERN, Type } from '../schema.js'
import {
  AggregatedMetricList,
  aggregatedMetricsView,
  itemsOf,
  listParameter,
  MetricList,
  metricsView,
  parseAggregates,
} from '../views/metrics.js'

const VERTEX = '/jobs/:jobid/vertices/:vertexid'

const OF_PROCESSES = modelled('Slots and jobs are counted; JVM memory comes from the load model.')
const OF_JOBS = modelled("Flink's job metrics, without `_metadata` sizes.")
const OF_TASKS = modelled(
  'Records, bytes, busy times, watermarks and backlog; no buffer, mailbox or user metrics.',
)

const get = listParameter('The names of the metrics. Without it, the names are listed.')
const agg = listParameter('Some of min, max, avg, sum and skew. Default: all.')
const SINGLE = { querystring: Type.Object({ get }), response: { 200: MetricList } }
const AGGREGATED = { 200: AggregatedMetricList, 400: ErrorBody }

const taskmanagers = listParameter('The ids of the TaskManagers. Default: all.')

const jobs = listParameter('The ids of the jobs. Default: all that have not ended.')

/** Every subtask's metrics, each name behind the subtask's index. */
function prefixedBySubtask(subtasks: VertexMetrics): MetricGroup {
  return {
    *keys() {
      for (const [index, group] of subtasks)
        for (const name of group.keys()) yield `${index}.${name}`
    },
    get(id) {
      const [, index, name = ''] = /^(0|[1-9]\d*)\.(.*)$/s.exec(id) ?? []
      return subtasks.get(Number(index))?.get(name)
    },
  }
}

/** As in Flink, a range that does not parse is skipped. */
function inRanges(subtasks: VertexMetrics, ranges: readonly string[]): MetricGroup[] {
  const bounds = ranges.flatMap((range) => {
    const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(range.trim()) ?? []
    return first === undefined ? [] : { first: Number(first), last: Number(last) }
  })
  return [...subtasks].flatMap(([index, group]) =>
    bounds.some(({ first, last }) => first <= index && index <= last) ? group : [],
  )
}

const subtasks = listParameter('Indexes and ranges, such as `0-2,5`. Default: all.')

export const metricRoutes = routes(
  route('GET /jobmanager/metrics', {
    operationId: 'getJobManagerMetrics',
    summary: "Gives the JobManager's metrics.",
    'x-flink': OF_PROCESSES,
    ...SINGLE,
    answer: ({ query }, context) =>
      metricsView(metricStore(context).jobManager(), itemsOf(query.get)),
  }),
  route('GET /taskmanagers/:taskmanagerid/metrics', {
    operationId: 'getTaskManagerMetrics',
    summary: "Gives a TaskManager's metrics. An unknown one has none.",
    'x-flink': OF_PROCESSES,
    ...SINGLE,
    answer: ({ params, query }, context) =>
      metricsView(metricStore(context).taskManager(params.taskmanagerid), itemsOf(query.get)),
  }),
  route('GET /taskmanagers/metrics', {
    operationId: 'getAggregatedTaskManagerMetrics',
    summary: 'Aggregates metrics over TaskManagers.',
    'x-flink': OF_PROCESSES,
    querystring: Type.Object({ get, agg, taskmanagers }),
    response: AGGREGATED,
    answer({ query }, context) {
      const aggregates = parseAggregates(query.agg)
      const store = metricStore(context)
      const ids = itemsOf(query.taskmanagers) ?? store.taskManagerIds()
      const groups = ids.flatMap((id) => store.taskManager(id) ?? [])
      return aggregatedMetricsView(groups, itemsOf(query.get), aggregates)
    },
  }),
  route('GET /jobs/:jobid/metrics', {
    operationId: 'getJobMetrics',
    summary: "Gives a job's metrics. One that is unknown or has ended has none.",
    'x-flink': OF_JOBS,
    ...SINGLE,
    answer: ({ params, query }, context) =>
      metricsView(metricStore(context).job(params.jobid), itemsOf(query.get)),
  }),
  route('GET /jobs/metrics', {
    operationId: 'getAggregatedJobMetrics',
    summary: 'Aggregates metrics over jobs.',
    'x-flink': OF_JOBS,
    querystring: Type.Object({ get, agg, jobs }),
    response: AGGREGATED,
    answer({ query }, context) {
      const aggregates = parseAggregates(query.agg)
      const asked = itemsOf(query.jobs)
      if (asked?.some((id) => !id.match(ID_PATTERN)))
        throw unresolvedError('query', 'jobs', asked.join(','))
      const store = metricStore(context)
      const groups = (asked ?? store.jobIds()).flatMap((id) => store.job(id.toLowerCase()) ?? [])
      return aggregatedMetricsView(groups, itemsOf(query.get), aggregates)
    },
  }),
  route(`GET ${VERTEX}/metrics`, {
    operationId: 'getJobVertexMetrics',
    summary: "Gives the metrics of a vertex's subtasks, under names such as `0.numRecordsIn`.",
    'x-flink': OF_TASKS,
    ...SINGLE,
    answer({ params, query }, context) {
      const subtasks = metricStore(context).vertex(params.jobid, params.vertexid)
      return metricsView(subtasks && prefixedBySubtask(subtasks), itemsOf(query.get))
    },
  }),
  route(`GET ${VERTEX}/subtasks/:subtaskindex/metrics`, {
    operationId: 'getSubtaskMetrics',
    summary: "Gives one subtask's metrics.",
    'x-flink': OF_TASKS,
    ...SINGLE,
    answer({ params, query }, context) {
      const subtasks = metricStore(context).vertex(params.jobid, params.vertexid)
      return metricsView(subtasks?.get(params.subtaskindex), itemsOf(query.get))
    },
  }),
  route(`GET ${VERTEX}/subtasks/metrics`, {
    operationId: 'getAggregatedSubtaskMetrics',
    summary: "Aggregates metrics over a vertex's subtasks.",
    'x-flink': OF_TASKS,
    querystring: Type.Object({ get, agg, subtasks }),
    response: AGGREGATED,
    answer({ params, query }, context) {
      const aggregates = parseAggregates(query.agg)
      const all: VertexMetrics =
        metricStore(context).vertex(params.jobid, params.vertexid) ?? new Map()
      const ranges = itemsOf(query.subtasks)
      const groups = ranges ? inRanges(all, ranges) : [...all.values()]
      return aggregatedMetricsView(groups, itemsOf(query.get), aggregates)
    },
  }),
  route(`GET ${VERTEX}/jm-operator-metrics`, {
    operationId: 'getJobManagerOperatorMetrics',
    summary: "Gives the metrics of a vertex's operator coordinators.",
    'x-flink': unsupported('Always empty: there are no operator coordinators.'),
    ...SINGLE,
    answer: () => [],
  }),
)
