import type { Timer, Timers } from '../../runtime/state/backend.js'
import type { KeyId } from '../../runtime/state/keys.js'
import { TimerQueue } from '../../runtime/state/timers.js'
import { Op } from './protocol.js'
import type { Cached, RemoteTable, StateCache } from './state-cache.js'

const TAKEN_AT_ONCE = 4096

/**
 * The earliest timers are here and the others are with Flink, never in both places. So they fire
 * between the same two records as they do locally, without a question for each watermark.
 */
export class CachedTimers implements Timers, Cached {
  sealed = false
  readonly #cache: StateCache
  readonly #remote: RemoteTable
  #times = new Map<KeyId, Map<number, number>>()
  #queue = new TimerQueue(this.#times)
  /** Flink has no timer before this, and none here is a millisecond after it. */
  #border: number

  constructor(cache: StateCache, remote: RemoteTable) {
    this.#cache = cache
    this.#remote = remote
    this.#border = cache.restored ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY
    cache.add(this)
  }

  get nextTime(): number {
    if (this.#times.size === 0 && this.#border < Number.POSITIVE_INFINITY) this.#take()
    return this.#queue.nextTime
  }

  add(key: KeyId, time: number): void {
    if (this.sealed) return
    this.#cache.use()
    if (time < this.#border) this.#queue.add(key, time)
    else if (!this.#times.get(key)?.has(time)) this.#remote.put(Op.ADD_TIMER, key).value(time)
  }

  delete(key: KeyId, time: number): void {
    this.#queue.delete(key, time)
    if (time >= this.#border) this.#remote.put(Op.DELETE_TIMER, key).value(time)
  }

  takeDue(now: number): Timer | undefined {
    return this.nextTime <= now ? this.#queue.takeDue(now) : undefined
  }

  writeBack(): void {
    if (this.#times.size === 0) return
    for (const [key, times] of this.#times)
      for (const time of times.keys()) this.#remote.put(Op.ADD_TIMER, key).value(time)
    this.#times = new Map()
    this.#queue = new TimerQueue(this.#times)
    this.#border = Number.NEGATIVE_INFINITY
  }

  forget(): void {}

  #take(): void {
    this.#remote.put(Op.TAKE_TIMERS, TAKEN_AT_ONCE)
    const answer = this.#cache.line.ask()
    const keys: KeyId[] = []
    for (let time = answer.value(); typeof time === 'number'; time = answer.value()) {
      const key = answer.value() as KeyId
      keys.push(key)
      this.#queue.add(key, time)
      this.#border = Math.floor(time)
    }
    if (keys.length < TAKEN_AT_ONCE) this.#border = Number.POSITIVE_INFINITY
    this.#cache.expected.timers = () => keys
  }
}
