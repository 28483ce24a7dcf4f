import { completionException, headline } from '../../core/errors.js'
import { isGloballyTerminal } from '../../core/states.js'
import { JobNotFoundError } from '../../dispatcher/errors.js'
import { FAITHFUL, route, routes } from '../api.js'
import { restHandlerError } from '../errors.js'
import { ErrorBody, Id, oneOf, Type } from '../schema.js'
import {
  AccumulatorList,
  accumulatorsView,
  endsOfRowsView,
  SerializedAccumulators,
  serializedAccumulatorsView,
} from '../views/accumulators.js'
import { FailureInfo, failureView } from '../views/failures.js'
import { jobTimeSpan } from '../views/jobs.js'
import { QueueStatus } from '../views/operations.js'
import { requestCachedJob } from './job-lookup.js'

const APPLICATION_STATUS = {
  FINISHED: 'SUCCEEDED',
  CANCELED: 'CANCELED',
  FAILED: 'FAILED',
} as const

const JobResult = Type.Object({
  id: Id,
  'application-status': oneOf(Object.values(APPLICATION_STATUS)),
  'accumulator-results': SerializedAccumulators,
  'net-runtime': Type.Integer(),
  'failure-cause': Type.Optional(FailureInfo),
})

export const jobResultRoutes = routes(
  route('GET /jobs/:jobid/execution-result', {
    operationId: 'getJobExecutionResult',
    summary: "Gives a job's result once it has ended.",
    'x-flink': FAITHFUL,
    response: {
      200: Type.Object({ status: QueueStatus, 'job-execution-result': Type.Optional(JobResult) }),
      404: ErrorBody,
    },
    answer({ params: { jobid } }, context) {
      const job = context.dispatcher.findJob(jobid)
      if (!job) {
        const cause = new JobNotFoundError(jobid).throwable
        throw restHandlerError(404, headline(cause), completionException(cause))
      }
      const { status, failure } = job
      if (!isGloballyTerminal(status)) return { status: { id: 'IN_PROGRESS' as const } }
      return {
        status: { id: 'COMPLETED' as const },
        'job-execution-result': {
          id: jobid,
          'application-status': APPLICATION_STATUS[status],
          'accumulator-results': {
            ...serializedAccumulatorsView(job.accumulators()),
            ...endsOfRowsView(job),
          },
          'net-runtime': jobTimeSpan(job, context.clock.now()).duration,
          'failure-cause': status === 'FAILED' && failure ? failureView(failure) : undefined,
        },
      }
    },
  }),
  route('GET /jobs/:jobid/accumulators', {
    operationId: 'getJobAccumulators',
    summary: "Gives a job's accumulators, merged over its tasks. Simulated tasks have none.",
    'x-flink': FAITHFUL,
    querystring: Type.Object({ includeSerializedValue: Type.Optional(Type.String()) }),
    response: {
      200: Type.Object({
        'job-accumulators': AccumulatorList,
        'user-task-accumulators': AccumulatorList,
        'serialized-user-task-accumulators': SerializedAccumulators,
      }),
      404: ErrorBody,
    },
    answer({ params, query }, context) {
      const accumulators = requestCachedJob(context, params.jobid).accumulators()
      const serialized = query.includeSerializedValue?.toLowerCase() === 'true' ? accumulators : []
      return {
        'job-accumulators': [],
        'user-task-accumulators': accumulatorsView(accumulators),
        'serialized-user-task-accumulators': serializedAccumulatorsView(serialized),
      }
    },
  }),
)
