import type { TimeDomain } from '../../streaming/functions.js'
import type { Timers } from '../state/backend.js'
import type { Behaviour } from './behaviour.js'
import type { Operator } from './operator.js'

type OnTimer = (time: number, domain: TimeDomain) => void

/** Fires a keyed operator's timers, each with its key current. */
export class TimerService {
  readonly queues: Readonly<Record<TimeDomain, Timers>>
  readonly #operator: Operator

  constructor(operator: Operator) {
    this.#operator = operator
    this.queues = {
      EVENT_TIME: operator.state.backend.timers('EVENT_TIME'),
      PROCESSING_TIME: operator.state.backend.timers('PROCESSING_TIME'),
    }
  }

  behaviour(onTimer: OnTimer): Pick<Behaviour, 'fireDue' | 'dueAt' | 'onTime'> {
    const fireDue = (watermark: number): boolean =>
      this.#operator.inputEnded
        ? this.#fireAtTheEnd(onTimer)
        : this.#fire('EVENT_TIME', watermark, onTimer)
    if (this.#operator.task.batch) return { fireDue }
    return {
      fireDue,
      // As in Flink, a timer fires once its millisecond has passed.
      dueAt: () => this.queues.PROCESSING_TIME.nextTime + 1,
      onTime: (now) => this.#operator.repeat(() => this.#fire('PROCESSING_TIME', now - 1, onTimer)),
    }
  }

  /**
   * Processing-time timers fire too, since what waits for them would be lost. No more of those are
   * set, or one that always sets another would never end.
   */
  #fireAtTheEnd(onTimer: OnTimer): boolean {
    const end = Number.POSITIVE_INFINITY
    this.queues.PROCESSING_TIME.sealed = true
    return this.#fire('EVENT_TIME', end, onTimer) || this.#fire('PROCESSING_TIME', end, onTimer)
  }

  #fire(domain: TimeDomain, now: number, onTimer: OnTimer): boolean {
    const timer = this.queues[domain].takeDue(now)
    if (!timer) return false
    this.#operator.key = timer.key
    this.#operator.timestamp = domain === 'EVENT_TIME' ? timer.time : undefined
    onTimer(timer.time, domain)
    return true
  }
}
