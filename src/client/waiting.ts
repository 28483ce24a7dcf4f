import { setTimeout as sleep } from 'node:timers/promises'
import { MAX_TIMER_MS, nonNegative } from '../core/arguments.js'
import { InvalidInputError } from '../core/errors.js'
import { WaitTimeoutError } from './errors.js'

export interface WaitOptions {
  /** Rejects with `WaitTimeoutError` after this long. Default: no limit. */
  readonly timeoutMs?: number
  /** Rejects with the signal's reason. Neither this nor a timeout stops anything in the cluster. */
  readonly signal?: AbortSignal
}

/**
 * Runs `work` with one signal that stands for the caller's signal and timeout. `awaited` completes
 * "waiting for ...", and is a function where it tells how far the work has come.
 */
export async function withDeadline<T>(
  options: WaitOptions,
  awaited: string | (() => string),
  work: (signal: AbortSignal | undefined) => Promise<T>,
): Promise<T> {
  // Read as no options, `wait('RUNNING')` would wait for the job's end.
  if (typeof options !== 'object')
    throw new InvalidInputError(`Options must be an object, not the ${typeof options} ${options}.`)
  const { timeoutMs, signal } = options
  signal?.throwIfAborted()
  if (timeoutMs === undefined || nonNegative('timeoutMs', timeoutMs) > MAX_TIMER_MS) {
    return work(signal)
  }
  const deadline = new AbortController()
  const forward = (): void => deadline.abort(signal?.reason)
  const expire = (): void => {
    const subject = typeof awaited === 'string' ? awaited : awaited()
    deadline.abort(new WaitTimeoutError(`Timed out after ${timeoutMs} ms waiting for ${subject}.`))
  }
  const timer = setTimeout(expire, timeoutMs)
  signal?.addEventListener('abort', forward)
  try {
    return await work(deadline.signal)
  } finally {
    clearTimeout(timer)
    signal?.removeEventListener('abort', forward)
  }
}

export async function pause(delayMs: number, signal: AbortSignal | undefined): Promise<void> {
  try {
    await sleep(delayMs, undefined, { signal })
  } catch (error) {
    throw signal?.aborted ? signal.reason : error
  }
}

/** Asks until there is an answer. Each pause is a fifth of the wait so far, which bounds the lag. */
export async function poll<T>(
  ask: () => Promise<T | undefined>,
  maxIntervalMs: number,
  signal: AbortSignal | undefined,
): Promise<T> {
  const start = performance.now()
  for (;;) {
    const answer = await ask()
    if (answer !== undefined) return answer
    await pause(Math.min(maxIntervalMs, (performance.now() - start) / 5), signal)
  }
}
