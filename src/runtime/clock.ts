import { MAX_TIMER_MS } from '../core/arguments.js'
import type { Clock } from '../core/clock.js'

/** Processing time, and the waits for it. How long work takes is measured apart from it. */
export type RuntimeClock = Pick<Clock, 'now' | 'after'>

/** A very long wait ends early, which a task takes for any other call to look at the time. */
export const WALL_CLOCK: RuntimeClock = {
  now: () => Date.now(),
  after(delayMs, action) {
    const timer = setTimeout(action, Math.min(Math.max(0, delayMs), MAX_TIMER_MS))
    return { cancel: () => clearTimeout(timer) }
  },
}
