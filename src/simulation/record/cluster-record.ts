import type { EventKind, FlowStretch, Forgotten, JobHistoryView } from '../../api/record.js'
import type { Clock } from '../../core/clock.js'
import type { SerializedThrowable } from '../../core/errors.js'
import type { JobId } from '../../core/ids.js'
import { isGloballyTerminal } from '../../core/states.js'
import { count } from '../../core/words.js'
import { JobNotFoundError } from '../../dispatcher/errors.js'
import type { AccessExecutionGraph } from '../../scheduler/access-execution-graph.js'
import type { TaskManager } from '../../taskmanager/resource-manager.js'
import type { NamedLoadChange } from '../../taskmanager/task-executors.js'
import type { ActiveRule } from '../fault-rules.js'
import { placeOf } from '../job-history.js'
import { EventLog, inOrder } from './event-log.js'
import { JobRecord, type JobRecordContext } from './job-record.js'
import { failureFacts, loadMessage, shortened } from './wording.js'

/** Beside all that the JobManager still knows. */
const MAX_FORGOTTEN_JOBS = 1000

/** The simulator's own account of a cluster. It outlasts its JobManagers and their jobs' expiry. */
export class ClusterRecord {
  readonly log = new EventLog()
  /** Set while there is no JobManager. */
  outage: { readonly since: number; readonly until: number } | undefined
  readonly #clock: Clock
  readonly #context: JobRecordContext
  readonly #jobs = new Map<JobId, JobRecord>()
  /** Oldest first. */
  readonly #forgotten = new Set<JobId>()
  #sequence = 0

  constructor(clock: Clock, findLoad: JobRecordContext['findLoad']) {
    this.#clock = clock
    const moment: JobRecordContext['moment'] = () => ({
      time: clock.now(),
      sequence: ++this.#sequence,
    })
    this.#context = { clusterLog: this.log, moment, findLoad }
  }

