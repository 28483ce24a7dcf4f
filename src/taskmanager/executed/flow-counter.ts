import { at } from '../../core/errors.js'
import type { JobGraph } from '../../graph/job-graph.js'
import type { TaskReport } from '../../runtime/protocol.js'
import type { FlowSeries } from '../flow-series.js'
import { vertexShapes } from '../simulated/vertex-shape.js'

/** Reports come four times as often. */
const STRETCH_MS = 1000

/** Writes an executed job's series from what its tasks report. It has a gap while none runs. */
export class FlowCounter {
  readonly #jobGraph: JobGraph
  readonly #series: FlowSeries
  #open = { from: 0, to: 0, read: 0, written: 0 }

  constructor(jobGraph: JobGraph, series: FlowSeries) {
    this.#jobGraph = jobGraph
    this.#series = series
  }

  count(report: TaskReport, before: TaskReport | undefined, now: number): void {
    // The reports of one instant stay together.
    const { from, to } = this.#open
    if (now - to > STRETCH_MS / 10 && to - from >= STRETCH_MS) this.startAt(to)
    const read = report.sourceRecords - (before?.sourceRecords ?? 0)
    const received = report.io.readRecords - (before?.io.readRecords ?? 0)
    const { hasConsumers } = at(vertexShapes(this.#jobGraph), report.task.vertexIndex)
    this.#open.to = now
    this.#open.read += read
    if (!hasConsumers) this.#open.written += Math.max(read, received)
  }

  /** Writes what has been counted, and begins anew. */
  startAt(time: number): void {
    const { from, to, read, written } = this.#open
    const seconds = (to - from) / 1000
    this.#series.add({ from, to, read: read / seconds, written: written / seconds })
    this.#open = { from: time, to: time, read: 0, written: 0 }
  }
}
