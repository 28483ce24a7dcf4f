import type {
  Collector,
  Emitted,
  KeyedContext,
  ProcessContext,
  WindowContext,
} from './functions.js'

export type JoinFunction<A, B, K, R> = (left: A, right: B, context: WindowContext<K>) => R

/** Either side may be empty, which is how an outer join is written. */
export type CoGroupFunction<A, B, K, R> = (
  lefts: A[],
  rights: B[],
  context: WindowContext<K>,
  out: Collector<R>,
) => Emitted<R>

/** Its `timestamp`, which the results get, is the later of the two. */
export interface IntervalJoinContext<K> extends ProcessContext, KeyedContext<K> {
  readonly leftTimestamp: number
  readonly rightTimestamp: number
}

export type ProcessJoinFunction<A, B, K, R> = (
  left: A,
  right: B,
  context: IntervalJoinContext<K>,
  out: Collector<R>,
) => Emitted<R>
