import { at } from '../../core/errors.js'
import { pointwiseConsumers } from '../../graph/pointwise.js'

/** How a vertex's records are spread over its subtasks. */
export interface Spread {
  readonly parallelism: number
  /** Equal parts, dealt to the subtasks in turn. */
  readonly partitions: number
  /** The fraction that goes to subtask 0 before the rest is spread. */
  readonly skew: number
  /** By subtask, where pointwise edges decide instead. */
  readonly shares?: Float64Array
}

/** How many of `count` things, dealt in turn, land on `index`. */
function dealt(count: number, hands: number, index: number): number {
  return Math.floor((count + hands - 1 - index) / hands)
}

export function shareOf(
  { parallelism, partitions, skew, shares }: Spread,
  subtask: number,
): number {
  if (shares) return at(shares, subtask)
  const even = dealt(partitions, parallelism, subtask) / partitions
  return (subtask === 0 ? skew : 0) + (1 - skew) * even
}

/** Rounds down, but not over an error of floating point. */
export function whole(amount: number): number {
  return Math.floor(amount + 1e-3 + Math.min(amount * 1e-13, 1e-1))
}

/**
 * A subtask's part of a total in whole units. None falls as the total grows, and they add up to it,
 * or with listed `shares` to less than a unit each below it.
 */
export function wholeShareOf(spread: Spread, subtask: number, total: number): number {
  const { parallelism, partitions, skew, shares } = spread
  if (shares) return whole(total * at(shares, subtask))
  const hot = Math.floor(whole(total) * skew)
  const rest = whole(total) - hot
  return (
    (subtask === 0 ? hot : 0) +
    Math.floor(rest / partitions) * dealt(partitions, parallelism, subtask) +
    dealt(rest % partitions, parallelism, subtask)
  )
}

/** Each producing subtask feeds only its own consumers. Several inputs count as equally large. */
export function pointwiseSpread(producers: readonly Spread[], parallelism: number): Spread {
  const [first] = producers
  if (first?.parallelism === parallelism && producers.length === 1) return first
  const shares = new Float64Array(parallelism)
  for (const spread of producers) {
    for (let subtask = 0; subtask < spread.parallelism; subtask++) {
      const { start, end } = pointwiseConsumers(spread.parallelism, parallelism, subtask)
      const each = shareOf(spread, subtask) / (end - start) / producers.length
      for (let consumer = start; consumer < end; consumer++)
        shares[consumer] = at(shares, consumer) + each
    }
  }
  const even = { parallelism, partitions: parallelism, skew: 0 }
  return shares.every((share) => Math.abs(share * parallelism - 1) < 1e-9)
    ? even
    : { ...even, shares }
}
