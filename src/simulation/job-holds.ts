import type { JobId } from '../core/ids.js'
import type { JobStatus } from '../core/states.js'
import type { AccessExecutionGraph } from '../scheduler/access-execution-graph.js'
import type { Holds } from '../scheduler/holds.js'
import type { FaultRules, Held } from './fault-rules.js'
import { matchesJob } from './targets.js'

interface HeldJob {
  readonly status: JobStatus
  readonly waiting: (() => void)[]
  readonly held: Held
}

/** Keeps the jobs of one JobManager in INITIALIZING, CANCELLING or RESTARTING. */
export class JobHolds implements Holds {
  readonly #rules: FaultRules
  readonly #jobs = new Map<JobId, HeldJob>()

  constructor(rules: FaultRules) {
    this.#rules = rules
  }

  pass(status: JobStatus, job: AccessExecutionGraph, proceed: () => void): void {
    const { jobId } = job
    // A second failure must not carry the job past the hold on the first one's restart.
    const earlier = this.#jobs.get(jobId)
    if (earlier?.status === status) {
      earlier.waiting.push(proceed)
      return
    }
    const fits = job.status === status
    const rule = this.#rules.take(
      ['hold'],
      (r) => fits && r.state === status && matchesJob(r, job),
      jobId,
    )
    if (!rule) {
      proceed()
      return
    }
    const waiting = [proceed]
    const held = rule.hold(() => {
      this.#jobs.delete(jobId)
      for (const each of waiting) each()
    })
    this.#jobs.set(jobId, { status, waiting, held })
  }

  /** A held job can still be cancelled, or fail. */
  statusChanged({ jobId, status }: AccessExecutionGraph): void {
    const job = this.#jobs.get(jobId)
    if (!job || job.status === status) return
    job.held.forget()
    this.#jobs.delete(jobId)
  }

  close(): void {
    for (const { held } of this.#jobs.values()) held.forget()
    this.#jobs.clear()
  }
}
