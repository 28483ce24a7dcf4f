import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify'
import {
  FlinkError,
  InvalidInputError,
  type SerializedThrowable,
  stackTrace,
  throwable,
  toThrowable,
} from '../core/errors.js'
import type { Logger } from '../core/logger.js'
import { JobNotFoundError, JobTerminatedError, NoTaskToFailError } from '../dispatcher/errors.js'

export const REST_HANDLER_EXCEPTION = 'org.apache.flink.runtime.rest.handler.RestHandlerException'

/** Thrown by a handler to answer with this status and `{"errors": [...]}`. */
export class RestError extends Error {
  override readonly name = 'RestError'
  readonly status: number
  readonly errors: readonly string[]

  constructor(status: number, ...errors: string[]) {
    super(errors.join('\n'))
    this.status = status
    this.errors = errors
  }
}

/** Flink's usual refusal. */
export function restHandlerError(
  status: number,
  message: string,
  cause?: SerializedThrowable,
): RestError {
  return new RestError(status, stackTrace(throwable(REST_HANDLER_EXCEPTION, message, cause)))
}

export function notFoundError(message: string, cause?: SerializedThrowable): RestError {
  const className = 'org.apache.flink.runtime.rest.NotFoundException'
  return new RestError(404, stackTrace(throwable(className, message, cause)))
}

/** What Flink answers when a handler throws anything else. */
export function internalError(failure: SerializedThrowable): RestError {
  return new RestError(
    500,
    'Internal server error.',
    `<Exception on server side:\n${stackTrace(failure)}\nEnd of exception on server side>`,
  )
}

/** For the routes where Flink does not turn an unknown job into a 404. */
export function unknownJobAsInternalError<T>(action: () => T): T {
  try {
    return action()
  } catch (error) {
    throw error instanceof JobNotFoundError ? internalError(error.throwable) : error
  }
}

export function badParameterError(message: string): RestError {
  const cause = throwable('org.apache.flink.runtime.rest.handler.HandlerRequestException', message)
  return restHandlerError(400, `Bad request, could not parse parameters: ${message}`, cause)
}

export function unresolvedError(kind: 'path' | 'query', name: unknown, value: unknown): RestError {
  return badParameterError(`Cannot resolve ${kind} parameter (${name}) from value "${value}".`)
}

export function isFlinkRoute(request: FastifyRequest): boolean {
  return request.routeOptions.schema?.['x-flink'] !== undefined
}

/** A body that is not JSON, or not the JSON that the route takes. */
export function badBodyError(request: FastifyRequest, reason: string): RestError {
  if (!isFlinkRoute(request)) return new RestError(400, reason)
  const requestClass = request.routeOptions.config.requestClass ?? 'EmptyRequestBody'
  return restHandlerError(
    400,
    `Request did not match expected format ${requestClass}.`,
    throwable('java.lang.IllegalArgumentException', reason),
  )
}

/** Flink looks for an unknown GET among the files of its web UI. */
export function unknownRouteError({ method, originalUrl }: FastifyRequest): RestError {
  const [path] = originalUrl.split('?', 1)
  return new RestError(
    404,
    method === 'GET' ? `Unable to load requested file ${path}.` : `Not found: ${originalUrl}`,
  )
}

function toRestError(error: unknown, request: FastifyRequest): RestError | undefined {
  const refusal = (status: number, message: string, cause?: SerializedThrowable): RestError =>
    isFlinkRoute(request)
      ? restHandlerError(status, message, cause)
      : new RestError(status, message)

  if (error instanceof RestError) return error
  if (error instanceof JobNotFoundError) {
    return isFlinkRoute(request)
      ? notFoundError(`Job ${error.jobId} not found`, error.throwable)
      : new RestError(404, error.message)
  }
  if (error instanceof JobTerminatedError) {
    return refusal(
      409,
      `Job cancellation failed because the job has already reached another terminal state (${error.status}).`,
    )
  }
  if (error instanceof NoTaskToFailError) return refusal(409, error.message)
  if (error instanceof InvalidInputError) return refusal(400, error.message)
  if (error instanceof FlinkError) return internalError(error.throwable)

  const { code, statusCode = 500, message } = Object(error) as FastifyError
  if (code === 'FST_ERR_CTP_BODY_TOO_LARGE') {
    const limit = request.routeOptions.bodyLimit
    return refusal(413, `The request's body is larger than the limit of ${limit} bytes.`)
  }
  return statusCode >= 400 && statusCode < 500 ? refusal(statusCode, message) : undefined
}

/** The one place where anything thrown becomes a status and a body. */
export function errorHandler(
  logger: Logger,
): (error: unknown, request: FastifyRequest, reply: FastifyReply) => void {
  return (error, request, reply) => {
    let answer = toRestError(error, request)
    if (!answer) {
      logger.error({ err: error, method: request.method, url: request.url }, 'A request failed')
      // The frames name this machine's files, which are no business of the caller's.
      const { className, message } = toThrowable(error)
      answer = internalError({ className, message })
    }
    if (answer.status === 401) reply.header('www-authenticate', 'Bearer')
    reply
      .code(answer.status)
      .type('application/json; charset=utf-8')
      .send({ errors: answer.errors })
  }
}
