import type { Dispatcher, FormData } from 'undici'
import { MANUAL_CLOCK_HEADER } from '../core/clock.js'
import type { SerializedThrowable } from '../core/errors.js'
import type { JobId } from '../core/ids.js'
import { readToken } from '../core/token-file.js'
import { type ClientSettings, isThisMachine } from './client-configuration.js'
import {
  ClusterUnreachableError,
  JobNotFoundError,
  RequestRefusedError,
  WaitTimeoutError,
} from './errors.js'
import { hasCause, parseErrorBody } from './parse-throwable.js'
import { pause, poll } from './waiting.js'

export type HttpMethod = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'

export interface RestRequest {
  readonly method: HttpMethod
  readonly path: string
  /** Sent as JSON. */
  readonly body?: unknown
  readonly form?: FormData
  readonly signal?: AbortSignal
  readonly timeoutMs?: number
  /** Default: the client's. */
  readonly retries?: number
  /** False if doing it twice would do harm: it is then repeated only if it surely did not arrive. */
  readonly repeatable?: boolean
  /** A field that every cluster's answer has, and another kind of server's does not. */
  readonly expects?: string
  /** The job that a submission starts. */
  readonly submits?: JobId
}

export interface RestAnswer {
  readonly status: number
  readonly text: string
  /** An earlier attempt got further than connecting, so it may have taken effect. */
  readonly afterLostAttempt: boolean
}

type Reply = Pick<RestAnswer, 'status' | 'text'>

interface Miss {
  readonly reason: string
  readonly mayHaveArrived: boolean
  /** Of an answer that says to try again: how long it asks to wait. */
  readonly retryAfterMs?: number
  readonly cause?: unknown
}

const MAX_RETRY_DELAY_MS = 5000
const MAX_RETRY_AFTER_MS = 60_000
const CONNECT_TIMEOUT_MS = 10_000

/** A gateway that loses the cluster's answer says 502, 503 or 504, so the request may have arrived. */
const MAY_HAVE_ARRIVED_BY_STATUS = new Map([
  [429, false],
  [502, true],
  [503, true],
  [504, true],
])

const CONNECT_FAILURES = new Map([
  ['ECONNREFUSED', 'nothing is listening there'],
  ['ENOTFOUND', 'there is no such host'],
  ['EAI_AGAIN', 'its host name could not be looked up'],
  ['UND_ERR_CONNECT_TIMEOUT', 'connecting timed out'],
])

/** HTTP with timeouts, retries and the token. Idle connections do not keep the process alive. */
export class RestClient {
  readonly url: string
  readonly settings: ClientSettings
  readonly #prefix: string
  #pool: Promise<Dispatcher> | undefined
  #token: string | undefined
  /** As of the latest answer that the cluster gave itself. */
  #hasManualClock = false

  constructor(settings: ClientSettings) {
    this.settings = settings
    this.#prefix = settings.address.pathname.replace(/\/+$/, '')
    this.url = settings.address.origin + this.#prefix
  }

  /** The JSON of a successful answer. */
  async json<T>(request: RestRequest): Promise<T> {
    return this.result(request, await this.exchange(request))
  }

  /** Throws unless the answer is a success. */
  result<T>(request: RestRequest, answer: Reply): T {
    if (answer.status < 300) return this.parse(request, answer)
    throw refusal(request, answer.status, parseErrorBody(answer.text))
  }

  get<T>(path: string, expects: keyof T & string, signal: AbortSignal | undefined): Promise<T> {
    return this.json({ method: 'GET', path, expects, signal })
  }

  poll<T>(ask: () => Promise<T | undefined>, signal: AbortSignal | undefined): Promise<T> {
    return this.#explainingTimeout(poll(ask, this.settings.maxPollIntervalMs, signal))
  }

  parse<T>({ method, path, expects }: RestRequest, { text, status }: Reply): T {
    let fault = `has no "${expects}"`
    try {
      const json: unknown = JSON.parse(status === 204 ? '{}' : text)
      if (expects === undefined || Object.hasOwn(Object(json), expects)) return json as T
    } catch {
      fault = 'is not JSON'
    }
    const reason = `its answer to ${method} ${path} ${fault}, so it is no Flink cluster`
    throw new ClusterUnreachableError({ url: this.url, reason, mayHaveArrived: false })
  }

  /** The first answer that is not worth a retry, whatever its status. */
  exchange(request: RestRequest): Promise<RestAnswer> {
    return this.#explainingTimeout(this.#exchange(request))
  }

  /** Ends the open connections. A later request opens new ones. */
  async close(): Promise<void> {
    const pool = this.#pool
    this.#pool = undefined
    await (await pool)?.destroy()
  }

