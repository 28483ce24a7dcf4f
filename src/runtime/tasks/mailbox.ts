import type { Timer } from '../../core/clock.js'
import type { RuntimeClock } from '../clock.js'
import { isThenable } from '../unrecoverable.js'
import type { Turns } from './turns.js'

export type Activity = 'busyMs' | 'idleMs' | 'backPressuredMs'

/** How long an interrupted task waits for user code that ignores its signal. */
const GRACE_MS = 1000

/** All the ways in which a task waits. Each ends when it is interrupted, and each is timed. */
export class Mailbox {
  /** The time spent waiting for user code. It counts as busy. */
  externalMs = 0
  readonly #turns: Turns
  readonly #clock: RuntimeClock
  readonly #abort = new AbortController()
  readonly #times: Record<Activity, number> = { busyMs: 0, idleMs: 0, backPressuredMs: 0 }
  #activity: Activity = 'idleMs'
  #since = performance.now()
  #hasTurn = false
  #wake: (() => void) | undefined
  #interrupt: ((reason: unknown) => void) | undefined
  #call: Promise<unknown> | undefined

  constructor(turns: Turns, clock: RuntimeClock) {
    this.#clock = clock
    this.#turns = turns
  }

  get signal(): AbortSignal {
    return this.#abort.signal
  }

  times(): Record<Activity, number> {
    this.#enter(this.#activity)
    const { busyMs, idleMs, backPressuredMs } = this.#times
    return {
      busyMs: Math.round(busyMs),
      idleMs: Math.round(idleMs),
      backPressuredMs: Math.round(backPressuredMs),
    }
  }

  wake(): void {
    this.#wake?.()
  }

  interrupt(): void {
    this.#abort.abort()
    this.#interrupt?.(this.signal.reason)
    this.wake()
  }

  /** Until `wake`, or for `timeoutMs`. Follow it with `turn`. */
  async sleep(activity: Activity, timeoutMs = Number.POSITIVE_INFINITY): Promise<void> {
    this.signal.throwIfAborted()
    this.leave(activity)
    let timer: Timer | undefined
    await new Promise<void>((resolve) => {
      this.#wake = resolve
      if (timeoutMs < Number.POSITIVE_INFINITY) timer = this.#clock.after(timeoutMs, resolve)
    })
    timer?.cancel()
    this.#wake = undefined
  }

  /** Lets other tasks run, and counts the time from now on as `activity`. */
  leave(activity: Activity): void {
    this.#enter(activity)
    if (!this.#hasTurn) return
    this.#hasTurn = false
    this.#turns.giveBack()
  }

  /** `waiting` is what the wait counts as, unless it continues a sleep. */
  async turn(waiting: Activity): Promise<void> {
    if (this.#hasTurn) this.leave(waiting)
    await this.#turns.take()
    this.#hasTurn = true
    this.#enter('busyMs')
    this.signal.throwIfAborted()
  }

  /** Waits for what user code returned, if that is a promise. */
  external(result: unknown): Promise<void> | undefined {
    return isThenable(result) ? this.#await(Promise.resolve(result)) : undefined
  }

  /** After an interruption: lets the call that was under way end, so that `close` follows it. */
  async lastCall(): Promise<void> {
    await withinGrace(this.#call)
  }

  async #await(call: Promise<unknown>): Promise<void> {
    const start = performance.now()
    this.#call = call
    this.leave('busyMs')
    await new Promise((resolve, reject) => {
      this.#interrupt = reject
      call.then(resolve, reject)
      this.signal.throwIfAborted()
    })
    this.#call = this.#interrupt = undefined
    await this.turn('busyMs')
    this.externalMs += performance.now() - start
  }

  #enter(activity: Activity): void {
    const now = performance.now()
    this.#times[this.#activity] += now - this.#since
    this.#activity = activity
    this.#since = now
  }
}

/** Waits a short while at most, and ignores the outcome. */
export async function withinGrace(result: unknown): Promise<void> {
  if (!isThenable(result)) return
  let timer: NodeJS.Timeout | undefined
  await new Promise((resolve) => {
    timer = setTimeout(resolve, GRACE_MS)
    result.then(resolve, resolve)
  })
  clearTimeout(timer)
}
