import type { RestCluster } from '../support/rest.js'
import type { Difference } from './compare.js'
import { ENDS_AFTER_MS, FAILS_AFTER_MS, FAILURE } from './recorded-jobs.js'
import { programArguments } from './requests.js'
import {
  jobIdOf,
  lastSeenInProgress,
  lastSeenUnfinished,
  sightingsOf,
  startTimeOf,
  watchedJob,
} from './sightings.js'
import type { Step } from './steps.js'

/** How finely the clock moves while it waits for a job. Durations are read exactly, afterwards. */
const TICK_MS = 50
const GIVE_UP_MS = 60_000
const ENDED = /^(FAILED|CANCELED|FINISHED)$/

interface Watch {
  /** The place in the job's history of the status that Flink last showed. */
  readonly index: number
  readonly status: string
  /** On the recorded clock, and on ours. */
  readonly since: number
  readonly ownSince: number
}

/**
 * Keeps the manual clock in step with a recording. What took real time there is held for as long as
 * it was seen to take, and what the Java code did is done here. Times are the recording's.
 */
export class Pace {
  readonly #rest: RestCluster
  readonly #steps: Step[]
  /** From a recorded job id to this cluster's. */
  readonly #ownId: (jobId: string) => string
  /** When to remove each hold. */
  readonly #holds = new Map<number, number>()
  readonly #failingJobs = new Set<string>()
  readonly #watches = new Map<string, Watch>()
  #now: number
  /** Our clock minus the recorded one. */
  offset: number

  constructor(rest: RestCluster, steps: Step[], clock: number, ownId: (jobId: string) => string) {
    this.#rest = rest
    this.#steps = steps
    this.#ownId = ownId
    this.#now = steps[0]!.time
    this.offset = clock - this.#now
  }

