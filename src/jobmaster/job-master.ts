import { checkpointSettings } from '../checkpoint/checkpoint-settings.js'
import type { CheckpointSettings, CheckpointStatsSnapshot } from '../checkpoint/checkpoint-stats.js'
import { CheckpointStatsTracker } from '../checkpoint/checkpoint-stats-tracker.js'
import type { CheckpointStorage, RecoveredCheckpoints } from '../checkpoint/checkpoint-storage.js'
import {
  type CheckpointStoreOptions,
  CompletedCheckpointStore,
} from '../checkpoint/completed-checkpoint-store.js'
import type { Clock } from '../core/clock.js'
import type { Configuration } from '../core/configuration.js'
import { FlinkError, type SerializedThrowable, toThrowable } from '../core/errors.js'
import type { FlinkVersion } from '../core/flink-version.js'
import type { JobId } from '../core/ids.js'
import type { Logger } from '../core/logger.js'
import type { Random } from '../core/random.js'
import { isGloballyTerminal, type JobStatus } from '../core/states.js'
import type { JobGraph } from '../graph/job-graph.js'
import { parallelismFault } from '../graph/parallelism.js'
import type { JobType } from '../graph/plan.js'
import type {
  AccessExecutionGraph,
  JobProgram,
  RestoreSummary,
  RootExceptionHistoryEntry,
} from '../scheduler/access-execution-graph.js'
import { AdaptiveScheduler } from '../scheduler/adaptive-scheduler.js'
import { DefaultScheduler } from '../scheduler/default-scheduler.js'
import type { ExecutionJobVertex } from '../scheduler/execution-graph.js'
import type { Holds } from '../scheduler/holds.js'
import type { JobObserver } from '../scheduler/job-observer.js'
import { JobStatusTracker } from '../scheduler/job-status.js'
import type { JobResourceRequirements } from '../scheduler/resource-requirements.js'
import type { SchedulerContext } from '../scheduler/scheduler.js'
import type {
  Accumulator,
  TaskExecutorFactory,
  TaskExecutorGateway,
} from '../taskmanager/gateway.js'
import type { ResourceManager } from '../taskmanager/resource-manager.js'
import { archiveJob, type JobArchive } from './archive.js'
import { checkDirectoryNames, checkStorage } from './check-storage.js'
import { initializationFailure } from './initialization-failure.js'
import { JobClock } from './job-clock.js'
import { jobMetrics } from './job-metrics.js'
import { JobRestore } from './job-restore.js'
import type { JobSettings, JobSubmission } from './job-settings.js'
import { JobSnapshots } from './job-snapshots.js'
import { type RunningJob, taskReports } from './task-reports.js'

/** What all JobMasters of a cluster share. */
export interface JobMasterServices {
  readonly flinkVersion: FlinkVersion
  readonly clock: Clock
  readonly random: Random
  readonly logger: Logger
  readonly resourceManager: ResourceManager
  readonly checkpointStorage: CheckpointStorage
  readonly createTasks: TaskExecutorFactory
  readonly holds: Holds
  /** Called while the job's JobMaster is being made. */
  observe?(job: AccessExecutionGraph): JobObserver
}

interface JobMasterOptions extends JobSubmission {
  readonly services: JobMasterServices
  readonly settings: JobSettings
  readonly recoveredCheckpoints?: RecoveredCheckpoints
  readonly recoveredRequirements?: JobResourceRequirements
  readonly persistCheckpoints: CheckpointStoreOptions['persist']
  /** Every status but the last. */
  onStatusChange(): void
  /** `stored` is called once the result is, so that the job's checkpoints may go. */
  onEnded(archive: JobArchive, stored: () => void): void
}

/** One job's life: it builds and restores the ExecutionGraph, runs it, and archives it. */
export class JobMaster implements AccessExecutionGraph {
  readonly jobId: JobId
  readonly name: string
  readonly type: JobType
  readonly jobGraph: JobGraph
  readonly configuration: Configuration
  readonly graphOrigin: string | undefined
  readonly program: JobProgram | undefined
  readonly executed: boolean
  readonly checkpointSettings: CheckpointSettings | undefined
  readonly clock: JobClock
  /** Undefined while the job is INITIALIZING, and for good if that fails. */
  running: RunningJob | undefined
  readonly #options: JobMasterOptions
  readonly #status: JobStatusTracker
  readonly #observer: JobObserver | undefined
  readonly #random: Random
  readonly #stats: CheckpointStatsTracker
  readonly #store: CompletedCheckpointStore
  readonly #restore: JobRestore
  #gateway: TaskExecutorGateway | undefined
  #failedStart: RootExceptionHistoryEntry | undefined

