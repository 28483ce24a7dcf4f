import type { FastifyRequest } from 'fastify'
import type { JournalFlag } from '../../api/journal.js'
import { headline, rootCause } from '../../core/errors.js'
import { FLINK_VERSIONS, type FlinkVersion } from '../../core/flink-version.js'
import type { AccessExecutionGraph } from '../../scheduler/access-execution-graph.js'
import type { Exchange } from '../../simulation/journal.js'
import { exactPath, routesOf } from '../../simulation/path-pattern.js'
import type { RouteContext } from '../context.js'
import { FLINK_ROUTES, ignoredFields } from '../flink/flink-routes.js'
import { uploadedFiles } from '../multipart.js'
import { MAX_HEADERS, MAX_REQUEST_LINE, oversizedPart } from '../request-head.js'
import {
  neededSavepoint,
  noteDeliveredReply,
  noteLostReply,
  watchSubmission,
} from './state-flags.js'

const MAX_FLAGS = 16
const MAX_QUOTED_LENGTH = 300

const OVERSIZED = {
  line: `Flink answers a request line of more than ${MAX_REQUEST_LINE} bytes with 404. Send less at once, or in the body.`,
  headers: `Flink drops the body of a request with more than ${MAX_HEADERS} bytes of headers, and answers nothing more on its connection.`,
}

/** Jobs whose latest request for a savepoint started none, with the status that it got, if any. */
const refusedSavepoints = new WeakMap<AccessExecutionGraph, number | 'dropped'>()

const clipped = (text: string): string =>
  text.length > MAX_QUOTED_LENGTH ? `${[...text.slice(0, MAX_QUOTED_LENGTH)].join('')}...` : text

function jobOf(request: FastifyRequest, context: RouteContext): AccessExecutionGraph | undefined {
  const { jobid = '' } = request.params as { jobid?: string }
  return context.dispatcher.findJob(jobid.toLowerCase())
}

const disposedPath = ({ body }: FastifyRequest): string => String(Object(body)['savepoint-path'])

function unknownRoute({ method, url }: FastifyRequest, version: FlinkVersion): JournalFlag[] {
  const [path = ''] = url.split('?', 1)
  const routes = routesOf(exactPath(path), FLINK_ROUTES.keys())
  if (routes.some((route) => route.startsWith(`${method} `))) return []
  const others = routes.length > 0 ? ` It has ${routes.join(' and ')}.` : ''
  const message = `Flink ${version} has no route ${method} ${clipped(path)}.${others}`
  return [{ kind: 'unknown-route', message }]
}

function ignored(request: FastifyRequest, route: string, version: FlinkVersion): JournalFlag[] {
  const { method, query } = request
  // A JSON plan is Flinklet's own way in, and has its own checks.
  const isPlan = method === 'POST' && route === '/jobs' && !uploadedFiles(request)
  const sent = { query, body: isPlan ? undefined : request.body }
  const unread = ignoredFields(version, method, route, sent)
  const flagsOf = (part: 'query' | 'body', noun: string): JournalFlag[] =>
    (unread?.[part] ?? []).slice(0, MAX_FLAGS).map((name) => {
      const reader = FLINK_VERSIONS.find(
        (other) => !ignoredFields(other, method, route, { [part]: { [name]: 0 } })?.[part].length,
      )
      const elsewhere = reader ? ` Flink ${reader} reads it.` : ''
      const message = `Flink ${version} ignores the ${noun} ${clipped(name)} of ${method} ${route}.${elsewhere}`
      return { kind: 'ignored-field', message }
    })
  return [...flagsOf('query', 'query parameter'), ...flagsOf('body', 'field')]
}

function unsavedCancel(request: FastifyRequest, context: RouteContext): JournalFlag[] {
  const job = jobOf(request, context)
  if (!job || job.status === 'CANCELLING' || job.status === 'CANCELED') return []
  const savepoint = context.dispatcher.latestSavepoint(job.jobId)
  if (savepoint?.status === 'IN_PROGRESS') {
    const message = `Job ${job.jobId} is cancelled while its savepoint is in progress, which aborts that.`
    return [{ kind: 'cancel-during-savepoint', message }]
  }
  const refusal = refusedSavepoints.get(job)
  const failure = savepoint?.status === 'FAILED' && headline(rootCause(savepoint.failure))
  const reason = refusal ? `the request for it did not go through (${refusal})` : failure
  if (!reason) return []
  const message = `Job ${job.jobId} is cancelled although its latest savepoint failed: ${clipped(reason)}`
  return [{ kind: 'cancel-after-failed-savepoint', message }]
}

/** Asked before the request is applied. `route` is its pattern, if the server has one for it. */
export function flagsOf(
  request: FastifyRequest,
  route: string | undefined,
  context: RouteContext,
): readonly JournalFlag[] {
  const { method, url, body } = request
  const oversized = oversizedPart(request)
  if (oversized) return [{ kind: 'oversized-request', message: OVERSIZED[oversized] }]
  if (route === undefined) return unknownRoute(request, context.flinkVersion)
  const cancels =
    method === 'PATCH'
      ? route === '/jobs/:jobid' && !/[?&]mode=stop/i.test(url)
      : route === '/jobs/:jobid/yarn-cancel'
  if (!cancels && body === undefined && !url.includes('?')) return []
  const unsaved = cancels ? unsavedCancel(request, context) : []
  const needed =
    route === '/savepoint-disposal' ? neededSavepoint(disposedPath(request), context) : []
  return [...ignored(request, route, context.flinkVersion), ...unsaved, ...needed]
}

/** Notes how a request was answered, in case it asked for a savepoint. */
export function noteAnswer(
  request: FastifyRequest,
  status: number | 'dropped',
  context: RouteContext,
): void {
  const { url: route } = request.routeOptions
  if (route !== '/jobs/:jobid/savepoints' && route !== '/jobs/:jobid/stop') return
  const job = jobOf(request, context)
  if (job && (status === 'dropped' || status >= 400)) refusedSavepoints.set(job, status)
  else if (job) refusedSavepoints.delete(job)
}

/** For a request that has taken effect. `answered` says whether `payload` reaches the caller. */
export function noteEffect(
  request: FastifyRequest,
  { exchange, payload, answered }: { exchange: Exchange; payload: unknown; answered: boolean },
  context: RouteContext,
): void {
  const { history } = context.journal
  const route = `${request.method} ${request.routeOptions.url}`
  if (route === 'POST /jobs' || route === 'POST /jars/:jarid/run') {
    watchSubmission(/[0-9a-f]{32}/.exec(String(payload))?.[0] ?? '', exchange, context)
    if (answered) noteDeliveredReply(exchange)
    else noteLostReply(exchange, context)
  } else if (route === 'POST /savepoint-disposal') {
    history.snapshotAt(disposedPath(request)).disposed = true
  } else if (answered) {
    // Who asks for a job by its id, and is answered, knows that it is there.
    const job = jobOf(request, context)
    const run = job && history.runOf(job)
    if (run) run.unconfirmed = false
  }
}
