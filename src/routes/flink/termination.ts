import { FLINK_RELEASES } from '../../core/flink-version.js'
import type { JobId } from '../../core/ids.js'
import { JobNotFoundError } from '../../dispatcher/errors.js'
import { FAITHFUL, type RouteModule, routes } from '../api.js'
import type { RouteContext } from '../context.js'
import { badBodyError, restHandlerError } from '../errors.js'
import { anyCaseOf, Empty, ErrorBody, JobParams, Type } from '../schema.js'

function cancel({ dispatcher }: RouteContext, jobId: JobId): void {
  try {
    dispatcher.cancelJob(jobId)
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

const cancelRoute: RouteModule = (api, context) => {
  const schema = {
    operationId: 'cancelJob',
    summary: 'Starts cancelling a job and answers before its tasks have stopped.',
    'x-flink': FAITHFUL,
    params: JobParams,
    querystring: Type.Object({ mode: Type.Optional(anyCaseOf(['cancel', 'stop'])) }),
    response: { ...CANCEL_RESPONSES, 308: ErrorBody },
  }
  api.patch('/jobs/:jobid', { schema }, ({ params, query }, reply) => {
    if (query.mode?.toLowerCase() === 'stop') refuseStopMode()
    cancel(context, params.jobid)
    reply.code(202).send({})
  })
}

const yarnRoutes: RouteModule = (api, context) => {
  const schema = {
    operationId: 'cancelJobByGet',
    summary: "Starts cancelling a job. Flink's web UI calls this.",
    'x-flink': FAITHFUL,
    params: JobParams,
    response: CANCEL_RESPONSES,
  }
  api.get('/jobs/:jobid/yarn-cancel', { schema }, ({ params }, reply) => {
    cancel(context, params.jobid)
    reply.code(202).send({})
  })
  const stopSchema = {
    operationId: 'stopJobByGet',
    summary: 'Refuses, as in Flink: a job is stopped with a savepoint.',
    'x-flink': FAITHFUL,
    params: JobParams,
    response: { 308: ErrorBody },
  }
  api.get('/jobs/:jobid/yarn-stop', { schema: stopSchema }, refuseStopMode)
}

const heartbeatRoute: RouteModule = (api, context) => {
  const schema = {
    operationId: 'triggerHeartbeat',
    summary: 'Reports that the client of an attached job is alive until the given time.',
    'x-flink': { ...FAITHFUL, note: 'As 1.20 it answers 400: Flink 1.20.1 cannot read the body.' },
    params: JobParams,
    body: Type.Object({ expiredTimestamp: Type.Integer() }),
    response: { 202: Empty, 400: ErrorBody },
  }
  const config = { requestClass: 'JobClientHeartbeatRequestBody' }
  api.patch('/jobs/:jobid/clientHeartbeat', { schema, config }, (request, reply) => {
    const { dispatcher, flinkVersion } = context
    const { params, body } = request
    const { readsClientHeartbeat, version } = FLINK_RELEASES[flinkVersion]
    if (!readsClientHeartbeat)
      throw badBodyError(request, `Flink ${version} cannot read this body.`)
    if (dispatcher.findJob(params.jobid)) {
      dispatcher.reportClientHeartbeat(params.jobid, body.expiredTimestamp)
    }
    reply.code(202).send({})
  })
}

export const terminationRoutes = routes(cancelRoute, yarnRoutes, heartbeatRoute)
