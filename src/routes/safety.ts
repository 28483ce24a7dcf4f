import { createHash, timingSafeEqual } from 'node:crypto'
import type { FastifyReply, FastifyRequest } from 'fastify'
import type { CallerPath } from '../checkpoint/checkpoint-storage.js'
import type { RouteModule } from './api.js'
import type { RouteContext } from './context.js'
import { RestError } from './errors.js'
import { ALLOWED_HOSTS, ALLOWED_ORIGIN, OPEN_PATHS } from './options.js'

type Caller = Pick<FastifyRequest, 'headers'>
type Access = Pick<RouteContext, 'token' | 'host' | 'configuration'>

const LOOPBACK = /^(localhost\.?|(::ffff:)?127(\.\d{1,3}){3}|::1|\[::1\]|0:0:0:0:0:0:0:1)$/i

export function isLoopback(host: string): boolean {
  return LOOPBACK.test(host)
}

const digest = (text: string): Buffer => createHash('sha256').update(text).digest()

function hasToken(request: Caller, { token }: Access): boolean {
  const shown = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1]
  // Digests have one length, so the time taken tells nothing of the token's.
  return shown !== undefined && timingSafeEqual(digest(shown), digest(token))
}

/** `action` completes "... needs the server's token", as in "Running code". */
export function requireToken(request: Caller, context: Access, action: string): void {
  if (hasToken(request, context)) return
  const fault = request.headers.authorization ? 'the one given is wrong' : 'none was given'
  throw new RestError(
    401,
    `${action} needs the server's token, and ${fault}. Send "Authorization: Bearer <token>", ` +
      'or set FLINKLET_TOKEN for the command line and the SDK.',
  )
}

/** Whether the caller may name any file of this machine. */
export function isTrusted(request: Caller, context: Access): boolean {
  return (
    isLoopback(context.host) || OPEN_PATHS.get(context.configuration) || hasToken(request, context)
  )
}

export function callerPath(request: Caller, context: Access, path: string): CallerPath {
  return { path, trusted: isTrusted(request, context) }
}

const listOf = (text = ''): string[] =>
  text
    .split(/[;,]/)
    .map((item) => item.trim().toLowerCase())
    .filter(Boolean)

/** A name that an attacker's DNS points at this machine must not reach it. */
function hostFault(host: string | undefined, allowed: readonly string[]): string | undefined {
  // Only HTTP/1.0 may leave the header out, and no browser speaks it.
  if (host === undefined) return undefined
  const name = host.replace(/:\d*$/, '').toLowerCase()
  if (isLoopback(name) || allowed.includes(name)) return undefined
  return `This server is bound to loopback and does not answer to the Host "${host}". To allow it, add the name to ${ALLOWED_HOSTS.key}.`
}

function siteFault({ headers }: Caller, loopback: boolean): string | undefined {
  const { origin, host, 'sec-fetch-site': site } = headers
  const advice = `To allow a site, name its origin in ${ALLOWED_ORIGIN.key}.`
  if (site !== undefined && site !== 'same-origin' && site !== 'none') {
    return `A page of another site may not call this server (Sec-Fetch-Site: ${site}). ${advice}`
  }
  // Off loopback a proxy may have rewritten Host, so the browser's own verdict is enough.
  if (origin === undefined || (site !== undefined && !loopback)) return undefined
  if (origin.toLowerCase().replace(/^https?:\/\//, '') === host?.toLowerCase()) return undefined
  return `A page of another site may not call this server (Origin: ${origin}). ${advice}`
}

const isPreflight = ({ method, headers }: FastifyRequest): boolean =>
  method === 'OPTIONS' && headers['access-control-request-method'] !== undefined

function allowPreflight(reply: FastifyReply): void {
  reply
    .code(204)
    .header('access-control-allow-methods', 'GET, POST, PUT, PATCH, DELETE')
    .header('access-control-allow-headers', 'Authorization, Content-Type')
    .send()
}

/** Keeps web pages out, on every method: some of Flink's GET routes change things. */
export const guardRequests: RouteModule = (api, { host, configuration }) => {
  const loopback = isLoopback(host)
  const allowedHosts = listOf(ALLOWED_HOSTS.get(configuration))
  const allowedOrigins = listOf(ALLOWED_ORIGIN.get(configuration))
  const isAllowed = (origin: string): boolean =>
    allowedOrigins.includes('*') || allowedOrigins.includes(origin.toLowerCase())

  api.addHook('onRequest', (request, reply, done) => {
    const { headers, url } = request
    let fault = loopback ? hostFault(headers.host, allowedHosts) : undefined
    if (headers.origin !== undefined && isAllowed(headers.origin)) {
      reply.header('access-control-allow-origin', headers.origin).header('vary', 'Origin')
      if (fault === undefined && isPreflight(request)) return allowPreflight(reply)
    } else if (loopback || (url !== '/' && url !== '/docs')) {
      // A shared server's two pages may be linked to from anywhere.
      fault ??= siteFault(request, loopback)
    }
    done(fault === undefined ? undefined : new RestError(403, fault))
  })
}
