import { processObject, userFunction } from './arguments.js'
import type { Pipeline, SingleOutputStreamOperator } from './data-stream.js'
import { type KeyField, keySelector } from './fields.js'
import type {
  CoProcessFunction,
  FlatMapFunction,
  KeyedContext,
  KeyedCoProcessFunction,
  MapFunction,
  RuntimeContext,
} from './functions.js'
import type { OperatorDescriptor } from './program.js'
import type { Key } from './state.js'
import { isKeyed, partitioned, type Transformation } from './transformation.js'

/** `K` is `never` until both streams are keyed. */
type ContextFor<K> = [K] extends [never] ? RuntimeContext : KeyedContext<K>

/** Two streams into one operator, which has a function for each and one state for both. */
export class ConnectedStreams<A, B, K = never> {
  readonly #pipeline: Pipeline
  readonly #inputs: readonly [Transformation, Transformation]

  constructor(pipeline: Pipeline, inputs: readonly [Transformation, Transformation]) {
    this.#pipeline = pipeline
    this.#inputs = inputs
  }

  keyBy<L extends Key>(first: (record: A) => L, second: (record: B) => L): ConnectedStreams<A, B, L>
  keyBy<F extends KeyField<A>>(first: F, second: KeyField<B>): ConnectedStreams<A, B, A[F]>
  keyBy(first: unknown, second: unknown): unknown {
    const keyed = (input: Transformation, key: unknown): Transformation =>
      partitioned(this.#pipeline, input, { strategy: 'HASH', keySelector: keySelector(key) })
    const [a, b] = this.#inputs
    return new ConnectedStreams(this.#pipeline, [keyed(a, first), keyed(b, second)])
  }

  map<R, S = R>(
    first: MapFunction<A, R, ContextFor<K>>,
    second: MapFunction<B, S, ContextFor<K>>,
  ): SingleOutputStreamOperator<R | S> {
    const functions = [first, second].map((map) => userFunction<never>('map', map))
    return this.#transform('Co-Map', { kind: 'map', functions })
  }

  flatMap<R>(
    first: FlatMapFunction<A, R, ContextFor<K>>,
    second: FlatMapFunction<B, R, ContextFor<K>>,
  ): SingleOutputStreamOperator<R> {
    const functions = [first, second].map((flatMap) => userFunction<never>('flatMap', flatMap))
    return this.#transform('Co-Flat Map', { kind: 'flatMap', functions })
  }

  process<R>(
    process: [K] extends [never] ? CoProcessFunction<A, B, R> : KeyedCoProcessFunction<K, A, B, R>,
  ): SingleOutputStreamOperator<R> {
    const checked = processObject(process, 'processElement1', 'processElement2')
    const name = this.#inputs.every(isKeyed) ? 'Co-Keyed-Process' : 'Co-Process'
    return this.#transform(name, { kind: 'process', function: checked })
  }

  #transform<R>(name: string, operator: OperatorDescriptor): SingleOutputStreamOperator<R> {
    return this.#pipeline.transform({ name, operator, inputs: this.#inputs })
  }
}
