import { DAY_MS, type DailyCurve, type Rate } from '../../api/load-format.js'

const MINUTE_MS = 60_000
/** Longer gaps are crossed in coarser pieces, so that an advance by years stays quick. */
const MAX_PIECES = 20_000

export interface ArrivalRate {
  readonly rate: Rate
  /** The instant that steps count from. */
  readonly since: number
}

interface RatePiece {
  readonly perSecond: number
  readonly until: number
}

/** The shortest piece of a daily curve that crosses a gap of this length quickly. */
export function resolutionFor(gapMs: number): number {
  return MINUTE_MS * Math.max(1, Math.ceil(gapMs / MINUTE_MS / MAX_PIECES))
}

/** The rate at an instant, and until when it holds. A curve is constant within each minute. */
export function rateAt(
  { rate, since }: ArrivalRate,
  time: number,
  resolutionMs = MINUTE_MS,
): RatePiece {
  if (typeof rate === 'number') return { perSecond: rate, until: Number.POSITIVE_INFINITY }
  if ('daily' in rate) {
    const start = Math.floor(time / MINUTE_MS) * MINUTE_MS
    const until = start + resolutionMs
    return { perSecond: meanOfCurve(rate.daily, start, until), until }
  }
  let next = 0
  for (let high = rate.steps.length; next < high; ) {
    const middle = (next + high) >>> 1
    if (since + (rate.steps[middle]?.after ?? 0) <= time) next = middle + 1
    else high = middle
  }
  return {
    perSecond: rate.steps[next - 1]?.rate ?? 0,
    until: since + (rate.steps[next]?.after ?? Number.POSITIVE_INFINITY),
  }
}

export function arrivalsBetween(arrival: ArrivalRate, from: number, to: number): number {
  let records = 0
  for (let time = from; time < to; ) {
    const { perSecond, until } = rateAt(arrival, time, resolutionFor(to - time))
    records += (perSecond * (Math.min(until, to) - time)) / 1000
    time = until
  }
  return records
}

function meanOfCurve({ min, max, peakAt }: DailyCurve, from: number, to: number): number {
  const radiansPerMs = (2 * Math.PI) / DAY_MS
  const sine = (time: number): number => Math.sin(((time - peakAt) % DAY_MS) * radiansPerMs)
  const meanCosine = (sine(to) - sine(from)) / ((to - from) * radiansPerMs)
  return Math.max(0, (min + max) / 2 + ((max - min) / 2) * meanCosine)
}
