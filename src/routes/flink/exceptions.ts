import { type SerializedThrowable, stackTrace, throwable } from '../../core/errors.js'
import { FLINK_RELEASES, type FlinkVersion } from '../../core/flink-version.js'
import type {
  AccessExecutionGraph,
  ExceptionHistoryEntry,
} from '../../scheduler/access-execution-graph.js'
import { FAITHFUL, route } from '../api.js'
import { internalError } from '../errors.js'
import { ErrorBody, mapOf, nullable, only, type Static, Type } from '../schema.js'
import { endpointOf, UNASSIGNED } from '../views/tasks.js'
import { requestCachedJob } from './job-lookup.js'

const DEFAULT_MAX_EXCEPTIONS = 20

const EXCEPTION_FIELDS = {
  exceptionName: Type.String(),
  stacktrace: Type.String(),
  timestamp: Type.Integer(),
  failureLabels: mapOf(Type.String()),
  taskName: Type.Optional(Type.String()),
  location: only('1.20', Type.String()),
  endpoint: Type.Optional(Type.String()),
  taskManagerId: Type.Optional(Type.String()),
}
const ExceptionInfo = Type.Object(EXCEPTION_FIELDS)

const TaskException = Type.Object({
  exception: Type.String(),
  task: Type.String(),
  location: Type.String(),
  endpoint: Type.String(),
  timestamp: Type.Integer(),
  taskManagerId: Type.String(),
})

const JobExceptions = Type.Object({
  'root-exception': only('1.20', nullable(Type.String())),
  timestamp: only('1.20', nullable(Type.Integer())),
  'all-exceptions': only('1.20', Type.Array(TaskException)),
  truncated: only('1.20', Type.Boolean()),
  exceptionHistory: Type.Object({
    entries: Type.Array(
      Type.Object({ ...EXCEPTION_FIELDS, concurrentExceptions: Type.Array(ExceptionInfo) }),
    ),
    truncated: Type.Boolean(),
  }),
})

function exceptionView(
  { failure, timestamp, taskName, location }: ExceptionHistoryEntry,
  flinkVersion: FlinkVersion,
): Static<typeof ExceptionInfo> {
  const endpoint = location && endpointOf(location)
  return {
    exceptionName: failure.className,
    stacktrace: stackTrace(failure),
    timestamp,
    failureLabels: {},
    taskName,
    location: FLINK_RELEASES[flinkVersion].deprecatedFields ? endpoint : undefined,
    endpoint,
    taskManagerId: location?.id,
  }
}

function* taskExceptions(job: AccessExecutionGraph): Generator<Static<typeof TaskException>> {
  for (const { name, parallelism, subtasks } of job.vertices) {
    for (const { current } of subtasks) {
      const { failure, location, subtask, timestamps } = current
      if (!failure) continue
      yield {
        exception: stackTrace(failure),
        task: `${name} (${subtask + 1}/${parallelism})`,
        location: endpointOf(location),
        endpoint: endpointOf(location),
        timestamp: timestamps.FAILED || -1,
        taskManagerId: location?.id ?? UNASSIGNED,
      }
    }
  }
}

/** The job's latest failure, which Flink keeps after a restart too. */
function latestFailure(
  job: AccessExecutionGraph,
): { failure: SerializedThrowable; timestamp: number } | undefined {
  const latest = job.exceptionHistory.at(-1)
  if (!job.failure) return latest
  return { failure: job.failure, timestamp: latest?.timestamp ?? job.timestamps.FAILED }
}

/** The fields that Flink 2 dropped. */
function legacyView(
  job: AccessExecutionGraph,
  limit: number,
): Omit<Static<typeof JobExceptions>, 'exceptionHistory'> {
  const root = latestFailure(job)
  const tasks: Static<typeof TaskException>[] = []
  for (const exception of taskExceptions(job)) if (tasks.push(exception) > limit) break
  return {
    'root-exception': root ? stackTrace(root.failure) : null,
    timestamp: root?.timestamp ?? null,
    'all-exceptions': tasks.slice(0, limit),
    truncated: tasks.length > limit,
  }
}

export const exceptionsRoute = route('GET /jobs/:jobid/exceptions', {
  operationId: 'getJobExceptions',
  summary: "Gives a job's failures, the latest first.",
  'x-flink': { ...FAITHFUL, note: 'Traces have no Java frames, and failures have no labels.' },
  querystring: Type.Object({
    maxExceptions: Type.Optional(Type.Integer()),
    failureLabelFilter: Type.Optional(
      Type.String({ pattern: '^[^:,]*:[^:,]+(,[^:,]*:[^:,]+)*$', description: 'key:value,...' }),
    ),
  }),
  response: { 200: JobExceptions, 404: ErrorBody },
  answer({ params, query }, context) {
    const { flinkVersion } = context
    const { maxExceptions: limit = DEFAULT_MAX_EXCEPTIONS, failureLabelFilter } = query
    const job = requestCachedJob(context, params.jobid)
    if (limit < 0) throw internalError(throwable('java.lang.IllegalArgumentException', `${limit}`))
    const history = failureLabelFilter === undefined ? job.exceptionHistory.toReversed() : []
    const entries = history.slice(0, limit).map((entry) => ({
      ...exceptionView(entry, flinkVersion),
      concurrentExceptions: entry.concurrent.map((other) => exceptionView(other, flinkVersion)),
    }))
    return {
      ...(FLINK_RELEASES[flinkVersion].deprecatedFields && legacyView(job, limit)),
      exceptionHistory: { entries, truncated: entries.length < history.length },
    }
  },
})
