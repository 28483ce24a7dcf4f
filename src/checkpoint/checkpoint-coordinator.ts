import type { Clock, Timer } from '../core/clock.js'
import { type SerializedThrowable, throwable } from '../core/errors.js'
import type { JobId } from '../core/ids.js'
import type { Random } from '../core/random.js'
import {
  CheckpointFailureManager,
  type CheckpointFailureReason,
  checkpointException,
  type DeclineReason,
} from './checkpoint-failure.js'
import type { CheckpointSettings } from './checkpoint-stats.js'
import type { CheckpointStatsTracker } from './checkpoint-stats-tracker.js'
import type {
  CallerPath,
  CheckpointDirectory,
  CheckpointStorage,
  CompletedCheckpoint,
  Done,
  SnapshotLocation,
  StateFolder,
} from './checkpoint-storage.js'
import type { CompletedCheckpointStore } from './completed-checkpoint-store.js'
import {
  type CheckpointPlan,
  type CheckpointTask,
  PendingCheckpoint,
} from './pending-checkpoint.js'
import { isStop, type SnapshotType, type TaskStateSnapshot } from './snapshot.js'

/** The job, as the coordinator sees it. */
interface CheckpointedJob<Task extends CheckpointTask> {
  readonly jobId: JobId
  readonly commitsOnCheckpoint: boolean
  /** Or Flink's sentence on why no checkpoint can start now. */
  plan(): CheckpointPlan<Task> | string
  trigger(request: {
    checkpointId: number
    type: SnapshotType
    tasks: readonly Task[]
    stateFolder(): StateFolder
  }): void
  notifyComplete(checkpointId: number): void
  notifyAborted(checkpointId: number): void
  /** Fails the task if there is one, else the whole job. The restart strategy applies. */
  fail(failure: SerializedThrowable, task?: Task): void
  /** A checkpoint or savepoint that got an id has completed or failed. */
  checkpointEnded(completed: boolean): void
}

export interface CheckpointCoordinatorOptions<Task extends CheckpointTask> {
  readonly job: CheckpointedJob<Task>
  readonly settings: CheckpointSettings
  readonly directory: CheckpointDirectory | undefined
  readonly storage: CheckpointStorage
  readonly store: CompletedCheckpointStore
  readonly stats: CheckpointStatsTracker
  readonly clock: Clock
  readonly random: Random
  /** For an answer from storage: what `action` throws fails this job, and no other. */
  guard(action: () => void): void
}

interface Request {
  readonly type: SnapshotType
  /** Savepoints only. */
  readonly directory?: CallerPath
  /** Undefined for a periodic checkpoint, which nobody waits for. */
  readonly done?: Done<CompletedCheckpoint>
}

interface Attempt<Task extends CheckpointTask> {
  readonly request: Request
  readonly pending: PendingCheckpoint<Task>
  location?: SnapshotLocation
  expiry?: Timer
}

const CHECKPOINT: SnapshotType = { kind: 'checkpoint' }
const MAX_QUEUED_REQUESTS = 1000

/** Triggers checkpoints and savepoints, gathers their acknowledgements and completes them. */
export class CheckpointCoordinator<Task extends CheckpointTask> {
  readonly #options: CheckpointCoordinatorOptions<Task>
  readonly #failures: CheckpointFailureManager
  readonly #attempts = new Map<number, Attempt<Task>>()
  readonly #queue: Request[] = []
  #periodicTimer: Timer | undefined
  /** Periodic triggers that come due while none may start are merged into one. */
  #periodicDue = false
  #lastCompletion = Number.NEGATIVE_INFINITY

  constructor(options: CheckpointCoordinatorOptions<Task>) {
    this.#options = options
    this.#failures = new CheckpointFailureManager(options.settings.tolerableFailures)
  }

  startCheckpointScheduler(): void {
    const { settings, random } = this.#options
    if (settings.intervalMs === undefined) return
    // Flink spreads the first checkpoints of jobs that start together.
    const longestMs = Math.max(settings.intervalMs, settings.minPauseMs)
    this.#schedulePeriodic(random.between(Math.max(1, settings.minPauseMs), longestMs))
  }

