import { FLINK_RELEASES } from '../../core/flink-version.js'
import type { JobId } from '../../core/ids.js'
import { JobNotFoundError } from '../../dispatcher/errors.js'
import { FAITHFUL, route, routes } from '../api.js'
import type { RouteContext } from '../context.js'
import { badBodyError, restHandlerError } from '../errors.js'
import { anyCaseOf, Empty, ErrorBody, Type } from '../schema.js'

function cancel({ dispatcher }: RouteContext, jobId: JobId): object {
  try {
    dispatcher.cancelJob(jobId)
    return {}
  } catch (error) {
    if (!(error instanceof JobNotFoundError)) throw error
    throw restHandlerError(404, 'Job could not be found.', error.throwable)
  }
}

function refuseStopMode(): never {
  throw restHandlerError(
    308,
    'The termination mode "stop" has been removed. For an ungraceful shutdown, please use "cancel" instead. For a graceful shutdown, please use "jobs/:jobId/stop" instead.',
  )
}

const CANCEL_RESPONSES = { 202: Empty, 404: ErrorBody, 409: ErrorBody }

export const terminationRoutes = routes(
  route('PATCH /jobs/:jobid', {
    operationId: 'cancelJob',
    summary: 'Starts cancelling a job and answers before its tasks have stopped.',
    'x-flink': FAITHFUL,
    querystring: Type.Object({ mode: Type.Optional(anyCaseOf(['cancel', 'stop'])) }),
    response: { ...CANCEL_RESPONSES, 308: ErrorBody },
    answer({ params, query }, context) {
      if (query.mode?.toLowerCase() === 'stop') refuseStopMode()
      return cancel(context, params.jobid)
    },
  }),
  route('GET /jobs/:jobid/yarn-cancel', {
    operationId: 'cancelJobByGet',
    summary: "Starts cancelling a job. Flink's web UI calls this.",
    'x-flink': FAITHFUL,
    response: CANCEL_RESPONSES,
    answer: ({ params }, context) => cancel(context, params.jobid),
  }),
  route('GET /jobs/:jobid/yarn-stop', {
    operationId: 'stopJobByGet',
    summary: 'Refuses, as in Flink: a job is stopped with a savepoint.',
    'x-flink': FAITHFUL,
    response: { 308: ErrorBody },
    answer: refuseStopMode,
  }),
  route('PATCH /jobs/:jobid/clientHeartbeat', {
    operationId: 'triggerHeartbeat',
    summary: 'Reports that the client of an attached job is alive until the given time.',
    'x-flink': { ...FAITHFUL, note: 'As 1.20 it answers 400: Flink 1.20.1 cannot read the body.' },
    body: Type.Object({ expiredTimestamp: Type.Integer() }),
    response: { 202: Empty, 400: ErrorBody },
    config: { requestClass: 'JobClientHeartbeatRequestBody' },
    answer(request, context) {
      const { dispatcher, flinkVersion } = context
      const { params, body } = request
      const { readsClientHeartbeat, version } = FLINK_RELEASES[flinkVersion]
      if (!readsClientHeartbeat)
        throw badBodyError(request, `Flink ${version} cannot read this body.`)
      if (dispatcher.findJob(params.jobid)) {
        dispatcher.reportClientHeartbeat(params.jobid, body.expiredTimestamp)
      }
      return {}
    },
  }),
)