  /** Lets time pass off the record. */
  async wait(millis: number) {
    this.offset += millis
    this.#now -= millis
    await this.advanceTo(this.#now + millis)
  }

  async advanceTo(time: number) {
    for (;;) {
      const due = (await this.#agenda()).filter(({ at }) => at <= time).sort((a, b) => a.at - b.at)
      const until = due[0]?.at ?? time
      if (until > this.#now) await this.#rest.advance(until - this.#now)
      this.#now = Math.max(this.#now, until)
      if (!due[0]) return
      await due[0].act()
    }
  }

  /** Brings the clock to the step, and holds what it starts. */
  async prepare(step: Step) {
    const submitted = jobIdOf(step.response)
    await this.advanceTo(startTimeOf(this.#steps, submitted) ?? step.time)
    if (submitted)
      await this.#hold({ state: 'INITIALIZING' }, this.#lastSeen(submitted, 'INITIALIZING'))
    const [, jobId, route] = /\/jobs\/(\w{32})\/?([\w-]*)/.exec(step.path) ?? []
    if (!jobId || step.status !== 202) return
    const job = { jobId: this.#ownId(jobId) }
    const state = route === 'checkpoints' ? 'CHECKPOINT' : 'SAVEPOINT'
    await this.#hold({ state }, lastSeenInProgress(this.#steps, step))
    if ((step.method === 'PATCH' && !route) || step.request?.['cancel-job'] === true)
      await this.#hold({ ...job, state: 'CANCELLING' }, this.#lastSeen(jobId, 'CANCELLING'))
  }

  /** How long the bounded job that this step submits has records for. */
  durationOf({ response }: Step) {
    const jobId = jobIdOf(response)
    if (!jobId) return ENDS_AFTER_MS
    const start = Math.max(this.#now, this.#lastSeen(jobId, 'INITIALIZING') ?? 0)
    return Math.max(ENDS_AFTER_MS, lastSeenUnfinished(this.#steps, jobId) + 1 - start)
  }

  noteSent(step: Step) {
    const jobId = jobIdOf(step.response)
    if (jobId && programArguments(step)?.[0]?.startsWith('fail')) this.#failingJobs.add(jobId)
  }

  /**
   * For a poll that shows a job in a new status: moves the clock until the job has reached that here
   * too, and compares how long it had the one before. `passed` says that it has left it again.
   */
  async follow(step: Step): Promise<{ differences: Difference[]; passed?: boolean }> {
    const jobId = watchedJob(step)
    if (!jobId) return { differences: [] }
    const { status } = step.response
    const polled = step.time + this.offset
    const last = this.#watches.get(jobId)
    const isNew = last?.status !== status
    const found = await this.#reach(jobId, status, last ? last.index + Number(isNew) : 0)
    if (!found) return { differences: [] }
    const { index, entered, passed } = found
    // Unless this poll has seen the status begin, both clocks count from the poll.
    const ownSince = (last && isNew) || passed ? entered : Math.max(polled, entered)
    this.#watches.set(jobId, { index, status, since: step.time, ownSince })
    const flink = last ? step.time - last.since : 0
    const ours = Math.max(0, entered - (last?.ownSince ?? polled))
    const at = `${last?.status ?? 'submitted'} until ${status}`
    const differs = isNew && flink !== ours
    return { passed, differences: differs ? [{ at, kind: 'duration', flink, ours }] : [] }
  }

  /** Finds the status in the job's history, at `from` or later. */
  async #reach(jobId: string, status: string, from: number) {
    for (let waited = 0; waited < GIVE_UP_MS; waited += TICK_MS) {
      const history: any[] = (await this.#job(jobId)).statusHistory
      const index = history.findIndex((entry, n) => n >= from && entry.status === status)
      if (index >= 0)
        return { index, entered: history[index].timestamp, passed: index < history.length - 1 }
      await this.wait(TICK_MS)
    }
    return undefined
  }

  #job(jobId: string) {
    return this.#rest.get(`/sim/jobs/${this.#ownId(jobId)}`)
  }

  #lastSeen(jobId: string, wanted: string) {
    return sightingsOf(this.#steps, jobId).findLast(({ status }) => status === wanted)?.time
  }

  async #hold(rule: object, lastSeen: number | undefined) {
    if (lastSeen === undefined || lastSeen < this.#now) return
    const { id } = await this.#rest.succeed('POST', '/sim/faults', { effect: 'hold', ...rule })
    this.#holds.set(id, lastSeen + 1)
  }

  /** When the attempt that began at `start` throws: as the recording shows, or else by its code. */
  #failureTime(jobId: string, start: number) {
    const earliest = start + FAILS_AFTER_MS
    const ahead = sightingsOf(this.#steps, jobId).filter(({ time }) => time > start)
    const seen = ahead.find(({ status }) => status !== 'RUNNING')
    if (seen?.status === 'ENDED')
      return Math.max(earliest, lastSeenUnfinished(this.#steps, jobId) + 1)
    const isPolled = this.#steps.some(
      (step) => watchedJob(step) === jobId && step.time === seen?.time,
    )
    return seen && isPolled ? seen.time : earliest
  }

  async #agenda() {
    const agenda = [...this.#holds].map(([id, at]) => ({
      at,
      act: async (): Promise<unknown> => {
        this.#holds.delete(id)
        return this.#rest.succeed('DELETE', `/sim/faults/${id}`)
      },
    }))
    for (const jobId of this.#failingJobs) {
      const { status, statusHistory } = await this.#job(jobId)
      if (ENDED.test(status)) this.#failingJobs.delete(jobId)
      else if (status !== 'RUNNING')
        agenda.push({ at: this.#now + FAILS_AFTER_MS, act: async () => {} })
      else {
        const rule = { effect: 'fail-task', jobId: this.#ownId(jobId), subtask: 0, ...FAILURE }
        const at = this.#failureTime(jobId, statusHistory.at(-1).timestamp - this.offset)
        agenda.push({ at, act: () => this.#rest.succeed('POST', '/sim/faults', rule) })
      }
    }
    return agenda
  }
}
