import { someText, wholeNumber } from '../core/arguments.js'
import { InvalidInputError } from '../core/errors.js'
import { userFunction, withMethods } from './arguments.js'
import type { Pipeline, SingleOutputStreamOperator } from './data-stream.js'
import { type Comparable, type FieldArgument, fieldReduction, type Summable } from './fields.js'
import type {
  AggregateFunction,
  MapFunction,
  ProcessElement,
  ReduceFunction,
  WindowContext,
} from './functions.js'
import type { WindowAssigner, WindowContents, WindowDescriptor, WindowJoin } from './program.js'
import type { Transformation } from './transformation.js'
import { type AnyTrigger, CountTrigger, checkedTrigger, PurgingTrigger } from './triggers.js'
import { describeAssigner, GlobalWindows } from './windows.js'

/** An `OutputTag` that takes `T`. Unlike that, it lets a stream stand for one of a wider type. */
export interface TagFor<T> {
  readonly id: string
  carries?(record: T): unknown
}

interface Windowing {
  readonly pipeline: Pipeline
  readonly input: Transformation
  readonly assigner: WindowAssigner
  readonly nonParallel: boolean
  readonly keepsLast?: number
}

const FUNCTION_NAMES: Readonly<Record<WindowContents['kind'], string>> = {
  reduce: 'ReduceFunction',
  aggregate: 'AggregateFunction',
  list: 'ProcessWindowFunction',
  sum: 'SumAggregator',
  min: 'ComparableAggregator',
  max: 'ComparableAggregator',
  minBy: 'ComparableAggregator',
  maxBy: 'ComparableAggregator',
}

export class WindowedStream<T, K> {
  readonly #windowing: Windowing
  #allowedLatenessMs: number | undefined
  #lateDataTag: string | undefined
  #trigger: AnyTrigger | undefined

  constructor(windowing: Windowing) {
    if (!['tumbling', 'sliding', 'session', 'global'].includes(windowing.assigner?.kind)) {
      throw new InvalidInputError(
        'A window needs an assigner, such as TumblingEventTimeWindows.of(60_000).',
      )
    }
    this.#windowing = windowing
    if (windowing.assigner.kind === 'global') this.#trigger = { builtIn: 'NeverTrigger' }
  }

  /** For the rest of this folder. Users get only the class's type, so they do not see it. */
  static joined<R>(
    windowed: WindowedStream<unknown, unknown>,
    join: WindowJoin,
  ): SingleOutputStreamOperator<R> {
    return windowed.#transform({ kind: 'list' }, { join })
  }

  /** It takes the place of the assigner's own trigger. */
  trigger(trigger: AnyTrigger<T>): this {
    const merging = this.#windowing.assigner.kind === 'session'
    this.#trigger = checkedTrigger(trigger as AnyTrigger, merging)
    return this
  }

  /**
   * Keeps a window this long past its end, and fires it again for each record that still comes.
   * Later ones are dropped and counted, on bounded input too.
   */
  allowedLateness(latenessMs: number): this {
    this.#allowedLatenessMs = wholeNumber('The allowed lateness in milliseconds', latenessMs, 0)
    return this
  }

  /** Records too late for all their windows go to this side output. */
  sideOutputLateData(tag: TagFor<T>): this {
    this.#lateDataTag = someText("The output tag's id", tag?.id)
    return this
  }

  /** `result` turns a window's value into the record to emit, and knows the key and the window. */
  reduce<R = T>(
    reduce: ReduceFunction<T>,
    result?: MapFunction<T, R, WindowContext<K>>,
  ): SingleOutputStreamOperator<R> {
    const contents: WindowContents = { kind: 'reduce', reduce: userFunction('reduce', reduce) }
    return this.#transform(contents, resultFunction(result))
  }

  aggregate<A, V, R = V>(
    aggregate: AggregateFunction<T, A, V>,
    result?: MapFunction<V, R, WindowContext<K>>,
  ): SingleOutputStreamOperator<R> {
    const methods = ['createAccumulator', 'add', 'getResult']
    if (this.#windowing.assigner.kind === 'session') methods.push('merge')
    const checked = withMethods<never>('The aggregate function', aggregate, ...methods)
    return this.#transform({ kind: 'aggregate', aggregate: checked }, resultFunction(result))
  }

  /** Holds every record of a window until it fires. `reduce` and `aggregate` hold one value. */
  process<R>(process: ProcessElement<T[], R, WindowContext<K>>): SingleOutputStreamOperator<R> {
    return this.#transform({ kind: 'list' }, { process: userFunction('process', process) })
  }

  sum(...field: FieldArgument<T, Summable>): SingleOutputStreamOperator<T> {
    return this.#transform(fieldReduction('sum', field))
  }

  min(...field: FieldArgument<T, Comparable>): SingleOutputStreamOperator<T> {
    return this.#transform(fieldReduction('min', field))
  }

  max(...field: FieldArgument<T, Comparable>): SingleOutputStreamOperator<T> {
    return this.#transform(fieldReduction('max', field))
  }

  minBy(...field: FieldArgument<T, Comparable>): SingleOutputStreamOperator<T> {
    return this.#transform(fieldReduction('minBy', field))
  }

  maxBy(...field: FieldArgument<T, Comparable>): SingleOutputStreamOperator<T> {
    return this.#transform(fieldReduction('maxBy', field))
  }

  #transform<R>(
    contents: WindowContents,
    output: Pick<WindowDescriptor, 'result' | 'process' | 'join'> = {},
  ): SingleOutputStreamOperator<R> {
    const { pipeline, input, assigner, nonParallel, keepsLast } = this.#windowing
    const operator: WindowDescriptor = {
      kind: 'window',
      assigner,
      contents,
      ...output,
      ...(this.#trigger && { trigger: this.#trigger }),
      ...(keepsLast !== undefined && { keepsLast }),
      allowedLatenessMs: this.#allowedLatenessMs ?? 0,
      ...(this.#allowedLatenessMs !== undefined && { dropsLateData: true }),
      ...(this.#lateDataTag !== undefined && { lateDataTag: this.#lateDataTag }),
    }
    return pipeline.transform({
      ...describeWindow(operator),
      operator,
      inputs: [input],
      nonParallel,
    })
  }
}

/** Flink's definition: a global window with a count trigger, and with an evictor if it slides. */
export function countWindow<T, K>(
  keyed: Omit<Windowing, 'assigner'>,
  size: number,
  slide: number | undefined,
): WindowedStream<T, K> {
  const windowing = { ...keyed, assigner: GlobalWindows.create() }
  const full = PurgingTrigger.of(CountTrigger.of(size))
  if (slide === undefined) return new WindowedStream<T, K>(windowing).trigger(full)
  return new WindowedStream<T, K>({ ...windowing, keepsLast: size }).trigger(CountTrigger.of(slide))
}

function describeWindow(window: WindowDescriptor): { name: string; description: string } {
  const { contents, trigger, result } = window
  const { name, details, trigger: byDefault } = describeAssigner(window.assigner)
  const parts = [
    details,
    trigger ? ('builtIn' in trigger ? trigger.builtIn : 'Trigger') : byDefault,
  ]
  if (window.keepsLast) parts.push('CountEvictor')
  parts.push(window.join ? 'CoGroupWindowFunction' : FUNCTION_NAMES[contents.kind])
  if (contents.kind !== 'list') parts.push(result ? 'WindowFunction' : 'PassThroughWindowFunction')
  return { name, description: `Window(${parts.join(', ')})` }
}

function resultFunction(result: unknown): Pick<WindowDescriptor, 'result'> {
  return result === undefined ? {} : { result: userFunction("The window's result", result) }
}
