import { isObject } from '../../core/field-error.js'
import { FLINK_RELEASES, type FlinkVersion } from '../../core/flink-version.js'

interface RequestFields {
  readonly query?: readonly string[]
  readonly body?: readonly string[]
}

/** What Flink reads of a request. It ignores everything else without a word. */
interface FlinkRoute extends RequestFields {
  /** The body's keys are data, not field names. */
  readonly anyBody?: true
  /** Also read by a release that has the fields which 2.0 removed. */
  readonly deprecated?: RequestFields
  /** Also read by a release whose client uploads a StreamGraph. */
  readonly ofStreamGraphs?: RequestFields
}

const JAR_PLAN = {
  query: ['programArg', 'entry-class', 'parallelism'],
  body: ['entryClass', 'programArgsList', 'parallelism', 'jobId', 'flinkConfiguration'],
  deprecated: { query: ['program-args'], body: ['programArgs'] },
}

const JAR_RUN = {
  query: [...JAR_PLAN.query, 'allowNonRestoredState', 'savepointPath'],
  body: [...JAR_PLAN.body, 'allowNonRestoredState', 'savepointPath', 'restoreMode', 'claimMode'],
  deprecated: JAR_PLAN.deprecated,
}

/** Every route of Flink's JobManager, by method and path. 2.2 and 1.20 have the same ones. */
export const FLINK_ROUTES: ReadonlyMap<string, FlinkRoute> = new Map(
  Object.entries<FlinkRoute>({
    'DELETE /cluster': {},
    'GET /config': {},
    'GET /datasets': {},
    'DELETE /datasets/:datasetid': {},
    'GET /datasets/delete/:triggerid': {},
    'GET /jars': {},
    'DELETE /jars/:jarid': {},
    'GET /jars/:jarid/plan': JAR_PLAN,
    'POST /jars/:jarid/plan': JAR_PLAN,
    'POST /jars/:jarid/run': JAR_RUN,
    'POST /jars/upload': {},
    'GET /jobmanager/config': {},
    'GET /jobmanager/environment': {},
    'GET /jobmanager/log': {},
    'GET /jobmanager/logs': {},
    'GET /jobmanager/logs/:filename': {},
    'GET /jobmanager/metrics': { query: ['get'] },
    'GET /jobmanager/profiler': {},
    'POST /jobmanager/profiler': { body: ['mode', 'duration'] },
    'GET /jobmanager/profiler/:filename': {},
    'GET /jobmanager/stdout': {},
    'GET /jobmanager/thread-dump': {},
    'GET /jobs': {},
    'POST /jobs': {
      body: ['jobGraphFileName', 'jobJarFileNames', 'jobArtifactFileNames'],
      ofStreamGraphs: { body: ['executionPlanFileName'] },
    },
    'GET /jobs/:jobid': {},
    'PATCH /jobs/:jobid': { query: ['mode'] },
    'GET /jobs/:jobid/accumulators': { query: ['includeSerializedValue'] },
    'GET /jobs/:jobid/checkpoints': {},
    'POST /jobs/:jobid/checkpoints': { body: ['checkpointType', 'triggerId'] },
    'GET /jobs/:jobid/checkpoints/:triggerid': {},
    'GET /jobs/:jobid/checkpoints/config': {},
    'GET /jobs/:jobid/checkpoints/details/:checkpointid': {},
    'GET /jobs/:jobid/checkpoints/details/:checkpointid/subtasks/:vertexid': {},
    'PATCH /jobs/:jobid/clientHeartbeat': { body: ['expiredTimestamp'] },
    'GET /jobs/:jobid/config': {},
    'POST /jobs/:jobid/coordinators/:operatorid': { body: ['serializedCoordinationRequest'] },
    'GET /jobs/:jobid/exceptions': { query: ['maxExceptions', 'failureLabelFilter'] },
    'GET /jobs/:jobid/execution-result': {},
    'GET /jobs/:jobid/jobmanager/config': {},
    'GET /jobs/:jobid/jobmanager/environment': {},
    'GET /jobs/:jobid/jobmanager/log-url': {},
    'GET /jobs/:jobid/metrics': { query: ['get'] },
    'GET /jobs/:jobid/plan': {},
    'PATCH /jobs/:jobid/rescaling': { query: ['parallelism'] },
    'GET /jobs/:jobid/rescaling/:triggerid': {},
    'GET /jobs/:jobid/resource-requirements': {},
    'PUT /jobs/:jobid/resource-requirements': { anyBody: true },
    'POST /jobs/:jobid/savepoints': {
      body: ['target-directory', 'cancel-job', 'formatType', 'triggerId'],
    },
    'GET /jobs/:jobid/savepoints/:triggerid': {},
    'GET /jobs/:jobid/status': {},
    'POST /jobs/:jobid/stop': { body: ['targetDirectory', 'drain', 'formatType', 'triggerId'] },
    'GET /jobs/:jobid/taskmanagers/:taskmanagerid/log-url': {},
    'GET /jobs/:jobid/vertices/:vertexid': {},
    'GET /jobs/:jobid/vertices/:vertexid/accumulators': {},
    'GET /jobs/:jobid/vertices/:vertexid/backpressure': {},
    'GET /jobs/:jobid/vertices/:vertexid/flamegraph': { query: ['type', 'subtaskindex'] },
    'GET /jobs/:jobid/vertices/:vertexid/jm-operator-metrics': { query: ['get'] },
    'GET /jobs/:jobid/vertices/:vertexid/metrics': { query: ['get'] },
    'GET /jobs/:jobid/vertices/:vertexid/subtasks/:subtaskindex': {},
    'GET /jobs/:jobid/vertices/:vertexid/subtasks/:subtaskindex/attempts/:attempt': {},
    'GET /jobs/:jobid/vertices/:vertexid/subtasks/:subtaskindex/attempts/:attempt/accumulators': {},
    'GET /jobs/:jobid/vertices/:vertexid/subtasks/:subtaskindex/metrics': { query: ['get'] },
    'GET /jobs/:jobid/vertices/:vertexid/subtasks/accumulators': {},
    'GET /jobs/:jobid/vertices/:vertexid/subtasks/metrics': { query: ['get', 'agg', 'subtasks'] },
    'GET /jobs/:jobid/vertices/:vertexid/subtasktimes': {},
    'GET /jobs/:jobid/vertices/:vertexid/taskmanagers': {},
    'GET /jobs/:jobid/vertices/:vertexid/watermarks': {},
    'GET /jobs/:jobid/yarn-cancel': {},
    'GET /jobs/:jobid/yarn-stop': {},
    'GET /jobs/metrics': { query: ['get', 'agg', 'jobs'] },
    'GET /jobs/overview': {},
    'GET /overview': {},
    'POST /savepoint-disposal': { body: ['savepoint-path'] },
    'GET /savepoint-disposal/:triggerid': {},
    'GET /taskmanagers': {},
    'GET /taskmanagers/:taskmanagerid': {},
    'GET /taskmanagers/:taskmanagerid/log': {},
    'GET /taskmanagers/:taskmanagerid/logs': {},
    'GET /taskmanagers/:taskmanagerid/logs/:filename': {},
    'GET /taskmanagers/:taskmanagerid/metrics': { query: ['get'] },
    'GET /taskmanagers/:taskmanagerid/profiler': {},
    'POST /taskmanagers/:taskmanagerid/profiler': { body: ['mode', 'duration'] },
    'GET /taskmanagers/:taskmanagerid/profiler/:filename': {},
    'GET /taskmanagers/:taskmanagerid/stdout': {},
    'GET /taskmanagers/:taskmanagerid/thread-dump': {},
    'GET /taskmanagers/metrics': { query: ['get', 'agg', 'taskmanagers'] },
  }),
)

const keysOf = (value: unknown): string[] => (isObject(value) ? Object.keys(value) : [])

/**
 * The query parameters and JSON fields that this version of Flink would ignore. `routeUrl` is the
 * route's pattern, such as `/jobs/:jobid`. Undefined if Flink has no such route.
 */
export function ignoredFields(
  version: FlinkVersion,
  method: string,
  routeUrl: string,
  request: { readonly query?: unknown; readonly body?: unknown },
): { query: string[]; body: string[] } | undefined {
  const route = FLINK_ROUTES.get(`${method} ${routeUrl}`)
  if (!route) return undefined
  const { deprecatedFields, uploads } = FLINK_RELEASES[version]
  const known = [
    route,
    deprecatedFields ? route.deprecated : undefined,
    uploads === 'StreamGraph' ? route.ofStreamGraphs : undefined,
  ]
  const ignored = (part: keyof RequestFields): string[] =>
    keysOf(request[part]).filter((key) => !known.some((fields) => fields?.[part]?.includes(key)))
  return { query: ignored('query'), body: route.anyBody ? [] : ignored('body') }
}
