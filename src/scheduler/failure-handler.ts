import type { Clock } from '../core/clock.js'
import { type SerializedThrowable, throwable } from '../core/errors.js'
import type { ExceptionHistoryEntry, RootExceptionHistoryEntry } from './access-execution-graph.js'
import type { Execution } from './execution-graph.js'
import type { RestartBackoffTimeStrategy } from './restart-backoff.js'

const JOB_EXCEPTION = 'org.apache.flink.runtime.JobException'
const MAX_CONCURRENT_EXCEPTIONS = 1000

/** A job that fails the moment it restarts would, with no delay set, never let time pass. */
const MAX_INSTANT_RESTARTS = 20
const SHORTEST_RESTART_MS = 100

export interface Failure {
  readonly cause: SerializedThrowable
  /** Undefined for a global failure. */
  readonly execution?: Execution
  readonly recoverable: boolean
}

type FailureVerdict = { readonly backoffMs: number } | { readonly fatal: SerializedThrowable }

/** Asks the restart strategy about each failure, and keeps the exception history. */
export class ExecutionFailureHandler {
  readonly history: (RootExceptionHistoryEntry & { concurrent: ExceptionHistoryEntry[] })[] = []
  numRestarts = 0
  readonly #strategy: RestartBackoffTimeStrategy
  readonly #clock: Clock
  readonly #historySize: number
  #restartAt = Number.NEGATIVE_INFINITY
  #instantRestarts = 0

  constructor(options: {
    strategy: RestartBackoffTimeStrategy
    clock: Clock
    historySize: number
  }) {
    this.#strategy = options.strategy
    this.#clock = options.clock
    this.#historySize = options.historySize
  }

  /** @param shownCause What an unrecoverable failure is put down to, if not its own cause. */
  handle(failure: Failure, shownCause?: SerializedThrowable): FailureVerdict {
    if (!failure.recoverable)
      return this.#giveUp('The failure is not recoverable', failure, shownCause)
    const now = this.#clock.now()
    const { isNewAttempt, backoffMs } = this.#strategy.notifyFailure(now)
    if (backoffMs === undefined)
      return this.#giveUp(`Recovery is suppressed by ${this.#strategy.describe()}`, failure)
    const entry = historyEntry(failure, now)
    const concurrent = this.history.at(-1)?.concurrent
    if (isNewAttempt) {
      this.numRestarts++
      this.#addRoot(entry, [])
    } else if (concurrent && concurrent.length < MAX_CONCURRENT_EXCEPTIONS) {
      concurrent.push(entry)
    }
    return { backoffMs: this.#paced(backoffMs, now) }
  }

  #paced(backoffMs: number, now: number): number {
    this.#instantRestarts = now === this.#restartAt ? this.#instantRestarts + 1 : 0
    const floorMs = this.#clock.kind === 'real' ? 1 : 0
    const spinning = this.#instantRestarts > MAX_INSTANT_RESTARTS
    const pacedMs = Math.max(backoffMs, spinning ? SHORTEST_RESTART_MS : floorMs)
    this.#restartAt = now + pacedMs
    return pacedMs
  }

  #giveUp(message: string, failure: Failure, cause = failure.cause): FailureVerdict {
    const fatal = throwable(JOB_EXCEPTION, message, cause)
    const timestamp = this.#clock.now()
    const concurrent = failure.execution ? [historyEntry(failure, timestamp)] : []
    this.#addRoot({ failure: fatal, timestamp }, concurrent)
    return { fatal }
  }

  #addRoot(entry: ExceptionHistoryEntry, concurrent: ExceptionHistoryEntry[]): void {
    if (this.history.push({ ...entry, concurrent }) > this.#historySize) this.history.shift()
  }
}

function historyEntry({ cause, execution }: Failure, timestamp: number): ExceptionHistoryEntry {
  if (!execution) return { failure: cause, timestamp }
  const taskName = `${execution.taskName} - execution #${execution.attemptNumber}`
  return { failure: cause, timestamp, taskName, location: execution.location }
}
