import { STATUS_CODES } from 'node:http'
import type { FastifyReply } from 'fastify'
import type { ParsedRule } from '../../api/fault-rule.js'
import { escapeHtml4 } from '../../graph/html-entities.js'

export const NO_LEADER =
  'Service temporarily unavailable due to an ongoing leader election. Please refresh.'

const FLINKS_WORDS = new Map([
  [500, 'Internal server error.'],
  [503, NO_LEADER],
])

/** Gives `reply` the rule's status and headers, and returns its body: Flink's, or a proxy's page. */
export function faultAnswer(reply: FastifyReply, rule: ParsedRule): string {
  const { status = 500, message, html, retryAfter } = rule
  const reason = STATUS_CODES[status] ?? 'Error'
  reply.code(status).type(html ? 'text/html; charset=utf-8' : 'application/json; charset=utf-8')
  if (retryAfter !== undefined) reply.header('retry-after', Math.ceil(retryAfter / 1000))
  if (!html) return JSON.stringify({ errors: [message ?? FLINKS_WORDS.get(status) ?? reason] })
  const title = `${status} ${reason}`
  const detail = message === undefined ? '' : `<p>${escapeHtml4(message)}</p>\n`
  return `<html>\n<head><title>${title}</title></head>\n<body>\n<h1>${title}</h1>\n${detail}</body>\n</html>\n`
}