  /** In the order of their submission. */
  jobs(): JobRecord[] {
    return [...this.#jobs.values()]
  }

  findJob(jobId: JobId): JobRecord | undefined {
    return this.#jobs.get(jobId)
  }

  /** Throws `JobNotFoundError`. */
  requireJob(jobId: JobId): JobRecord {
    const record = this.#jobs.get(jobId)
    if (!record) throw new JobNotFoundError(jobId)
    return record
  }

  history(record: JobRecord): JobHistoryView {
    const { job, status, restarts, forgotten, phases, attempts, log } = record
    const own = log.list()
    const around = this.log.between(record.lifetime.first, record.lifetime.last)
    return {
      jobId: job.jobId,
      name: job.name,
      status,
      restarts,
      forgotten,
      phases,
      attempts: attempts.byVertex,
      events: [...own.events, ...around].sort(inOrder),
      dropped: own.dropped,
    }
  }

  /** Up to now, in whole records and thousandths of a record a second. */
  series({ job, series }: JobRecord): FlowStretch[] {
    this.#context.findLoad(job.jobId)?.trace.cut(this.#clock.now())
    return series.stretches.map(({ backlog, ...stretch }) => ({
      ...stretch,
      read: Number(stretch.read.toFixed(3)),
      written: Number(stretch.written.toFixed(3)),
      backlog: backlog && [Math.round(backlog[0]), Math.round(backlog[1])],
    }))
  }

  /** A JobMaster has been made for the job. */
  observe(job: AccessExecutionGraph): JobRecord {
    const record = this.#jobs.get(job.jobId) ?? new JobRecord(job, this.#context)
    this.#jobs.set(job.jobId, record)
    this.#forgotten.delete(job.jobId)
    record.start(job)
    return record
  }

  jobStatusChanged(job: AccessExecutionGraph): void {
    const known = this.#jobs.get(job.jobId)
    if (known && !known.forgotten) {
      known.statusChanged(job)
      return
    }
    // It never had a JobMaster here: its graph did not compile, or it ended in another process.
    const record = new JobRecord(job, this.#context)
    this.#jobs.set(job.jobId, record)
    this.#forgotten.delete(job.jobId)
    record.adopt()
  }

  jobForgotten(jobId: JobId, reason: Forgotten['reason']): void {
    const record = this.#jobs.get(jobId)
    if (!record || record.forgotten) return
    record.forget({ time: this.#clock.now(), reason })
    if (this.#forgotten.add(jobId).size <= MAX_FORGOTTEN_JOBS) return
    const [oldest = jobId] = this.#forgotten
    this.#forgotten.delete(oldest)
    this.#jobs.delete(oldest)
  }

  jobManagerStopped(downtimeMs: number): void {
    const now = this.#clock.now()
    const seconds = `${downtimeMs / 1000} s`
    const span = downtimeMs > 0 ? ` for ${seconds}` : ', and was replaced at once'
    const message = this.outage
      ? `The JobManager was restarted while down, so its outage ends in ${seconds} instead`
      : `The JobManager went down${span}`
    this.outage = { since: this.outage?.since ?? now, until: now + downtimeMs }
    this.#add('jobmanager-down', message)
    for (const record of this.#jobs.values()) record.suspend(now)
  }

  /** A JobManager takes office, and `recover` gives it its jobs. */
  jobManagerStarted(recover: () => readonly AccessExecutionGraph[]): void {
    if (this.outage) this.#add('jobmanager-up', 'A new JobManager took over')
    this.outage = undefined
    const known = new Map(recover().map((job) => [job.jobId, job]))
    for (const job of known.values()) if (isGloballyTerminal(job.status)) this.jobStatusChanged(job)
    for (const jobId of this.#jobs.keys()) if (!known.has(jobId)) this.jobForgotten(jobId, 'lost')
  }

  taskManagerAdded({ id, numberOfSlots }: TaskManager): void {
    this.#add('taskmanager-added', `TaskManager ${id} joined with ${count(numberOfSlots, 'slot')}`)
  }

  taskManagerDied({ id }: TaskManager): void {
    this.#add('taskmanager-lost', `TaskManager ${id} died, and the JobManager has yet to notice`)
  }

  taskManagerRemoved({ id, silentSince }: TaskManager): void {
    const what = silentSince === undefined ? 'was lost' : 'was missed by the JobManager'
    this.#add('taskmanager-lost', `TaskManager ${id} ${what}`)
  }

  faultFired({ id, rule: { effect, request } }: ActiveRule, jobId: JobId | undefined): void {
    const target = request ? ` on ${request.method ?? 'any method of'} ${request.path}` : ''
    const message = shortened(`Fault ${id} fired: ${effect}${target}`)
    const record = this.#jobs.get(jobId ?? /[0-9a-f]{32}/.exec(request?.path ?? '')?.[0] ?? '')
    if (record) record.add({ kind: 'fault', message })
    else this.#add('fault', message)
  }

  savepointFailed(jobId: JobId, failure: SerializedThrowable): void {
    const { message, trace } = failureFacts(failure)
    const facts = { message: `A savepoint failed: ${message}`, trace }
    this.#jobs.get(jobId)?.add({ kind: 'savepoint-failed', ...facts })
  }

  savepointDisposed(path: string): void {
    const [kind, place] = ['savepoint-disposed', placeOf(path)] as const
    const message = shortened(`The savepoint at ${path} was disposed of`)
    for (const record of this.#jobs.values()) {
      for (const { snapshot } of record.log.ofKind('savepoint'))
        if (snapshot && placeOf(snapshot.path) === place) record.add({ kind, message, snapshot })
    }
  }

  loadChanged(jobId: JobId, changes: readonly NamedLoadChange[]): void {
    this.#jobs.get(jobId)?.add({ kind: 'load-changed', message: loadMessage(changes) })
  }

  #add(kind: EventKind, message: string): void {
    this.log.add({ kind, message }, this.#context.moment(), message)
  }
}
