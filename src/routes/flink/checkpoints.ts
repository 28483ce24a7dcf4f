import type { CheckpointStats } from '../../checkpoint/checkpoint-stats.js'
import { throwable } from '../../core/errors.js'
import type { AccessExecutionGraph } from '../../scheduler/access-execution-graph.js'
import { FAITHFUL, modelled, route, routes } from '../api.js'
import { internalError, notFoundError, restHandlerError } from '../errors.js'
import { ErrorBody, Id, oneOf, Type } from '../schema.js'
import {
  CheckpointConfigInfo,
  checkpointConfigJson,
  checkpointConfigView,
} from '../views/checkpoint-config.js'
import {
  CheckpointInfo,
  CheckpointingStatistics,
  checkpointingView,
  checkpointView,
} from '../views/checkpoints.js'
import { FailureInfo } from '../views/failures.js'
import {
  OperationInfo,
  operationView,
  TriggerResponse,
  unknownTriggerError,
} from '../views/operations.js'
import { TaskCheckpointDetails, taskCheckpointDetailsView } from '../views/task-checkpoints.js'
import { requestCachedCheckpoints, requestCachedJob } from './job-lookup.js'

const SIZES = modelled(
  'Sizes of simulated tasks come from the load model, and durations are 0. In-flight data is 0.',
)

const isUnaligned = (job: AccessExecutionGraph): boolean =>
  job.checkpointSettings?.unaligned ?? false

function requireCheckpoint(job: AccessExecutionGraph, id: number): CheckpointStats {
  const stats = job.checkpointStats
  if (!stats) throw restHandlerError(404, `Checkpointing was not enabled for job ${job.jobId}.`)
  const { history, latestCompleted, latestSavepoint, latestFailed } = stats
  const known = [...history, latestCompleted, latestSavepoint, latestFailed]
  const checkpoint = known.find((candidate) => candidate?.id === id)
  if (checkpoint) return checkpoint
  throw restHandlerError(404, `Could not find checkpointing statistics for checkpoint ${id}.`)
}

const CheckpointResult = Type.Object({
  checkpointId: Type.Optional(Type.Integer()),
  failureCause: Type.Optional(FailureInfo),
})

export const checkpointRoutes = routes(
  route('GET /jobs/:jobid/checkpoints', {
    operationId: 'getCheckpointingStatistics',
    summary: "Gives the counts, the latest and the history of a job's checkpoints.",
    'x-flink': SIZES,
    response: { 200: CheckpointingStatistics, 404: ErrorBody },
    answer({ params }, context) {
      const job = requestCachedCheckpoints(context, params.jobid)
      const stats = job.checkpointStats
      if (!stats) throw restHandlerError(404, 'Checkpointing has not been enabled.')
      return checkpointingView(stats, isUnaligned(job))
    },
  }),
  route('GET /jobs/:jobid/checkpoints/config', {
    operationId: 'getCheckpointConfig',
    summary: "Gives a job's checkpoint settings.",
    'x-flink': { ...FAITHFUL, note: 'The state backend is named as configured, and not used.' },
    response: { 200: CheckpointConfigInfo, 404: ErrorBody },
    answer({ params: { jobid } }, context, reply) {
      reply.type('application/json; charset=utf-8').serializer(checkpointConfigJson)
      const job = requestCachedJob(context, jobid)
      if (job.checkpointSettings) return checkpointConfigView(job, job.checkpointSettings)
      throw restHandlerError(404, `Checkpointing is not enabled for this job (${jobid}).`)
    },
  }),
  route('GET /jobs/:jobid/checkpoints/details/:checkpointid', {
    operationId: 'getCheckpointDetails',
    summary: 'Gives one checkpoint, vertex by vertex.',
    'x-flink': SIZES,
    response: { 200: CheckpointInfo, 404: ErrorBody },
    answer({ params }, context) {
      const job = requestCachedCheckpoints(context, params.jobid)
      const checkpoint = requireCheckpoint(job, params.checkpointid)
      return checkpointView(checkpoint, { unaligned: isUnaligned(job), withTasks: true })
    },
  }),
  route('GET /jobs/:jobid/checkpoints/details/:checkpointid/subtasks/:vertexid', {
    operationId: 'getTaskCheckpointDetails',
    summary: "Gives one vertex's part in a checkpoint, subtask by subtask.",
    'x-flink': SIZES,
    response: { 200: TaskCheckpointDetails, 404: ErrorBody },
    answer({ params: { jobid, checkpointid, vertexid } }, context) {
      const job = requestCachedCheckpoints(context, jobid)
      const checkpoint = requireCheckpoint(job, checkpointid)
      const vertex = checkpoint.vertices.find(({ vertexId }) => vertexId === vertexid)
      if (!vertex) throw notFoundError(`There is no checkpoint statistics for task ${vertexid}.`)
      return taskCheckpointDetailsView(checkpoint, vertex, isUnaligned(job))
    },
  }),
  route('POST /jobs/:jobid/checkpoints', {
    operationId: 'triggerCheckpoint',
    summary: 'Starts a checkpoint.',
    'x-flink': FAITHFUL,
    body: Type.Object({
      checkpointType: Type.Optional(oneOf(['CONFIGURED', 'FULL', 'INCREMENTAL'])),
      triggerId: Type.Optional(Id),
    }),
    response: { 202: TriggerResponse, 400: ErrorBody, 500: ErrorBody },
    config: { requestClass: 'CheckpointTriggerRequestBody' },
    answer({ params, body }, context) {
      if (body.checkpointType === 'INCREMENTAL') {
        const message =
          'Flink does not support triggering incremental checkpoint explicitly. See FLINK-33723.'
        throw internalError(throwable('java.lang.IllegalStateException', message))
      }
      const id = context.dispatcher.triggerCheckpoint(params.jobid, { triggerId: body.triggerId })
      return { 'request-id': id }
    },
  }),
  route('GET /jobs/:jobid/checkpoints/:triggerid', {
    operationId: 'getCheckpointStatus',
    summary: 'Gives the outcome of a checkpoint that was asked for.',
    'x-flink': FAITHFUL,
    response: { 200: OperationInfo(CheckpointResult), 404: ErrorBody },
    answer({ params: { jobid, triggerid } }, context) {
      const status = context.dispatcher.checkpointStatus(jobid, triggerid)
      if (!status) throw unknownTriggerError('checkpoint', jobid, triggerid)
      return operationView(status, 'failureCause', (checkpointId) => ({ checkpointId }))
    },
  }),
)
