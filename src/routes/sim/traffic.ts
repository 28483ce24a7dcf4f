import type { FastifyReply, FastifyRequest } from 'fastify'
import { matchesBody } from '../../api/body-pattern.js'
import type { Effect } from '../../api/fault-rule.js'
import type { JobId } from '../../core/ids.js'
import type { ActiveRule } from '../../simulation/fault-rules.js'
import { type Exchange, keptBody, keptText, MAX_KEPT_LENGTH } from '../../simulation/journal.js'
import { exactPath, overlap, type PathPattern } from '../../simulation/path-pattern.js'
import type { RouteModule } from '../api.js'
import type { RouteContext } from '../context.js'
import { isOfFlinkUi } from '../dashboard/flink-ui.js'
import { uploadedFiles } from '../multipart.js'
import { faultAnswer, NO_LEADER } from './fault-answer.js'
import { flagsOf, noteAnswer, noteEffect } from './journal-flags.js'
import { noteDeliveredReply, noteLostReply, watchSubmission } from './state-flags.js'

const REQUEST_EFFECTS: readonly Effect[] = ['status', 'delay', 'drop', 'lose-reply', 'delay-reply']
const MAX_FILES_KEPT = 16

/** One request to Flink's API, on its way through the server. */
interface Passage {
  readonly exchange: Exchange
  fault: ActiveRule | undefined
  /** Its connection is gone, and what is sent from here on is no answer. */
  dropped: boolean
  interrupt: (() => void) | undefined
}

declare module 'fastify' {
  interface FastifyRequest {
    passage: Passage | null
  }
}

/** A browser says where a request comes from only over HTTPS or to loopback. */
function isPagePolling({ method, headers, originalUrl, routeOptions }: FastifyRequest): boolean {
  const isOfPage = headers['sec-fetch-site'] === 'same-origin' || isOfFlinkUi(originalUrl)
  return method === 'GET' && isOfPage && routeOptions.url !== '/jobs/:jobid/yarn-cancel'
}

/** Undefined for Flinklet's own routes and its dashboard's polling: neither is faulted or journaled. */
function begin(request: FastifyRequest, context: RouteContext): Passage | undefined {
  const { method, headers } = request
  const { url: route, schema } = request.routeOptions
  const isOwn = route === undefined ? request.url.startsWith('/sim/') : !schema?.['x-flink']
  if (isOwn || isPagePolling(request)) return undefined
  const files = method === 'POST' ? uploadedFiles(request) : undefined
  const exchange: Exchange = {
    sequence: 0,
    time: context.clock.now(),
    method,
    path: request.originalUrl,
    body: keptBody(request.body, Number(headers['content-length'] ?? 0)),
    bodyText: keptText(request.unreadBody),
    files: files?.slice(0, MAX_FILES_KEPT).map(({ name, size }) => ({ name, size })),
    status: null,
    response: undefined,
    fault: undefined,
    flags: [],
  }
  context.journal.add(exchange)
  context.journal.flag(exchange, flagsOf(request, route, context))
  request.passage = { exchange, fault: undefined, dropped: false, interrupt: undefined }
  return request.passage
}

function takeRule(
  { method, url, body }: FastifyRequest,
  context: RouteContext,
): ActiveRule | undefined {
  let path: PathPattern | undefined
  return context.faults.rules.take(REQUEST_EFFECTS, ({ request }, { path: pattern = [] }) => {
    if ((request?.method ?? method) !== method) return false
    path ??= exactPath(url.split('?', 1)[0] ?? '')
    return overlap(pattern, path) && matchesBody(request?.body ?? {}, body)
  })
}

function drop(request: FastifyRequest, passage: Passage): void {
  passage.dropped = true
  request.raw.socket.destroy()
}

