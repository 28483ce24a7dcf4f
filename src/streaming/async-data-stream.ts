import { MAX_TIMER_MS, refuse, wholeNumber } from '../core/arguments.js'
import { copyable, waitingFunction, withWaitingMethods } from './arguments.js'
import type { AsyncFunction, AsyncInvoke } from './async-functions.js'
import { DataStream, type SingleOutputStreamOperator } from './data-stream.js'
import type { AsyncDescriptor } from './program.js'

/** `capacity` is how many records a subtask may have under way at once. Default: 100. */
type Wait = <T, R>(
  stream: DataStream<T>,
  call: AsyncInvoke<T, R> | AsyncFunction<T, R>,
  timeoutMs: number,
  capacity?: number,
) => SingleOutputStreamOperator<R>

const DEFAULT_CAPACITY = 100

function asyncFunction(call: unknown): AsyncDescriptor['function'] {
  const what = 'The async function'
  return typeof call === 'function'
    ? { asyncInvoke: waitingFunction(what, call) }
    : copyable(withWaitingMethods(what, call, 'asyncInvoke'))
}

function waiting(ordered: boolean): Wait {
  return (stream, call, timeoutMs, capacity = DEFAULT_CAPACITY) => {
    if (!(stream instanceof DataStream)) refuse('The input of async I/O', 'a stream', stream)
    const { pipeline, transformation } = DataStream.partsOf(stream)
    const operator: AsyncDescriptor = {
      kind: 'async',
      function: asyncFunction(call),
      ordered,
      timeoutMs: wholeNumber('The timeout in milliseconds', timeoutMs, 1, MAX_TIMER_MS),
      capacity: wholeNumber('The capacity', capacity, 1),
    }
    return pipeline.transform({ name: 'async wait operator', operator, inputs: [transformation] })
  }
}

export const AsyncDataStream: {
  /** Results leave in the order in which their records came. */
  readonly orderedWait: Wait
  /** Results leave as they arrive. */
  readonly unorderedWait: Wait
} = { orderedWait: waiting(true), unorderedWait: waiting(false) }