  constructor(options: JobMasterOptions) {
    const { services, jobGraph, settings, trusted } = options
    const { flinkVersion, checkpointStorage: storage } = services
    this.#options = options
    this.jobId = jobGraph.jobId
    this.name = jobGraph.name
    this.type = jobGraph.type
    this.jobGraph = jobGraph
    this.configuration = settings.configuration
    this.graphOrigin = options.graphOrigin
    this.program = options.program
    this.executed = options.code !== undefined
    this.checkpointSettings = settings.checkpoints
    this.#random = services.random.fork()
    const clock = new JobClock(services.clock, (error) => this.#failOn(error))
    this.clock = clock
    this.#status = new JobStatusTracker(clock)
    this.#observer = services.observe?.(this)
    // A BATCH job takes no checkpoints, but may start from a savepoint.
    const storeSettings = settings.checkpoints ?? checkpointSettings({})
    const stats = new CheckpointStatsTracker(storeSettings.historySize, this.#observer)
    const store = new CompletedCheckpointStore({
      jobId: this.jobId,
      settings: storeSettings,
      storage,
      stats,
      recovered: options.recoveredCheckpoints,
      persist: options.persistCheckpoints,
    })
    this.#stats = stats
    this.#store = store
    this.#restore = new JobRestore({
      jobGraph,
      trusted,
      flinkVersion,
      storage,
      store,
      stats,
      clock,
    })
    this.#status.registerListener((status) => this.#statusChanged(status))
  }

  get status(): JobStatus {
    return this.#status.current
  }

  get timestamps(): AccessExecutionGraph['timestamps'] {
    return this.#status.timestamps
  }

  get statusHistory(): AccessExecutionGraph['statusHistory'] {
    return this.#status.history
  }

  get vertices(): readonly ExecutionJobVertex[] {
    return this.running?.scheduler.graph.vertices ?? []
  }

  get failure(): SerializedThrowable | undefined {
    return this.#failedStart?.failure ?? this.running?.scheduler.failure
  }

  get exceptionHistory(): readonly RootExceptionHistoryEntry[] {
    return this.#failedStart
      ? [this.#failedStart]
      : (this.running?.scheduler.failures.history ?? [])
  }

  get numRestarts(): number {
    return this.running?.scheduler.failures.numRestarts ?? 0
  }

  get numRescales(): number {
    return this.running?.scheduler.numRescales ?? 0
  }

  get checkpointStats(): CheckpointStatsSnapshot | undefined {
    return this.checkpointSettings && this.#stats.snapshot()
  }

  get restoredFrom(): RestoreSummary | undefined {
    return this.#restore.summary
  }

  get waitingReason(): string | undefined {
    return this.running?.scheduler.waitingReason
  }

  get metrics(): Record<string, string> {
    const { flinkVersion } = this.#options.services
    return this.running ? jobMetrics(this, this.clock.now(), flinkVersion) : {}
  }

  accumulators(vertexIndex?: number, subtask?: number): readonly Accumulator[] {
    const chosen = <T>(items: readonly T[], index: number | undefined): readonly T[] =>
      index === undefined ? items : items.slice(index, index + 1)
    const tasks = chosen(this.vertices, vertexIndex)
      .flatMap((vertex) => chosen(vertex.subtasks, subtask).map(({ current }) => current))
      .filter(({ taskManager }) => taskManager)
    return tasks.length > 0 ? (this.#gateway?.accumulators(tasks) ?? []) : []
  }

  /** Called once the submission is stored, or with the reason why it is not. */
  start(failure?: SerializedThrowable): void {
    this.clock.defer(() => {
      if (failure) throw new FlinkError(failure)
      this.#hold('INITIALIZING', () => this.#initialize())
    })
  }

  cancel(): void {
    if (this.running) {
      this.running.scheduler.cancel()
    } else if (this.status === 'INITIALIZING') {
      this.#status.transition('CANCELLING')
      this.#hold('CANCELLING', () => this.#status.transition('CANCELED'))
    }
  }

  /** The JobManager is going away. What is stored of the job stays, for the next one. */
  suspend(): void {
    this.#status.transition('SUSPENDED')
  }

  #hold(status: Parameters<Holds['pass']>[0], proceed: () => void): void {
    const settled = (): void => this.#store.whenSettled(() => this.clock.defer(proceed))
    this.#options.services.holds.pass(status, this, settled)
  }

  /** The next step of the initialization, unless the job was cancelled or the last step failed. */
  #then(step: () => void): (failure?: SerializedThrowable) => void {
    return (failure) =>
      this.clock.run(() => {
        if (this.status !== 'INITIALIZING') return
        if (failure) throw new FlinkError(failure)
        step()
      })
  }

