import TinyQueue from 'tinyqueue'
import { MAX_TIMER_MS } from './arguments.js'

export interface Timer {
  cancel(): void
}

/** Time and the order of events: the counterpart of Flink's main-thread executor. */
export interface Clock {
  readonly kind: 'real' | 'manual'
  /** Milliseconds since the epoch. */
  now(): number
  /** Timers run by due time, then in the order set. A delay of 0 needs no advance. */
  after(delayMs: number, action: () => void): Timer
  /** Runs `action` once the current event is over, in the order asked, with no time passing. */
  defer(action: () => void): void
  /** Runs all deferred actions now. They otherwise run in a microtask. */
  settle(): void
  /** Drops every timer and deferred action, and takes no more. */
  close(): void
}

interface ClockOptions {
  /** Gets what an action throws, so that the actions behind it still run. Default: rethrow. */
  readonly onError?: (error: unknown) => void
}

/** 2026-01-01T00:00:00Z. */
export const MANUAL_CLOCK_START = 1_767_225_600_000

/** On every answer of a cluster whose clock is manual, so that a client can say why it waits. */
export const MANUAL_CLOCK_HEADER = 'x-flinklet-manual-clock'

interface Entry {
  readonly due: number
  readonly sequence: number
  action: (() => void) | undefined
}

const byDueTime = (a: Entry, b: Entry): number => a.due - b.due || a.sequence - b.sequence

abstract class QueueClock implements Clock {
  abstract readonly kind: 'real' | 'manual'
  readonly #onError: ClockOptions['onError']
  #timers = new TinyQueue<Entry>([], byDueTime)
  #canceledCount = 0
  #sequence = 0
  #deferred: (() => void)[] = []
  #settling = false
  #closed = false

  constructor(options: ClockOptions = {}) {
    this.#onError = options.onError
  }

  abstract now(): number

  after(delayMs: number, action: () => void): Timer {
    const entry: Entry = { due: this.now() + delayMs, sequence: this.#sequence++, action }
    if (delayMs <= 0) {
      this.defer(() => entry.action?.())
      return { cancel: () => (entry.action = undefined) }
    }
    if (!this.#closed) {
      this.#timers.push(entry)
      this.timerAdded(entry.due)
    }
    return { cancel: () => this.#cancel(entry) }
  }

  defer(action: () => void): void {
    if (this.#closed) return
    if (this.#deferred.push(action) === 1 && !this.#settling) queueMicrotask(() => this.settle())
  }

  settle(): void {
    if (this.#settling) return
    this.#settling = true
    try {
      while (this.#deferred.length > 0) {
        const batch = this.#deferred
        this.#deferred = []
        for (const action of batch) if (!this.#closed) this.#run(action)
      }
    } finally {
      this.#settling = false
    }
  }

  close(): void {
    this.#closed = true
    this.#deferred = []
    this.#timers = new TinyQueue<Entry>([], byDueTime)
  }

  protected timerAdded(_due: number): void {}

  protected nextDue(): number | undefined {
    while (this.#timers.length > 0 && !this.#timers.peek()?.action) {
      this.#timers.pop()
      this.#canceledCount--
    }
    return this.#timers.peek()?.due
  }

  /** Runs the timer that `nextDue` just reported, and all that it defers. */
  protected runNextTimer(): void {
    const entry = this.#timers.pop()
    const action = entry?.action
    if (!action) return
    entry.action = undefined
    this.#run(action)
    this.settle()
  }

  #cancel(entry: Entry): void {
    if (!entry.action) return
    entry.action = undefined
    // Long timeouts are nearly always canceled; left in the heap they would grow without bound.
    if (++this.#canceledCount > 1024 && this.#canceledCount * 2 > this.#timers.length) {
      const live = this.#timers.data.filter((timer) => timer.action)
      this.#timers = new TinyQueue(live, byDueTime)
      this.#canceledCount = 0
    }
  }

  #run(action: () => void): void {
    try {
      action()
    } catch (error) {
      if (!this.#onError) throw error
      this.#onError(error)
    }
  }
}

/** Stands still until it is advanced. */
export class ManualClock extends QueueClock {
  readonly kind = 'manual'
  #now = MANUAL_CLOCK_START

  now(): number {
    return this.#now
  }

  /** Returns when everything due within `millis` has happened, each at its own instant. */
  advance(millis: number): void {
    const end = this.#now + millis
    this.settle()
    for (let due = this.nextDue(); due !== undefined && due <= end; due = this.nextDue()) {
      this.#now = due
      this.runNextTimer()
    }
    this.#now = end
  }
}

/** Timers yield to I/O after this long, so that requests are answered while many are due. */
const TIMER_SLICE_MS = 4

/** Wall time, or from its start on `speed` times that, on a single Node timeout. */
export class RealClock extends QueueClock {
  readonly kind = 'real'
  readonly #speed: number
  readonly #start = Date.now()
  #timeout: NodeJS.Timeout | undefined
  #armedFor = Number.POSITIVE_INFINITY

  constructor({ speed = 1, ...options }: ClockOptions & { readonly speed?: number } = {}) {
    super(options)
    this.#speed = speed
  }

  now(): number {
    return this.#start + Math.floor((Date.now() - this.#start) * this.#speed)
  }

  override close(): void {
    super.close()
    clearTimeout(this.#timeout)
  }

  protected override timerAdded(due: number): void {
    if (due >= this.#armedFor) return
    clearTimeout(this.#timeout)
    this.#armedFor = due
    const delayMs = Math.min(Math.ceil(Math.max(0, due - this.now()) / this.#speed), MAX_TIMER_MS)
    this.#timeout = setTimeout(() => this.#fire(), delayMs)
  }

  #fire(): void {
    const start = this.now()
    let due = this.nextDue()
    try {
      while (
        due !== undefined &&
        due <= start &&
        this.now() - start < TIMER_SLICE_MS * this.#speed
      ) {
        this.runNextTimer()
        due = this.nextDue()
      }
    } finally {
      this.#armedFor = Number.POSITIVE_INFINITY
      due = this.nextDue()
      if (due !== undefined) this.timerAdded(due)
    }
  }
}
