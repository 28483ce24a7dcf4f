import { FlinkError, stackTrace, throwable } from '../../core/errors.js'
import { FLINK_RELEASES } from '../../core/flink-version.js'
import { type JobId, type OperatorId, parseId } from '../../core/ids.js'
import { isGloballyTerminal } from '../../core/states.js'
import { JobNotFoundError } from '../../dispatcher/errors.js'
import { JOB_INITIALIZING } from '../../dispatcher/operations.js'
import { operatorIdOfUid } from '../../graph/hashing.js'
import { operatorsOf } from '../../graph/job-graph.js'
import { isSource, type PlanNode } from '../../graph/plan.js'
import { serializeNoRowsYet } from '../../java/write-collect.js'
import { modelled, route } from '../api.js'
import type { RouteContext } from '../context.js'
import { internalError, RestError, unresolvedError } from '../errors.js'
import { ErrorBody, Type } from '../schema.js'
import { shownVertices } from '../views/dynamic-vertices.js'

const FLINK_EXCEPTION = 'org.apache.flink.util.FlinkException'
const NOT_EXIST = 'org.apache.flink.runtime.scheduler.CoordinatorNotExistException'
const NO_REQUEST = throwable(
  'java.lang.NullPointerException',
  'Cannot invoke "org.apache.flink.util.SerializedValue.deserializeValue(java.lang.ClassLoader)" because "serializedRequest" is null',
)

/** Undefined if the job has no such operator, or has not yet made its tasks. */
function findOperator(context: RouteContext, jobId: JobId, id: OperatorId): PlanNode | undefined {
  const job = context.dispatcher.findJob(jobId)
  if (!job || isGloballyTerminal(job.status))
    throw internalError(new JobNotFoundError(jobId).throwable)
  if (job.status === 'INITIALIZING') throw new FlinkError(JOB_INITIALIZING)
  const shown = shownVertices(job, context.flinkVersion).filter(({ subtasks }) => subtasks.length)
  const ids = new Set(shown.map((vertex) => vertex.id))
  const pair = job.jobGraph?.vertices
    .flatMap((vertex) => (ids.has(vertex.id) ? operatorsOf(vertex) : []))
    .find((operator) => operator.id === id)
  return job.jobGraph?.plan.nodes.find((node) => node.id === pair?.nodeId)
}

export const coordinationRoute = route('POST /jobs/:jobid/coordinators/:operatorid', {
  operationId: 'sendCoordinationRequest',
  summary: "Answers a Java client that fetches a job's rows. A simulated job has none.",
  description: 'The operator is named by its uid, or as Flink 1.20 by its id.',
  'x-flink': modelled('Serves `executeAndCollect` and SQL results, with no rows.'),
  body: Type.Object({ serializedCoordinationRequest: Type.Optional(Type.String()) }),
  response: {
    200: Type.Object({ serializedCoordinationResult: Type.String() }),
    400: ErrorBody,
    404: ErrorBody,
    500: ErrorBody,
  },
  config: { requestClass: 'ClientCoordinationRequestBody' },
  answer({ params, body }, context) {
    const { jobid, operatorid } = params
    const byUid = FLINK_RELEASES[context.flinkVersion].coordinatorsBy === 'uid'
    const id = byUid ? operatorIdOfUid(operatorid) : parseId(operatorid)
    if (!id) throw unresolvedError('path', 'operatorid', operatorid)
    const node = findOperator(context, jobid, id)
    if (body.serializedCoordinationRequest === undefined) throw internalError(NO_REQUEST)
    if (node?.collectAccumulator !== undefined)
      return { serializedCoordinationResult: serializeNoRowsYet().toString('base64') }
    const subject = `Coordinator of operator ${id}`
    if (node && isSource(node) && !node.legacySource)
      throw internalError(throwable(FLINK_EXCEPTION, `${subject} cannot handle client event`))
    const absent = `${subject} does not exist or the job vertex this operator belongs to is not initialized.`
    throw byUid
      ? new RestError(404, stackTrace(throwable(NOT_EXIST, absent)))
      : internalError(throwable(FLINK_EXCEPTION, absent))
  },
})
