import { copyRecord } from '../../streaming/data/copy.js'
import type { Collector } from '../../streaming/functions.js'
import { LATE_RECORDS } from '../../streaming/job-client.js'
import type { WindowAssigner, WindowDescriptor } from '../../streaming/program.js'
import type { Pane, PaneTable, Timers } from '../state/backend.js'
import type { KeyId } from '../state/keys.js'
import type { Behaviour } from './behaviour.js'
import { createCollector, createContext, emitAll, type FunctionContext, misuse } from './context.js'
import { HeldTime } from './held-time.js'
import type { Operator } from './operator.js'
import { TimerService } from './timer-service.js'
import { type Contents, contentsOf, WINDOW_STATE, windowStateType } from './window-contents.js'

export function windowing(
  operator: Operator,
  descriptor: WindowDescriptor,
  bounded: boolean,
): Behaviour {
  const { assigner, allowedLatenessMs, dropsLateData, lateDataTag } = descriptor
  const told = dropsLateData || allowedLatenessMs > 0 || lateDataTag !== undefined
  const held =
    bounded && !told && assigner.time === 'EVENT_TIME' ? new HeldTime(operator) : undefined
  const timers = new TimerService(operator)
  const windows = new Windows(operator, descriptor, timers.queues[assigner.time], held)
  operator.task.lateRecords = 0
  return {
    process: (record) => windows.add(record),
    ...timers.behaviour((time) => windows.onTimer(time)),
    ...(held && { holdBack: (watermark) => held.holdBack(watermark) }),
  }
}

/**
 * Flink's rules: a window fires when time reaches `end - 1`, and again for each record that comes
 * within the allowed lateness. After that it is gone, and a record that has no other window is late.
 */
class Windows {
  readonly #operator: Operator
  readonly #descriptor: WindowDescriptor
  readonly #timers: Timers
  readonly #contents: Contents
  readonly #held: HeldTime | undefined
  readonly #panes: PaneTable
  readonly #context: FunctionContext
  readonly #out: Collector<unknown>
  readonly #eventTime: boolean
  readonly #latenessMs: number

