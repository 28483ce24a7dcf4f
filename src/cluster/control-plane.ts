import { randomBytes } from 'node:crypto'
import { type Clock, ManualClock, RealClock, type Timer } from '../core/clock.js'
import { type Configuration, option, text } from '../core/configuration.js'
import { InvalidInputError } from '../core/errors.js'
import type { FlinkVersion } from '../core/flink-version.js'
import type { JobId } from '../core/ids.js'
import type { Logger } from '../core/logger.js'
import { Random } from '../core/random.js'
import { isGloballyTerminal } from '../core/states.js'
import { Dispatcher } from '../dispatcher/dispatcher.js'
import { JarBindings } from '../jars/jar-bindings.js'
import { UploadedJars } from '../jars/uploaded-jars.js'
import type { RouteContext } from '../routes/context.js'
import { Faults, type JobManagerRestart } from '../simulation/faults.js'
import { faultyStorage } from '../simulation/faulty-storage.js'
import { FaultyTasks } from '../simulation/faulty-tasks.js'
import { JobHolds } from '../simulation/job-holds.js'
import { Journal } from '../simulation/journal.js'
import { FILES_DIR, JOURNAL_SIZE } from '../simulation/options.js'
import { ClusterRecord } from '../simulation/record/cluster-record.js'
import type { JarStore } from '../storage/jar-store.js'
import type { PollGate } from '../storage/poll-gate.js'
import { openStorage, type Storage } from '../storage/storage.js'
import type { LocalJob } from '../taskmanager/executed/local-host.js'
import { CLOCK_SPEED } from '../taskmanager/options.js'
import { ResourceManager } from '../taskmanager/resource-manager.js'
import { TaskExecutors } from '../taskmanager/task-executors.js'
import type { ClusterSettings } from './cluster-options.js'
import { RecentLog } from './recent-log.js'

/** Flink keeps uploaded jars across JobManagers only in a folder that this names. */
const UPLOAD_DIRECTORY = option('web.upload.dir', text, undefined)

/** A whole cluster but for HTTP. A reset replaces the parts that are not `readonly`. */
export class ControlPlane implements RouteContext {
  readonly settings: ClusterSettings
  readonly configuration: Configuration
  readonly flinkVersion: FlinkVersion
  readonly host: string
  readonly token: string
  readonly logger: Logger
  readonly storage: Storage
  readonly jars: JarStore
  readonly polls: PollGate
  readonly jarBindings: JarBindings
  readonly uploadedJars: UploadedJars
  /** For each request that has no answer yet, the way to cut it off. */
  readonly inFlight = new Set<() => void>()
  /** After a restart or a reset, a new JobManager has taken up its jobs. */
  onLeadership: (() => void) | undefined
  /** A reset has made the cluster anew, and nothing has happened in it yet. */
  onReset: RouteContext['reset'] | undefined
  onShutDown: (() => void) | undefined
  clock!: Clock
  random!: Random
  resourceManager!: ResourceManager
  taskExecutors!: TaskExecutors
  faults!: Faults
  journal!: Journal
  record!: ClusterRecord
  /** Also replaced when the JobManager restarts. */
  dispatcher!: Dispatcher
  readonly #log: RecentLog
  readonly #localJob: LocalJob | undefined
  #holds!: JobHolds
  #dispatcherRandom!: Random
  /** Set while the JobManager is down. */
  #election: Timer | undefined
  /** Set while the last JobManager's writes finish: the answers that wait for what follows. */
  #handover: (() => void)[] | undefined
  #term = 0

  constructor(settings: ClusterSettings, jarBindings = new JarBindings(), localJob?: LocalJob) {
    this.#localJob = localJob
    this.settings = settings
    this.configuration = settings.configuration
    this.flinkVersion = settings.flinkVersion
    this.host = settings.host
    this.token = settings.token || randomBytes(24).toString('base64url')
    this.jarBindings = jarBindings
    this.#log = new RecentLog(settings.logger, () => this.clock.now())
    this.logger = this.#log.logger
    const random = this.#beginTime()
    const filesDir = FILES_DIR.get(settings.configuration) || undefined
    this.storage = openStorage({
      ...settings,
      filesDir,
      random: random.fork(),
      // In a shared folder, a checkpoint that is in the way may be another cluster's.
      seeded: settings.seed !== undefined && filesDir === undefined,
      logger: this.logger,
    })
    this.jars = this.storage.jars
    this.polls = this.storage.polls
    this.uploadedJars = new UploadedJars({ ...settings, store: this.jars, bindings: jarBindings })
    try {
      this.#build(random)
    } catch (error) {
      this.clock.close()
      this.storage.close()
      throw error
    }
  }

