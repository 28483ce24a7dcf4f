import { someText, wholeNumber } from '../core/arguments.js'
import { InvalidInputError } from '../core/errors.js'
import { userFunction } from './arguments.js'
import type { Pipeline, SingleOutputStreamOperator } from './data-stream.js'
import { type KeyField, keySelector } from './fields.js'
import type { CoGroupFunction, JoinFunction, ProcessJoinFunction } from './join-functions.js'
import type { IntervalJoinDescriptor, KeySelector, WindowAssigner, WindowJoin } from './program.js'
import type { Key } from './state.js'
import {
  addOperator,
  isKeyed,
  parallelismOf,
  partitioned,
  type Transformation,
} from './transformation.js'
import type { AnyTrigger } from './triggers.js'
import { type TagFor, WindowedStream } from './windowed-stream.js'

type Inputs = readonly [left: Transformation, right: Transformation]
type Kind = WindowJoin['kind']

/** What `join` and `coGroup` return. Each step of the chain offers only the next. */
export interface JoinedStreams<A, B, Of extends Kind = 'join'> {
  where<K extends Key>(key: (left: A) => K): JoinWhere<A, B, K, Of>
  where<F extends KeyField<A>>(field: F): JoinWhere<A, B, A[F], Of>
}

interface JoinWhere<A, B, K, Of extends Kind> {
  equalTo(key: ((right: B) => K) | KeyField<B>): {
    window(assigner: WindowAssigner): JoinWindow<A, B, K, Of>
  }
}

interface JoinWindow<A, B, K, Of extends Kind> {
  trigger(trigger: AnyTrigger<A | B>): this
  allowedLateness(latenessMs: number): this
  apply<R>(
    apply: Of extends 'join' ? JoinFunction<A, B, K, R> : CoGroupFunction<A, B, K, R>,
  ): SingleOutputStreamOperator<R>
}

export function joinedStreams<A, B, Of extends Kind>(
  pipeline: Pipeline,
  inputs: Inputs,
  kind: Of,
): JoinedStreams<A, B, Of> {
  const where = (left: unknown): JoinWhere<A, B, unknown, Of> => ({
    equalTo: (right) => ({
      window(assigner) {
        const input = keyedUnion(pipeline, inputs, [keySelector(left), keySelector(right)])
        return joinWindow(
          new WindowedStream({ pipeline, input, assigner, nonParallel: false }),
          kind,
        )
      },
    }),
  })
  return { where } as JoinedStreams<A, B, Of>
}

/** As in Flink, a Map marks each side's records, and one window takes both. */
function keyedUnion(
  pipeline: Pipeline,
  inputs: Inputs,
  keys: readonly [KeySelector, KeySelector],
): Transformation {
  const marked = ([0, 1] as const).map((side) => {
    const operator = { kind: 'joinSide', side, key: keys[side] } as const
    const parallelism = parallelismOf(inputs[side])
    return addOperator(pipeline, { name: 'Map', operator, inputs: [inputs[side]], parallelism })
  })
  const union: Transformation = { kind: 'union', id: pipeline.nextId(), inputs: marked }
  return partitioned(pipeline, union, { strategy: 'HASH', keySelector: 0 })
}

function joinWindow<A, B, Of extends Kind>(
  windowed: WindowedStream<unknown, unknown>,
  kind: Of,
): JoinWindow<A, B, unknown, Of> {
  return {
    trigger(trigger) {
      windowed.trigger(trigger as AnyTrigger)
      return this
    },
    allowedLateness(latenessMs) {
      windowed.allowedLateness(latenessMs)
      return this
    },
    apply: (apply) =>
      WindowedStream.joined(windowed, { kind, apply: userFunction<never>('apply', apply) }),
  }
}

export interface IntervalJoin<A, B, K> {
  /** Pairs records where `left + lowerBoundMs <= right <= left + upperBoundMs`, by their timestamps. */
  between(lowerBoundMs: number, upperBoundMs: number): IntervalJoined<A, B, K>
}

export function intervalJoin<A, B, K>(pipeline: Pipeline, inputs: Inputs): IntervalJoin<A, B, K> {
  if (!inputs.every(isKeyed)) {
    throw new InvalidInputError('An interval join needs two keyed streams. Call keyBy on both.')
  }
  return { between: (...bounds) => new IntervalJoined(pipeline, inputs, bounds) }
}

export class IntervalJoined<A, B, K> {
  readonly #pipeline: Pipeline
  readonly #inputs: Inputs
  readonly #bounds: readonly [lower: number, upper: number]
  #settings: Omit<IntervalJoinDescriptor, 'kind' | 'process'>

  constructor(pipeline: Pipeline, inputs: Inputs, [lower, upper]: readonly [number, number]) {
    this.#pipeline = pipeline
    this.#inputs = inputs
    this.#bounds = [lower, upper]
    this.#settings = {
      lowerBoundMs: wholeNumber('The lower bound in milliseconds', lower),
      upperBoundMs: wholeNumber('The upper bound in milliseconds', upper),
    }
  }

  lowerBoundExclusive(): this {
    return this.#set({ lowerBoundMs: this.#bounds[0] + 1 })
  }

  upperBoundExclusive(): this {
    return this.#set({ upperBoundMs: this.#bounds[1] - 1 })
  }

  sideOutputLeftLateData(tag: TagFor<A>): this {
    return this.#set({ leftLateDataTag: someText("The output tag's id", tag?.id) })
  }

  sideOutputRightLateData(tag: TagFor<B>): this {
    return this.#set({ rightLateDataTag: someText("The output tag's id", tag?.id) })
  }

  process<R>(process: ProcessJoinFunction<A, B, K, R>): SingleOutputStreamOperator<R> {
    if (this.#settings.lowerBoundMs > this.#settings.upperBoundMs) {
      throw new InvalidInputError('lowerBound <= upperBound must be fulfilled')
    }
    return this.#pipeline.transform({
      name: 'Interval Join',
      operator: {
        kind: 'intervalJoin',
        ...this.#settings,
        process: userFunction('process', process),
      },
      inputs: this.#inputs,
    })
  }

  #set(settings: Partial<IntervalJoinDescriptor>): this {
    this.#settings = { ...this.#settings, ...settings }
    return this
  }
}
