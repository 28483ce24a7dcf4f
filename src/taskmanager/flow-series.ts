import type { FlowStretch } from '../api/record.js'
import { at } from '../core/errors.js'

export const MAX_STRETCHES = 600
/** Merging a stop into the time around it counts as this much worse, so that outages go last. */
const STOP_WEIGHT = 1000

/** A job's throughput and backlog, oldest first. Of time that no stretch covers, nothing is known. */
export class FlowSeries {
  stretches: FlowStretch[] = []

  add(stretch: FlowStretch): void {
    if (stretch.to <= stretch.from) return
    const last = this.stretches.at(-1)
    if (last && continues(last, stretch))
      this.stretches[this.stretches.length - 1] = merge(last, stretch, true)
    else if (this.stretches.push(stretch) > MAX_STRETCHES) this.stretches = thinned(this.stretches)
  }
}

/** How far the backlog is from one straight line through both, where they meet. */
function bend(a: FlowStretch, b: FlowStretch): number {
  if (!a.backlog || !b.backlog) return 0
  const first = a.backlog[0]
  const straight = first + ((b.backlog[1] - first) * (a.to - a.from)) / (b.to - a.from)
  return Math.max(Math.abs(a.backlog[1] - straight), Math.abs(b.backlog[0] - straight))
}

function continues(a: FlowStretch, b: FlowStretch): boolean {
  const sameRates = a.read === b.read && a.written === b.written
  return a.to === b.from && sameRates && !a.merged && bend(a, b) < 0.01
}

function merge(a: FlowStretch, b: FlowStretch, isExact: boolean): FlowStretch {
  const mean = (first: number, second: number): number =>
    isExact ? first : (first * (a.to - a.from) + second * (b.to - b.from)) / (b.to - a.from)
  return {
    from: a.from,
    to: b.to,
    read: mean(a.read, b.read),
    written: mean(a.written, b.written),
    backlog: a.backlog && b.backlog && [a.backlog[0], b.backlog[1]],
    merged: isExact ? undefined : true,
  }
}

/** For each two neighbours, how much merging them would change the plots' areas. */
function harms(stretches: readonly FlowStretch[]): Float64Array {
  let [topRate, topBacklog] = [1, 1]
  for (const { read, written, backlog } of stretches) {
    topRate = Math.max(topRate, read, written)
    if (backlog) topBacklog = Math.max(topBacklog, backlog[0], backlog[1])
  }
  return new Float64Array(stretches.length - 1).map((_, index) => {
    const a = at(stretches, index)
    const b = at(stretches, index + 1)
    const step = Math.abs(a.read - b.read) + Math.abs(a.written - b.written)
    const area =
      (step / topRate) * Math.min(a.to - a.from, b.to - b.from) +
      (bend(a, b) / topBacklog) * (b.to - a.from) +
      (b.from - a.to)
    const hidesStop = (a.read === 0) !== (b.read === 0) || a.to < b.from
    return hidesStop ? area * STOP_WEIGHT : area
  })
}

/** Merges the neighbours for which that does least harm, up to a quarter of all. */
function thinned(stretches: readonly FlowStretch[]): FlowStretch[] {
  const all = harms(stretches)
  const tolerated = at(all.toSorted(), MAX_STRETCHES / 4)
  const result: FlowStretch[] = []
  for (let index = 0; index < stretches.length; index++) {
    const stretch = at(stretches, index)
    const joins = index - result.length < MAX_STRETCHES / 4 && (all[index] ?? Infinity) <= tolerated
    result.push(joins ? merge(stretch, at(stretches, ++index), false) : stretch)
  }
  return result
}
