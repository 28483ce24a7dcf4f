import type { Clock, Timer } from '../core/clock.js'
import { type Configuration, integer, option } from '../core/configuration.js'
import type { JobId } from '../core/ids.js'
import { merged } from '../core/merged.js'
import type { AccessExecutionGraph } from '../scheduler/access-execution-graph.js'
import type { JobResourceRequirements } from './job-store.js'

/** What Flink sets in the configuration of an application's cluster. */
export const APPLICATION_TARGET = { 'execution.target': 'embedded' } as const

const EXPIRATION_SECONDS = option(
  'jobstore.expiration-time',
  integer(0, Number.MAX_SAFE_INTEGER),
  3600,
)
const MAX_CAPACITY = option('jobstore.max-capacity', integer(0), Number.POSITIVE_INFINITY)

interface EndedJob {
  readonly job: AccessExecutionGraph
  /** If it ran under the adaptive scheduler. Flink goes on showing them. */
  readonly requirements?: JobResourceRequirements
}

export function endTime({ status, timestamps }: AccessExecutionGraph): number {
  return timestamps[status]
}

/** Archived jobs, until they expire or are one too many. An application's cluster keeps them all. */
export class EndedJobs {
  readonly counts = { FINISHED: 0, CANCELED: 0, FAILED: 0 }
  /** In the order in which they ended. */
  readonly #jobs = new Map<JobId, EndedJob & { readonly expiry: Timer | undefined }>()
  readonly #clock: Clock
  readonly #keepMs: number | undefined
  readonly #capacity: number
  readonly #onExpired: (jobId: JobId) => void

  constructor(clock: Clock, configuration: Configuration, onExpired: (jobId: JobId) => void) {
    this.#clock = clock
    const keepsAll = configuration['execution.target'] === APPLICATION_TARGET['execution.target']
    this.#keepMs = keepsAll ? undefined : EXPIRATION_SECONDS.get(configuration) * 1000
    this.#capacity = MAX_CAPACITY.get(keepsAll ? {} : configuration)
    this.#onExpired = onExpired
  }

  get(jobId: JobId): EndedJob | undefined {
    return this.#jobs.get(jobId)
  }

  latestFirst(): AccessExecutionGraph[] {
    return Array.from(this.#jobs.values(), ({ job }) => job).reverse()
  }

  add(ended: EndedJob): void {
    const { jobId } = ended.job
    // A recovered job may have ended under a clock that was ahead of this one.
    const ageMs = Math.max(0, this.#clock.now() - endTime(ended.job))
    const expiry =
      this.#keepMs === undefined
        ? undefined
        : this.#clock.after(this.#keepMs - ageMs, () => this.#remove(jobId))
    this.#jobs.set(jobId, merged(ended, { expiry }))
    this.#count(ended.job, 1)
    if (this.#jobs.size <= this.#capacity) return
    const [oldest = jobId] = this.#jobs.keys()
    this.#remove(oldest)
  }

  #remove(jobId: JobId): void {
    const entry = this.#jobs.get(jobId)
    if (!entry) return
    entry.expiry?.cancel()
    this.#jobs.delete(jobId)
    this.#count(entry.job, -1)
    this.#onExpired(jobId)
  }

  #count({ status }: AccessExecutionGraph, change: 1 | -1): void {
    this.counts[status as keyof EndedJobs['counts']] += change
  }
}
