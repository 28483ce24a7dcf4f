import type { JobId, TriggerId } from '../../core/ids.js'
import type { OperationResult } from '../../dispatcher/operation-cache.js'
import { notFoundError, type RestError, restHandlerError } from '../errors.js'
import { Id, named, nullable, oneOf, type TSchema, Type } from '../schema.js'
import { failureView } from './failures.js'

export const QueueStatus = Type.Object({ id: oneOf(['IN_PROGRESS', 'COMPLETED']) })

export const TriggerResponse = named('TriggerResponse', Type.Object({ 'request-id': Id }))

export function OperationInfo(operation: TSchema): TSchema {
  return Type.Object({ status: QueueStatus, operation: nullable(operation) })
}

/** An operation that failed is COMPLETED too, with the failure as its result. */
export function operationView<T>(
  result: OperationResult<T>,
  failureField: string,
  view: (value: T) => object,
): object {
  if (result.status === 'IN_PROGRESS') return { status: { id: 'IN_PROGRESS' }, operation: null }
  const operation =
    result.status === 'FAILED'
      ? { [failureField]: failureView(result.failure) }
      : view(result.value)
  return { status: { id: 'COMPLETED' }, operation }
}

export function unknownTriggerError(kind: string, jobId: JobId, triggerId: TriggerId): RestError {
  const message = `There is no ${kind} operation with triggerId=${triggerId} for job ${jobId}.`
  return restHandlerError(404, message)
}

/** For the operations that belong to no job. Flink prints the key's hash code where this has the id. */
export function unknownOperationError(triggerId: TriggerId): RestError {
  return notFoundError(
    `Operation not found under key: org.apache.flink.runtime.rest.handler.async.OperationKey@${triggerId}`,
  )
}
