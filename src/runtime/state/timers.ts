import type { TimeDomain } from '../../streaming/functions.js'
import type { Timer, Timers } from './backend.js'
import type { KeyId } from './keys.js'
import { SortedQueue } from './sorted-queue.js'

interface Queued extends Timer {
  /** Timers of one time fire in the order they were set. */
  readonly order: number
  /** Its key's timers. Looking them up would make a job of many timers take a fifth longer. */
  readonly times: Map<number, number>
}

export const TIMER_STATES: Readonly<Record<TimeDomain, string>> = {
  EVENT_TIME: '_timer_state/event_timers',
  PROCESSING_TIME: '_timer_state/processing_timers',
}
const SLACK = 1024

function earlier(a: Queued, b: Queued): number {
  return a.time - b.time || a.order - b.order
}

/** One operator's timers of one time domain. The state holds them; the queue only orders them. */
export class TimerQueue implements Timers {
  sealed = false
  /** For each key, the `order` of its timer at each time. */
  readonly #times: Map<KeyId, Map<number, number>>
  #queue: SortedQueue<Queued>
  #live = 0
  #nextOrder = 0

  constructor(times: Map<KeyId, Map<number, number>>) {
    this.#times = times
    this.#queue = this.#rebuild()
  }

  get nextTime(): number {
    return this.#peek()?.time ?? Number.POSITIVE_INFINITY
  }

  add(key: KeyId, time: number): void {
    let times = this.#times.get(key)
    if (this.sealed || times?.has(time)) return
    if (!times) {
      times = new Map()
      this.#times.set(key, times)
    }
    const order = this.#nextOrder++
    times.set(time, order)
    this.#queue.push({ time, key, order, times })
    this.#live++
  }

  delete(key: KeyId, time: number): void {
    const times = this.#times.get(key)
    if (!times?.delete(time)) return
    if (times.size === 0) this.#times.delete(key)
    this.#countRemoval()
  }

  takeDue(now: number): Timer | undefined {
    const timer = this.#peek()
    if (!timer || timer.time > now) return undefined
    this.#queue.pop()
    // Emptying a map would make V8 allocate a smaller one.
    if (timer.times.size === 1) this.#times.delete(timer.key)
    else timer.times.delete(timer.time)
    this.#countRemoval()
    return timer
  }

  #countRemoval(): void {
    // Deleted timers stay in the queue until they come up, or outnumber the others.
    if (this.#queue.length > 2 * --this.#live + SLACK) this.#queue = this.#rebuild()
  }

  #peek(): Queued | undefined {
    for (let timer = this.#queue.peek(); timer; timer = this.#queue.peek()) {
      if (timer.times.get(timer.time) === timer.order) return timer
      this.#queue.pop()
    }
    return undefined
  }

  #rebuild(): SortedQueue<Queued> {
    const timers: Queued[] = []
    for (const [key, times] of this.#times) {
      for (const [time, order] of times) {
        timers.push({ time, key, order, times })
        this.#nextOrder = Math.max(this.#nextOrder, order + 1)
      }
    }
    this.#live = timers.length
    return new SortedQueue(timers, earlier)
  }
}
