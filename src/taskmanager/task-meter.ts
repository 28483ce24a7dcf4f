import { at } from '../core/errors.js'
import type { TaskReport } from '../runtime/protocol.js'
import { NO_IO, splitSecond, type TaskReading } from './task-reading.js'

/** The span of "now": that of busy times always, and of rates unless they are averaged. */
const MOMENT_MS = 1000

type TaskCounters = Omit<TaskReport, 'task' | 'accumulators'>

interface Sample extends TaskCounters {
  readonly time: number
}

/** Turns the counters that an executed task reports into rates. */
export class TaskMeter {
  readonly #windowMs: number
  /** Oldest first. All but the latest are about half a moment apart, or more. */
  readonly #samples: Sample[]

  /** @param windowMs The span that rates are averaged over; 0 for the rate of the moment. */
  constructor(startedAt: number, windowMs: number) {
    this.#windowMs = windowMs
    this.#samples = [
      { time: startedAt, io: NO_IO, sourceRecords: 0, watermark: Number.NEGATIVE_INFINITY },
    ]
  }

  record({ io, sourceRecords, lateRecords, watermark }: TaskCounters, time: number): void {
    const samples = this.#samples
    const before = samples.at(-2)
    if (before && this.#latest.time - before.time < MOMENT_MS / 2) samples.pop()
    samples.push({ time, io, sourceRecords, lateRecords, watermark })
    while (at(samples, 1).time <= time - Math.max(MOMENT_MS, this.#windowMs)) samples.shift()
  }

  /** @param running A task that has stopped has no rates. */
  reading(running: boolean): TaskReading {
    const { io, sourceRecords, lateRecords, watermark } = this.#latest
    const counts = { io, watermark, ...(lateRecords !== undefined && { lateRecords }) }
    if (!running)
      return { ...counts, perSecond: NO_IO, source: { count: sourceRecords, perSecond: 0 } }
    const rate = (of: (sample: Sample) => number): number => this.#rate(of, this.#windowMs)
    const perSecond = {
      readRecords: rate((sample) => sample.io.readRecords),
      writeRecords: rate((sample) => sample.io.writeRecords),
      readBytes: rate((sample) => sample.io.readBytes),
      writeBytes: rate((sample) => sample.io.writeBytes),
      ...splitSecond(
        this.#rate((sample) => sample.io.busyMs, 0),
        this.#rate((sample) => sample.io.backPressuredMs, 0),
      ),
    }
    const source = { count: sourceRecords, perSecond: rate((sample) => sample.sourceRecords) }
    return { ...counts, perSecond, source }
  }

  get #latest(): Sample {
    return at(this.#samples, this.#samples.length - 1)
  }

  /** As in Flink, a window that reaches back before the start still divides by its whole length. */
  #rate(of: (sample: Sample) => number, windowMs: number): number {
    const latest = this.#latest
    const from = latest.time - (windowMs || MOMENT_MS)
    const earlier = this.#samples.findLast(({ time }) => time <= from) ?? at(this.#samples, 0)
    const spanMs = Math.max(windowMs, latest.time - earlier.time)
    return spanMs > 0 ? (Math.max(0, of(latest) - of(earlier)) * 1000) / spanMs : 0
  }
}
