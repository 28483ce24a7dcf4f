import type { Clock } from '../core/clock.js'
import { assertJobTransition, JOB_STATUSES, type JobStatus } from '../core/states.js'

const STATUS_HISTORY_SIZE = 256

const NEVER = Object.fromEntries(JOB_STATUSES.map((status) => [status, 0]))

export function emptyJobTimestamps(): Record<JobStatus, number> {
  return { ...NEVER } as Record<JobStatus, number>
}

/** A job's status and its past. It outlives the ExecutionGraphs of a job that is rescaled. */
export class JobStatusTracker {
  readonly timestamps = emptyJobTimestamps()
  readonly history: { readonly status: JobStatus; readonly timestamp: number }[] = []
  readonly #clock: Clock
  readonly #listeners: ((status: JobStatus) => void)[] = []
  #current: JobStatus = 'INITIALIZING'

  constructor(clock: Clock) {
    this.#clock = clock
    this.#record()
  }

  get current(): JobStatus {
    return this.#current
  }

  /** Whether the job is past its start and is neither ending nor ended. */
  get isActive(): boolean {
    const status = this.#current
    return status === 'CREATED' || status === 'RUNNING' || status === 'RESTARTING'
  }

  /** The latest to register hears first: those that archive the job registered earliest. */
  registerListener(listener: (status: JobStatus) => void): void {
    this.#listeners.unshift(listener)
  }

  transition(to: JobStatus): void {
    assertJobTransition(this.#current, to)
    this.#current = to
    this.#record()
    for (const listener of this.#listeners) listener(to)
  }

  #record(): void {
    const timestamp = this.#clock.now()
    this.timestamps[this.#current] = timestamp
    if (this.history.push({ status: this.#current, timestamp }) > STATUS_HISTORY_SIZE)
      this.history.shift()
  }
}
