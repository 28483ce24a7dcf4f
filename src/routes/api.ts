import type {
  FastifyContextConfig,
  FastifyInstance,
  FastifyReply,
  FastifyRequest,
  FastifySchema,
} from 'fastify'
import type { Configuration } from '../core/configuration.js'
import { Id, type Static, type TSchema, Type, type Written } from '../core/schema.js'
import type { RouteContext } from './context.js'

export type Api = FastifyInstance

/**
 * Declares routes, without `/v1`. Modules share one scope, so a hook that one adds sees every
 * request, unknown routes included: `request.url` is then the normalized path with its query, and
 * `request.originalUrl` is what the caller sent.
 */
export type RouteModule = (api: Api, context: RouteContext) => void

/** How a route of Flink's compares with Flink: a row of docs/compatibility.md. */
export interface FlinkSupport {
  readonly support: 'faithful' | 'modelled' | 'unsupported'
  /** What is modelled or missing. */
  readonly note?: string
}

export const FAITHFUL: FlinkSupport = { support: 'faithful' }
export const modelled = (note: string): FlinkSupport => ({ support: 'modelled', note })
export const unsupported = (note: string): FlinkSupport => ({ support: 'unsupported', note })

/** A name means the same in every path. Any other parameter is text. */
const PARAMETERS = {
  jobid: Id,
  vertexid: Id,
  triggerid: Id,
  datasetid: Id,
  id: Type.Integer(),
  checkpointid: Type.Integer(),
  attempt: Type.Integer(),
  subtaskindex: Type.Integer({ minimum: 0 }),
}
type Known = typeof PARAMETERS

type NamesIn<Path> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Name | NamesIn<Rest>
  : Path extends `${string}:${infer Name}`
    ? Name
    : never
type Params<Path> = {
  [Name in NamesIn<Path>]: Name extends keyof Known ? Static<Known[Name]> : string
}

const SUCCESSES = [200, 201, 202] as const
type Responses = Readonly<Record<number, TSchema>>
type Success<R extends Responses> = Written<R[keyof R & (typeof SUCCESSES)[number]]>

interface Route<Path, Query extends TSchema, Body extends TSchema, R extends Responses>
  extends FastifySchema {
  readonly querystring?: Query
  readonly body?: Body
  /** By status. At most one is a success, and that is what `answer` returns. */
  readonly response: R
  readonly config?: FastifyContextConfig
  readonly bodyLimit?: { get(configuration: Configuration): number }
  answer(
    request: FastifyRequest<{
      Params: Params<Path>
      Querystring: Static<Query>
      Body: Static<Body>
    }>,
    context: RouteContext,
    reply: FastifyReply,
  ): NoInfer<Success<R> | Promise<Success<R>>>
}

/** `name` is such as `GET /jobs/:jobid`. */
export function route<
  const Name extends `${'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'} /${string}`,
  Query extends TSchema,
  Body extends TSchema,
  R extends Responses,
>(name: Name, { answer, config, bodyLimit, ...own }: Route<Name, Query, Body, R>): RouteModule {
  const [method = '', url = ''] = name.split(' ')
  const parameters = Array.from(url.matchAll(/:(\w+)/g), ([, key = '']) => [
    key,
    PARAMETERS[key as keyof Known] ?? Type.String(),
  ])
  const params = parameters.length > 0 && { params: Type.Object(Object.fromEntries(parameters)) }
  const status = SUCCESSES.find((code) => code in own.response) ?? 200
  return (api, context) => {
    api.route({
      method,
      url,
      config,
      schema: { ...params, ...own } as FastifySchema,
      bodyLimit: bodyLimit?.get(context.configuration),
      handler: (request, reply) => answer(request as never, context, reply.code(status)),
    })
  }
}

/** One module that declares the routes of several. */
export function routes(...modules: readonly RouteModule[]): RouteModule {
  return (api, context) => {
    for (const declareRoutes of modules) declareRoutes(api, context)
  }
}

declare module 'fastify' {
  interface FastifySchema {
    operationId?: string
    summary?: string
    description?: string
    tags?: readonly string[]
    consumes?: readonly string[]
    produces?: readonly string[]
    /** Leaves the route out of openapi.yaml. */
    hide?: boolean
    /** Marks one of Flink's own routes, which refuses bad requests in Flink's words. */
    'x-flink'?: FlinkSupport
  }

  interface FastifyContextConfig {
    /** The Java class of the body, which Flink names when it refuses one. */
    requestClass?: string
  }
}
