import type { FlowStretch, JobView } from '../api/dashboard.js'
import { h, type View } from './dom.js'
import { type Line, plot } from './plot.js'

interface Point {
  readonly time: number
  readonly sources?: number
  readonly sinks?: number
  readonly backlog?: number
}

/** So that the pointer finds a value near it, also in a long stretch. */
const POINTS_ACROSS = 400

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
  const noBacklog = executed ? 'A job that runs its own code reports no backlog.' : none
  return h(
    'div.pair',
    {},
    plot('Throughput', { times, lines: throughput }, { none, remark }),
    plot(
      'Backlog',
      { times, lines: [line('backlog', 'records waiting')] },
      { none: noBacklog, remark },
    ),
  )
}
