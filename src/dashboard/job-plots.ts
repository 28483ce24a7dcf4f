import type { FlowStretch, JobView } from '../api/dashboard.js'
import { h, type View } from './dom.js'
import { short } from './format.js'
import { type Line, plot } from './plot.js'

interface Point {
  readonly time: number
  readonly sources?: number
  readonly sinks?: number
  readonly backlog?: number
}

/** So that the pointer finds a value near it, also in a long stretch. */
const POINTS_ACROSS = 400
const BURST_FACTOR = 5

/** Both ends of each stretch, so that a change is a step. A point without values breaks the line. */
function pointsOf(series: readonly FlowStretch[], start: number, end: number): Point[] {
  const points: Point[] = []
  let reached = start
  for (const { from, to, read, written, backlog } of series) {
    if (from > reached) points.push({ time: reached })
    const steps = Math.ceil((POINTS_ACROSS * (to - from)) / Math.max(end - start, to - from))
    for (let step = 0; step <= steps; step++) {
      const between = (first: number, last: number): number =>
        first + ((last - first) * step) / steps
      const waiting = backlog && between(...backlog)
      points.push({ time: between(from, to), sources: read, sinks: written, backlog: waiting })
    }
    reached = to
  }
  return end > reached ? [...points, { time: end }] : points
}

const heightOf = ({ read, written }: FlowStretch): number => Math.max(read, written)

/**
 * A job catches up in a burst that may last a millisecond. Drawn to scale, a few of those look like
 * its normal rate, and flatten the real one to nothing. So the axis ends above the highest rate that
 * held for a point's width, if the peak is far higher.
 */
function burstsOf(
  series: readonly FlowStretch[],
  spanMs: number,
): { ceiling: number; peak: number } | undefined {
  const highestFirst = series.toSorted((a, b) => heightOf(b) - heightOf(a))
  const peak = Math.max(0, ...series.map(heightOf))
  let heldMs = 0
  for (const stretch of highestFirst) {
    heldMs += stretch.to - stretch.from
    if (heldMs < spanMs / POINTS_ACROSS) continue
    const level = heightOf(stretch)
    return level > 0 && peak > BURST_FACTOR * level ? { ceiling: 2 * level, peak } : undefined
  }
  return undefined
}

export function plots(job: JobView, now: number): View {
  const { series, submitted, ended, executed, flow } = job
  const points = pointsOf(series, submitted, ended ?? now)
  const times = points.map(({ time }) => time)
  const line = (name: Line['name'], label: string): Line => ({
    name,
    label,
    values: points.map((point) => point[name] ?? null),
    latest: ended === undefined ? flow[name] : undefined,
  })
  const none = ended === undefined ? 'No time has passed for its tasks yet.' : 'None was recorded.'
  const remark = series.some(({ merged }) => merged)
    ? 'The record is full, so some changes are merged into their means.'
    : undefined
  const throughput = [line('sources', 'read/s'), line('sinks', 'into sinks/s')]
  const bursts = burstsOf(series, (ended ?? now) - submitted)
  const cutOff = bursts && `Brief bursts of up to ${short(bursts.peak)}/s run off the top.`
  const noBacklog = executed ? 'A job that runs its own code reports no backlog.' : none
  return h(
    'div.pair',
    {},
    plot(
      'Throughput',
      { times, lines: throughput, ceiling: bursts?.ceiling },
      { none, remark: [cutOff, remark].filter(Boolean).join(' ') || undefined },
    ),
    plot(
      'Backlog',
      { times, lines: [line('backlog', 'records waiting')] },
      { none: noBacklog, remark },
    ),
  )
}
