import type { Outcome } from '../checkpoint/checkpoint-storage.js'
import type { Clock } from '../core/clock.js'
import { completionException, type SerializedThrowable, toThrowable } from '../core/errors.js'

export type OperationResult<T> =
  | { readonly status: 'IN_PROGRESS' }
  | { readonly status: 'COMPLETED'; readonly value: T }
  | { readonly status: 'FAILED'; readonly failure: SerializedThrowable }

const IN_PROGRESS = { status: 'IN_PROGRESS' } as const

export interface Operation<T> {
  result: OperationResult<T>
}

/** Flink's asynchronous operations: each is started once, and its result is kept for a while. */
export class OperationCache<T> {
  readonly #operations = new Map<string, Operation<T>>()
  readonly #clock: Clock
  readonly #keepMs: number
  readonly #wrap: (failure: SerializedThrowable) => SerializedThrowable

  constructor(clock: Clock, keepMs: number, wrap = completionException) {
    this.#clock = clock
    this.#keepMs = keepMs
    this.#wrap = wrap
  }

  get(key: string): OperationResult<T> | undefined {
    return this.#operations.get(key)?.result
  }

  /** Does nothing if the key is known. What `run` throws is its failure. */
  start(
    key: string,
    run: (done: (outcome: Outcome<T>) => void, operation: Operation<T>) => void,
  ): void {
    if (this.#operations.has(key)) return
    const operation: Operation<T> = { result: IN_PROGRESS }
    this.#operations.set(key, operation)
    const done = (outcome: Outcome<T>): void => {
      operation.result =
        'value' in outcome
          ? { status: 'COMPLETED', value: outcome.value }
          : { status: 'FAILED', failure: this.#wrap(outcome.failure) }
      this.#forgetLater(key)
    }
    try {
      run(done, operation)
    } catch (error) {
      done({ failure: toThrowable(error) })
    }
  }

  // Apart from `start`, whose closure would keep the whole job in memory.
  #forgetLater(key: string): void {
    this.#clock.after(this.#keepMs, () => this.#operations.delete(key))
  }
}
