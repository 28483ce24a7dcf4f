import type { Timer } from '../core/clock.js'
import {
  at,
  completionException,
  FlinkError,
  InvalidInputError,
  type SerializedThrowable,
  throwable,
  toThrowable,
} from '../core/errors.js'
import { FLINK_RELEASES } from '../core/flink-version.js'
import { parallelismFault, type VertexParallelism } from '../graph/parallelism.js'
import type { TaskManager } from '../taskmanager/resource-manager.js'
import type { ExecutionDeployer } from './execution-deployer.js'
import type { Execution } from './execution-graph.js'
import type { AdaptiveSettings } from './options.js'
import { ImmediateRescaling, type RescaleManager, TriggeredRescaling } from './rescale-manager.js'
import {
  determineParallelism,
  type JobResourceRequirements,
  type ParallelismBounds,
  slotBounds,
  validateRequirements,
} from './resource-requirements.js'
import {
  NO_RESOURCE_AVAILABLE,
  type Restoration,
  Scheduler,
  type SchedulerContext,
} from './scheduler.js'

/** Runs a streaming job on the slots that there are, and builds a new graph for each run. */
export class AdaptiveScheduler extends Scheduler {
  protected deployer: ExecutionDeployer
  readonly #settings: AdaptiveSettings
  #requirements: JobResourceRequirements
  /** By vertex index. */
  #bounds: readonly ParallelismBounds[]
  /** By vertex index and subtask, the number of the next attempt. */
  readonly #attempts: number[][]
  /** Both only while the job is CREATED. */
  #waitTimer: Timer | undefined
  #stabilizationTimer: Timer | undefined
  /** Only while the job is RUNNING. */
  #rescaleManager: RescaleManager | undefined

  constructor(
    context: SchedulerContext,
    settings: AdaptiveSettings,
    recovered: JobResourceRequirements | undefined,
  ) {
    super(context)
    const { jobGraph, parallelism } = context
    this.#settings = settings
    this.#requirements =
      recovered ??
      Object.fromEntries(
        parallelism.map((vertex, index) => [
          at(jobGraph.vertices, index).id,
          {
            lowerBound: 1,
            upperBound: settings.reactive ? vertex.maxParallelism : vertex.parallelism,
          },
        ]),
      )
    this.#bounds = this.#boundsOf(this.#requirements)
    this.#attempts = parallelism.map(() => [])
    this.deployer = this.#createDeployer({ parallelism, state: undefined })
    context.status.registerListener(() => {
      this.#rescaleManager?.close()
      this.#rescaleManager = undefined
      this.#waitTimer?.cancel()
      this.#stabilizationTimer?.cancel()
      this.#stabilizationTimer = undefined
    })
  }

  get requirements(): JobResourceRequirements {
    return this.#requirements
  }

  get waitingReason(): string | undefined {
    if (this.context.status.current !== 'CREATED') return undefined
    const { lowerBound, upperBound } = this.#slotBounds()
    const { size } = this.pool
    return size < lowerBound
      ? `needs ${lowerBound} slots, has ${size}`
      : `wants ${upperBound} slots, has ${size}; starts on those unless more come`
  }

  startScheduling(): void {
    this.pool.open()
    this.#waitForResources()
  }

  /** Checks them, and returns the change, which is made once they are stored. */
  acceptRequirements(requirements: JobResourceRequirements): () => void {
    if (this.#settings.reactive) {
      const message = 'Cannot change the parallelism of a job running in reactive mode.'
      throw new FlinkError(throwable('java.lang.UnsupportedOperationException', message))
    }
    validateRequirements(requirements, this.graph.vertices)
    const bounds = this.#boundsOf(requirements)
    if (bounds.some(({ upperBound }) => upperBound < 0)) {
      // Flink lets -1 through its checks, keeps it, and then trips over it.
      this.#requirements = requirements
      throw new FlinkError(throwable('java.lang.IllegalArgumentException', ''))
    }
    const widest = this.#withParallelism(bounds.map(({ upperBound }) => upperBound))
    const tooLarge = parallelismFault(this.context.jobGraph, widest)
    if (tooLarge) throw new InvalidInputError(tooLarge.message)
    return () => {
      this.#requirements = requirements
      this.#bounds = bounds
      this.context.guard(() => this.resourcesChanged())
    }
  }

  resourcesChanged(): void {
    const { clock, status } = this.context
    if (!status.isActive) return
    const { lowerBound, upperBound } = this.#slotBounds()
    this.pool.require(upperBound)
    this.#rescaleManager?.onChange()
    if (status.current !== 'CREATED') return
    if (this.pool.size >= upperBound) {
      this.#execute()
      return
    }
    this.context.observer?.slotsChanged()
    if (this.pool.size >= lowerBound) {
      const { submissionStabilizationMs } = this.#settings
      this.#stabilizationTimer ??= clock.after(submissionStabilizationMs, () => this.#execute())
    } else {
      this.#stabilizationTimer?.cancel()
      this.#stabilizationTimer = undefined
    }
  }

  override taskManagerLost(taskManager: TaskManager, failure: SerializedThrowable): void {
    super.taskManagerLost(taskManager, failure)
    this.resourcesChanged()
  }

