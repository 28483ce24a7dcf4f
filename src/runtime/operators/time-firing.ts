import type { TimeDomain } from '../../streaming/functions.js'
import type { Pane, Timers } from '../state/backend.js'
import type { OpenWindows } from './open-windows.js'

/** Decides when a window fires and when it is gone. */
export interface Firing {
  /** Before the record goes into any window, which may change it. */
  onRecord?(record: unknown): void
  /** @param parts The sessions that it replaces. */
  opened(pane: Pane, parts: readonly Pane[]): void
  /** The record is in the window now. */
  added(pane: Pane): void
  onTimer(time: number, domain: TimeDomain): void
}

/**
 * Flink's rule for a window without a trigger of its own: it fires when time reaches `end - 1`, and
 * again for each record that comes within the allowed lateness. A timer's time tells its windows.
 */
export class TimeFiring implements Firing {
  readonly #windows: OpenWindows
  readonly #timers: Timers

  constructor(windows: OpenWindows, timers: Timers) {
    this.#windows = windows
    this.#timers = timers
  }

  opened({ end }: Pane, parts: readonly Pane[]): void {
    const { key, latenessMs } = this.#windows
    if (!this.#windows.hasPassed(end - 1)) this.#timers.add(key, end - 1)
    if (latenessMs > 0) this.#timers.add(key, end - 1 + latenessMs)
    for (const part of parts) this.#dropTimers(part.end)
  }

  added(pane: Pane): void {
    if (this.#windows.hasPassed(pane.end - 1)) this.#windows.fire(pane)
  }

  onTimer(time: number): void {
    const windows = this.#windows
    const ending = windows.endingAt(time + 1)
    if (ending) windows.fire(ending)
    const first = (): Pane | undefined => windows.from(Number.NEGATIVE_INFINITY)
    for (let pane = first(); pane && pane.end <= time + 1 - windows.latenessMs; pane = first()) {
      windows.drop(pane)
    }
  }

  /** One timer may fire one window and clear another. */
  #dropTimers(end: number): void {
    const windows = this.#windows
    for (const time of [end - 1, end - 1 + windows.latenessMs]) {
      if (windows.endingAt(time + 1) || windows.endingAt(time + 1 - windows.latenessMs)) continue
      this.#timers.delete(windows.key, time)
    }
  }
}
