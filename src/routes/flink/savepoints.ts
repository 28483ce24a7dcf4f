import type { FastifyRequest } from 'fastify'
import { SAVEPOINT_DIRECTORY } from '../../checkpoint/checkpoint-settings.js'
import type { CallerPath } from '../../checkpoint/checkpoint-storage.js'
import { FAITHFUL, route, routes } from '../api.js'
import type { RouteContext } from '../context.js'
import { restHandlerError } from '../errors.js'
import { callerPath } from '../safety.js'
import { ErrorBody, Id, oneOf, Type } from '../schema.js'
import { FailureInfo } from '../views/failures.js'
import {
  OperationInfo,
  operationView,
  TriggerResponse,
  unknownOperationError,
  unknownTriggerError,
} from '../views/operations.js'

const COMMON_FIELDS = {
  formatType: Type.Optional(oneOf(['CANONICAL', 'NATIVE'])),
  triggerId: Type.Optional(Id),
}

/** As in Flink, the default is the cluster's directory: the route does not look at the job's. */
function targetDirectory(
  request: Pick<FastifyRequest, 'headers'>,
  context: RouteContext,
  { field, value }: { field: string; value: string | undefined },
): CallerPath {
  if (value !== undefined) return callerPath(request, context, value)
  const path = SAVEPOINT_DIRECTORY.get(context.configuration)
  if (path !== undefined) return { path, trusted: true }
  throw restHandlerError(
    400,
    `Config key [${SAVEPOINT_DIRECTORY.key}] is not set. Property [${field}] must be provided.`,
  )
}

const SavepointResult = Type.Object({
  location: Type.Optional(Type.String()),
  'failure-cause': Type.Optional(FailureInfo),
})

export const savepointRoutes = routes(
  route('POST /jobs/:jobid/savepoints', {
    operationId: 'triggerSavepoint',
    summary: 'Starts a savepoint, and with `cancel-job` cancels the job after it.',
    'x-flink': FAITHFUL,
    body: Type.Object({
      'target-directory': Type.Optional(Type.String()),
      'cancel-job': Type.Optional(Type.Boolean()),
      ...COMMON_FIELDS,
    }),
    response: { 202: TriggerResponse, 400: ErrorBody },
    config: { requestClass: 'SavepointTriggerRequestBody' },
    answer(request, context) {
      const { body, params } = request
      const field = 'target-directory'
      const triggerId = context.dispatcher.triggerSavepoint(params.jobid, {
        targetDirectory: targetDirectory(request, context, { field, value: body[field] }),
        format: body.formatType,
        triggerId: body.triggerId,
        cancelJob: body['cancel-job'],
      })
      return { 'request-id': triggerId }
    },
  }),
  route('POST /jobs/:jobid/stop', {
    operationId: 'triggerStopWithSavepoint',
    summary: 'Starts stopping a job with a savepoint. Poll it as a savepoint.',
    'x-flink': FAITHFUL,
    body: Type.Object({
      targetDirectory: Type.Optional(Type.String()),
      drain: Type.Optional(Type.Boolean()),
      ...COMMON_FIELDS,
    }),
    response: { 202: TriggerResponse, 400: ErrorBody },
    config: { requestClass: 'StopWithSavepointRequestBody' },
    answer(request, context) {
      const { body, params } = request
      const field = 'targetDirectory'
      const triggerId = context.dispatcher.stopWithSavepoint(params.jobid, {
        targetDirectory: targetDirectory(request, context, { field, value: body[field] }),
        format: body.formatType,
        triggerId: body.triggerId,
        drain: body.drain,
      })
      return { 'request-id': triggerId }
    },
  }),
  route('GET /jobs/:jobid/savepoints/:triggerid', {
    operationId: 'getSavepointStatus',
    summary: 'Gives the outcome of a savepoint or a stop.',
    'x-flink': FAITHFUL,
    response: { 200: OperationInfo(SavepointResult), 404: ErrorBody },
    answer({ params: { jobid, triggerid } }, context) {
      const status = context.dispatcher.savepointStatus(jobid, triggerid)
      if (!status) throw unknownTriggerError('savepoint', jobid, triggerid)
      return operationView(status, 'failure-cause', (location) => ({ location }))
    },
  }),
  route('POST /savepoint-disposal', {
    operationId: 'triggerSavepointDisposal',
    summary: 'Starts deleting a savepoint.',
    'x-flink': { ...FAITHFUL, note: 'A savepoint that Flink wrote is never deleted.' },
    body: Type.Object({ 'savepoint-path': Type.Optional(Type.String()) }),
    response: { 200: TriggerResponse, 400: ErrorBody },
    config: { requestClass: 'SavepointDisposalRequest' },
    answer(request, context) {
      const path = request.body['savepoint-path']
      if (path === undefined) {
        throw restHandlerError(400, 'Field savepoint-path must not be omitted or be null.')
      }
      return {
        'request-id': context.dispatcher.disposeSavepoint(callerPath(request, context, path)),
      }
    },
  }),
  route('GET /savepoint-disposal/:triggerid', {
    operationId: 'getSavepointDisposalStatus',
    summary: 'Gives the outcome of deleting a savepoint.',
    'x-flink': FAITHFUL,
    response: {
      200: OperationInfo(Type.Object({ 'failure-cause': Type.Optional(FailureInfo) })),
      404: ErrorBody,
    },
    answer({ params: { triggerid } }, context) {
      const status = context.dispatcher.disposalStatus(triggerid)
      if (!status) throw unknownOperationError(triggerid)
      return operationView(status, 'failure-cause', () => ({}))
    },
  }),
)
