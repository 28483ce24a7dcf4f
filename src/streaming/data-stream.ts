import { someText } from '../core/arguments.js'
import { InvalidInputError } from '../core/errors.js'
import {
  nothingMore,
  processFunction,
  userFunction,
  waitingFunction,
  withWaitingMethods,
} from './arguments.js'
import { BroadcastConnectedStream, BroadcastStream } from './broadcast-streams.js'
import { collectResults } from './collect.js'
import { ConnectedStreams } from './connected-streams.js'
import {
  type Comparable,
  type FieldArgument,
  fieldReduction,
  type KeyField,
  keySelector,
  type Summable,
} from './fields.js'
import type {
  FlatMapFunction,
  KeyedContext,
  KeyedProcessContext,
  KeyedProcessFunction,
  MapFunction,
  OutputTag,
  ProcessContext,
  ProcessElement,
  ProcessFunction,
  ReduceFunction,
  RuntimeContext,
} from './functions.js'
import type { JobClient } from './job-client.js'
import { type IntervalJoin, intervalJoin, type JoinedStreams, joinedStreams } from './joins.js'
import { ConfigurableOperator, DataStreamSink } from './operator-settings.js'
import type {
  AnySink,
  KeySelector,
  OperatorDescriptor,
  Reduction,
  WatermarkStrategy,
  WindowAssigner,
} from './program.js'
import type { BuiltInSink, Sink } from './sink.js'
import type { Key, StateDeclarations } from './state.js'
import {
  addOperator,
  type FeedbackTransformation,
  type OperatorSpec,
  type OperatorTransformation,
  type Partitioning,
  parallelismOf,
  partitioned,
  type Transformation,
  type Transformations,
} from './transformation.js'
import { checkedWatermarks } from './watermarks.js'
import { countWindow, WindowedStream } from './windowed-stream.js'

/** Without it, a savepoint's entry for the sink that stood in its place would be taken for its own. */
const COLLECT_UID = 'dataStreamCollect'

/** The part of an environment that its streams use. */
export interface Pipeline extends Transformations {
  /** Adds an operator. The kinds of stream in other files need only the type of its result. */
  transform<R>(spec: OperatorSpec): SingleOutputStreamOperator<R>
  executeAsync(jobName: string): Promise<JobClient>
}

// The subclasses are here too: they extend DataStream, and DataStream creates them.

export class DataStream<T> {
  protected readonly pipeline: Pipeline
  protected readonly transformation: Transformation

  constructor(pipeline: Pipeline, transformation: Transformation) {
    this.pipeline = pipeline
    this.transformation = transformation
  }

  /** For the rest of this folder. Users get only the class's type, so they do not see it. */
  static partsOf<U>(stream: DataStream<U>): { pipeline: Pipeline; transformation: Transformation } {
    return { pipeline: stream.pipeline, transformation: stream.transformation }
  }

  map<R>(map: MapFunction<T, R>): SingleOutputStreamOperator<R> {
    return this.transform('Map', { kind: 'map', functions: [userFunction('map', map)] })
  }

  flatMap<R>(flatMap: FlatMapFunction<T, R>): SingleOutputStreamOperator<R> {
    const functions = [userFunction<never>('flatMap', flatMap)]
    return this.transform('Flat Map', { kind: 'flatMap', functions })
  }

  filter<S extends T>(
    keep: (record: T, context: RuntimeContext) => record is S,
  ): SingleOutputStreamOperator<S>
  filter(keep: MapFunction<T, unknown>): SingleOutputStreamOperator<T>
  filter(keep: unknown): SingleOutputStreamOperator<T> {
    return this.transform('Filter', { kind: 'filter', predicate: userFunction('filter', keep) })
  }

  process<R>(
    process: ProcessElement<T, R, ProcessContext> | ProcessFunction<T, R>,
  ): SingleOutputStreamOperator<R> {
    return this.transform('Process', { kind: 'process', function: processFunction(process) })
  }

  keyBy<K extends Key>(key: (record: T) => K): KeyedStream<T, K>
  keyBy<F extends KeyField<T>>(field: F): KeyedStream<T, T[F]>
  keyBy(key: unknown, ...more: unknown[]): KeyedStream<T, unknown> {
    nothingMore(
      more,
      'keyBy takes one key. For several fields, write keyBy((row) => [row.a, row.b]).',
    )
    return this.#keyed(keySelector(key))
  }

