import { at } from '../../core/errors.js'
import type { JobId, JobVertexId } from '../../core/ids.js'
import { isGloballyTerminal, isTerminal } from '../../core/states.js'
import type { Dispatcher } from '../../dispatcher/dispatcher.js'
import { copyJob } from '../../jobmaster/archive.js'
import type {
  AccessExecution,
  AccessExecutionGraph,
  AccessExecutionJobVertex,
} from '../../scheduler/access-execution-graph.js'
import { JOB_DETAILS_LAG, METRICS_LAG } from '../../taskmanager/options.js'
import { type IoMetrics, NO_IO } from '../../taskmanager/task-reading.js'
import type { RouteContext } from '../context.js'
import { notFoundError, type RestError, restHandlerError } from '../errors.js'
import { metricStore } from '../metrics/metric-store.js'
import { shownVertices } from '../views/dynamic-vertices.js'

interface CacheEntry {
  readonly job: AccessExecutionGraph
  readonly expiresAt: number
}

type IoReader = (execution: AccessExecution) => IoMetrics

/** Flink reads a live task's counts from its metric store, which has a lag of its own. */
function ioReader(context: RouteContext, job: AccessExecutionGraph): IoReader {
  if (METRICS_LAG.get(context.configuration) === 0) return (execution) => execution.ioMetrics
  const { jobId, vertices } = job
  return (execution) => {
    const { state, vertexIndex, subtask, attemptNumber } = execution
    if (isTerminal(state)) return execution.ioMetrics
    const fetched = metricStore(context).vertex(jobId, at(vertices, vertexIndex).id)?.get(subtask)
    return fetched?.execution.attemptNumber === attemptNumber ? fetched.reading.io : NO_IO
  }
}

function freezeExecution(execution: AccessExecution, readIo: IoReader): AccessExecution {
  const { vertexIndex, subtask, attemptNumber, state, timestamps, location, failure } = execution
  return {
    vertexIndex,
    subtask,
    attemptNumber,
    state,
    timestamps: { ...timestamps },
    location,
    failure,
    get ioMetrics() {
      return readIo(execution)
    },
  }
}

/** The job as it is now, whatever happens to it later. */
function freeze(context: RouteContext, job: AccessExecutionGraph): AccessExecutionGraph {
  if (isGloballyTerminal(job.status)) return job
  const readIo = ioReader(context, job)
  return {
    ...copyJob(job, (execution) => freezeExecution(execution, readIo)),
    waitingReason: job.waitingReason,
    metrics: job.metrics,
    accumulators: (vertexIndex, subtask) => job.accumulators(vertexIndex, subtask),
  }
}

/**
 * Makes a lookup that gives a job as one of Flink's caches would: with `web.refresh-interval` set or
 * `sim.lags=flink`, as it was at a read up to that long ago. It throws `JobNotFoundError`.
 */
function cachedLookup(): (context: RouteContext, jobId: JobId) => AccessExecutionGraph {
  // By Dispatcher, so that a reset or a new JobManager starts with none. Oldest entry first.
  const caches = new WeakMap<Dispatcher, Map<JobId, CacheEntry>>()
  return (context, jobId) => {
    const { dispatcher, clock, configuration } = context
    const lagMs = JOB_DETAILS_LAG.get(configuration)
    if (lagMs === 0) {
      const job = dispatcher.requestJob(jobId)
      return METRICS_LAG.get(configuration) === 0 ? job : freeze(context, job)
    }

    const cache = caches.get(dispatcher) ?? new Map<JobId, CacheEntry>()
    caches.set(dispatcher, cache)
    const now = clock.now()
    for (const [id, { expiresAt }] of cache) {
      if (expiresAt > now) break
      cache.delete(id)
    }
    const entry = cache.get(jobId) ?? {
      job: freeze(context, dispatcher.requestJob(jobId)),
      expiresAt: now + lagMs,
    }
    cache.set(jobId, entry)
    return entry.job
  }
}

export const requestCachedJob = cachedLookup()
/** Flink caches checkpoint statistics apart from the rest of a job. */
export const requestCachedCheckpoints = cachedLookup()

/** An id for a job that names none. With a seed, a restarted server would draw its old ones again. */
export function newJobId({
  random,
  dispatcher,
}: Pick<RouteContext, 'random' | 'dispatcher'>): JobId {
  let jobId = random.id()
  while (dispatcher.findJob(jobId)) jobId = random.id()
  return jobId
}

interface JobAndVertex {
  readonly job: AccessExecutionGraph
  readonly vertex: AccessExecutionJobVertex
  readonly vertexIndex: number
}

/** Flink's routes have two ways to say it. */
export const vertexNotFound = (id: JobVertexId): RestError =>
  notFoundError(`JobVertex ${id} not found`)
const noSuchVertex = (id: JobVertexId): RestError =>
  restHandlerError(404, `No vertex with ID '${id}' exists.`)

/** Throws Flink's 404 for an unknown job or vertex. */
export function requireVertex(
  context: RouteContext,
  { jobid, vertexid }: { jobid: JobId; vertexid: JobVertexId },
  missing = noSuchVertex,
): JobAndVertex {
  const job = requestCachedJob(context, jobid)
  const vertex = shownVertices(job, context.flinkVersion).find(({ id }) => id === vertexid)
  if (!vertex) throw missing(vertexid)
  return { job, vertex, vertexIndex: job.vertices.findIndex(({ id }) => id === vertexid) }
}
