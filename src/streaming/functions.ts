import type {
  Key,
  KeyedStateStore,
  MapState,
  OperatorStateStore,
  ReadOnlyBroadcastState,
  StateDeclarations,
} from './state.js'

export interface TaskInfo {
  readonly jobId: string
  readonly operatorName: string
  /** Stays the same across attempts and, with a `uid`, across versions of the job. */
  readonly operatorId: string
  readonly subtaskIndex: number
  readonly parallelism: number
  /** 0 at first, and one more after each restart. */
  readonly attemptNumber: number
}

export interface Accumulator {
  add(value: number): void
}

/** Accumulators of one name are merged over the job. As in Flink, a restart resets them. */
export interface RuntimeContext extends TaskInfo, OperatorStateStore {
  /** The event time of the record or timer at hand, in milliseconds, if it has one. */
  readonly timestamp: number | undefined
  counter(name: string): Accumulator
  minimum(name: string): Accumulator
  maximum(name: string): Accumulator
}

export interface KeyedContext<K> extends RuntimeContext, KeyedStateStore {
  readonly key: K
}

/** Names a side output and its record type. */
export interface OutputTag<T> {
  readonly id: string
  /** Never set: it carries the record type. */
  readonly carries?: (record: T) => T
}

export function outputTag<T>(id: string): OutputTag<T> {
  if (typeof id !== 'string' || id === '') throw new TypeError('An output tag needs a name.')
  return { id }
}

export interface ProcessContext extends RuntimeContext {
  /** `-Infinity` before the first watermark, `Infinity` at the end of the input. */
  readonly currentWatermark: number
  /** The clock of processing-time timers. Unlike `Date.now()`, a test harness can move it. */
  readonly currentProcessingTime: number
  output<S>(tag: OutputTag<S>, record: S): void
}

/** A key has at most one timer of each kind for a given time. Timers are checkpointed. */
export interface TimerService {
  registerEventTimeTimer(timestamp: number): void
  deleteEventTimeTimer(timestamp: number): void
  registerProcessingTimeTimer(timestamp: number): void
  deleteProcessingTimeTimer(timestamp: number): void
}

export interface KeyedProcessContext<K> extends ProcessContext, KeyedContext<K>, TimerService {}

export type TimeDomain = 'EVENT_TIME' | 'PROCESSING_TIME'

export interface TimerContext<K> extends KeyedProcessContext<K> {
  readonly timeDomain: TimeDomain
}

export interface Collector<T> {
  collect(record: T): void
}

/** A function emits by returning an array, by being a generator, or through its collector. */
// biome-ignore lint/suspicious/noConfusingVoidType: a function that uses its collector returns nothing
export type Emitted<T> = Iterable<T> | null | undefined | void

export type MapFunction<T, R, C = RuntimeContext> = (record: T, context: C) => R
export type FlatMapFunction<T, R, C = RuntimeContext> = (
  record: T,
  out: Collector<R>,
  context: C,
) => Emitted<R>
export type ReduceFunction<T> = (accumulated: T, record: T) => T
export type ProcessElement<T, R, C> = (record: T, context: C, out: Collector<R>) => Emitted<R>

/** Each subtask works on its own copy of the object, so `this` may hold what `open` made. */
interface FunctionLifecycle<R, C> {
  readonly states?: StateDeclarations
  open?(context: C): unknown
  /** After the last record of a bounded or drained input. No key is current. */
  finish?(context: ProcessContext, out: Collector<R>): Emitted<R>
  /** Always called last, after a failure or a cancellation too. */
  close?(): unknown
}

export interface ProcessFunction<T, R, C = ProcessContext> extends FunctionLifecycle<R, C> {
  processElement(record: T, context: C, out: Collector<R>): Emitted<R>
}

export interface CoProcessFunction<A, B, R, C = ProcessContext> extends FunctionLifecycle<R, C> {
  processElement1(record: A, context: C, out: Collector<R>): Emitted<R>
  processElement2(record: B, context: C, out: Collector<R>): Emitted<R>
}

export interface OnTimer<K, R> {
  onTimer?(timestamp: number, context: TimerContext<K>, out: Collector<R>): Emitted<R>
}

export interface KeyedProcessFunction<K, T, R>
  extends ProcessFunction<T, R, KeyedProcessContext<K>>,
    OnTimer<K, R> {}

export interface KeyedCoProcessFunction<K, A, B, R>
  extends CoProcessFunction<A, B, R, KeyedProcessContext<K>>,
    OnTimer<K, R> {}

interface ReadOnlyBroadcastContext {
  broadcastState<K extends Key, V>(name: string): ReadOnlyBroadcastState<K, V>
}

export interface BroadcastContext extends ProcessContext {
  broadcastState<K extends Key, V>(name: string): MapState<K, V>
}

/** Every subtask gets every broadcast record, and must make the same change to its state. */
export interface BroadcastProcessFunction<T, B, R, C = ProcessContext>
  extends ProcessFunction<T, R, C & ReadOnlyBroadcastContext> {
  processBroadcastElement(record: B, context: BroadcastContext, out: Collector<R>): Emitted<R>
}

export interface KeyedBroadcastProcessFunction<K, T, B, R>
  extends BroadcastProcessFunction<T, B, R, KeyedProcessContext<K>> {
  onTimer?(
    timestamp: number,
    context: TimerContext<K> & ReadOnlyBroadcastContext,
    out: Collector<R>,
  ): Emitted<R>
}

export interface AggregateFunction<T, A, R> {
  createAccumulator(): A
  add(record: T, accumulator: A): A
  getResult(accumulator: A): R
  /** Session windows need it. */
  merge?(first: A, second: A): A
}

/** From `start` up to but excluding `end`, in milliseconds. */
export interface TimeWindow {
  readonly start: number
  readonly end: number
}

export interface WindowContext<K> extends ProcessContext, KeyedContext<K> {
  readonly window: TimeWindow
}

/** A property name or a tuple index. */
export type Field = string | number

export type AnyProcessFunction = Partial<
  ProcessFunction<unknown, unknown, KeyedProcessContext<unknown>> &
    CoProcessFunction<unknown, unknown, unknown, KeyedProcessContext<unknown>> &
    OnTimer<unknown, unknown> & {
      processBroadcastElement: ProcessElement<unknown, unknown, KeyedProcessContext<unknown>>
    }
>
