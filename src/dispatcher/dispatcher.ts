import type { CallerPath, Done } from '../checkpoint/checkpoint-storage.js'
import type { Timer } from '../core/clock.js'
import { type Configuration, integer, option } from '../core/configuration.js'
import { FlinkError, type SerializedThrowable, throwable, toThrowable } from '../core/errors.js'
import type { JobId, TriggerId } from '../core/ids.js'
import { graphToRun } from '../graph/incremental.js'
import {
  archiveOfUnbuiltJob,
  type JobArchive,
  openArchive,
  type UnbuiltJob,
} from '../jobmaster/archive.js'
import { initializationFailure } from '../jobmaster/initialization-failure.js'
import { JobClock } from '../jobmaster/job-clock.js'
import { JobMaster, type JobMasterServices } from '../jobmaster/job-master.js'
import { checkClusterOptions, type JobSettings, jobSettings } from '../jobmaster/job-settings.js'
import type { AccessExecutionGraph } from '../scheduler/access-execution-graph.js'
import { AdaptiveScheduler } from '../scheduler/adaptive-scheduler.js'
import type { JobOutputs } from '../taskmanager/executed/job-outputs.js'
import { EndedJobs, endTime } from './ended-jobs.js'
import {
  DuplicateJobError,
  JobNotFoundError,
  JobTerminatedError,
  NoTaskToFailError,
} from './errors.js'
import type { JobResourceRequirements, JobStore, JobSubmission, StoredJob } from './job-store.js'
import type { OperationResult } from './operation-cache.js'
import {
  Operations,
  type OperationsOptions,
  requireRunning,
  type SavepointOptions,
} from './operations.js'
import { type TaskTarget, taskToFail } from './task-to-fail.js'

/** Set by a client that wants its job cancelled when it dies. */
const INITIAL_CLIENT_HEARTBEAT = option(
  'initialClientHeartbeatTimeout',
  integer(Number.NEGATIVE_INFINITY, Number.MAX_VALUE),
  0,
)

const NOT_ADAPTIVE = throwable(
  'java.lang.UnsupportedOperationException',
  'The DefaultScheduler does not support changing the parallelism without a job restart. This feature is currently only expected to work with the AdaptiveScheduler.',
)

const STOPPED = throwable('org.apache.flink.util.FlinkException', 'The JobManager has stopped.')

interface DispatcherOptions
  extends JobMasterServices,
    Pick<OperationsOptions, 'onSavepointEvent' | 'onSavepointDisposed'> {
  readonly configuration: Configuration
  readonly jobStore: JobStore
  /** Refuses a submission with `InvalidInputError`, or returns the one to run. */
  admit(submission: JobSubmission): JobSubmission
  /** Collected records that a job has ended without handing over are kept with its result. */
  readonly outputs?: Pick<JobOutputs, 'unread' | 'recover'>
  /** An ended job has expired. */
  onJobForgotten?(jobId: JobId): void
}

/** For a route to wait on. A caller that does not wait sees the failure in the job. */
function whenDone(write: (done: Done) => void): Promise<void> {
  const written = new Promise<void>((resolve, reject) =>
    write((outcome) => ('value' in outcome ? resolve() : reject(new FlinkError(outcome.failure)))),
  )
  written.catch(() => {})
  return written
}

/**
 * Accepts jobs, spawns a JobMaster for each, and keeps their results until they expire. Every method
 * takes effect at once; refusals are the errors of `errors.ts`. An operation that cannot succeed
 * still gets a trigger id, and fails.
 */
export class Dispatcher {
  readonly #options: DispatcherOptions
  readonly #clock: JobClock
  readonly #running = new Map<JobId, JobMaster>()
  readonly #unstored = new WeakSet<JobMaster>()
  readonly #ended: EndedJobs
  readonly #operations: Operations
  readonly #clientDeadlines = new Map<JobId, Timer>()
  readonly #listeners = new Set<(job: AccessExecutionGraph) => void>()
  #closed = false