  /** Windows over the whole stream, at parallelism 1. */
  windowAll(assigner: WindowAssigner): WindowedStream<T, null> {
    const { pipeline, transformation: input } = this.#keyed(null)
    return new WindowedStream({ pipeline, input, assigner, nonParallel: true })
  }

  countWindowAll(size: number, slide?: number): WindowedStream<T, null> {
    const { pipeline, transformation: input } = this.#keyed(null)
    return countWindow({ pipeline, input, nonParallel: true }, size, slide)
  }

  /** Pairs the records that share a key and a window. */
  join<U>(other: DataStream<U>): JoinedStreams<T, U> {
    return joinedStreams(this.pipeline, [this.transformation, this.transformationOf(other)], 'join')
  }

  /** As `join`, but its function gets all the records of both sides at once. */
  coGroup<U>(other: DataStream<U>): JoinedStreams<T, U, 'coGroup'> {
    const inputs = [this.transformation, this.transformationOf(other)] as const
    return joinedStreams(this.pipeline, inputs, 'coGroup')
  }

  union(...others: DataStream<T>[]): DataStream<T> {
    const inputs = [this, ...others].map((stream) => this.transformationOf(stream))
    return new DataStream(this.pipeline, { kind: 'union', id: this.pipeline.nextId(), inputs })
  }

  connect<B, K>(
    this: KeyedStream<T, K>,
    other: BroadcastStream<B>,
  ): BroadcastConnectedStream<T, B, K>
  connect<B>(other: BroadcastStream<B>): BroadcastConnectedStream<T, B>
  connect<U, K>(this: KeyedStream<T, K>, other: KeyedStream<U, K>): ConnectedStreams<T, U, K>
  connect<U>(other: DataStream<U>): ConnectedStreams<T, U>
  connect(other: DataStream<unknown> | BroadcastStream<unknown>): unknown {
    if (other instanceof BroadcastStream) {
      const both = [this.transformation, this.transformationOf(other.stream)] as const
      return new BroadcastConnectedStream(this.pipeline, both, other.stateNames)
    }
    const inputs = [this.transformation, this.transformationOf(other)] as const
    return new ConnectedStreams(this.pipeline, inputs)
  }

  /** To the subtask of the same index. Both operators need the same parallelism. */
  forward(): DataStream<T> {
    return this.#partitioned('FORWARD')
  }

  /** To every subtask in turn. */
  rebalance(): DataStream<T> {
    return this.#partitioned('REBALANCE')
  }

  /** To each of a few subtasks in turn, which keeps failover regions apart. */
  rescale(): DataStream<T> {
    return this.#partitioned('RESCALE')
  }

  /** To a random subtask. */
  shuffle(): DataStream<T> {
    return this.#partitioned('SHUFFLE')
  }

  /** A copy to every subtask. */
  broadcast(): DataStream<T>
  /** To fill the broadcast states of these names, in the operator that it is connected to. */
  broadcast(stateName: string, ...more: string[]): BroadcastStream<T>
  broadcast(...stateNames: string[]): unknown {
    for (const name of stateNames) someText("A broadcast state's name", name)
    const copies = this.#partitioned('BROADCAST')
    return stateNames.length === 0 ? copies : new BroadcastStream(copies, stateNames)
  }

  /** To the first subtask. */
  global(): DataStream<T> {
    return this.#partitioned('GLOBAL')
  }

  /** Starts a loop: the result has this stream's records, and those given to its `closeWith`. */
  iterate(): IterativeStream<T> {
    const id = this.pipeline.nextId()
    const inputs = [this.transformation] as const
    return new IterativeStream(this.pipeline, { kind: 'feedback', id, inputs, feedback: [] })
  }

  assignTimestampsAndWatermarks(strategy: WatermarkStrategy<T>): SingleOutputStreamOperator<T> {
    return this.pipeline.transform({
      name: 'Timestamps/Watermarks',
      operator: { kind: 'watermarks', strategy: checkedWatermarks(strategy) },
      inputs: [this.transformation],
      // Redistributing the records first would put them out of order.
      parallelism: parallelismOf(this.transformation),
    })
  }

  print(label?: string): DataStreamSink {
    if (label === undefined) return this.#sink('Print to Std. Out', { kind: 'print' })
    return this.#sink('Print to Std. Out', { kind: 'print', label: someText('The label', label) })
  }

