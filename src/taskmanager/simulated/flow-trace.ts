import type { FlowSeries } from '../flow-series.js'
import { rateAt, resolutionFor } from './arrival-rate.js'
import type { Run } from './run.js'
import type { SimulatedVertex, TaskGroup } from './simulated-vertex.js'

/** A double splits a millisecond of the epoch about this finely. */
const SHORTEST_MS = 0.001

/** The whole job's records a second, and until when they hold by themselves. */
interface Rates {
  until: number
  read: number
  written: number
  backlogGrowth: number
}

/**
 * Writes a simulated job's series from the changes of its load model, with no timer. A model that
 * has moved on forgets its rates, so whatever looks at one calls `reach` first.
 */
export class FlowTrace {
  runs: Iterable<Run> = []
  readonly #sources: readonly SimulatedVertex[]
  readonly #series: FlowSeries
  /** The series is written up to here. */
  #from: number
  /** Since `#from`. Worked out only once time has passed. */
  #rates: Rates | undefined
  /** At `#from`. It is carried forward, since counting it costs a pass over all subtasks. */
  #backlog: number | undefined

  constructor(vertices: readonly SimulatedVertex[], series: FlowSeries, now: number) {
    this.#sources = vertices.filter(({ shape }) => shape.source)
    this.#series = series
    this.#from = now
  }

  /** Writes the stretches that are over by now. */
  reach(now: number): void {
    while (this.#from < now) {
      this.#rates ??= this.#currentRates(now)
      if (this.#rates.until > now) return
      this.#write(this.#rates.until)
    }
  }

  /** Writes all up to now. Call it before changing anything that rates depend on. */
  cut(now: number): void {
    this.reach(now)
    this.#write(now)
  }

  /** Call it before sources are put at another position. */
  recount(now: number): void {
    this.cut(now)
    this.#backlog = undefined
  }

  end(now: number): void {
    this.cut(now)
    this.#from = Number.POSITIVE_INFINITY
  }

  #write(to: number): void {
    const rates = this.#rates
    const from = this.#from
    const before = this.#backlog ?? 0
    this.#rates = undefined
    if (!rates || to <= from) return
    const { read, written, backlogGrowth } = rates
    this.#from = to
    this.#backlog = Math.max(0, before + (backlogGrowth * (to - from)) / 1000)
    const backlog = [before, this.#backlog] as const
    this.#series.add({ from: Math.round(from), to: Math.round(to), read, written, backlog })
  }

  #currentRates(now: number): Rates {
    const from = this.#from
    const rates = { until: Number.POSITIVE_INFINITY, read: 0, written: 0, backlogGrowth: 0 }
    const reading = new Map<SimulatedVertex, number>()
    for (const { model, groups } of this.runs) {
      rates.until = Math.min(rates.until, from + model.untilNextChange(from, now))
      for (const group of groups) {
        const { flow, vertex } = group
        const share = runningShare(group)
        if (!vertex.shape.hasConsumers) rates.written += share * flow.rates.input
        if (!vertex.shape.source) continue
        rates.read += share * flow.rates.fed
        rates.backlogGrowth += share * flow.backlogGrowth
        reading.set(vertex, (reading.get(vertex) ?? 0) + share)
      }
    }
    // Records also arrive for subtasks that do not run.
    for (const source of this.#sources) {
      const idle = 1 - (reading.get(source) ?? 0)
      if (!source.arrival || idle < 1e-9) continue
      const piece = rateAt(source.arrival, Math.floor(from), resolutionFor(now - from))
      rates.backlogGrowth += idle * piece.perSecond
      rates.until = Math.min(rates.until, piece.until)
    }
    rates.until = Math.max(rates.until, from + SHORTEST_MS)
    this.#backlog ??= this.#sources.reduce((sum, each) => sum + each.position(from).pending, 0)
    return rates
  }
}

function runningShare({ running, vertex }: TaskGroup): number {
  if (running.size === vertex.width.parallelism) return 1
  let sum = 0
  for (const { share } of running) sum += share
  return sum
}
