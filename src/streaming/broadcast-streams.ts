import { processObject } from './arguments.js'
import type { DataStream, Pipeline, SingleOutputStreamOperator } from './data-stream.js'
import type { BroadcastProcessFunction, KeyedBroadcastProcessFunction } from './functions.js'
import { isKeyed, type Transformation } from './transformation.js'

/** A stream that fills broadcast state. All that it is good for is another stream's `connect`. */
export class BroadcastStream<B> {
  readonly stream: DataStream<B>
  readonly stateNames: readonly string[]

  constructor(stream: DataStream<B>, stateNames: readonly string[]) {
    this.stream = stream
    this.stateNames = stateNames
  }
}

/** `K` is `never` unless the first stream is keyed. */
export class BroadcastConnectedStream<T, B, K = never> {
  readonly #pipeline: Pipeline
  readonly #inputs: readonly [Transformation, Transformation]
  readonly #stateNames: readonly string[]

  constructor(
    pipeline: Pipeline,
    inputs: readonly [Transformation, Transformation],
    stateNames: readonly string[],
  ) {
    this.#pipeline = pipeline
    this.#inputs = inputs
    this.#stateNames = stateNames
  }

  process<R>(
    process: [K] extends [never]
      ? BroadcastProcessFunction<T, B, R>
      : KeyedBroadcastProcessFunction<K, T, B, R>,
  ): SingleOutputStreamOperator<R> {
    const checked = processObject(process, 'processElement', 'processBroadcastElement')
    return this.#pipeline.transform({
      name: isKeyed(this.#inputs[0]) ? 'Co-Process-Broadcast-Keyed' : 'Co-Process-Broadcast',
      operator: { kind: 'process', function: checked, broadcast: this.#stateNames },
      inputs: this.#inputs,
    })
  }
}
