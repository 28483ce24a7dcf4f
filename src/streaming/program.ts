import type { AsyncFunction } from './async-functions.js'
import type {
  AggregateFunction,
  AnyProcessFunction,
  Field,
  FlatMapFunction,
  KeyedContext,
  MapFunction,
  ProcessElement,
  ReduceFunction,
  TimeDomain,
  WindowContext,
} from './functions.js'
import type { CoGroupFunction, JoinFunction, ProcessJoinFunction } from './join-functions.js'
import type { BuiltInSink, Sink } from './sink.js'
import type { BuiltInSource, Source } from './source.js'
import type { StateDeclaration } from './state.js'
import type { AnyTrigger } from './triggers.js'

/**
 * What each node of a plan does; the topology is in the plan alone. It is plain data in which every
 * function is the user's own, so it can travel as source text.
 */
export interface JobProgram {
  readonly version: 1
  /** By plan node id. */
  readonly nodes: Readonly<Record<number, NodeProgram>>
}

export interface NodeProgram {
  readonly operator: OperatorDescriptor
  /** By the index of each HASH edge among the node's predecessors. */
  readonly keySelectors?: Readonly<Record<number, KeySelector>>
  readonly states?: DeclaredStates
}

export type DeclaredStates = Readonly<Record<string, StateDeclaration>>

/** A function, a field, or null for the one key of `windowAll`. */
export type KeySelector = ((record: unknown) => unknown) | Field | null

export interface WatermarkStrategy<T> {
  /** The record's event time: milliseconds since 1970, or a Date. */
  timestamp(record: T): number | Date
  /** How far a record may lag behind the latest one and still be on time. Default: 0. */
  readonly maxOutOfOrdernessMs?: number
  /** After this long without records, a subtask no longer holds back the watermark. */
  readonly idleTimeoutMs?: number
}

export type WindowAssigner = { readonly time: TimeDomain } & (
  | {
      readonly kind: 'tumbling' | 'sliding'
      readonly sizeMs: number
      readonly slideMs: number
      readonly offsetMs: number
    }
  | { readonly kind: 'session'; readonly gapMs: number }
  | { readonly kind: 'global' }
)

export type Reduction =
  | { readonly kind: 'reduce'; readonly reduce: ReduceFunction<unknown> }
  | { readonly kind: 'sum' | 'min' | 'max' | 'minBy' | 'maxBy'; readonly field?: Field }

export type WindowContents =
  | Reduction
  | { readonly kind: 'aggregate'; readonly aggregate: AggregateFunction<unknown, unknown, unknown> }
  | { readonly kind: 'list' }

export interface WindowDescriptor {
  readonly kind: 'window'
  readonly assigner: WindowAssigner
  readonly contents: WindowContents
  /** Makes the output record of a reduced or aggregated window. */
  readonly result?: MapFunction<unknown, unknown, WindowContext<unknown>>
  /** Is given all the records of a window. */
  readonly process?: ProcessElement<unknown, unknown, WindowContext<unknown>>
  /** Its records are `JoinRecord`s, and this takes the place of `process`. */
  readonly join?: WindowJoin
  /** Without one, it fires when its time has passed. */
  readonly trigger?: AnyTrigger
  /** As Flink's CountEvictor: only so many of the latest records count. */
  readonly keepsLast?: number
  readonly allowedLatenessMs: number
  /** `allowedLateness` was called, if only with 0. */
  readonly dropsLateData?: boolean
  readonly lateDataTag?: string
}

/** A record of a window join, on its way to the window. The left side is 0. */
export type JoinRecord = readonly [key: unknown, side: 0 | 1, record: unknown]

export type WindowJoin =
  | { readonly kind: 'join'; readonly apply: JoinFunction<unknown, unknown, unknown, unknown> }
  | {
      readonly kind: 'coGroup'
      readonly apply: CoGroupFunction<unknown, unknown, unknown, unknown>
    }

export interface IntervalJoinDescriptor {
  readonly kind: 'intervalJoin'
  /** Of the right timestamp less the left one. Both are included. */
  readonly lowerBoundMs: number
  readonly upperBoundMs: number
  readonly process: ProcessJoinFunction<unknown, unknown, unknown, unknown>
  readonly leftLateDataTag?: string
  readonly rightLateDataTag?: string
}

export interface AsyncDescriptor {
  readonly kind: 'async'
  readonly function: AsyncFunction<unknown, unknown>
  readonly ordered: boolean
  readonly timeoutMs: number
  readonly capacity: number
}

export type AnySource = BuiltInSource<unknown> | Source<unknown>
export type AnySink = BuiltInSink<never> | Sink<unknown, unknown>

type Context = KeyedContext<unknown>

/** `functions` has one function for each input. */
export type OperatorDescriptor =
  | {
      readonly kind: 'source'
      readonly source: AnySource
      readonly watermarks?: WatermarkStrategy<unknown>
    }
  | { readonly kind: 'map'; readonly functions: readonly MapFunction<unknown, unknown, Context>[] }
  | {
      readonly kind: 'flatMap'
      readonly functions: readonly FlatMapFunction<unknown, unknown, Context>[]
    }
  | { readonly kind: 'filter'; readonly predicate: MapFunction<unknown, unknown, Context> }
  | {
      readonly kind: 'process'
      readonly function: AnyProcessFunction
      /** The names of its broadcast states, if its second input is a broadcast stream. */
      readonly broadcast?: readonly string[]
    }
  | AsyncDescriptor
  | { readonly kind: 'reduce'; readonly reduction: Reduction }
  | { readonly kind: 'watermarks'; readonly strategy: WatermarkStrategy<unknown> }
  | WindowDescriptor
  | { readonly kind: 'joinSide'; readonly side: 0 | 1; readonly key: KeySelector }
  | IntervalJoinDescriptor
  | { readonly kind: 'writer' | 'committer'; readonly sink: AnySink }
  | { readonly kind: 'forEach'; readonly action: MapFunction<unknown, unknown> }
  | { readonly kind: 'print'; readonly label?: string }
  | { readonly kind: 'collect' | 'iterationHead' | 'iterationTail' }

/** Some records of `executeAndCollect`. A chunk may arrive twice; the iterator drops repeats. */
export interface CollectChunk {
  /** Changes when the job starts over without a checkpoint. */
  readonly epoch: string
  /** Counts the chunks of an epoch. */
  readonly sequence: number
  readonly data: Uint8Array
}