  /** Calls `action` for each record, at least once, and waits for any promise that it returns. */
  addSink(action: MapFunction<T, unknown>): DataStreamSink {
    return this.#sink('Unnamed', { kind: 'forEach', action: waitingFunction('addSink', action) })
  }

  sinkTo<Committable = never>(sink: Sink<T, Committable> | BuiltInSink<T>): DataStreamSink {
    const methods = 'builtIn' in Object(sink) ? [] : ['createWriter']
    const checked = withWaitingMethods<AnySink>('The sink', sink, ...methods)
    return this.#sink('Sink', { kind: 'writer', sink: checked })
  }

  /** Runs the job and yields this stream's records. Leaving the loop early cancels the job. */
  executeAndCollect(jobName = 'DataStream Collect'): AsyncGenerator<T, void, undefined> {
    this.#sink('Data stream collect sink', { kind: 'collect' }, true).uid(COLLECT_UID)
    return collectResults(this.pipeline.executeAsync(jobName))
  }

  protected transform<R>(
    name: string,
    operator: OperatorDescriptor,
  ): SingleOutputStreamOperator<R> {
    return this.pipeline.transform({ name, operator, inputs: [this.transformation] })
  }

  protected transformationOf<U>(stream: DataStream<U>): Transformation {
    if (stream instanceof DataStream && stream.pipeline === this.pipeline) {
      return stream.transformation
    }
    throw new InvalidInputError('Only streams of one environment can be combined.')
  }

  #sink(name: string, operator: OperatorDescriptor, nonParallel = false): DataStreamSink {
    const inputs = [this.transformation]
    return new DataStreamSink(addOperator(this.pipeline, { name, operator, inputs, nonParallel }))
  }

  #partitioned(strategy: Exclude<Partitioning['strategy'], 'HASH'>): DataStream<T> {
    if (this instanceof KeyedStream) {
      throw new InvalidInputError(
        'Cannot override partitioning for KeyedStream.',
        'java.lang.UnsupportedOperationException',
      )
    }
    return new DataStream(
      this.pipeline,
      partitioned(this.pipeline, this.transformation, { strategy }),
    )
  }

  #keyed(selector: KeySelector): KeyedStream<T, unknown> {
    const byKey = { strategy: 'HASH', keySelector: selector } as const
    return new KeyedStream(this.pipeline, partitioned(this.pipeline, this.transformation, byKey))
  }
}

/** The output of one operator, with that operator's settings. */
export class SingleOutputStreamOperator<T> extends DataStream<T> {
  declare protected readonly transformation: OperatorTransformation

  get #operator(): ConfigurableOperator {
    return new ConfigurableOperator(this.transformation)
  }

  name(name: string): this {
    this.#operator.name(name)
    return this
  }

  setDescription(description: string): this {
    this.#operator.setDescription(description)
    return this
  }

  /** Fixes the operator's id, so that its state is found again after the job has changed. */
  uid(uid: string): this {
    this.#operator.uid(uid)
    return this
  }

  /** Declares all the named states of its function, so that `flinklet check` can prove a restore. */
  states(states: StateDeclarations): this {
    this.#operator.states(states)
    return this
  }

  /** A second id to restore from: that of an operator which had no `uid`. */
  setUidHash(hash: string): this {
    this.#operator.setUidHash(hash)
    return this
  }

  setParallelism(parallelism: number): this {
    this.#operator.setParallelism(parallelism)
    return this
  }

  /** The number of key groups. It cannot change once there is state. */
  setMaxParallelism(maxParallelism: number): this {
    this.#operator.setMaxParallelism(maxParallelism)
    return this
  }

  slotSharingGroup(group: string): this {
    this.#operator.slotSharingGroup(group)
    return this
  }

  startNewChain(): this {
    this.transformation.settings.chainingStrategy = 'HEAD'
    return this
  }

  disableChaining(): this {
    this.#operator.disableChaining()
    return this
  }

  getSideOutput<S>(tag: OutputTag<S>): DataStream<S> {
    return new DataStream(this.pipeline, {
      kind: 'sideOutput',
      id: this.pipeline.nextId(),
      inputs: [this.transformation],
      tag: someText("The output tag's id", tag?.id),
    })
  }
}

