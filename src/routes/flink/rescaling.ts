import { parseId } from '../../core/ids.js'
import { FAITHFUL, type RouteModule, routes } from '../api.js'
import { badBodyError, restHandlerError, unknownJobAsInternalError } from '../errors.js'
import { Empty, ErrorBody, fields, JobParams, mapOf, TriggerParams, Type } from '../schema.js'

const ResourceRequirements = mapOf(
  Type.Object({ parallelism: fields(['lowerBound', 'upperBound'], Type.Integer()) }),
)

const getRequirementsRoute: RouteModule = (api, context) => {
  const schema = {
    operationId: 'getJobResourceRequirements',
    summary: 'Gives the bounds on the parallelism of each vertex. Needs the adaptive scheduler.',
    'x-flink': FAITHFUL,
    params: JobParams,
    response: { 200: ResourceRequirements, 500: ErrorBody },
  }
  api.get('/jobs/:jobid/resource-requirements', { schema }, ({ params }) => {
    const bounds = unknownJobAsInternalError(() =>
      context.dispatcher.requestJobResourceRequirements(params.jobid),
    )
    return Object.fromEntries(
      Object.entries(bounds).map(([vertexId, parallelism]) => [vertexId, { parallelism }]),
    )
  })
}

const putRequirementsRoute: RouteModule = (api, context) => {
  const schema = {
    operationId: 'updateJobResourceRequirements',
    summary: 'Sets the bounds on the parallelism of every vertex. Needs the adaptive scheduler.',
    'x-flink': FAITHFUL,
    params: JobParams,
    body: ResourceRequirements,
    response: { 200: Empty, 400: ErrorBody, 500: ErrorBody },
  }
  const config = { requestClass: 'JobResourceRequirementsBody' }
  api.put('/jobs/:jobid/resource-requirements', { schema, config }, async (request) => {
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
  })
}

function refuseRescaling(): never {
  throw restHandlerError(503, 'Rescaling is temporarily disabled. See FLINK-12312.')
}

const disabledRoutes: RouteModule = (api) => {
  const shared = {
    summary: 'Refuses, as in Flink. Set the resource requirements instead.',
    'x-flink': { ...FAITHFUL, note: 'Always 503, as in Flink.' },
    response: { 503: ErrorBody },
  }
  const trigger = { ...shared, operationId: 'rescaleJob', params: JobParams }
  const status = { ...shared, operationId: 'getRescalingStatus', params: TriggerParams }
  api.patch('/jobs/:jobid/rescaling', { schema: trigger }, refuseRescaling)
  api.get('/jobs/:jobid/rescaling/:triggerid', { schema: status }, refuseRescaling)
}

export const rescalingRoutes = routes(getRequirementsRoute, putRequirementsRoute, disabledRoutes)