/** Decides what becomes of a request whose body has been read. `apply` runs its route. */
function admit(
  reply: FastifyReply,
  passage: Passage,
  context: RouteContext,
  apply: () => void,
): void {
  const { request } = reply
  const active = context.faults.rules.any ? takeRule(request, context) : undefined
  const proceed = (): void => {
    if (context.hasLeader) apply()
    else reply.code(503).send({ errors: [NO_LEADER] })
  }
  // Sending to a closed connection still runs the hooks that delete a request's files.
  const abandon = (): void => {
    drop(request, passage)
    reply.send()
  }
  passage.fault = active
  passage.exchange.fault = active && { id: active.id, effect: active.rule.effect }
  if (active?.rule.effect === 'status') {
    reply.send(faultAnswer(reply, active.rule))
  } else if (active?.rule.effect === 'drop') {
    noteAnswer(request, 'dropped', context)
    abandon()
  } else if (active?.rule.effect === 'delay') {
    const held = active.hold(() => {
      // Requests that are released together still take effect one after the other.
      context.clock.settle()
      proceed()
    })
    whileInFlight(passage, context, () => {
      const waits = active.held.has(held)
      held.forget()
      if (waits) abandon()
      else drop(request, passage)
    })
  } else {
    // Only these wait for anything: an upload for its reading, a jar's run for its job.
    if (request.method === 'POST') whileInFlight(passage, context, () => drop(request, passage))
    proceed()
  }
}

function whileInFlight(passage: Passage, context: RouteContext, interrupt: () => void): void {
  passage.interrupt = interrupt
  context.inFlight.add(interrupt)
}

/** The request has taken effect. A JobManager that ends meanwhile never answers it. */
function delayReply(
  request: FastifyRequest,
  fault: ActiveRule,
  context: RouteContext,
  send: () => void,
): void {
  const held = fault.hold(() => {
    context.inFlight.delete(cutOff)
    send()
  })
  const cutOff = (): void => {
    request.raw.socket.destroy()
    held.release()
  }
  context.inFlight.add(cutOff)
}

/** For a jar's run, which submits its job long before it answers, if it ever does. */
export function noteSubmitted(reply: FastifyReply, jobId: JobId, context: RouteContext): void {
  const { passage, raw } = reply.request
  if (!passage) return
  const lost = (): void => noteLostReply(passage.exchange, context)
  watchSubmission(jobId, passage.exchange, context)
  if (raw.socket.destroyed) lost()
  else reply.raw.once('close', () => (passage.dropped || !reply.raw.writableFinished) && lost())
}

/** Journals each request to Flink's API, and lets the rules on requests at it. */
export const watchTraffic: RouteModule = (api, context) => {
  api.decorateRequest('passage', null)

  api.addHook('preValidation', (request, reply, done) => {
    const passage = begin(request, context)
    if (passage) admit(reply, passage, context, done)
    else done()
  })

  api.addHook('onSend', (request, reply, payload, done) => {
    // Flink sends none, and it is the one part of an answer that a seed could not repeat.
    reply.raw.sendDate = false
    // A request that was refused before its body was read comes here first.
    const passage = request.passage ?? begin(request, context)
    if (!passage) return done()
    const { exchange, fault, interrupt } = passage
    const rule = fault?.rule
    if (interrupt) context.inFlight.delete(interrupt)
    if (reply.statusCode < 300) {
      const answered = !request.raw.socket.destroyed && !rule?.effect.endsWith('-reply')
      noteEffect(request, { exchange, payload, answered }, context)
    }
    if (passage.dropped) return done()
    exchange.status = reply.statusCode
    if (typeof payload === 'string' && payload.length <= MAX_KEPT_LENGTH)
      exchange.response = payload
    if (request.method === 'POST') noteAnswer(request, reply.statusCode, context)
    if (fault && rule?.effect === 'delay-reply') {
      return delayReply(request, fault, context, () => {
        if (!request.raw.socket.destroyed) noteDeliveredReply(exchange)
        done()
      })
    }
    if (rule?.effect !== 'lose-reply') return done()
    if (rule.status === undefined) {
      return context.whenShown(undefined, () => {
        drop(request, passage)
        done()
      })
    }
    done(null, faultAnswer(reply, rule))
  })
}
