import type { TriggerId } from '../../core/ids.js'
import { modelled, type RouteModule, route, routes } from '../api.js'
import { Empty, ErrorBody, Id, Type } from '../schema.js'
import { OperationInfo, TriggerResponse, unknownOperationError } from '../views/operations.js'

const MAX_REMEMBERED_DELETIONS = 1000

const NONE_KEPT = modelled('No job leaves a data set behind, so there are none.')

const DataSet = Type.Object({ id: Id, isComplete: Type.Boolean() })

const routesOver = (deletions: Set<TriggerId>): RouteModule =>
  routes(
    route('GET /datasets', {
      operationId: 'getClusterDataSets',
      summary: 'Lists the cached results that outlive their jobs.',
      'x-flink': NONE_KEPT,
      response: { 200: Type.Object({ dataSets: Type.Array(DataSet) }) },
      answer: () => ({ dataSets: [] }),
    }),
    route('DELETE /datasets/:datasetid', {
      operationId: 'deleteClusterDataSet',
      summary: 'Starts deleting a data set. As in Flink, this succeeds for an unknown one.',
      'x-flink': NONE_KEPT,
      response: { 202: TriggerResponse },
      answer(_request, context) {
        const triggerId = context.random.id()
        deletions.add(triggerId)
        const [oldest = triggerId] = deletions
        if (deletions.size > MAX_REMEMBERED_DELETIONS) deletions.delete(oldest)
        return { 'request-id': triggerId }
      },
    }),
    route('GET /datasets/delete/:triggerid', {
      operationId: 'getClusterDataSetDeleteStatus',
      summary: 'Gives the outcome of deleting a data set.',
      'x-flink': NONE_KEPT,
      response: { 200: OperationInfo(Empty), 404: ErrorBody },
      answer({ params: { triggerid } }) {
        if (!deletions.has(triggerid)) throw unknownOperationError(triggerid)
        return { status: { id: 'COMPLETED' }, operation: {} }
      },
    }),
  )

export const dataSetRoutes: RouteModule = (api, context) => routesOver(new Set())(api, context)
