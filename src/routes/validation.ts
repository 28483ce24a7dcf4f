import type { FastifyRequest, FastifySchemaCompiler } from 'fastify'
import { FieldError, type FieldFault } from '../core/field-error.js'
import { ID_PATTERN, type TSchema, withoutNulls } from '../core/schema.js'
import { read } from '../core/validate.js'
import {
  badBodyError,
  badParameterError,
  isFlinkRoute,
  RestError,
  unresolvedError,
} from './errors.js'

/** A part of a request that its schema refused. Only the error handler knows whose words apply. */
export class SchemaViolation extends Error {
  readonly #part: string | undefined
  readonly #fault: FieldFault

  constructor(part: string | undefined, fault: FieldFault) {
    super(describe(part === 'body' ? 'field' : 'parameter', fault))
    this.#part = part
    this.#fault = fault
  }

  toRestError(request: FastifyRequest): RestError {
    if (this.#part === 'body') return badBodyError(request, this.message)
    if (!isFlinkRoute(request)) return new RestError(400, this.message)
    const { path, issue } = this.#fault
    if (issue?.keyword === 'required')
      return badParameterError(`Missing query parameter ${path[0]}.`)
    return unresolvedError(this.#part === 'params' ? 'path' : 'query', path[0], issue?.data)
  }
}

function describe(noun: string, { path, problem, known, issue }: FieldFault): string {
  const name = path.join('.')
  if (known) return `Unknown ${noun} ${name}. Expected one of: ${known.join(', ')}.`
  const subject = name ? `The ${noun} ${name}` : 'The body'
  if (issue?.keyword === 'required') return `${subject} is required.`
  const isVague = !issue || issue.keyword === 'enum' || issue.params.pattern === ID_PATTERN
  return `${subject} ${isVague ? problem : issue.message}.`
}

/** By their text, so that each is compiled once: one process may start many servers. */
const schemas = new Map<string, TSchema>()

export const validatorCompiler: FastifySchemaCompiler<TSchema> = ({ schema, httpPart, url }) => {
  if ('x-checked-by-handler' in schema) return () => true
  const key = JSON.stringify(schema)
  const shared = schemas.get(key) ?? schema
  schemas.set(key, shared)
  // Jackson reads "true" as a boolean and "3" as a number; Flinklet's own routes do not.
  const coerce = httpPart !== 'body' || !url.startsWith('/sim/')
  return (input: unknown) => {
    try {
      // Java clients send an unset field as null, and no body means `{}`.
      const given = httpPart === 'body' ? withoutNulls(input ?? {}) : input
      return { value: read(shared, given, { coerce }) }
    } catch (error) {
      if (!(error instanceof FieldError)) throw error
      return { error: new SchemaViolation(httpPart, error.fault) }
    }
  }
}