  async #exchange(request: RestRequest): Promise<RestAnswer> {
    const { retries = this.settings.retries } = request
    const body = request.form ?? JSON.stringify(request.body)
    let lost = false
    let afterLostAttempt = false
    for (let attempt = 0; ; attempt++) {
      const outcome = await this.#attempt(request, body)
      if ('status' in outcome) return { ...outcome, afterLostAttempt }
      lost ||= outcome.mayHaveArrived
      afterLostAttempt ||= lost || outcome.retryAfterMs !== undefined
      if (attempt >= retries || (lost && request.repeatable === false)) {
        const facts = { ...outcome, url: this.url, jobId: request.submits }
        throw new ClusterUnreachableError({ ...facts, mayHaveArrived: lost })
      }
      const backoffMs = Math.min(MAX_RETRY_DELAY_MS, this.settings.retryDelayMs * 2 ** attempt)
      await pause(Math.max(backoffMs, outcome.retryAfterMs ?? 0), request.signal)
    }
  }

  async #explainingTimeout<T>(wait: Promise<T>): Promise<T> {
    try {
      return await wait
    } catch (error) {
      throw error instanceof WaitTimeoutError && this.#hasManualClock
        ? error.onManualClock()
        : error
    }
  }

  async #attempt(request: RestRequest, body: string | FormData | undefined): Promise<Reply | Miss> {
    // Loading undici must not count against the attempt's time.
    this.#pool ??= this.#connect()
    const pool = await this.#pool
    const { signal, timeoutMs = this.settings.requestTimeoutMs } = request
    signal?.throwIfAborted()
    const attempt = new AbortController()
    let abort = (): void => {}
    // undici notices an abort only once it is connected, so the attempt is raced as well.
    const aborted = new Promise<Miss>((resolve) => {
      abort = () => {
        resolve({ reason: `no answer came within ${timeoutMs} ms`, mayHaveArrived: true })
        attempt.abort()
      }
    })
    const timer = setTimeout(abort, timeoutMs)
    signal?.addEventListener('abort', abort)
    try {
      const sent = this.#send(pool, { ...request, signal: attempt.signal }, body)
      const outcome = await Promise.race([aborted, sent])
      signal?.throwIfAborted()
      return outcome
    } finally {
      clearTimeout(timer)
      signal?.removeEventListener('abort', abort)
    }
  }

  async #send(
    pool: Dispatcher,
    { method, path, signal }: RestRequest,
    body: string | FormData | undefined,
  ): Promise<Reply | Miss> {
    // Looked up for each change, as a server that has restarted has a new token.
    if (method !== 'GET' || this.#token === undefined) this.#token = this.#findToken()
    const headers = {
      ...(this.#token && { authorization: `Bearer ${this.#token}` }),
      ...(typeof body === 'string' && { 'content-type': 'application/json' }),
    }
    try {
      const reply = await pool.request({ method, path: this.#prefix + path, headers, body, signal })
      const { statusCode: status, headers: answered } = reply
      const text = await reply.body.text()
      if (status < 300) this.#hasManualClock = MANUAL_CLOCK_HEADER in answered
      const mayHaveArrived = MAY_HAVE_ARRIVED_BY_STATUS.get(status)
      if (mayHaveArrived === undefined) return { status, text }
      const reason = `it answered ${status} (${parseErrorBody(text).message})`
      return { reason, mayHaveArrived, retryAfterMs: waitAsked(String(answered['retry-after'])) }
    } catch (cause) {
      const { code = '', message, syscall } = cause as NodeJS.ErrnoException
      const known = CONNECT_FAILURES.get(code)
      const reason = known ?? `the connection failed (${message.trim() || code})`
      return { reason, mayHaveArrived: !known && syscall !== 'connect', cause }
    }
  }

  /** A token found by port belongs to a server on this machine, and goes to no other. */
  #findToken(): string {
    const { token, address } = this.settings
    return (
      token ?? (isThisMachine(address) ? readToken(Number(address.port || 80)) : undefined) ?? ''
    )
  }

  async #connect(): Promise<Dispatcher> {
    const { Pool } = await import('undici')
    return new Pool(this.settings.address.origin, {
      connectTimeout: CONNECT_TIMEOUT_MS,
      headersTimeout: 0,
      bodyTimeout: 0,
      autoSelectFamily: true,
    })
  }
}

/** `Retry-After` holds seconds or a date. */
function waitAsked(header: string): number {
  const waitMs = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now()
  return waitMs > 0 ? Math.min(waitMs, MAX_RETRY_AFTER_MS) : 0
}

/** Flink says that a job is unknown with a 404 on most routes, and with a 500 on some. */
function refusal(
  { method, path }: RestRequest,
  status: number,
  failure: SerializedThrowable,
): Error {
  const jobId = /\/jobs\/([0-9a-f]{32})/.exec(path)?.[1]
  const unknownJob =
    hasCause(failure, 'FlinkJobNotFoundException') ||
    (status === 404 && failure.message.includes(`Job ${jobId} not found`))
  return jobId && unknownJob
    ? new JobNotFoundError(jobId)
    : new RequestRefusedError(`${method} ${path}`, status, failure)
}
