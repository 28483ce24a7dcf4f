import Fastify, { type FastifyRequest, type FastifyServerOptions } from 'fastify'
import { InvalidInputError, throwable } from '../core/errors.js'
import type { Api, RouteModule } from './api.js'
import type { RouteContext } from './context.js'
import { withoutFlinkUiPrefix } from './dashboard/flink-ui.js'
import {
  badBodyError,
  errorHandler,
  internalError,
  isFlinkRoute,
  unknownRouteError,
} from './errors.js'
import { parseJson } from './json.js'
import { readForms } from './multipart.js'
import { MAX_CONTENT_LENGTH } from './options.js'
import { gatePolls } from './polls.js'
import { limitRequestHead, losesBody, MAX_HEAD_READ, refuseUnreadable } from './request-head.js'
import { guardRequests } from './safety.js'
import { SchemaViolation, validatorCompiler } from './validation.js'

declare module 'fastify' {
  interface FastifyRequest {
    /** A body that was not read as JSON, for the journal. */
    unreadBody: Buffer | undefined
  }
}

/** For every route that does not set its own. */
export const MAX_BODY_BYTES = 16 * 2 ** 20

/** Flink drops the slashes at both ends of a path, and serves each route under `/v1` too. */
export function normalizeUrl(url: string): string {
  const queryStart = url.indexOf('?')
  let end = queryStart < 0 ? url.length : queryStart
  const query = url.slice(end)
  if (url[0] !== '/') return url
  let start = 0
  while (url[start + 1] === '/') start++
  while (end > start + 1 && url[end - 1] === '/') end--
  if (url.startsWith('/v1/', start) && end > start + 3) start += 3
  return url.slice(start, end) + query
}

/** Of a zip file, a Java stream, gzip, or a form under another content type. */
const FILE_START = /^(504b0[35]|aced|1f8b|2d2d)/
const NOT_IN_A_FORM = 'Send files as multipart/form-data, as "curl -F jarfile=@app.jar" does.'

const NULL_BODY = throwable('java.lang.NullPointerException', '')

const MEDIA_TYPE = /^[\w.+-]+\/[\w.+-]+\s*(;|$)/

/** Flink reads JSON whatever the content type says, on every method. */
function readBodiesAsJson(api: Api): void {
  api.addHttpMethod('GET', { hasBody: true, overrideExisting: true })
  api.addHook('onRequest', ({ raw: { headers } }, _reply, done) => {
    // Fastify would answer 415 to a content type that it cannot parse.
    const type = headers['content-type']
    if (type !== undefined && !MEDIA_TYPE.test(type)) headers['content-type'] = 'application/json'
    done()
  })
  api.decorateRequest('unreadBody')
  api.removeAllContentTypeParsers()
  api.addContentTypeParser('*', { parseAs: 'buffer' }, (request, bytes, done) => {
    let body: unknown
    request.unreadBody = bytes as Buffer
    try {
      body = request.is404 || losesBody(request) ? undefined : parseJson(bytes as Buffer)
    } catch (error) {
      if (!(error instanceof InvalidInputError)) return done(error as Error)
      const isFile =
        request.routeOptions.config.acceptsFiles && FILE_START.test(bytes.toString('hex', 0, 4))
      return done(badBodyError(request, isFile ? NOT_IN_A_FORM : error.message))
    }
    if (body !== undefined) request.unreadBody = undefined
    if (body === null && isFlinkRoute(request)) return done(internalError(NULL_BODY))
    done(null, body)
  })
}

/** A server without routes. */
export function createApi(context: RouteContext): Api {
  const answerError = errorHandler(context.logger)
  const api: Api = Fastify({
    bodyLimit: Math.min(MAX_BODY_BYTES, MAX_CONTENT_LENGTH.get(context.configuration)),
    clientErrorHandler: refuseUnreadable,
    http: { maxHeaderSize: MAX_HEAD_READ },
    exposeHeadRoutes: false,
    forceCloseConnections: true,
    // No plugin here can hang, and it would set a timer for each route.
    pluginTimeout: 0,
    rewriteUrl: (request) => normalizeUrl(withoutFlinkUiPrefix(request.url ?? '/')),
    routerOptions: { maxParamLength: 4096 },
    frameworkErrors: answerError,
    // With both given, Fastify loads neither of its own compilers.
    schemaController: {
      compilersFactory: {
        buildValidator: () => validatorCompiler,
        buildSerializer: () => () => JSON.stringify,
      },
    } as unknown as FastifyServerOptions['schemaController'],
  })
  readBodiesAsJson(api)
  readForms(api, context)
  api.setErrorHandler((error, request, reply) => {
    const cause = error instanceof SchemaViolation ? error.toRestError(request) : error
    answerError(cause, request, reply)
  })
  api.setNotFoundHandler((request: FastifyRequest) => {
    throw unknownRouteError(request)
  })
  limitRequestHead(api, context)
  guardRequests(api, context)
  gatePolls(api, context)
  return api
}

/** The REST service, not yet listening. */
export function buildServer(context: RouteContext, modules: readonly RouteModule[]): Api {
  const api = createApi(context)
  for (const declareRoutes of modules) declareRoutes(api, context)
  return api
}
