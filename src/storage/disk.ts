import type { Done, Outcome } from '../checkpoint/checkpoint-storage.js'
import { at, messageOf, toThrowable } from '../core/errors.js'
import { type Io, type Result, runLater, runNow, together } from '../core/io.js'
import type { Logger } from '../core/logger.js'

interface Request {
  readonly work: Io<unknown>
  readonly done: Done<never>
  readonly holdsAnswers: boolean
}

/** In an order that is safe to cut short anywhere. */
const PHASES = ['snapshot', 'record', 'discard'] as const
type Phase = (typeof PHASES)[number]

interface DiskOptions {
  /** For a manual clock: time stands still anyway, and a run must not depend on the disk's speed. */
  readonly waitsInPlace: boolean
  readonly logger: Logger
}

/**
 * Runs all the work of the storage ports. What is asked for while the disk is busy makes the next
 * batch, which shares its syncs. Work under one key, such as a job's id, is done in the order asked.
 */
export class Disk {
  readonly waitsInPlace: boolean
  readonly #logger: Logger
  /** The first request of each key may be under way. */
  readonly #queues = new Map<string, Request[]>()
  readonly #postponed = new Map(PHASES.map((phase) => [phase, new Map<string, Io<unknown>>()]))
  #waiters: { isOver(): boolean; proceed(): void }[] = []
  #working = false

  constructor({ waitsInPlace, logger }: DiskOptions) {
    this.waitsInPlace = waitsInPlace
    this.#logger = logger
  }

  /** @param holdsAnswers The control plane shows its effect already; see `whenShown`. */
  run<T>(key: string, work: Io<T>, done: Done<T>, { holdsAnswers = false } = {}): void {
    if (this.waitsInPlace) {
      this.flush()
      done(outcomeOf(at(runNow(together([work])), 0)))
      return
    }
    const queue = this.#queues.get(key) ?? []
    queue.push({ work, done, holdsAnswers })
    this.#queues.set(key, queue)
    if (this.#working) return
    this.#working = true
    queueMicrotask(() => void this.#work())
  }

  /**
   * With `waitsInPlace`: work that waits for `flush`, and that later work of its name replaces. An
   * advance over 600 checkpoints then takes less than a tenth of the time.
   */
  postpone(phase: Phase, name: string, work: Io<unknown>): void {
    this.#postponed.get(phase)?.set(name, work)
  }

  isPostponed(phase: Phase, name: string): boolean {
    return this.#postponed.get(phase)?.has(name) ?? false
  }

  cancel(phase: Phase, name: string): void {
    this.#postponed.get(phase)?.delete(name)
  }

  /** After a failure nothing is discarded: it may be all that a job has on disk. */
  flush(): void {
    let failed = false
    for (const [phase, postponed] of this.#postponed) {
      if (postponed.size === 0) continue
      const work = failed && phase === 'discard' ? [] : [...postponed.values()]
      postponed.clear()
      for (const result of runNow(together(work))) {
        if ('value' in result) continue
        failed = true
        this.#logger.error({ err: result.error }, messageOf(result.error))
      }
    }
  }

  /** Calls back once all that an answer could show is on disk: of one key, or else of any. */
  whenShown(key: string | undefined, proceed: () => void): void {
    const holds = (name: string): boolean =>
      this.#queues.get(name)?.some(({ holdsAnswers }) => holdsAnswers) ?? false
    const keys = (key === undefined ? [...this.#queues.keys()] : [key]).filter(holds)
    this.#when(() => !keys.some(holds), proceed)
  }

  whenIdle(proceed: () => void): void {
    this.#when(() => this.#queues.size === 0, proceed)
  }

  #when(isOver: () => boolean, proceed: () => void): void {
    this.flush()
    if (isOver()) proceed()
    else this.#waiters.push({ isOver, proceed })
  }

  async #work(): Promise<void> {
    while (this.#queues.size > 0) {
      const batch = [...this.#queues]
      const results = await runLater(together(batch.map(([, queue]) => at(queue, 0).work)))
      for (const [index, [key, queue]] of batch.entries()) {
        this.#guard(() => at(queue, 0).done(outcomeOf(at(results, index)) as Outcome<never>))
        queue.shift()
        if (queue.length === 0) this.#queues.delete(key)
      }
      for (const waiter of this.#waiters.splice(0)) {
        if (waiter.isOver()) this.#guard(waiter.proceed)
        else this.#waiters.push(waiter)
      }
    }
    this.#working = false
  }

  #guard(action: () => void): void {
    try {
      action()
    } catch (err) {
      this.#logger.error({ err }, 'Unexpected error after a write')
    }
  }
}

function outcomeOf<T>(result: Result<T>): Outcome<T> {
  return 'value' in result ? result : { failure: toThrowable(result.error) }
}
