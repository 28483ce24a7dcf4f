import type { IncomingMessage } from 'node:http'
import type { Socket } from 'node:net'
import type { FastifyRequest } from 'fastify'
import type { RouteModule } from './api.js'
import { isFlinkRoute, RestError } from './errors.js'

// What Flink's HTTP decoder does with a request line or headers that are too long for it.

/** Both in bytes, without line ends. */
export const MAX_REQUEST_LINE = 4096
export const MAX_HEADERS = 8192
/** Where Node itself stops reading a request's line and headers. */
export const MAX_HEAD_READ = 2 ** 20

/** The decoder puts a GET of this path in the place of a request that it cannot read. */
const BAD_REQUEST = 'Unable to load requested file /bad-request.'

/** The request after which a connection is no longer read. */
const lastRead = new WeakMap<Socket, IncomingMessage>()

/** The part of a request to Flink that is past its limit, if any. */
export function oversizedPart(request: FastifyRequest): 'line' | 'headers' | undefined {
  if (request.is404 ? request.url.startsWith('/sim/') : !isFlinkRoute(request)) return undefined
  const { method, originalUrl, raw } = request
  if (`${method} ${originalUrl} HTTP/1.1`.length > MAX_REQUEST_LINE) return 'line'
  // Names and values alternate, and each pair has a colon and a space between them.
  const size = raw.rawHeaders.reduce((sum, text) => sum + text.length + 1, 0)
  return size > MAX_HEADERS ? 'headers' : undefined
}

export function losesBody({ raw }: FastifyRequest): boolean {
  return lastRead.get(raw.socket) === raw
}

/** For bytes that are no HTTP request at all. */
export function refuseUnreadable(_error: Error, socket: Socket): void {
  const body = JSON.stringify({ errors: [BAD_REQUEST] })
  const head = `HTTP/1.1 404 Not Found\r\ncontent-type: application/json; charset=utf-8\r\ncontent-length: ${body.length}\r\nconnection: close`
  if (socket.writable) socket.write(`${head}\r\n\r\n${body}`)
  socket.destroy()
}

export const limitRequestHead: RouteModule = (api, { logger }) => {
  api.addHook('onRequest', (request, reply, done) => {
    const { raw, method } = request
    if ((lastRead.get(raw.socket) ?? raw) !== raw) {
      const why = `its connection has carried more than ${MAX_HEADERS} bytes of headers`
      logger.warn({ method }, `As in Flink, a request gets no answer: ${why}`)
      reply.hijack()
      return
    }
    const part = oversizedPart(request)
    if (part === 'line') {
      reply.header('connection', 'close')
      return done(new RestError(404, BAD_REQUEST))
    }
    if (part === 'headers') {
      lastRead.set(raw.socket, raw)
      // So that a form goes the way of any other body.
      raw.headers['content-type'] &&= 'application/json'
    }
    done()
  })
}
