import type {
  AccessExecution,
  AccessExecutionJobVertex,
  AccessExecutionVertex,
} from '../../scheduler/access-execution-graph.js'
import { FAITHFUL, modelled, route, routes } from '../api.js'
import { restHandlerError } from '../errors.js'
import { ErrorBody, Id, Type } from '../schema.js'
import { AccumulatorList, accumulatorsView } from '../views/accumulators.js'
import { AttemptInfo, attemptView, PLACE, placeView, viewpoint } from '../views/tasks.js'
import { requireVertex } from './job-lookup.js'
import { TASK_METRICS } from './vertices.js'

const SUBTASKS = '/jobs/:jobid/vertices/:vertexid/subtasks'

function requireSubtask(vertex: AccessExecutionJobVertex, index: number): AccessExecutionVertex {
  const subtask = vertex.subtasks[index]
  if (!subtask) throw restHandlerError(404, `Invalid subtask index for vertex ${vertex.id}`)
  return subtask
}

function requireAttempt(
  vertex: AccessExecutionJobVertex,
  { subtaskindex, attempt }: { subtaskindex: number; attempt: number },
): AccessExecution {
  const { current, priorAttempts } = requireSubtask(vertex, subtaskindex)
  const found = [current, ...priorAttempts].find(({ attemptNumber }) => attemptNumber === attempt)
  if (found) return found
  const forgotten = attempt >= 0 && attempt < current.attemptNumber
  throw restHandlerError(
    404,
    forgotten
      ? `Attempt ${attempt} not found in subtask ${subtaskindex}`
      : `Invalid attempt num ${attempt}`,
  )
}

const AttemptAccumulators = Type.Object({
  subtask: Type.Integer(),
  attempt: Type.Integer(),
  id: Type.String(),
  'user-accumulators': AccumulatorList,
})

const SubtaskAccumulators = Type.Object({
  subtask: Type.Integer(),
  attempt: Type.Integer(),
  ...PLACE,
  'user-accumulators': AccumulatorList,
})

export const subtaskRoutes = routes(
  route(`GET ${SUBTASKS}/:subtaskindex`, {
    operationId: 'getSubtaskCurrentAttempt',
    summary: "Gives a subtask's current attempt.",
    'x-flink': TASK_METRICS,
    response: { 200: AttemptInfo, 404: ErrorBody },
    answer({ params }, context) {
      const { vertex } = requireVertex(context, params)
      return attemptView(requireSubtask(vertex, params.subtaskindex).current, viewpoint(context))
    },
  }),
  route(`GET ${SUBTASKS}/:subtaskindex/attempts/:attempt`, {
    operationId: 'getSubtaskAttempt',
    summary: 'Gives one attempt of a subtask.',
    'x-flink': TASK_METRICS,
    response: { 200: AttemptInfo, 404: ErrorBody },
    answer({ params }, context) {
      const { vertex } = requireVertex(context, params)
      return attemptView(requireAttempt(vertex, params), viewpoint(context))
    },
  }),
  route(`GET ${SUBTASKS}/:subtaskindex/attempts/:attempt/accumulators`, {
    operationId: 'getSubtaskAttemptAccumulators',
    summary: 'Gives the accumulators of one attempt of a subtask.',
    'x-flink': modelled('Those of earlier attempts are not kept.'),
    response: { 200: AttemptAccumulators, 404: ErrorBody },
    answer({ params }, context) {
      const { job, vertex, vertexIndex } = requireVertex(context, params)
      const { subtask, attemptNumber } = requireAttempt(vertex, params)
      const isCurrent = requireSubtask(vertex, subtask).current.attemptNumber === attemptNumber
      return {
        subtask,
        attempt: attemptNumber,
        // Flink's starts with the id of the ExecutionGraph, which nothing else shows.
        id: [job.jobId, vertex.id, subtask, attemptNumber].join('_'),
        'user-accumulators': isCurrent
          ? accumulatorsView(job.accumulators(vertexIndex, subtask))
          : [],
      }
    },
  }),
  route(`GET ${SUBTASKS}/accumulators`, {
    operationId: 'getSubtasksAccumulators',
    summary: 'Gives the accumulators of each subtask of a vertex.',
    'x-flink': FAITHFUL,
    response: {
      200: Type.Object({
        id: Id,
        parallelism: Type.Integer(),
        subtasks: Type.Array(SubtaskAccumulators),
      }),
      404: ErrorBody,
    },
    answer({ params }, context) {
      const { job, vertex, vertexIndex } = requireVertex(context, params)
      const subtasks = vertex.subtasks.map(({ current: { subtask, attemptNumber, location } }) => ({
        subtask,
        attempt: attemptNumber,
        ...placeView(location, context.flinkVersion),
        'user-accumulators': accumulatorsView(job.accumulators(vertexIndex, subtask)),
      }))
      return { id: vertex.id, parallelism: vertex.parallelism, subtasks }
    },
  }),
)