/** Its functions are given the current key and that key's state. */
export interface KeyedStream<T, K> {
  map<R>(map: MapFunction<T, R, KeyedContext<K>>): SingleOutputStreamOperator<R>
  flatMap<R>(flatMap: FlatMapFunction<T, R, KeyedContext<K>>): SingleOutputStreamOperator<R>
  filter<S extends T>(
    keep: (record: T, context: KeyedContext<K>) => record is S,
  ): SingleOutputStreamOperator<S>
  filter(keep: MapFunction<T, unknown, KeyedContext<K>>): SingleOutputStreamOperator<T>
}

// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: the interface only retypes inherited methods
export class KeyedStream<T, K> extends DataStream<T> {
  override process<R>(
    process: ProcessElement<T, R, KeyedProcessContext<K>> | KeyedProcessFunction<K, T, R>,
  ): SingleOutputStreamOperator<R> {
    return this.transform('KeyedProcess', { kind: 'process', function: processFunction(process) })
  }

  /** Emits the key's running result for each record; in BATCH, only the last one. */
  reduce(reduce: ReduceFunction<T>): SingleOutputStreamOperator<T> {
    const reduction: Reduction = { kind: 'reduce', reduce: userFunction('reduce', reduce) }
    return this.transform('Keyed Reduce', { kind: 'reduce', reduction })
  }

  /** Like `min` and `max`, it keeps the other fields of the key's first record. */
  sum(...field: FieldArgument<T, Summable>): SingleOutputStreamOperator<T> {
    return this.#aggregate(fieldReduction('sum', field))
  }

  min(...field: FieldArgument<T, Comparable>): SingleOutputStreamOperator<T> {
    return this.#aggregate(fieldReduction('min', field))
  }

  max(...field: FieldArgument<T, Comparable>): SingleOutputStreamOperator<T> {
    return this.#aggregate(fieldReduction('max', field))
  }

  /** The whole record that has the lowest value; of equals, the first. */
  minBy(...field: FieldArgument<T, Comparable>): SingleOutputStreamOperator<T> {
    return this.#aggregate(fieldReduction('minBy', field))
  }

  maxBy(...field: FieldArgument<T, Comparable>): SingleOutputStreamOperator<T> {
    return this.#aggregate(fieldReduction('maxBy', field))
  }

  window(assigner: WindowAssigner): WindowedStream<T, K> {
    const { pipeline, transformation: input } = this
    return new WindowedStream({ pipeline, input, assigner, nonParallel: false })
  }

  /** Fires for every `size` records of a key; with `slide`, for every so many, on the last `size`. */
  countWindow(size: number, slide?: number): WindowedStream<T, K> {
    const { pipeline, transformation: input } = this
    return countWindow({ pipeline, input, nonParallel: false }, size, slide)
  }

  /** Pairs the records that share a key and lie close in event time. */
  intervalJoin<U>(other: KeyedStream<U, K>): IntervalJoin<T, U, K> {
    return intervalJoin(this.pipeline, [this.transformation, this.transformationOf(other)])
  }

  #aggregate(reduction: Reduction): SingleOutputStreamOperator<T> {
    return this.transform('Keyed Aggregation', { kind: 'reduce', reduction })
  }
}

export class IterativeStream<T> extends DataStream<T> {
  declare protected readonly transformation: FeedbackTransformation

  /** Sends `feedback` round again. The loop ends when its input has, and no record is left in it. */
  closeWith(feedback: DataStream<T>): DataStream<T> {
    const tail = this.transformationOf(feedback)
    const ancestors = new Set([tail])
    for (const ancestor of ancestors) for (const input of ancestor.inputs) ancestors.add(input)
    if (!ancestors.has(this.transformation)) {
      throw new InvalidInputError(
        'Cannot close an iteration with a feedback DataStream that does not originate from said iteration.',
        'java.lang.UnsupportedOperationException',
      )
    }
    const [original, fedBack] = [this.transformation, tail].map(parallelismOf)
    if (original !== fedBack) {
      throw new InvalidInputError(
        `Parallelism of the feedback stream must match the parallelism of the original stream. Parallelism of original stream: ${original}; parallelism of feedback stream: ${fedBack}. Parallelism can be modified using DataStream#setParallelism() method`,
        'java.lang.UnsupportedOperationException',
      )
    }
    this.transformation.feedback.push(tail)
    return feedback
  }
}
