import { copyRecord } from '../../streaming/data/copy.js'
import type { TimeDomain, TimeWindow } from '../../streaming/functions.js'
import type { JoinRecord, WindowDescriptor } from '../../streaming/program.js'
import type { ValueState } from '../../streaming/state.js'
import type {
  AnyTrigger,
  OnMergeContext,
  Trigger,
  TriggerResult,
} from '../../streaming/triggers.js'
import type { Pane } from '../state/backend.js'
import { describeValue } from '../unrecoverable.js'
import { resolveTrigger } from './built-in-triggers.js'
import { misuse, refusePromise } from './context.js'
import { GLOBAL_WINDOW, type OpenWindows } from './open-windows.js'
import type { Operator } from './operator.js'
import type { Firing } from './time-firing.js'
import type { TimerService } from './timer-service.js'
import type { Contents } from './window-contents.js'
import { type TimerId, timerId, WindowTimers } from './window-timers.js'

/** The value of a pane whose window has a trigger. Snapshots hold it. */
interface Triggered {
  /** Its one item is what the window's records have made. It is empty after a purge. */
  held: [unknown] | []
  /** It holds a record that no firing has shown. */
  unseen: boolean
  states: Map<string, unknown>
  timers: Set<TimerId>
}

const RESULTS: readonly unknown[] = ['CONTINUE', 'FIRE', 'PURGE', 'FIRE_AND_PURGE']

const valueOfPane = (pane: Pane): Triggered => pane.value as Triggered

export function triggeredContents(inner: Contents): Contents {
  const holding = (held: Triggered['held']): Triggered => ({
    held,
    unseen: true,
    states: new Map(),
    timers: new Set(),
  })
  return {
    unchecked: inner.unchecked,
    first: (record) => holding([inner.first(record)]),
    add(value, record) {
      const window = value as Triggered
      const { held } = window
      window.held = [held.length > 0 ? inner.add(held[0], record) : inner.first(record)]
      window.unseen = true
      return window
    },
    merge(...both) {
      const held = (both as Triggered[]).flatMap((window) => window.held)
      return holding(held.length > 1 ? [inner.merge(held[0], held[1])] : (held as [unknown] | []))
    },
    result: (value) => inner.result((value as Triggered).held[0]),
    drop(value) {
      for (const contents of (value as Triggered).held.splice(0)) inner.drop?.(contents)
    },
  }
}

interface TriggerOptions {
  readonly operator: Operator
  readonly descriptor: WindowDescriptor
  readonly trigger: AnyTrigger
  readonly windows: OpenWindows
  readonly timers: TimerService
  readonly bounded: boolean
}

/**
 * Asks a trigger, as Flink does. But where the input ends, a window that is about to go with records
 * that it has not shown fires once more, since they would be lost.
 */
export class TriggerFiring implements Firing {
  readonly #options: TriggerOptions
  readonly #trigger: Trigger<unknown>
  readonly #timers: WindowTimers
  #record: unknown
  #timestamp: number | undefined

  constructor(options: TriggerOptions) {
    this.#options = options
    this.#trigger = resolveTrigger(options.trigger)
    this.#timers = new WindowTimers(options.operator, options.timers)
  }

  onRecord(record: unknown): void {
    const { operator, descriptor } = this.#options
    this.#record = copyRecord(descriptor.join ? (record as JoinRecord)[2] : record)
    this.#timestamp = operator.timestamp
  }

  opened(pane: Pane, parts: readonly Pane[]): void {
    // A record within a session changes nothing about it.
    if (parts.some(({ start, end }) => start === pane.start && end === pane.end)) return
    for (const part of parts) this.#dropTimers(part)
    const merged = parts.map((part) => valueOfPane(part).states)
    Object.assign(valueOfPane(pane), { states: new Map(), timers: new Set() })
    this.#setTimer(pane, this.#cleanup(pane))
    if (parts.length > 0) this.#trigger.onMerge?.(windowOf(pane), this.#context(pane, merged))
  }