  constructor(options: DispatcherOptions) {
    const { configuration, jobStore, logger } = options
    checkClusterOptions(options)
    this.#options = options
    this.#clock = new JobClock(options.clock, (err) => logger.error({ err }, 'Dispatcher fault'))
    this.#ended = new EndedJobs(this.#clock, configuration, (jobId) => {
      jobStore.removeJob(jobId)
      options.onJobForgotten?.(jobId)
    })
    this.#operations = new Operations({
      ...options,
      clock: this.#clock,
      jobMaster: (jobId) => this.#jobMaster(jobId),
    })
  }

  /** Takes up what the job store holds. One job that cannot start stops no other. */
  recoverJobs(): void {
    const { jobs, results } = this.#options.jobStore.recover()
    const ended = results.map(({ archive }) => openArchive(archive as JobArchive))
    for (const job of ended.sort((a, b) => endTime(a) - endTime(b))) this.#ended.add({ job })
    for (const { jobId, unread } of results)
      if (unread) this.#options.outputs?.recover(jobId, unread)
    for (const stored of jobs) {
      const { submission } = stored
      try {
        this.#spawn(stored, this.#settingsOf(this.#options.admit(submission))).start()
      } catch (error) {
        // Not stored as its result: under the options that it was accepted with, it may yet run.
        const failure = initializationFailure(toThrowable(error))
        const job = openArchive(
          archiveOfUnbuiltJob(submission.jobGraph, failure, this.#clock.now()),
        )
        this.#options.logger.error({ jobId: job.jobId, err: error }, 'Could not recover a job')
        this.#ended.add({ job })
      }
    }
  }

  /** Suspends every job. The job store keeps them. */
  close(): void {
    this.#closed = true
    for (const job of this.#running.values()) job.suspend()
    this.#running.clear()
    this.#clock.close()
  }

  /**
   * Bad options throw `InvalidInputError`. The job is INITIALIZING at once, and the promise says when
   * it is stored. One that cannot be fails its initialization and is forgotten.
   */
  submitJob(submitted: JobSubmission): Promise<void> {
    const { jobId, configuration } = submitted.jobGraph
    if (this.#closed) throw new FlinkError(STOPPED)
    this.#refuseDuplicate(jobId)
    const jobGraph = graphToRun(submitted.jobGraph, this.#options.flinkVersion)
    const submission = this.#options.admit({ ...submitted, jobGraph })
    const settings = this.#settingsOf(submission)
    const heartbeatMs = INITIAL_CLIENT_HEARTBEAT.get(configuration)
    const job = this.#spawn(
      { submission, checkpoints: undefined, resourceRequirements: undefined },
      settings,
    )
    if (heartbeatMs > 0) this.reportClientHeartbeat(jobId, this.#clock.now() + heartbeatMs)
    return whenDone((done) =>
      this.#options.jobStore.putJob(submission, (outcome) => {
        if ('failure' in outcome) this.#unstored.add(job)
        job.start('failure' in outcome ? outcome.failure : undefined)
        done(outcome)
      }),
    )
  }

  /** Records as FAILED a job that has no graph: its upload did not compile, or its `main` threw. */
  submitFailedJob(job: UnbuiltJob, failure: SerializedThrowable): void {
    this.#refuseDuplicate(job.jobId)
    this.#jobEnded(archiveOfUnbuiltJob(job, failure, this.#clock.now()))
  }

  findJob(jobId: JobId): AccessExecutionGraph | undefined {
    return this.#running.get(jobId) ?? this.#ended.get(jobId)?.job
  }

  /** Throws `JobNotFoundError`. */
  requestJob(jobId: JobId): AccessExecutionGraph {
    return this.#ended.get(jobId)?.job ?? this.#jobMaster(jobId)
  }

  /** Running jobs first, then ended ones, the latest to end first. */
  listJobs(): AccessExecutionGraph[] {
    return [...this.#running.values(), ...this.#ended.latestFirst()]
  }

  countJobs(): Record<'running' | 'finished' | 'canceled' | 'failed', number> {
    const { FINISHED, CANCELED, FAILED } = this.#ended.counts
    return { running: this.#running.size, finished: FINISHED, canceled: CANCELED, failed: FAILED }
  }

  /** Returns the way to stop listening. */
  onJobStatusChange(listener: (job: AccessExecutionGraph) => void): () => void {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  cancelJob(jobId: JobId): void {
    const status = this.#ended.get(jobId)?.job.status
    if (status === undefined) this.#jobMaster(jobId).cancel()
    else if (status !== 'CANCELED') throw new JobTerminatedError(jobId, status)
  }

  reportClientHeartbeat(jobId: JobId, expiredTimestamp: number): void {
    const job = this.#running.get(jobId)
    if (!job) return
    this.#clientDeadlines.get(jobId)?.cancel()
    const deadline = job.clock.after(expiredTimestamp - job.clock.now(), () => job.cancel())
    this.#clientDeadlines.set(jobId, deadline)
  }

  triggerSavepoint(jobId: JobId, options: SavepointOptions & { cancelJob?: boolean }): TriggerId {
    return this.#operations.savepoint(jobId, options, options.cancelJob ? 'cancel' : 'run')
  }

  stopWithSavepoint(jobId: JobId, options: SavepointOptions & { drain?: boolean }): TriggerId {
    return this.#operations.savepoint(jobId, options, options.drain ? 'drain' : 'suspend')
  }

  /** The value is the savepoint's location. Undefined for an unknown or expired trigger. */
  savepointStatus(jobId: JobId, triggerId: TriggerId): OperationResult<string> | undefined {
    return this.#operations.savepoints.get(jobId + triggerId)
  }

  /** How the savepoint or stop that was last asked of a job that has not ended stands. */
  latestSavepoint(jobId: JobId): OperationResult<string> | undefined {
    const job = this.#running.get(jobId)
    return job && this.#operations.latestSavepoints.get(job)?.result
  }

  triggerCheckpoint(jobId: JobId, options: { triggerId?: TriggerId }): TriggerId {
    return this.#operations.checkpoint(jobId, options.triggerId)
  }

  /** The value is the checkpoint's id. */
  checkpointStatus(jobId: JobId, triggerId: TriggerId): OperationResult<number> | undefined {
    return this.#operations.checkpoints.get(jobId + triggerId)
  }

  disposeSavepoint(path: CallerPath): TriggerId {
    return this.#operations.dispose(path)
  }

  disposalStatus(triggerId: TriggerId): OperationResult<null> | undefined {
    return this.#operations.disposals.get(triggerId)
  }

  requestJobResourceRequirements(jobId: JobId): JobResourceRequirements {
    return this.#ended.get(jobId)?.requirements ?? this.#adaptiveScheduler(jobId).requirements
  }

  /** They apply once they are stored. */
  updateJobResourceRequirements(
    jobId: JobId,
    requirements: JobResourceRequirements,
  ): Promise<void> {
    const apply = this.#adaptiveScheduler(jobId).acceptRequirements(requirements)
    return whenDone((done) =>
      this.#options.jobStore.putResourceRequirements(jobId, requirements, (outcome) => {
        if ('value' in outcome) apply()
        done(outcome)
      }),
    )
  }

  /** Fails a deployed task, by default the first. Throws `NoTaskToFailError` if there is none. */
  failTask(jobId: JobId, target: TaskTarget, failure: SerializedThrowable): void {
    const status = this.#ended.get(jobId)?.job.status
    if (status) throw new NoTaskToFailError(`Job ${jobId} is ${status}, with no task deployed.`)
    const job = this.#jobMaster(jobId)
    const task = taskToFail(job, target)
    job.clock.run(() => job.running?.scheduler.handleTaskFailure(task, failure))
  }

  #settingsOf(submission: JobSubmission): JobSettings {
    return jobSettings(submission, this.#options.configuration, this.#options.flinkVersion)
  }

  #jobMaster(jobId: JobId): JobMaster {
    const job = this.#running.get(jobId)
    if (!job) throw new JobNotFoundError(jobId)
    return job
  }

  #adaptiveScheduler(jobId: JobId): AdaptiveScheduler {
    const { scheduler } = requireRunning(this.#jobMaster(jobId))
    if (scheduler instanceof AdaptiveScheduler) return scheduler
    throw new FlinkError(NOT_ADAPTIVE)
  }

  #refuseDuplicate(jobId: JobId): void {
    if (this.findJob(jobId) || this.#options.jobStore.isDamaged(jobId))
      throw new DuplicateJobError()
  }

  #spawn(
    { submission, checkpoints, resourceRequirements }: StoredJob,
    settings: JobSettings,
  ): JobMaster {
    const { jobId } = submission.jobGraph
    const job: JobMaster = new JobMaster({
      services: this.#options,
      settings,
      recoveredCheckpoints: checkpoints,
      recoveredRequirements: resourceRequirements,
      persistCheckpoints: (...given) => this.#options.jobStore.putCheckpoints(jobId, ...given),
      onStatusChange: () => this.#announce(job),
      onEnded: (archive, stored) => this.#jobEnded(archive, stored),
      ...submission,
    })
    this.#running.set(jobId, job)
    this.#announce(job)
    return job
  }

  #jobEnded(archive: JobArchive, stored?: () => void): void {
    const { jobStore, outputs, logger } = this.#options
    const { jobId } = archive
    const master = this.#running.get(jobId)
    const scheduler = master?.running?.scheduler
    const job = openArchive(archive)
    const requirements = scheduler instanceof AdaptiveScheduler ? scheduler.requirements : undefined
    this.#running.delete(jobId)
    this.#clientDeadlines.delete(jobId)
    if (!master || !this.#unstored.has(master)) {
      jobStore.putResult({ jobId, archive, unread: outputs?.unread(jobId) }, (outcome) => {
        if ('value' in outcome) return stored?.()
        const err = new FlinkError(outcome.failure)
        logger.error({ jobId, err }, 'Could not store the result of a job')
      })
      this.#ended.add({ job, requirements })
    }
    this.#announce(job)
  }

  #announce(job: AccessExecutionGraph): void {
    const { jobId, name, status } = job
    this.#options.logger.info({ jobId, job: name, status }, `Job ${jobId} is ${status}`)
    for (const listener of this.#listeners) this.#clock.run(() => listener(job))
  }
}
