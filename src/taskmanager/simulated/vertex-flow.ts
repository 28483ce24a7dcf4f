import type { ArrivalRate } from './arrival-rate.js'
import type { VertexLoad } from './load.js'
import type { Spread } from './shares.js'

/**
 * What a vertex has done, or does in a second, as if all its subtasks had started together. Each of
 * those that did counts its share.
 */
export interface Totals {
  /** Records taken from a source's backlog or from blocking results. */
  readonly fed: number
  /** Those, and the records from pipelined inputs. */
  readonly input: number
  readonly output: number
  readonly inputBytes: number
  readonly outputBytes: number
  /** Of all subtasks together. */
  readonly busyMs: number
  /** The time under back pressure, and the part of `busyMs` that fell into it. */
  readonly blockedMs: number
  readonly busyWhileBlockedMs: number
}

export const NOTHING: Totals = {
  fed: 0,
  input: 0,
  output: 0,
  inputBytes: 0,
  outputBytes: 0,
  busyMs: 0,
  blockedMs: 0,
  busyWhileBlockedMs: 0,
}

/** `totals + factor * other`. */
export function plus(totals: Totals, other: Totals, factor: number): Totals {
  if (factor === 0 || other === NOTHING) return totals
  return {
    fed: totals.fed + other.fed * factor,
    input: totals.input + other.input * factor,
    output: totals.output + other.output * factor,
    inputBytes: totals.inputBytes + other.inputBytes * factor,
    outputBytes: totals.outputBytes + other.outputBytes * factor,
    busyMs: totals.busyMs + other.busyMs * factor,
    blockedMs: totals.blockedMs + other.blockedMs * factor,
    busyWhileBlockedMs: totals.busyWhileBlockedMs + other.busyWhileBlockedMs * factor,
  }
}

/** A stretch of time in which a vertex's rates did not change. */
export interface Stretch {
  readonly start: number
  readonly totals: Totals
  readonly rates: Totals
}

/** What a vertex's flow follows. The model must be at `beginChange` when any of it changes. */
export interface FlowSettings {
  readonly load: VertexLoad
  /** Undefined where nothing arrives. */
  readonly arrival: ArrivalRate | undefined
  readonly spread: Spread
}

interface FlowEdge {
  /** An index into the model's vertices. */
  readonly producer: number
  readonly broadcast: boolean
}

/** One vertex in a `FlowModel`. Amounts are those at the start of the current stretch. */
export class VertexFlow {
  readonly settings: FlowSettings
  readonly inputs: readonly FlowEdge[]
  running = true
  /** The share of the subtask that has the most to do, and so sets the pace. */
  largestShare = 1
  /** Records that wait: a source's, or those of blocking inputs. */
  backlog = 0
  /** The mean size of a record in its blocking inputs. */
  fedRecordBytes = 0
  /** Records a second, and the last such rate that was not 0. */
  arriving = 0
  latestRate = 0
  totals = NOTHING
  rates = NOTHING
  /** Earlier stretches, oldest first, while rates are averaged. */
  history: Stretch[] | undefined

  constructor(settings: FlowSettings, inputs: readonly FlowEdge[]) {
    this.settings = settings
    this.inputs = inputs
  }

  /** In records a second. */
  get backlogGrowth(): number {
    return this.arriving - this.rates.fed
  }

  backlogAfter(seconds: number): number {
    return Math.max(0, this.backlog + this.backlogGrowth * seconds)
  }

  pass(seconds: number): void {
    this.totals = plus(this.totals, this.rates, seconds)
    this.backlog = this.backlogAfter(seconds)
  }

  /** Records that it gets for each one that a producer emits. */
  copies({ broadcast }: Pick<FlowEdge, 'broadcast'>): number {
    return broadcast ? this.settings.spread.parallelism : 1
  }
}