  /** Also aborts all that is queued or in progress. */
  stopCheckpointScheduler(): void {
    this.#periodicTimer?.cancel()
    this.#periodicTimer = undefined
    this.#periodicDue = false
    for (const { done } of this.#queue.splice(0))
      done?.({ failure: checkpointException('SUSPEND') })
    for (const attempt of [...this.#attempts.values()]) this.#abort(attempt, 'SUSPEND')
  }

  triggerCheckpoint(done: NonNullable<Request['done']>): void {
    this.#enqueue({ type: CHECKPOINT, done })
  }

  triggerSavepoint(request: Required<Request>): void {
    this.#enqueue(request)
  }

  acknowledge(task: Task, checkpointId: number, state: TaskStateSnapshot): void {
    const attempt = this.#attempts.get(checkpointId)
    if (!attempt?.pending.awaits(task)) return
    attempt.pending.acknowledge(task, state, this.#options.clock.now())
    if (attempt.pending.isFullyAcknowledged) this.#finalize(attempt)
  }

  decline(
    task: Task,
    checkpointId: number,
    cause: SerializedThrowable,
    reason: DeclineReason = 'DECLINED',
  ): void {
    const attempt = this.#attempts.get(checkpointId)
    if (attempt?.pending.awaits(task)) this.#abort(attempt, reason, { cause, task })
  }

  /** Returns whether a checkpoint was waiting for the task, and has failed. */
  taskFinished(task: Task): boolean {
    const orphaned = [...this.#attempts.values()].filter(({ pending }) => pending.awaits(task))
    for (const attempt of orphaned) this.#abort(attempt, 'TASK_CLOSING')
    return orphaned.length > 0
  }

  #schedulePeriodic(delayMs: number): void {
    const { clock, settings } = this.#options
    this.#periodicTimer?.cancel()
    this.#periodicTimer = clock.after(delayMs, () => {
      this.#schedulePeriodic(Math.max(settings.intervalMs ?? 0, settings.minPauseMs))
      this.#periodicDue = true
      this.#startWhatMayStart()
    })
  }

  #enqueue(request: Request): void {
    // A savepoint overtakes the limit on concurrent checkpoints, unless those are unaligned.
    const isSavepoint = request.type.kind === 'savepoint'
    if (isSavepoint && !this.#options.settings.unaligned) {
      this.#start(request)
    } else if (this.#queue.length >= MAX_QUEUED_REQUESTS) {
      request.done?.({ failure: checkpointException('TOO_MANY_REQUESTS') })
    } else {
      const behind = isSavepoint ? this.#queue.findIndex(({ type }) => type === CHECKPOINT) : -1
      this.#queue.splice(behind < 0 ? this.#queue.length : behind, 0, request)
      this.#startWhatMayStart()
    }
  }

  #startWhatMayStart(): void {
    const { clock, settings } = this.#options
    while (this.#attempts.size < settings.maxConcurrent) {
      const request = this.#queue.shift()
      if (request) {
        this.#start(request)
        continue
      }
      if (!this.#periodicDue) return
      this.#periodicDue = false
      const pauseLeftMs = this.#lastCompletion + settings.minPauseMs - clock.now()
      if (pauseLeftMs > 0) this.#schedulePeriodic(pauseLeftMs)
      else this.#start({ type: CHECKPOINT })
    }
  }

  #start(request: Request): void {
    const { job, clock, stats, storage, store, directory, guard } = this.#options
    const plan = job.plan()
    if (typeof plan === 'string') {
      stats.reportNotTriggered()
      request.done?.({ failure: checkpointException('NOT_ALL_RUNNING', { detail: plan }) })
      return
    }
    const checkpointId = store.takeCheckpointId()
    const pending = new PendingCheckpoint(checkpointId, request.type, plan, clock.now())
    const attempt: Attempt<Task> = { request, pending }
    this.#attempts.set(checkpointId, attempt)
    stats.reportPending(pending.stats)
    const located: Done<SnapshotLocation> = (outcome) =>
      guard(() => {
        if (!this.#attempts.has(checkpointId)) return
        if ('value' in outcome) return this.#trigger(attempt, outcome.value, plan.tasks)
        const isBadPath = outcome.failure.className === 'java.lang.IllegalArgumentException'
        this.#abort(attempt, isBadPath ? 'TRIGGER' : 'IO_EXCEPTION', { cause: outcome.failure })
      })
    if (request.directory) storage.savepointLocation(job.jobId, request.directory, located)
    else storage.checkpointLocation(job.jobId, checkpointId, directory, located)
  }

  #trigger(attempt: Attempt<Task>, location: SnapshotLocation, tasks: readonly Task[]): void {
    const { job, clock, settings } = this.#options
    const { id: checkpointId, type } = attempt.pending.stats
    attempt.location = location
    attempt.expiry = clock.after(settings.timeoutMs, () => this.#abort(attempt, 'EXPIRED'))
    job.trigger({ checkpointId, type, tasks, stateFolder: location.stateFolder })
  }

  /** It stays in progress until it is on disk, so nothing can report it or commit on it earlier. */
  #finalize(attempt: Attempt<Task>): void {
    const { job, store, guard } = this.#options
    const { request, pending, location, expiry } = attempt
    expiry?.cancel()
    store.add({
      snapshot: pending.toSnapshot(),
      location: location as SnapshotLocation,
      coalesce: request.done === undefined && !job.commitsOnCheckpoint,
      isWanted: () => this.#attempts.has(pending.stats.id),
      done: (outcome) =>
        guard(() => {
          if ('value' in outcome) this.#complete(attempt, outcome.value)
          else this.#abort(attempt, 'FINALIZE', { cause: outcome.failure })
        }),
    })
  }