  override checkpointEnded(completed: boolean): void {
    const manager = this.#rescaleManager
    // The coordinator finishes with the snapshot before its tasks are taken away.
    this.context.clock.defer(() => {
      if (manager === this.#rescaleManager) manager?.snapshotEnded(completed)
    })
  }

  /** As in Flink, the job runs on as if it had just started, with a new cooldown. */
  override stopFailed(): void {
    this.#rescaleManager?.close()
    this.#manageRescaling()
    this.#rescaleManager?.onChange()
  }

  /** A restart takes all tasks with it, so later failures have nothing to add. */
  override handleGlobalFailure(cause: SerializedThrowable, recoverable = true): void {
    if (this.context.status.current === 'RUNNING' || !recoverable)
      super.handleGlobalFailure(cause, recoverable)
  }

  protected restart(_failed: Execution | undefined, backoffMs: number): void {
    this.#stopRun(backoffMs, () => this.#waitForResources())
  }

  /** A run starts only on slots that the job holds, so none of its tasks ever waits for one. */
  protected slotsChanged(): void {}

  #stopRun(backoffMs: number, next: () => void): void {
    const { deployer } = this
    this.restartAfter(
      (stopped) => deployer.cancel(deployer.regions.all, stopped),
      backoffMs,
      () => {
        for (const { vertexIndex, subtask, attemptNumber } of deployer.graph.executions())
          at(this.#attempts, vertexIndex)[subtask] = attemptNumber + 1
        const { parallelism } = deployer.graph
        this.deployer = this.#createDeployer({ parallelism, state: undefined })
        // Flink's timestamps belong to the ExecutionGraph, and this is a new one.
        this.context.status.timestamps.RESTARTING = 0
        this.context.status.transition('CREATED')
        next()
      },
    )
  }

  #waitForResources(): void {
    const { resourceWaitMs } = this.#settings
    if (Number.isFinite(resourceWaitMs))
      this.#waitTimer = this.context.clock.after(resourceWaitMs, () => this.#execute())
    this.resourcesChanged()
  }

  #execute(): void {
    const { status } = this.context
    try {
      const parallelism = this.#possibleParallelism()
      const tooFew = throwable(
        NO_RESOURCE_AVAILABLE,
        'Not enough resources available for scheduling.',
      )
      if (!parallelism) throw new FlinkError(tooFew)
      this.deployer = this.#createDeployer(this.context.restore(this.#withParallelism(parallelism)))
    } catch (error) {
      // With no graph to fail, Flink asks no restart strategy and lists no exception.
      this.failure = completionException(completionException(toThrowable(error)))
      status.transition('FAILED')
      return
    }
    status.transition('RUNNING')
    this.#manageRescaling()
    this.deployer.schedule(this.deployer.regions.all)
  }

  #manageRescaling(): void {
    const { clock, flinkVersion } = this.context
    const { rescalesOnTrigger } = FLINK_RELEASES[flinkVersion]
    this.#rescaleManager = new (rescalesOnTrigger ? TriggeredRescaling : ImmediateRescaling)({
      clock,
      settings: this.#settings,
      changes: () => this.#changes(),
      hasDesiredSlots: () => this.pool.size >= this.#slotBounds().upperBound,
      rescale: () => this.#rescale(),
    })
  }

  #rescale(): void {
    this.numRescales++
    this.failures.numRestarts++
    const decided = String(this.#possibleParallelism())
    this.#stopRun(0, () => {
      const waited = FLINK_RELEASES[this.context.flinkVersion].rescalesOnTrigger
      if (waited && String(this.#possibleParallelism()) === decided) this.#execute()
      else this.#waitForResources()
    })
  }

  #changes(): number[] {
    const possible = this.context.isStopping() ? undefined : this.#possibleParallelism()
    const { vertices } = this.graph
    return (
      possible?.map((parallelism, index) => parallelism - at(vertices, index).parallelism) ?? []
    )
  }

  #possibleParallelism(): number[] | undefined {
    return determineParallelism(this.context.jobGraph, this.#bounds, this.pool.size)
  }

  #slotBounds(): ParallelismBounds {
    return slotBounds(this.context.jobGraph, this.#bounds)
  }

  #boundsOf(requirements: JobResourceRequirements): ParallelismBounds[] {
    return this.context.jobGraph.vertices.map(({ id }) => {
      const { lowerBound, upperBound } = requirements[id] as ParallelismBounds
      return { lowerBound: Math.max(1, lowerBound), upperBound }
    })
  }

  /** A max parallelism that was adopted from a savepoint may be above the job's own. */
  #withParallelism(parallelisms: readonly number[]): VertexParallelism[] {
    return parallelisms.map((parallelism, index) => ({
      parallelism,
      maxParallelism: Math.max(parallelism, at(this.graph.vertices, index).maxParallelism),
    }))
  }

  #createDeployer(restoration: Restoration): ExecutionDeployer {
    return this.createDeployer(
      restoration,
      (vertexIndex, subtask) => this.#attempts[vertexIndex]?.[subtask] ?? 0,
    )
  }
}
