import type { IoMetrics } from '../runtime/protocol.js'

export type { IoMetrics }

export const NO_IO: IoMetrics = {
  readRecords: 0,
  writeRecords: 0,
  readBytes: 0,
  writeBytes: 0,
  busyMs: 0,
  idleMs: 0,
  backPressuredMs: 0,
}

/** A count since the start of the attempt, and its growth in a second. */
export interface Meter {
  readonly count: number
  readonly perSecond: number
}

/** All that is measured of one attempt at one instant. */
export interface TaskReading {
  readonly io: IoMetrics
  /** The growth of each of `io` in a second. A running task's three times add up to 1000. */
  readonly perSecond: IoMetrics
  /** Of its input, or of a source's output. `-Infinity` before the first, `Infinity` at the end. */
  readonly watermark: number
  /** What its source has read, if it has one. */
  readonly source?: Meter
  /** What its window has dropped, if it runs one. */
  readonly lateRecords?: number
  /** The rest is known only of simulated tasks. */
  readonly pendingRecords?: number
  /** What enters and leaves the chain, whether or not it crosses vertices. */
  readonly chain?: { readonly input: Meter; readonly output: Meter }
  /** The offset of the last record read from each of its source's partitions. */
  readonly offsets?: () => ReadonlyMap<number, number>
  readonly keyedStateBytes?: number
}

/** A second split into whole milliseconds, as Flink's gauges are. */
export function splitSecond(
  busy: number,
  backPressured: number,
): Pick<IoMetrics, 'busyMs' | 'idleMs' | 'backPressuredMs'> {
  const busyMs = Math.min(1000, Math.round(busy))
  const backPressuredMs = Math.min(1000, Math.round(busy + backPressured)) - busyMs
  return { busyMs, backPressuredMs, idleMs: 1000 - busyMs - backPressuredMs }
}