  #initialize(): void {
    if (this.status !== 'INITIALIZING') return
    const { services, jobGraph, settings } = this.#options
    const fault = parallelismFault(jobGraph, settings.parallelism)
    if (fault) throw new FlinkError(fault)
    if (jobGraph.uploadedAs) checkDirectoryNames(settings, jobGraph.configuration)
    const createTasks = this.#then(() => this.#createTasks())
    checkStorage(this.jobId, settings, services.checkpointStorage, createTasks)
  }

  #createTasks(): void {
    const { services, jobGraph, code, settings } = this.#options
    const gateway = services.createTasks({
      jobGraph,
      configuration: this.configuration,
      checkpointing:
        settings.checkpoints?.intervalMs !== undefined && settings.checkpoints.afterTasksFinish,
      code,
      jobMaster: taskReports(this.clock, () => this.running),
    })
    this.#gateway = gateway
    const schedule = this.#then(() => {
      this.running = this.#createScheduler(gateway)
      this.#status.transition('CREATED')
      this.running.scheduler.startScheduling()
    })
    const restore = this.#then(() => this.#restore.prepare(schedule))
    gateway.initialize((failure) => this.clock.defer(() => restore(failure)))
  }

  #createScheduler(gateway: TaskExecutorGateway): RunningJob {
    const { services, jobGraph, settings, recoveredRequirements } = this.#options
    const guard = (action: () => void): void => this.clock.run(action)
    const shared = { status: this.#status, gateway, clock: this.clock, random: this.#random, guard }
    const context: SchedulerContext = {
      jobGraph,
      parallelism: settings.parallelism,
      settings: settings.scheduler,
      restartStrategy: settings.restartStrategy,
      flinkVersion: services.flinkVersion,
      resourceManager: services.resourceManager,
      observer: this.#observer,
      restore: (parallelism) => this.#restore.restore(parallelism),
      hold: (status, proceed) => this.#hold(status, proceed),
      isStopping: () => this.running?.snapshots?.isStopping ?? false,
      ...shared,
    }
    const scheduler = settings.scheduler.adaptive
      ? new AdaptiveScheduler(context, settings.scheduler.adaptive, recoveredRequirements)
      : new DefaultScheduler(context)
    const snapshots =
      settings.checkpoints &&
      new JobSnapshots({
        scheduler,
        settings: settings.checkpoints,
        directory: settings.checkpointDirectory,
        savepointDirectory: settings.savepointDirectory,
        storage: services.checkpointStorage,
        store: this.#store,
        stats: this.#stats,
        ...shared,
      })
    return { scheduler, snapshots }
  }

  /** Whatever is thrown fails this job, and never the server. */
  #failOn(error: unknown): void {
    const { logger } = this.#options.services
    if (!(error instanceof FlinkError)) logger.error({ jobId: this.jobId, err: error }, 'Job fault')
    const cause = toThrowable(error)
    if (this.running) {
      this.running.scheduler.handleGlobalFailure(cause, false)
    } else if (this.status === 'INITIALIZING') {
      const failure = initializationFailure(cause)
      this.#failedStart = { failure, timestamp: this.clock.now(), concurrent: [] }
      this.#status.transition('FAILED')
    }
  }

  #statusChanged(status: JobStatus): void {
    if (status === 'SUSPENDED') {
      this.clock.close()
      this.#gateway?.close(status)
    } else if (isGloballyTerminal(status)) {
      this.clock.close()
      // A job that failed to start has consumed nothing, so what it recovered is worth keeping.
      const discard = this.running && this.#store.shutDown(status)
      const archive = archiveJob(this)
      this.#gateway?.close(status)
      this.#options.onEnded(archive, () => {
        discard?.()
        this.#options.services.checkpointStorage.release(this.jobId)
      })
    } else {
      this.#options.onStatusChange()
    }
  }
}
