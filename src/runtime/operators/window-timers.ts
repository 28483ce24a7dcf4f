import type { TimeDomain } from '../../streaming/functions.js'
import type { MapTable } from '../state/backend.js'
import type { KeyId } from '../state/keys.js'
import type { Operator } from './operator.js'
import type { TimerService } from './timer-service.js'

export const WINDOW_TIMERS = 'window-timers'

/** A timer's domain and time in one text, such as `E59999`. Snapshots hold these. */
export type TimerId = string

export function timerId(domain: TimeDomain, time: number): TimerId {
  return `${domain[0]}${time}`
}

function timerOf(id: TimerId): { domain: TimeDomain; time: number } {
  return {
    domain: id.startsWith('E') ? 'EVENT_TIME' : 'PROCESSING_TIME',
    time: Number(id.slice(1)),
  }
}

/** A backend's timer belongs to a key. This knows the windows that wait for it, by their ends. */
export class WindowTimers {
  readonly #operator: Operator
  readonly #queues: TimerService['queues']
  readonly #waiting: MapTable<Set<number>>

  constructor(operator: Operator, timers: TimerService) {
    this.#operator = operator
    this.#queues = timers.queues
    this.#waiting = operator.state.backend.maps({ name: WINDOW_TIMERS, type: 'MAP' })
  }

  add(id: TimerId, end: number): void {
    const key = this.#operator.key as KeyId
    const { domain, time } = timerOf(id)
    this.#waiting.set(key, id, (this.#waiting.get(key, id) ?? new Set<number>()).add(end))
    this.#queues[domain].add(key, time)
  }

  delete(id: TimerId, end: number): void {
    const key = this.#operator.key as KeyId
    const ends = this.#waiting.get(key, id)
    if (!ends?.delete(end)) return
    if (ends.size > 0) {
      this.#waiting.set(key, id, ends)
      return
    }
    const { domain, time } = timerOf(id)
    this.#waiting.delete(key, id)
    this.#queues[domain].delete(key, time)
  }

  /** For a timer that has fired. */
  take(id: TimerId): number[] {
    const key = this.#operator.key as KeyId
    const ends = [...(this.#waiting.get(key, id) ?? [])]
    this.#waiting.delete(key, id)
    return ends.sort((a, b) => a - b)
  }
}
