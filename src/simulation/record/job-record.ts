import type { EventFacts, EventKind, Forgotten, Phase } from '../../api/record.js'
import type { CheckpointStats, RestoredCheckpointStats } from '../../checkpoint/checkpoint-stats.js'
import type { SerializedThrowable } from '../../core/errors.js'
import { isGloballyTerminal, isTerminal, type JobStatus } from '../../core/states.js'
import { withoutTasks } from '../../jobmaster/archive.js'
import type {
  AccessExecutionGraph,
  RestoreSummary,
} from '../../scheduler/access-execution-graph.js'
import type { JobObserver, ObservedTask } from '../../scheduler/job-observer.js'
import { FlowSeries } from '../../taskmanager/flow-series.js'
import type { JobLoad } from '../../taskmanager/simulated/job-load.js'
import type { SavedJobLoad } from '../../taskmanager/simulated/saved-load.js'
import { Attempts } from './attempts.js'
import { EventLog, FIRST_KEPT, type Moment } from './event-log.js'
import { failureFacts, rescaleMessage, shortened } from './wording.js'

const MAX_PHASES = 500
const MAX_LOADS = 100

/** These would drown the cluster's list, and stand only in their job's. */
const ROUTINE: ReadonlySet<EventKind> = new Set([
  'checkpoint',
  'restore',
  'savepoint',
  'savepoint-disposed',
])

export interface JobRecordContext {
  readonly clusterLog: EventLog
  moment(): Moment
  findLoad(jobId: string): JobLoad | undefined
}

/** What has happened to one job id, under every JobManager that knew it. */
export class JobRecord implements JobObserver {
  /** As it is, or as it was last known. Its `status` may be ahead of the record's. */
  job: AccessExecutionGraph
  forgotten: Forgotten | undefined
  /** Why it has FAILED. */
  failure: string | undefined
  /** How often it was left without a JobManager. */
  outages = 0
  /** The sequence numbers of its submission and its end. A job that ended unseen has neither. */
  readonly lifetime = { first: Number.POSITIVE_INFINITY, last: Number.POSITIVE_INFINITY }
  readonly phases: { -readonly [K in keyof Phase]: Phase[K] }[] = []
  readonly log = new EventLog()
  readonly attempts = new Attempts()
  readonly series = new FlowSeries()
  readonly #context: JobRecordContext
  readonly #earlier = { restarts: 0, checkpoints: 0 }
  /** Each holds for the snapshots from its id on. */
  readonly #loads: { readonly fromId: number; readonly load: SavedJobLoad }[] = []
  #firstRestore: RestoreSummary | undefined
  #shortage: string | undefined
  #parallelism: readonly number[] = []

  constructor(job: AccessExecutionGraph, context: JobRecordContext) {
    this.job = job
    this.#context = context
  }

  get status(): JobStatus {
    return this.phases.at(-1)?.status ?? 'INITIALIZING'
  }

  /** When it ended, or was lost. */
  get ended(): number | undefined {
    return isGloballyTerminal(this.status) ? this.phases.at(-1)?.from : this.forgotten?.time
  }

  get restarts(): number {
    return this.#earlier.restarts + this.job.numRestarts
  }

  get completedCheckpoints(): number {
    return this.#earlier.checkpoints + (this.job.checkpointStats?.counts.completed ?? 0)
  }

  /** A recovery from a checkpoint does not hide the savepoint that the job started from. */
  get restoredFrom(): RestoreSummary | undefined {
    return this.#firstRestore ?? this.job.restoredFrom
  }

  /** The load that a snapshot carries. */
  loadAt(checkpointId: number): SavedJobLoad | undefined {
    return this.#loads.findLast(({ fromId }) => fromId <= checkpointId)?.load
  }

  add(facts: EventFacts, moment = this.#context.moment()): void {
    const { kind, message } = facts
    const job = { id: this.job.jobId, name: this.job.name }
    this.log.add(facts, moment, message, job)
    if (!ROUTINE.has(kind)) this.#context.clusterLog.add(facts, moment, job.id + message, job)
  }

  /** A JobMaster takes the job on: a new one, one that is recovered, or one under a used id. */
  start(job: AccessExecutionGraph): void {
    const isRecovered = this.status === 'SUSPENDED' && !this.forgotten
    this.#firstRestore = isRecovered ? this.restoredFrom : undefined
    if (job !== this.job) {
      this.#earlier.restarts = this.restarts
      this.#earlier.checkpoints = this.completedCheckpoints
    }
    this.job = job
    this.forgotten = undefined
    this.failure = undefined
    if (isRecovered) return
    this.#parallelism = []
    const moment = this.#context.moment()
    this.lifetime.first = Math.min(this.lifetime.first, moment.sequence)
    this.lifetime.last = Number.POSITIVE_INFINITY
    this.add({ kind: 'job-submitted', message: 'The job was submitted' }, moment)
  }

  statusChanged(job: AccessExecutionGraph): void {
    const [before, { status }] = [this.status, job]
    this.job = job
    if (status === before && this.phases.length > 0) return
    this.#enter({ status, from: job.timestamps[status] })
    if (status === 'RUNNING') this.#noteRescale()
    // Only a job that was FAILING has been through its scheduler's handling of failures.
    if (status === 'FAILED' && before !== 'FAILING' && job.failure) this.failed(job.failure)
    if (isGloballyTerminal(status)) this.#noteEnd()
  }

