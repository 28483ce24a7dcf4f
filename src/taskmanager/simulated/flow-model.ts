import { at } from '../../core/errors.js'
import { rateAt, resolutionFor } from './arrival-rate.js'
import { type FlowNode, fairFlow } from './fair-flow.js'
import { NOTHING, plus, type Totals, type VertexFlow } from './vertex-flow.js'

const NEVER = Number.POSITIVE_INFINITY
/** Shorter than this is an error of floating point. */
export const INSTANT_MS = 1e-7
/** Each stretch costs a pass over the graph, so beyond this many backlogs run out in batches. */
const MAX_EXACT_BACKLOGS = 100
const BATCH_FRACTION = 1 / 8

/**
 * A job's records as a fluid. Rates are constant until an arrival rate changes, a backlog runs
 * out or the job changes, so time is crossed a stretch at a time and only when someone asks.
 */
export class FlowModel {
  readonly vertices: readonly VertexFlow[]
  /** While set, no vertex takes from its feed. */
  paused = false
  readonly #historyMs: number
  /** Private times count from here: a double cannot split a millisecond of the epoch finely. */
  readonly #origin: number
  #start = 0
  /** Undefined until the rates of the current stretch are worked out. */
  #end: number | undefined

  /**
   * @param vertices In topological order.
   * @param historyMs How far back `totalsAt` must reach.
   */
  constructor(vertices: readonly VertexFlow[], now: number, historyMs: number) {
    this.vertices = vertices
    this.#origin = now
    this.#historyMs = historyMs
  }

  /** Ends the current stretch. Call it before changing anything that rates depend on. */
  beginChange(now: number): void {
    const time = now - this.#origin
    if (time > this.#start) {
      this.#reach(time)
      this.#close(time)
    }
    this.#end = undefined
  }

  /**
   * Milliseconds until the rates next change by themselves.
   *
   * @param goal The instant that the caller is on its way to, a stretch at a time.
   */
  untilNextChange(now: number, goal = now): number {
    const time = now - this.#origin
    return this.#reach(time, goal - this.#origin) - time
  }

  totals(vertex: VertexFlow, now: number): Totals {
    const seconds = this.#secondsInto(now)
    return plus(vertex.totals, vertex.rates, seconds)
  }

  /** For an instant in the recent past. */
  totalsAt(vertex: VertexFlow, instant: number, now: number): Totals {
    this.#reach(now - this.#origin)
    const time = instant - this.#origin
    const { start, totals, rates } =
      (time < this.#start && vertex.history?.findLast((stretch) => stretch.start <= time)) ||
      ({ start: this.#start, totals: vertex.totals, rates: vertex.rates } as const)
    return plus(totals, rates, Math.max(0, time - start) / 1000)
  }

  rates(vertex: VertexFlow, now: number): Totals {
    this.#reach(now - this.#origin)
    return vertex.rates
  }

  backlog(vertex: VertexFlow, now: number): number {
    return vertex.backlogAfter(this.#secondsInto(now))
  }

  #secondsInto(now: number): number {
    const time = now - this.#origin
    if (time <= this.#start) return 0
    this.#reach(time)
    return (time - this.#start) / 1000
  }

  /** Moves on to the stretch that holds `now`, and returns its end. */
  #reach(now: number, goal = now): number {
    this.#end ??= this.#solve(goal)
    while (this.#end <= now) {
      this.#close(this.#end)
      this.#end = this.#solve(goal)
    }
    return this.#end
  }

  #close(end: number): void {
    for (const vertex of this.vertices) {
      if (this.#historyMs > 0) this.#remember(vertex, end)
      const ranOut = this.#emptyAt(vertex) <= end + INSTANT_MS
      vertex.pass((end - this.#start) / 1000)
      if (ranOut) vertex.backlog = 0
    }
    this.#start = end
  }

  #remember(vertex: VertexFlow, end: number): void {
    vertex.history ??= []
    const { history, totals, rates } = vertex
    history.push({ start: this.#start, totals, rates })
    while ((history[1]?.start ?? NEVER) <= end - this.#historyMs) history.shift()
  }

  #emptyAt({ backlog, backlogGrowth }: VertexFlow): number {
    if (backlog === 0 || backlogGrowth >= 0) return NEVER
    return this.#start + (backlog / -backlogGrowth) * 1000
  }

  #solve(now: number): number {
    let end = NEVER
    const resolutionMs = resolutionFor(now - this.#start)
    const instant = this.#origin + Math.floor(this.#start)
    for (const vertex of this.vertices) {
      const { arrival } = vertex.settings
      const piece = arrival && vertex.running ? rateAt(arrival, instant, resolutionMs) : undefined
      vertex.arriving = piece?.perSecond ?? 0
      if (vertex.arriving > 0) vertex.latestRate = vertex.arriving
      end = Math.min(end, (piece?.until ?? NEVER) - this.#origin)
    }
    let emptyAt = this.#setRates(0)
    if (emptyAt.length > MAX_EXACT_BACKLOGS && at(emptyAt, 0) < end) {
      const batchEnd = Math.min(end, at(emptyAt, Math.floor(emptyAt.length * BATCH_FRACTION)))
      emptyAt = this.#setRates((batchEnd - this.#start) / 1000)
    }
    return Math.min(end, emptyAt[0] ?? NEVER)
  }

  /**
   * @param drainSeconds No backlog is read in less time than this.
   * @returns When each backlog that shrinks will run out, earliest first.
   */
  #setRates(drainSeconds: number): number[] {
    const flow = fairFlow(this.vertices.map((vertex) => this.#node(vertex, drainSeconds)))
    const emptyAt: number[] = []
    this.vertices.forEach((vertex, index) => {
      const blocked = flow.backPressured[index] === 1
      vertex.rates = this.#ratesOf(vertex, at(flow.fed, index), at(flow.input, index), blocked)
      const time = this.#emptyAt(vertex)
      if (time < NEVER) emptyAt.push(time)
    })
    return emptyAt.sort((a, b) => a - b)
  }

  #node(vertex: VertexFlow, drainSeconds: number): FlowNode {
    if (!vertex.running) return { demand: 0, limit: NEVER, inputs: [] }
    const wanted = vertex.arriving + (vertex.backlog > 0 ? vertex.backlog / drainSeconds : 0)
    return {
      demand: this.paused ? 0 : wanted,
      limit: vertex.settings.load.capacity / vertex.largestShare,
      inputs: vertex.inputs.map((input) => ({
        producer: input.producer,
        gain: at(this.vertices, input.producer).settings.load.selectivity * vertex.copies(input),
      })),
    }
  }

  #ratesOf(vertex: VertexFlow, fed: number, input: number, blocked: boolean): Totals {
    if (input === 0) return NOTHING
    const { capacity, selectivity, recordBytes } = vertex.settings.load
    let inputBytes = fed * vertex.fedRecordBytes
    for (const edge of vertex.inputs)
      inputBytes += at(this.vertices, edge.producer).rates.outputBytes * vertex.copies(edge)
    const busyMs = (input / capacity) * 1000
    return {
      fed,
      input,
      output: input * selectivity,
      inputBytes,
      outputBytes: input * selectivity * recordBytes,
      busyMs,
      blockedMs: blocked ? 1000 : 0,
      busyWhileBlockedMs: blocked ? busyMs : 0,
    }
  }
}