  constructor(
    operator: Operator,
    descriptor: WindowDescriptor,
    timers: Timers,
    held: HeldTime | undefined,
  ) {
    const { assigner, contents } = descriptor
    this.#operator = operator
    this.#descriptor = descriptor
    this.#timers = timers
    this.#held = held
    this.#contents = contentsOf(operator, contents)
    this.#panes = operator.state.backend.panes(
      { name: WINDOW_STATE, type: windowStateType(contents) },
      this.#contents.unchecked ? (value) => operator.state.admit(WINDOW_STATE, value) : undefined,
    )
    this.#context = createContext(operator)
    this.#out = createCollector(operator)
    this.#eventTime = assigner.time === 'EVENT_TIME'
    this.#latenessMs = this.#eventTime ? descriptor.allowedLatenessMs : 0
  }

  add(record: unknown): void {
    const operator = this.#operator
    const { assigner } = this.#descriptor
    const time = this.#eventTime ? operator.timestamp : operator.task.clock.now()
    if (time === undefined) {
      throw misuse(
        operator,
        'has event-time windows, but got a record without a timestamp. Call assignTimestampsAndWatermarks before keyBy, or use processing-time windows.',
      )
    }
    const taken =
      assigner.kind === 'session'
        ? this.#addToSession(record, time, time + assigner.gapMs)
        : this.#addToAligned(record, time, assigner)
    if (!taken && this.#isGone(time + 1)) this.#turnAway(record)
    if (this.#descriptor.contents.kind === 'list') this.#held?.countEntry()
  }

  onTimer(time: number): void {
    const ending = this.#endingAt(time + 1)
    if (ending) this.#fire(ending)
    const first = (): Pane | undefined => this.#panes.from(this.#key, Number.NEGATIVE_INFINITY)
    for (let pane = first(); pane && pane.end <= time + 1 - this.#latenessMs; pane = first()) {
      this.#contents.drop?.(pane.value)
      this.#panes.delete(this.#key, pane)
    }
  }

  #endingAt(end: number): Pane | undefined {
    const pane = this.#panes.from(this.#key, end)
    return pane?.end === end ? pane : undefined
  }

  get #key(): KeyId {
    return this.#operator.key as KeyId
  }

  #hasPassed(time: number): boolean {
    return this.#eventTime && time <= this.#operator.currentWatermark
  }

  #isGone(end: number): boolean {
    return this.#hasPassed(end - 1 + this.#latenessMs)
  }

  #turnAway(record: unknown): void {
    const { task } = this.#operator
    const { lateDataTag } = this.#descriptor
    if (lateDataTag !== undefined) this.#operator.emitTo(lateDataTag, record)
    else {
      task.lateRecords = (task.lateRecords ?? 0) + 1
      task.accumulators.get('counter', LATE_RECORDS).add(1)
    }
  }

  /** As in Flink, the latest window comes first. */
  #addToAligned(
    record: unknown,
    time: number,
    { sizeMs, slideMs, offsetMs }: Exclude<WindowAssigner, { kind: 'session' }>,
  ): boolean {
    const lastEnd = Math.floor((time - offsetMs) / slideMs) * slideMs + offsetMs + sizeMs
    const firstEnd = lastEnd - (Math.ceil((lastEnd - time) / slideMs) - 1) * slideMs
    if (firstEnd > lastEnd) return false
    this.#held?.admit(time, firstEnd)
    for (let end = lastEnd; end >= firstEnd && !this.#isGone(end); end -= slideMs) {
      const own = end === firstEnd ? record : copyRecord(record)
      let pane = this.#endingAt(end)
      if (pane) {
        pane.value = this.#contents.add(pane.value, own)
        this.#panes.update(this.#key, pane)
      } else {
        pane = { start: end - sizeMs, end, value: this.#contents.first(own) }
        this.#panes.add(this.#key, pane)
        this.#setTimers(end)
        this.#held?.countEntry()
      }
      if (this.#hasPassed(end - 1)) this.#fire(pane)
    }
    return !this.#isGone(lastEnd)
  }

  /** As in Flink, sessions that merely touch are merged too. */
  #addToSession(record: unknown, start: number, end: number): boolean {
    this.#held?.admit(start, start + 1)
    const merged: Pane[] = []
    const next = (): Pane | undefined => this.#panes.from(this.#key, start)
    for (let pane = next(); pane && pane.start <= end; pane = next()) {
      this.#panes.delete(this.#key, pane)
      merged.push(pane)
    }
    const [first, ...others] = merged
    if (!first && this.#isGone(end)) return false
    const contents = this.#contents
    const before = others.reduce((value, pane) => contents.merge(value, pane.value), first?.value)
    const session: Pane = {
      start: Math.min(start, first?.start ?? start),
      end: Math.max(end, merged.at(-1)?.end ?? end),
      value: first ? contents.add(before, record) : contents.first(record),
    }
    this.#panes.add(this.#key, session)
    if (!first) this.#held?.countEntry()
    this.#setTimers(session.end)
    for (const pane of merged) this.#dropTimers(pane.end)
    if (this.#hasPassed(session.end - 1)) this.#fire(session)
    return true
  }

  #setTimers(end: number): void {
    if (!this.#hasPassed(end - 1)) this.#timers.add(this.#key, end - 1)
    if (this.#latenessMs > 0) this.#timers.add(this.#key, end - 1 + this.#latenessMs)
  }

  /** One timer may fire one window and clear another. */
  #dropTimers(end: number): void {
    for (const time of [end - 1, end - 1 + this.#latenessMs]) {
      if (this.#endingAt(time + 1) || this.#endingAt(time + 1 - this.#latenessMs)) continue
      this.#timers.delete(this.#key, time)
    }
  }

  #fire({ start, end, value }: Pane): void {
    const operator = this.#operator
    const { result, process } = this.#descriptor
    const contents = this.#contents.result(value)
    operator.timestamp = end - 1
    this.#context.window = { start, end }
    if (process) emitAll(operator, process(contents, this.#context, this.#out))
    else operator.emit(result ? result(contents, this.#context) : contents)
  }
}
