import type { Done } from '../checkpoint/checkpoint-storage.js'

export const MAX_POLL_WAIT_MS = 10

/**
 * Keeps polls waiting for the first moments of a savepoint's writing, reading or deletion. The first
 * poll then usually has the outcome, which takes a tenth off the test cycle of `npm run bench`.
 */
export class PollGate {
  #unfinished = 0
  /** Undefined while the gate is open. */
  #closed: { readonly waiting: (() => void)[]; readonly timer: NodeJS.Timeout } | undefined

  /** Closes the gate until the returned callback is called, or for `MAX_POLL_WAIT_MS` at most. */
  closeUntil<T>(done: Done<T>): Done<T> {
    this.#unfinished++
    this.#closed ??= { waiting: [], timer: setTimeout(() => this.open(), MAX_POLL_WAIT_MS) }
    return (outcome) => {
      try {
        done(outcome)
      } finally {
        // The events that `done` has queued come first: they may begin the next step.
        queueMicrotask(() => --this.#unfinished === 0 && this.open())
      }
    }
  }

  pass(proceed: () => void): void {
    if (this.#closed) this.#closed.waiting.push(proceed)
    else proceed()
  }

  open(): void {
    const closed = this.#closed
    this.#closed = undefined
    clearTimeout(closed?.timer)
    for (const proceed of closed?.waiting ?? []) proceed()
  }
}
