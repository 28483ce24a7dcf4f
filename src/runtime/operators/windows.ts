import { copyRecord } from '../../streaming/data/copy.js'
import { LATE_RECORDS } from '../../streaming/job-client.js'
import type { WindowAssigner, WindowDescriptor } from '../../streaming/program.js'
import type { Pane } from '../state/backend.js'
import type { Behaviour } from './behaviour.js'
import { misuse } from './context.js'
import { HeldTime } from './held-time.js'
import { GLOBAL_WINDOW, OpenWindows } from './open-windows.js'
import type { Operator } from './operator.js'
import { type Firing, TimeFiring } from './time-firing.js'
import { TimerService } from './timer-service.js'
import { TriggerFiring, triggeredContents } from './trigger-firing.js'
import { contentsOf } from './window-contents.js'

export function windowing(
  operator: Operator,
  descriptor: WindowDescriptor,
  bounded: boolean,
): Behaviour {
  const timers = new TimerService(operator)
  const assigning = new Assigning(operator, descriptor, timers, bounded)
  const { firing, held } = assigning
  operator.task.lateRecords = 0
  return {
    process: (record) => assigning.add(record),
    ...timers.behaviour((time, domain) => firing.onTimer(time, domain)),
    ...(held && { holdBack: (watermark) => held.holdBack(watermark) }),
  }
}

export function turnAway(operator: Operator, record: unknown, tag: string | undefined): void {
  const { task } = operator
  if (tag !== undefined) operator.emitTo(tag, record)
  else {
    task.lateRecords = (task.lateRecords ?? 0) + 1
    task.accumulators.get('counter', LATE_RECORDS).add(1)
  }
}

/** Puts each record into its windows. One whose windows are all gone is late. */
class Assigning {
  readonly firing: Firing
  readonly held: HeldTime | undefined
  readonly #operator: Operator
  readonly #descriptor: WindowDescriptor
  readonly #windows: OpenWindows

  constructor(
    operator: Operator,
    descriptor: WindowDescriptor,
    timers: TimerService,
    bounded: boolean,
  ) {
    const { assigner, allowedLatenessMs, dropsLateData, lateDataTag, trigger, join } = descriptor
    const told = dropsLateData || allowedLatenessMs > 0 || lateDataTag !== undefined
    const wayOut = `${join ? '' : 'sideOutputLateData or '}allowedLateness on the window`
    const plain = contentsOf(operator, descriptor)
    const windows = new OpenWindows(
      operator,
      descriptor,
      trigger ? triggeredContents(plain) : plain,
    )
    this.#operator = operator
    this.#descriptor = descriptor
    this.#windows = windows
    if (bounded && !told && windows.eventTime) this.held = new HeldTime(operator, wayOut)
    this.firing = trigger
      ? new TriggerFiring({ operator, descriptor, trigger, windows, timers, bounded })
      : new TimeFiring(windows, timers.queues[assigner.time])
  }

  add(record: unknown): void {
    const operator = this.#operator
    const { assigner, contents, lateDataTag } = this.#descriptor
    this.firing.onRecord?.(record)
    if (assigner.kind === 'global') {
      this.#addTo(GLOBAL_WINDOW.start, GLOBAL_WINDOW.end, record)
      return
    }
    const time = this.#windows.eventTime ? operator.timestamp : operator.task.clock.now()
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
    if (!taken && this.#isGone(time + 1)) turnAway(operator, record, lateDataTag)
    if (contents.kind === 'list') this.held?.countEntry()
  }

  #isGone(end: number): boolean {
    return this.#windows.hasPassed(end - 1 + this.#windows.latenessMs)
  }

  /** As in Flink, the latest window comes first. */
  #addToAligned(
    record: unknown,
    time: number,
    { sizeMs, slideMs, offsetMs }: Extract<WindowAssigner, { sizeMs: number }>,
  ): boolean {
    const lastEnd = Math.floor((time - offsetMs) / slideMs) * slideMs + offsetMs + sizeMs
    const firstEnd = lastEnd - (Math.ceil((lastEnd - time) / slideMs) - 1) * slideMs
    if (firstEnd > lastEnd) return false
    this.held?.admit(time, firstEnd)
    for (let end = lastEnd; end >= firstEnd && !this.#isGone(end); end -= slideMs) {
      this.#addTo(end - sizeMs, end, end === firstEnd ? record : copyRecord(record))
    }
    return !this.#isGone(lastEnd)
  }

  #addTo(start: number, end: number, record: unknown): void {
    const windows = this.#windows
    let pane = windows.endingAt(end)
    if (pane) {
      pane.value = windows.contents.add(pane.value, record)
      windows.update(pane)
    } else {
      pane = { start, end, value: windows.contents.first(record) }
      windows.add(pane)
      this.firing.opened(pane, [])
      this.held?.countEntry()
    }
    this.firing.added(pane)
  }

  /** As in Flink, sessions that merely touch are merged too. */
  #addToSession(record: unknown, start: number, end: number): boolean {
    const windows = this.#windows
    this.held?.admit(start, start + 1)
    const merged: Pane[] = []
    for (let pane = windows.from(start); pane && pane.start <= end; pane = windows.from(start)) {
      windows.remove(pane)
      merged.push(pane)
    }
    const [first, ...others] = merged
    if (!first && this.#isGone(end)) return false
    const { contents } = windows
    const before = others.reduce((value, pane) => contents.merge(value, pane.value), first?.value)
    const session: Pane = {
      start: Math.min(start, first?.start ?? start),
      end: Math.max(end, merged.at(-1)?.end ?? end),
      value: first ? contents.add(before, record) : contents.first(record),
    }
    windows.add(session)
    if (!first) this.held?.countEntry()
    this.firing.opened(session, merged)
    this.firing.added(session)
    return true
  }
}