  #complete(attempt: Attempt<Task>, completed: CompletedCheckpoint): void {
    const { job, clock, stats } = this.#options
    const { request, pending } = attempt
    const { id } = pending.stats
    this.#remove(attempt)
    stats.reportCompleted(pending.stats, completed.externalPath)
    this.#failures.succeeded(id)
    this.#lastCompletion = clock.now()
    for (const older of [...this.#attempts.values()])
      if (older.pending.stats.id < id && older.request.type === CHECKPOINT)
        this.#abort(older, 'SUBSUMED')
    request.done?.({ value: completed })
    if (request.type === CHECKPOINT || isStop(request.type)) job.notifyComplete(id)
    job.checkpointEnded(true)
  }

  #abort(
    attempt: Attempt<Task>,
    reason: CheckpointFailureReason,
    facts: { cause?: SerializedThrowable; task?: Task } = {},
  ): void {
    const { job, clock, stats } = this.#options
    const { request, pending, location } = attempt
    if (!this.#remove(attempt)) return
    const failure = checkpointException(reason, facts)
    // The store sees to one that it has been given.
    if (!pending.isFullyAcknowledged) location?.abandon()
    stats.reportFailed(pending.stats, clock.now(), failure.message)
    if (location) job.notifyAborted(pending.stats.id)
    // Flink hands the caller a failed write as it is.
    request.done?.({ failure: (reason === 'FINALIZE' && facts.cause) || failure })
    if (reason === 'SUSPEND') return
    job.checkpointEnded(false)
    if (isStop(request.type)) {
      // Sources have stopped for it, and only a restart makes them go on.
      const stopFailed = 'Stop-with-savepoint failed.'
      if (facts.task) job.fail(failure)
      else if (location)
        job.fail(throwable('org.apache.flink.util.FlinkRuntimeException', stopFailed))
    } else if (request.type === CHECKPOINT || facts.task) {
      const tooMany = this.#failures.failed(pending.stats.id, reason)
      if (tooMany) job.fail(tooMany, facts.task)
    }
  }

  #remove({ pending, expiry }: Attempt<Task>): boolean {
    expiry?.cancel()
    if (this.#queue.length > 0 || this.#periodicDue)
      this.#options.clock.defer(() => this.#startWhatMayStart())
    return this.#attempts.delete(pending.stats.id)
  }
}