  get hasLeader(): boolean {
    return this.#election === undefined && this.#handover === undefined
  }

  /** Calls back once a kill or a power cut could not take back what an answer shows. */
  whenShown(jobId: JobId | undefined, proceed: () => void): void {
    if (this.#handover) this.#handover.push(proceed)
    else this.storage.whenShown(jobId, proceed)
  }

  recentLog(): readonly string[] {
    return this.#log.lines()
  }

  shutDown(): void {
    this.onShutDown?.()
  }

  recoverJobs(): void {
    this.record.jobManagerStarted(() => {
      this.dispatcher.recoverJobs()
      return this.dispatcher.listJobs()
    })
  }

  /** Makes the cluster as it was built, so that with a seed and a manual clock a run repeats. */
  reset(options: { readonly scenario: boolean }): void {
    this.#stopJobManager()
    this.clock.close()
    this.#afterLastWrites(() => {
      const random = this.#beginTime()
      this.storage.clear(random.fork())
      this.jarBindings.reset()
      this.#log.clear()
      this.#build(random)
      this.onReset?.(options)
      this.onLeadership?.()
    })
  }

  /** Running jobs are suspended: with a data directory, the next cluster resumes them. */
  close(): Promise<void> {
    this.#stopJobManager()
    this.clock.close()
    return new Promise((resolve) =>
      this.storage.whenIdle(() => {
        this.storage.close()
        resolve()
      }),
    )
  }

  /** Returns what all other randomness is drawn from. */
  #beginTime(): Random {
    const { settings, logger } = this
    const onError = (err: unknown): void => logger.error({ err }, 'Unexpected error in a timer')
    const random = new Random(settings.seed)
    const speed = CLOCK_SPEED.get(settings.configuration)
    const isManual = settings.clock === 'manual'
    if (isManual && speed !== 1)
      throw new InvalidInputError(`A manual clock has no speed. Leave out ${CLOCK_SPEED.key}.`)
    this.clock = isManual ? new ManualClock({ onError }) : new RealClock({ onError, speed })
    this.random = random.fork()
    return random
  }

  #build(random: Random): void {
    const { settings, clock, logger } = this
    const { configuration, flinkVersion, token } = settings
    const shared = { clock, configuration, flinkVersion, logger }
    this.record = new ClusterRecord(clock, (jobId) => this.taskExecutors.findLoad(jobId))
    const { record } = this
    let isBuilt = false
    this.resourceManager = new ResourceManager({
      ...shared,
      random: random.fork(),
      slotsPerTaskManager: settings.slots,
      onSilence: (taskManager) => {
        record.taskManagerDied(taskManager)
        this.taskExecutors.taskManagerDied(taskManager)
      },
      onAdded: (taskManager) => isBuilt && record.taskManagerAdded(taskManager),
      onRemoved: (taskManager) => record.taskManagerRemoved(taskManager),
    })
    for (let n = 0; n < settings.taskManagers; n++) this.resourceManager.addTaskManager()
    isBuilt = true
    const localJob = this.#localJob
    this.taskExecutors = new TaskExecutors({
      seriesOf: (jobId) => record.findJob(jobId)?.series,
      onLoadChange: (jobId, changes) => record.loadChanged(jobId, changes),
      ...shared,
      token,
      localJob,
      random: random.fork(),
    })
    this.#dispatcherRandom = random.fork()
    this.journal = new Journal(JOURNAL_SIZE.get(configuration))
    this.faults = new Faults({
      ...shared,
      random: random.fork(),
      resourceManager: this.resourceManager,
      dispatcher: () => this.dispatcher,
      onFired: (rule, jobId) => record.faultFired(rule, jobId),
      restartJobManager: (restart) => this.#restartJobManager(restart),
    })
    this.#createDispatcher()
  }

  #createDispatcher(): void {
    const { clock, logger, resourceManager, storage, taskExecutors, faults, record } = this
    const { configuration, flinkVersion } = this
    const { rules } = faults
    const holds = new JobHolds(rules)
    const nameOf = (jobId: string): string => this.dispatcher.requestJob(jobId).name
    this.#holds = holds
    this.dispatcher = new Dispatcher({
      configuration,
      flinkVersion,
      clock,
      random: this.#dispatcherRandom,
      logger,
      resourceManager,
      checkpointStorage: faultyStorage(storage.checkpoints, rules, nameOf),
      jobStore: storage.jobs,
      createTasks: (context) => new FaultyTasks(context, taskExecutors.create, faults),
      observe: (job) => record.observe(job),
      onJobForgotten: (jobId) => clock.defer(() => this.#noteExpiry(jobId)),
      onSavepointDisposed: (path) => record.savepointDisposed(path),
      onSavepointEvent: (event, job, failure) => {
        if (failure) record.savepointFailed(job.jobId, failure)
        if (event.endsWith('-completed')) this.journal.history.observe(job)
        faults.happened(event, job)
      },
      holds,
      outputs: this.settings.dataDir === undefined ? undefined : taskExecutors.outputs,
      admit(submission) {
        const { jobGraph, code } = submission
        taskExecutors.validate(jobGraph, code)
        return taskExecutors.executes(jobGraph, code)
          ? submission
          : { ...submission, code: undefined }
      },
    })
    this.dispatcher.onJobStatusChange((job) => {
      const { jobId, jobGraph, status, executed } = job
      this.journal.history.observe(job)
      record.jobStatusChanged(job)
      // A job whose submission could not be stored is never listed.
      this.#noteExpiry(jobId)
      holds.statusChanged(job)
      faults.jobStatusChanged(job)
      if (isGloballyTerminal(status)) taskExecutors.endLoad(jobId)
      else if (status === 'INITIALIZING' && jobGraph && !executed) taskExecutors.startLoad(jobGraph)
    })
  }

  #noteExpiry(jobId: JobId): void {
    if (!this.dispatcher.findJob(jobId)) this.record.jobForgotten(jobId, 'expired')
  }

  #stopJobManager(): void {
    this.#term++
    this.#election?.cancel()
    this.#election = undefined
    for (const interrupt of this.inFlight) interrupt()
    this.inFlight.clear()
    this.#holds.close()
    this.dispatcher.close()
  }

  /** Does nothing if the JobManager is stopped again meanwhile. */
  #afterLastWrites(proceed: () => void): void {
    const term = this.#term
    const answers = this.#handover ?? []
    this.#handover = answers
    this.storage.whenIdle(() => {
      if (term !== this.#term) return
      this.#handover = undefined
      try {
        proceed()
      } finally {
        for (const answer of answers) answer()
      }
    })
  }

  /** As when Flink's JobManager is replaced. TaskManagers stay, and so do snapshots. */
  #restartJobManager({ keepJobs, downtimeMs }: JobManagerRestart): void {
    this.logger.warn({ keepJobs }, 'The JobManager restarts')
    this.#stopJobManager()
    this.record.jobManagerStopped(downtimeMs)
    this.#afterLastWrites(() => {
      const jars = Boolean(UPLOAD_DIRECTORY.get(this.configuration))
      this.storage.forget({ runningJobs: keepJobs, jars })
      if (!keepJobs) this.taskExecutors.endAllLoads()
      this.#elect(downtimeMs)
    })
  }

  #elect(downtimeMs: number): void {
    this.#createDispatcher()
    const lead = (): void => {
      this.#election = undefined
      this.resourceManager.restartStartupPeriod()
      this.faults.jobManagerRestarted(() => this.recoverJobs())
      this.onLeadership?.()
    }
    if (downtimeMs > 0) this.#election = this.clock.after(downtimeMs, lead)
    else lead()
  }
}