  added(pane: Pane): void {
    const context = this.#context(pane)
    this.#obey(
      pane,
      this.#trigger.onElement(this.#record, this.#timestamp, windowOf(pane), context),
    )
    this.#store(pane)
  }

  onTimer(time: number, domain: TimeDomain): void {
    const { windows, bounded } = this.#options
    const id = timerId(domain, time)
    const method = this.#trigger[domain === 'EVENT_TIME' ? 'onEventTime' : 'onProcessingTime']
    for (const end of this.#timers.take(id)) {
      const pane = windows.endingAt(end)
      if (!pane) continue
      valueOfPane(pane).timers.delete(id)
      if (method)
        this.#obey(pane, method.call(this.#trigger, time, windowOf(pane), this.#context(pane)))
      if (id !== this.#cleanup(pane)) this.#store(pane)
      else {
        if (valueOfPane(pane).unseen && (bounded || this.#timeHasEnded)) this.#obey(pane, 'FIRE')
        this.#drop(pane)
      }
    }
  }

  get #timeHasEnded(): boolean {
    return this.#options.operator.currentWatermark === Number.POSITIVE_INFINITY
  }

  /** The timer at which the window goes. */
  #cleanup({ end }: Pane): TimerId {
    const { eventTime, latenessMs } = this.#options.windows
    const domain = eventTime || end === GLOBAL_WINDOW.end ? 'EVENT_TIME' : 'PROCESSING_TIME'
    return timerId(domain, end - 1 + latenessMs)
  }

  #obey(pane: Pane, result: TriggerResult): void {
    const { operator, windows } = this.#options
    if (result === 'CONTINUE') return
    if (!RESULTS.includes(result)) {
      refusePromise(operator, result)
      const found = describeValue(result)
      throw misuse(operator, `got ${found} from its trigger, not one of ${RESULTS.join(', ')}.`)
    }
    const value = valueOfPane(pane)
    if (result !== 'PURGE' && value.held.length > 0) windows.fire(pane)
    if (result !== 'FIRE') windows.contents.drop?.(value)
    value.unseen = false
  }

  /** A global window never goes by time, so a key that has nothing left in it must cost nothing. */
  #store(pane: Pane): void {
    const { held, states, timers } = valueOfPane(pane)
    const vacant = held.length === 0 && states.size === 0 && timers.size === 1
    if (vacant && pane.end === GLOBAL_WINDOW.end) this.#drop(pane)
    else this.#options.windows.update(pane)
  }

  #drop(pane: Pane): void {
    this.#dropTimers(pane)
    this.#options.windows.drop(pane)
  }

  #dropTimers(pane: Pane): void {
    for (const id of valueOfPane(pane).timers) this.#timers.delete(id, pane.end)
  }

  #setTimer(pane: Pane, id: TimerId): void {
    const { timers } = valueOfPane(pane)
    if (timers.has(id)) return
    timers.add(id)
    this.#timers.add(id, pane.end)
  }

  #context(pane: Pane, merged: readonly Triggered['states'][] = []): OnMergeContext {
    const { operator } = this.#options
    const value = valueOfPane(pane)
    const register =
      (domain: TimeDomain) =>
      (time: number): void => {
        if (!Number.isFinite(time))
          throw misuse(operator, `named a timer for ${describeValue(time)}.`)
        // A trigger that always sets another would never reach the end of a global window.
        if (this.#timeHasEnded && pane.end === GLOBAL_WINDOW.end) return
        this.#setTimer(pane, timerId(domain, time))
      }
    const remove =
      (domain: TimeDomain) =>
      (time: number): void => {
        const id = timerId(domain, time)
        if (id !== this.#cleanup(pane) && value.timers.delete(id)) this.#timers.delete(id, pane.end)
      }
    const valueState = <S>(name: string): ValueState<S> => ({
      value: () => copyRecord(value.states.get(name) as S | undefined),
      update(state) {
        if (state === undefined) value.states.delete(name)
        else value.states.set(name, operator.state.admit(name, state))
      },
      clear: () => void value.states.delete(name),
    })
    return {
      currentWatermark: operator.currentWatermark,
      currentProcessingTime: operator.task.clock.now(),
      registerEventTimeTimer: register('EVENT_TIME'),
      registerProcessingTimeTimer: register('PROCESSING_TIME'),
      deleteEventTimeTimer: remove('EVENT_TIME'),
      deleteProcessingTimeTimer: remove('PROCESSING_TIME'),
      valueState,
      mergeState<S>(name: string, merge: (first: S, second: S) => S) {
        const all = merged
          .filter((states) => states.has(name))
          .map((states) => states.get(name) as S)
        if (all.length > 0) valueState<S>(name).update(all.reduce((a, b) => merge(a, b)))
      },
    }
  }
}

function windowOf({ start, end }: Pane): TimeWindow {
  return { start, end }
}
