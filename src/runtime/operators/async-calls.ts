import type { Timer } from '../../core/clock.js'
import { FlinkError, throwable } from '../../core/errors.js'
import type { AsyncContext } from '../../streaming/async-functions.js'
import type { AsyncDescriptor } from '../../streaming/program.js'
import { describeValue } from '../unrecoverable.js'
import type { Behaviour, CallsInFlight } from './behaviour.js'
import { misuse, refusePromise } from './context.js'
import { ownCopy } from './functions.js'
import type { Operator } from './operator.js'

/** One record, with the changes of time that came between it and the next. */
interface Call {
  record: unknown
  readonly timestamp: number | undefined
  /** It may leave before the records and watermarks that came earlier. */
  readonly overtakes: boolean
  results?: unknown[]
  emitted: boolean
  watermark?: number
  idle?: boolean
  next?: Call
}

/** It has no state: the chain waits for all its calls before a checkpoint. */
export function waiting(operator: Operator, descriptor: AsyncDescriptor): Behaviour {
  const own = ownCopy(descriptor.function)
  const calls = new AsyncCalls(operator, { ...descriptor, function: own })
  return {
    calls,
    open: () => own.open?.(contextOf(operator, undefined, operator.task.signal)),
    process: (record) => calls.add(record),
    dueAt: () => (calls.ready ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY),
    onTime: () => calls.emitArrived(),
    close() {
      calls.abort()
      return own.close?.()
    },
  }
}

function contextOf(
  { info, task: { accumulators } }: Operator,
  timestamp: number | undefined,
  signal: AbortSignal,
): AsyncContext {
  return { ...info, timestamp, signal, ...accumulators.byKind }
}

/**
 * A watermark leaves after all the records that came before it. In Flink no record passes one
 * either, but here one follows each record, so that would leave nothing unordered. Only a record
 * that is behind the watermark keeps its place, and so what is late does not depend on timing.
 */
class AsyncCalls implements CallsInFlight {
  readonly #operator: Operator
  readonly #descriptor: AsyncDescriptor
  readonly #running = new Map<AbortController, Timer>()
  #first: Call | undefined
  #last: Call | undefined
  /** The first that waits for room. */
  #unstarted: Call | undefined
  /** Started, and not yet emitted. */
  #started = 0
  #overtaking: Call[] = []
  #failure: { readonly error: unknown } | undefined
  #onArrival: (() => void) | undefined

  constructor(operator: Operator, descriptor: AsyncDescriptor) {
    this.#operator = operator
    this.#descriptor = descriptor
    operator.task.signal.addEventListener('abort', () => this.abort())
  }

  get empty(): boolean {
    return this.#first === undefined
  }

  get overfull(): boolean {
    return this.#unstarted !== undefined
  }

  get ready(): boolean {
    return Boolean(this.#failure ?? this.#first?.results ?? this.#overtaking[0])
  }

  async arrival(): Promise<void> {
    if (this.ready) return
    await new Promise<void>((resolve) => {
      this.#onArrival = resolve
    })
  }

  add(record: unknown): void {
    const { timestamp, currentWatermark } = this.#operator
    const late = timestamp !== undefined && timestamp <= currentWatermark
    const overtakes = !this.#descriptor.ordered && !late
    const call: Call = { record, timestamp, overtakes, emitted: false }
    if (this.#last) this.#last.next = call
    else this.#first = call
    this.#last = call
    this.#unstarted ??= call
    this.#startWaiting()
  }

  watermark(watermark: number): void {
    if (this.#last) this.#last.watermark = watermark
    else this.#operator.outputs.watermark(watermark)
  }

  setIdle(idle: boolean): void {
    if (this.#last) this.#last.idle = idle
    else this.#operator.outputs.setIdle(idle)
  }

  emitArrived(): void {
    if (this.#failure) throw this.#failure.error
    const { outputs } = this.#operator
    for (const call of this.#overtaking.splice(0)) this.#emit(call)
    for (let call = this.#first; call?.results; call = this.#first) {
      if (!call.emitted) this.#emit(call)
      if (call.watermark !== undefined) outputs.watermark(call.watermark)
      // With a record still to leave, the stream is not idle.
      if (call.idle && !call.next) outputs.setIdle(true)
      this.#first = call.next
    }
    if (!this.#first) this.#last = undefined
    this.#startWaiting()
  }

  abort(): void {
    const running = [...this.#running]
    this.#running.clear()
    for (const [controller, timer] of running) {
      timer.cancel()
      controller.abort()
    }
    this.#onArrival?.()
  }

  #emit(call: Call): void {
    call.emitted = true
    this.#started--
    for (const result of call.results?.splice(0) ?? []) {
      this.#operator.outputs.pass(result, call.timestamp)
    }
  }

  #startWaiting(): void {
    while (this.#unstarted && this.#started < this.#descriptor.capacity) {
      this.#started++
      this.#start(this.#unstarted)
      this.#unstarted = this.#unstarted.next
    }
  }

  #start(call: Call): void {
    const { function: own, timeoutMs } = this.#descriptor
    const { record } = call
    const controller = new AbortController()
    const context = contextOf(this.#operator, call.timestamp, controller.signal)
    // Of the result and the timeout, only the first counts.
    const end = (outcome: () => unknown): void => {
      const timer = this.#running.get(controller)
      if (!timer) return
      timer.cancel()
      this.#running.delete(controller)
      this.#arrive(call, outcome)
    }
    const timeOut = (): unknown => {
      const message = 'Async function call has timed out.'
      const error = new FlinkError(throwable('java.util.concurrent.TimeoutException', message))
      controller.abort(error)
      if (!own.timeout) throw error
      return own.timeout(record, context)
    }
    call.record = undefined
    this.#running.set(
      controller,
      this.#operator.task.clock.after(timeoutMs, () => end(timeOut)),
    )
    Promise.resolve(own.asyncInvoke(record, context)).then(
      (results) => end(() => results),
      (error: unknown) =>
        end(() => {
          throw error
        }),
    )
  }

  #arrive(call: Call, outcome: () => unknown): void {
    const operator = this.#operator
    try {
      const results = outcome()
      refusePromise(operator, results)
      if (!Array.isArray(results)) {
        throw misuse(
          operator,
          `got ${describeValue(results)} from its async function, which must give an array of records, such as [result] or [].`,
        )
      }
      call.results = results.map((result) => operator.outputs.isolate(result))
      if (call.overtakes) this.#overtaking.push(call)
    } catch (error) {
      this.#failure ??= { error }
    }
    if (!this.ready) return
    this.#onArrival?.()
    operator.task.wake()
  }
}
