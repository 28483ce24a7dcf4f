import { parseId } from '../../core/ids.js'
import { FAITHFUL, route, routes } from '../api.js'
import { badBodyError, restHandlerError, unknownJobAsInternalError } from '../errors.js'
import { Empty, ErrorBody, fields, mapOf, Type } from '../schema.js'

const ResourceRequirements = mapOf(
  Type.Object({ parallelism: fields(['lowerBound', 'upperBound'], Type.Integer()) }),
)

function refuseRescaling(): never {
  throw restHandlerError(503, 'Rescaling is temporarily disabled. See FLINK-12312.')
}

const DISABLED = {
  summary: 'Refuses, as in Flink. Set the resource requirements instead.',
  'x-flink': { ...FAITHFUL, note: 'Always 503, as in Flink.' },
  response: { 503: ErrorBody },
}

export const rescalingRoutes = routes(
  route('GET /jobs/:jobid/resource-requirements', {
    operationId: 'getJobResourceRequirements',
    summary: 'Gives the bounds on the parallelism of each vertex. Needs the adaptive scheduler.',
    'x-flink': FAITHFUL,
    response: { 200: ResourceRequirements, 500: ErrorBody },
    answer({ params }, context) {
      const bounds = unknownJobAsInternalError(() =>
        context.dispatcher.requestJobResourceRequirements(params.jobid),
      )
      return Object.fromEntries(
        Object.entries(bounds).map(([vertexId, parallelism]) => [vertexId, { parallelism }]),
      )
    },
  }),
  route('PUT /jobs/:jobid/resource-requirements', {
    operationId: 'updateJobResourceRequirements',
    summary: 'Sets the bounds on the parallelism of every vertex. Needs the adaptive scheduler.',
    'x-flink': FAITHFUL,
    body: ResourceRequirements,
    response: { 200: Empty, 400: ErrorBody, 500: ErrorBody },
    config: { requestClass: 'JobResourceRequirementsBody' },
    async answer(request, context) {
      const bounds = Object.entries(request.body).map(([key, { parallelism }]) => {
        const vertexId = parseId(key)
        if (!vertexId) throw badBodyError(request, `"${key}" is not the id of a job vertex.`)
        const { lowerBound, upperBound } = parallelism
        return [vertexId, { lowerBound, upperBound }] as const
      })
      if (bounds.length === 0) {
        throw restHandlerError(400, 'Request body does not specify resource requirements.')
      }
      const { jobid } = request.params
      await unknownJobAsInternalError(() =>
        context.dispatcher.updateJobResourceRequirements(jobid, Object.fromEntries(bounds)),
      )
      return {}
    },
  }),
  route('PATCH /jobs/:jobid/rescaling', {
    ...DISABLED,
    operationId: 'rescaleJob',
    answer: refuseRescaling,
  }),
  route('GET /jobs/:jobid/rescaling/:triggerid', {
    ...DISABLED,
    operationId: 'getRescalingStatus',
    answer: refuseRescaling,
  }),
)
