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
      this.stretches[this.stretches.length - 1] = { ...last, ...ends(last, stretch) }
    else if (this.stretches.push(stretch) > MAX_STRETCHES) this.stretches = thinned(this.stretches)
  }
}

function ends(a: FlowStretch, b: FlowStretch): Pick<FlowStretch, 'from' | 'to' | 'backlog'> {
  const backlog = a.backlog && b.backlog && ([a.backlog[0], b.backlog[1]] as const)
  return { from: a.from, to: b.to, ...(backlog && { backlog }) }
}

/** How far the backlog is from one straight line through both, where they meet. */
function bend(a: FlowStretch, b: FlowStretch): number {
  if (!a.backlog || !b.backlog) return 0
  const [first, last] = [a.backlog[0], b.backlog[1]]
  const straight = first + ((last - first) * (a.to - a.from)) / (b.to - a.from)
  return Math.max(Math.abs(a.backlog[1] - straight), Math.abs(b.backlog[0] - straight))
}

function continues(a: FlowStretch, b: FlowStretch): boolean {
  const sameRates = a.read === b.read && a.written === b.written
  return a.to === b.from && sameRates && !a.merged && bend(a, b) < 0.01
}

function merge(a: FlowStretch, b: FlowStretch): FlowStretch {
  const mean = (rate: 'read' | 'written'): number =>
    (a[rate] * (a.to - a.from) + b[rate] * (b.to - b.from)) / (b.to - a.from)
  return { ...ends(a, b), read: mean('read'), written: mean('written'), merged: true }
}

/** Merges the quarter of all neighbours whose merging changes the plots' areas least. */
function thinned(stretches: readonly FlowStretch[]): FlowStretch[] {
  const topRate = Math.max(1, ...stretches.map(({ read, written }) => Math.max(read, written)))
  const topBacklog = Math.max(1, ...stretches.flatMap(({ backlog }) => backlog ?? []))
  const harms = stretches.slice(1).map((b, index) => {
    const a = at(stretches, index)
    const step = Math.abs(a.read - b.read) + Math.abs(a.written - b.written)
    const area =
      (step / topRate) * Math.min(a.to - a.from, b.to - b.from) +
      (bend(a, b) / topBacklog) * (b.to - a.from) +
      (b.from - a.to)
    const hidesStop = (a.read === 0) !== (b.read === 0) || a.to < b.from
    return { index, harm: hidesStop ? area * STOP_WEIGHT : area }
  })
  const cheapest = harms.sort((a, b) => a.harm - b.harm).slice(0, MAX_STRETCHES / 4)
  const joinsNext = new Set(cheapest.map(({ index }) => index))
  const result: FlowStretch[] = []
  for (let index = 0; index < stretches.length; index++) {
    const stretch = at(stretches, index)
    result.push(joinsNext.has(index) ? merge(stretch, at(stretches, ++index)) : stretch)
  }
  return result
}
