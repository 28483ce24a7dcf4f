import { extname } from 'node:path'
import type { FastifyReply } from 'fastify'

const MEDIA_TYPES: ReadonlyMap<string, string> = new Map([
  ['.html', 'text/html; charset=utf-8'],
  ['.js', 'text/javascript; charset=utf-8'],
  ['.css', 'text/css; charset=utf-8'],
  ['.txt', 'text/plain; charset=utf-8'],
  ['.json', 'application/json'],
  ['.xml', 'application/xml'],
  ['.svg', 'image/svg+xml'],
  ['.png', 'image/png'],
  ['.ico', 'image/x-icon'],
  ['.ttf', 'font/ttf'],
])

/** Readies `reply` for a file of a web page. `policy` is its Content-Security-Policy. */
export function asFile(reply: FastifyReply, name: string, policy: string): FastifyReply {
  return reply
    .header('content-security-policy', policy)
    .header('x-content-type-options', 'nosniff')
    .type(MEDIA_TYPES.get(extname(name)) ?? 'application/octet-stream')
}
