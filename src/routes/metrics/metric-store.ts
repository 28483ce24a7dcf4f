import { at } from '../../core/errors.js'
import type { JobId, JobVertexId } from '../../core/ids.js'
import { isGloballyTerminal, isTerminal } from '../../core/states.js'
import type { Dispatcher } from '../../dispatcher/dispatcher.js'
import type { AccessExecutionGraph } from '../../scheduler/access-execution-graph.js'
import type { TaskReader } from '../../taskmanager/gateway.js'
import { METRICS_LAG } from '../../taskmanager/options.js'
import { vertexShapes } from '../../taskmanager/simulated/vertex-shape.js'
import type { RouteContext } from '../context.js'
import { type MetricGroup, metricGroup } from './metric-group.js'
import {
  type JobUsage,
  jobManagerMetrics,
  keepsStateOffHeap,
  taskManagerMetrics,
} from './process-metrics.js'
import { SubtaskMetrics } from './task-metrics.js'

/** By subtask index, in order. Subtasks that have not started are missing. */
export type VertexMetrics = ReadonlyMap<number, SubtaskMetrics>

/** The metrics of a cluster at one instant. A job that has ended has none. */
interface MetricStore {
  readonly time: number
  jobManager(): MetricGroup
  taskManagerIds(): readonly string[]
  taskManager(id: string): MetricGroup | undefined
  jobIds(): readonly JobId[]
  job(jobId: JobId): MetricGroup | undefined
  vertex(jobId: JobId, vertexId: JobVertexId): VertexMetrics | undefined
}

const NO_SUBTASKS: VertexMetrics = new Map()

/** Measures only what is asked for, so it must not outlive the event that made it. */
export class LiveMetrics implements MetricStore {
  readonly time: number
  readonly #context: RouteContext
  readonly #usage = new Map<JobId, ReadonlyMap<string, JobUsage>>()

  constructor(context: RouteContext) {
    this.#context = context
    this.time = context.clock.now()
  }

  jobManager(): MetricGroup {
    return jobManagerMetrics(this.#context)
  }

  taskManagerIds(): string[] {
    return this.#context.resourceManager.taskManagers.map(({ id }) => id)
  }

  taskManager(id: string): MetricGroup | undefined {
    const taskManager = this.#context.resourceManager.findTaskManager(id)
    if (!taskManager) return undefined
    const usage = new Map<JobId, JobUsage>()
    for (const { owner } of taskManager.slots) {
      const ofJob = this.#usageOf(owner.jobId).get(id)
      if (ofJob) usage.set(owner.jobId, ofJob)
    }
    return taskManagerMetrics(taskManager, usage, this.#context.configuration)
  }

  jobs(): AccessExecutionGraph[] {
    return this.#context.dispatcher.listJobs().filter(({ status }) => !isGloballyTerminal(status))
  }

  jobIds(): JobId[] {
    return this.jobs().map(({ jobId }) => jobId)
  }

  job(jobId: JobId): MetricGroup | undefined {
    const job = this.#findJob(jobId)
    return job && metricGroup(job.metrics)
  }

  vertex(jobId: JobId, vertexId: JobVertexId): VertexMetrics | undefined {
    const job = this.#findJob(jobId)
    const index = job?.vertices.findIndex(({ id }) => id === vertexId) ?? -1
    return job && index >= 0 ? measureVertex(job, index, this.#reader(job)) : undefined
  }

  /** In the order of the job's vertices. */
  vertices(job: AccessExecutionGraph): VertexMetrics[] {
    const read = this.#reader(job)
    return job.vertices.map((_, index) => measureVertex(job, index, read))
  }

  #findJob(jobId: JobId): AccessExecutionGraph | undefined {
    const job = this.#context.dispatcher.findJob(jobId)
    return job && !isGloballyTerminal(job.status) ? job : undefined
  }

  #reader({ jobId }: AccessExecutionGraph): TaskReader | undefined {
    return this.#context.taskExecutors.find(jobId)?.measure?.()
  }

  #usageOf(jobId: JobId): ReadonlyMap<string, JobUsage> {
    const known = this.#usage.get(jobId)
    if (known) return known
    const job = this.#findJob(jobId)
    const usage = job ? usageByTaskManager(job, this.vertices(job)) : new Map()
    this.#usage.set(jobId, usage)
    return usage
  }
}

function measureVertex(
  { jobGraph, vertices }: AccessExecutionGraph,
  index: number,
  read: TaskReader | undefined,
): VertexMetrics {
  if (!jobGraph || !read) return NO_SUBTASKS
  const shape = at(vertexShapes(jobGraph), index)
  const subtasks = new Map<number, SubtaskMetrics>()
  for (const { current } of at(vertices, index).subtasks) {
    const reading = current.timestamps.INITIALIZING > 0 ? read(current) : undefined
    if (reading) subtasks.set(current.subtask, new SubtaskMetrics(shape, current, reading))
  }
  return subtasks
}

function usageByTaskManager(
  job: AccessExecutionGraph,
  vertices: readonly VertexMetrics[],
): Map<string, JobUsage> {
  const offHeap = keepsStateOffHeap(job.configuration)
  const byId = new Map<string, JobUsage>()
  for (const subtasks of vertices) {
    for (const { execution, reading } of subtasks.values()) {
      const { location, state } = execution
      if (!location || state === 'SCHEDULED' || isTerminal(state)) continue
      const { id } = location
      const { keyedStateBytes = 0, perSecond } = reading
      const usage = byId.get(id) ?? {
        tasks: 0,
        busyMsPerSecond: 0,
        heapStateBytes: 0,
        hasOffHeapState: false,
      }
      usage.tasks++
      usage.busyMsPerSecond += perSecond.busyMs
      if (offHeap) usage.hasOffHeapState ||= keyedStateBytes > 0
      else usage.heapStateBytes += keyedStateBytes
      byId.set(id, usage)
    }
  }
  return byId
}

/** Everything, measured now and kept as it is. */
function fetchAll(live: LiveMetrics): MetricStore {
  const jobManager = live.jobManager()
  const taskManagers = new Map(live.taskManagerIds().map((id) => [id, live.taskManager(id)]))
  const jobs = new Map(
    live.jobs().map((job) => {
      const measured = live.vertices(job)
      const vertices = new Map(job.vertices.map(({ id }, index) => [id, measured[index]]))
      return [job.jobId, { own: metricGroup(job.metrics), vertices }]
    }),
  )
  return {
    time: live.time,
    jobManager: () => jobManager,
    taskManagerIds: () => [...taskManagers.keys()],
    taskManager: (id) => taskManagers.get(id),
    jobIds: () => [...jobs.keys()],
    job: (jobId) => jobs.get(jobId)?.own,
    vertex: (jobId, vertexId) => jobs.get(jobId)?.vertices.get(vertexId),
  }
}

/** By Dispatcher, so that a reset or a new JobManager starts with none. */
const fetched = new WeakMap<Dispatcher, MetricStore>()

/**
 * The metrics that Flink's routes show. With `metrics.fetcher.update-interval` set or
 * `sim.lags=flink`, a request fetches them only if the last fetch is that old.
 */
export function metricStore(context: RouteContext): MetricStore {
  const intervalMs = METRICS_LAG.get(context.configuration)
  if (intervalMs === 0) return new LiveMetrics(context)
  const last = fetched.get(context.dispatcher)
  if (last && context.clock.now() - last.time < intervalMs) return last
  const store = fetchAll(new LiveMetrics(context))
  fetched.set(context.dispatcher, store)
  return store
}