  /** Takes over what an archive knows of a job that ended unseen. */
  adopt(): void {
    const { statusHistory, exceptionHistory, checkpointStats, vertices } = this.job
    for (const { status, timestamp } of statusHistory) this.#enter({ status, from: timestamp })
    for (const { failure, taskName: task, timestamp } of exceptionHistory)
      this.#addAt(timestamp, { kind: 'failure', task, ...failureFacts(failure) })
    const { history = [], latestSavepoint, latestRestored } = checkpointStats ?? {}
    if (latestRestored) this.restored(latestRestored)
    const snapshots = new Map([latestSavepoint ?? [], history].flat().map((s) => [s.id, s]))
    for (const stats of [...snapshots.values()].sort((a, b) => a.id - b.id))
      this.snapshotEnded(stats)
    for (const { id, subtasks } of vertices) {
      const tasks = subtasks.flatMap(({ priorAttempts, current }) => [...priorAttempts, current])
      for (const task of tasks) if (task.timestamps.DEPLOYING) this.attempts.deployed(id, task)
      for (const task of tasks) this.attempts.runs(id, task)
      for (const task of tasks) this.attempts.stopped(id, task)
    }
    this.#noteEnd()
  }

  suspend(now: number): void {
    if (this.ended !== undefined || this.status === 'SUSPENDED') return
    this.#enter({ status: 'SUSPENDED', from: now })
    this.attempts.suspend(now)
    this.outages++
  }

  forget(forgotten: Forgotten): void {
    this.forgotten = forgotten
    this.#endLifetime()
    this.job = withoutTasks(this.job)
    this.add(
      forgotten.reason === 'expired'
        ? { kind: 'job-expired', message: 'The job expired, so the JobManager forgot it' }
        : { kind: 'job-lost', message: 'The new JobManager does not know the job' },
    )
  }

  taskChanged(task: ObservedTask): void {
    const { state, vertex } = task
    if (state === 'DEPLOYING') this.attempts.deployed(vertex.id, task)
    else if (state === 'RUNNING') this.attempts.runs(vertex.id, task)
    else if (isTerminal(state)) this.attempts.stopped(vertex.id, task)
  }

  failed(cause: SerializedThrowable, task?: ObservedTask): void {
    this.add({ kind: 'failure', task: task?.taskName, ...failureFacts(cause, this.#shortage) })
  }

  slotsChanged(): void {
    const { status, waitingReason: waiting } = this.job
    if (waiting === this.phases.at(-1)?.waiting || (status !== 'RUNNING' && status !== 'CREATED'))
      return
    const moment = this.#context.moment()
    this.#enter({ status, waiting, from: moment.time })
    if (!waiting) return
    this.#shortage = waiting
    this.add({ kind: 'waiting', message: `Waiting for slots: ${waiting}` }, moment)
  }

  snapshotStarted({ id }: CheckpointStats): void {
    const load = this.#context.findLoad(this.job.jobId)?.save()
    if (!load || load === this.#loads.at(-1)?.load) return
    if (this.#loads.push({ fromId: id, load }) > MAX_LOADS) this.#loads.shift()
  }

  /** A savepoint can fail before it has an id, so its failure is told with its request's outcome. */
  snapshotEnded(stats: CheckpointStats): void {
    const { id, type, status, externalPath: path = '', failureTimestamp } = stats
    const time = failureTimestamp ?? Math.max(stats.triggerTimestamp, stats.latestAckTimestamp)
    if (type.kind === 'checkpoint' && status === 'FAILED') {
      const message = shortened(`A checkpoint failed: ${stats.failureMessage}`)
      this.#addAt(time, { kind: 'checkpoint-failed', message })
    } else if (type.kind === 'checkpoint') {
      this.#addAt(time, { kind: 'checkpoint', message: 'A checkpoint completed' })
    } else if (status === 'COMPLETED') {
      const snapshot = { id, path, bytes: stats.stateSize }
      const message = `Savepoint ${id} was written to ${path}`
      this.#addAt(time, { kind: 'savepoint', message, snapshot })
    }
  }

  restored({ id, isSavepoint, externalPath, restoreTimestamp }: RestoredCheckpointStats): void {
    const from = isSavepoint ? `savepoint ${id} at ${externalPath}` : `checkpoint ${id}`
    this.#addAt(restoreTimestamp, { kind: 'restore', message: `Restored from ${from}` })
  }

  #addAt(time: number, facts: EventFacts): void {
    this.add(facts, { time, sequence: this.#context.moment().sequence })
  }

  #enter(phase: Phase): void {
    const last = this.phases.at(-1)
    if (last) last.to = phase.from
    if (this.phases.push(phase) > MAX_PHASES) this.phases.splice(FIRST_KEPT, 1)
  }

  #noteRescale(): void {
    const { vertices } = this.job
    const message = rescaleMessage(vertices, this.#parallelism)
    this.#parallelism = vertices.map(({ parallelism }) => parallelism)
    if (message) this.add({ kind: 'rescale', message })
  }

  #endLifetime(): void {
    this.lifetime.last = Math.min(this.lifetime.last, this.#context.moment().sequence)
  }

  #noteEnd(): void {
    this.#endLifetime()
    const { status, failure, timestamps } = this.job
    this.failure = failure && failureFacts(failure, this.#shortage).message
    const message = `The job ended as ${status}${this.failure ? `: ${this.failure}` : ''}`
    this.#addAt(timestamps[status], { kind: 'job-ended', message })
  }
}
