import type { Timer } from '../core/clock.js'
import { at, completionException, type SerializedThrowable, throwable } from '../core/errors.js'
import type { ExecutionDeployer } from './execution-deployer.js'
import type { Execution } from './execution-graph.js'
import type { Region } from './regions.js'
import { NO_RESOURCE_AVAILABLE, Scheduler, type SchedulerContext } from './scheduler.js'

/** Runs a job at the parallelism that it asks for, and restarts it region by region. */
export class DefaultScheduler extends Scheduler {
  protected deployer: ExecutionDeployer
  /** The restart that each region is waiting for. A later failure takes the region over. */
  readonly #pendingRestarts = new Map<Region, symbol>()
  #slotTimeout: Timer | undefined
  /** Why the job restarts, if for want of slots. In an older cluster it never waits for them. */
  #shortage: string | undefined

  /** Throws `FlinkError` if the job cannot be restored. */
  constructor(context: SchedulerContext) {
    super(context)
    this.deployer = this.createDeployer(context.restore(context.parallelism))
  }

  get waitingReason(): string | undefined {
    const { missingSlots } = this.deployer.slots
    if (missingSlots === 0 || !this.#isStuck())
      return this.context.status.current === 'RESTARTING' ? this.#shortage : undefined
    return `needs ${this.pool.size + missingSlots} slots, has ${this.pool.size}`
  }

  startScheduling(): void {
    this.pool.open()
    this.context.status.transition('RUNNING')
    this.deployer.schedule(this.deployer.regions.all)
  }

  resourcesChanged(): void {
    // At once, so that slots go to jobs in the order in which they began to wait.
    if (this.context.status.isActive) this.deployer.schedule([])
  }

  protected restart(failed: Execution | undefined, backoffMs: number): void {
    const byRegion = failed && this.context.settings.failoverStrategy === 'region'
    const regions = byRegion ? this.deployer.regionsToRestart(failed) : this.deployer.regions.all
    const ticket = Symbol()
    for (const region of regions) this.#pendingRestarts.set(region, ticket)
    this.restartAfter(
      (stopped) => this.deployer.cancel(regions, stopped),
      backoffMs,
      () =>
        this.#redeploy(regions.filter((region) => this.#pendingRestarts.get(region) === ticket)),
    )
  }

  protected slotsChanged(progressed: boolean): void {
    const { clock, jobGraph, resourceManager, settings, status } = this.context
    const waiting = this.deployer.slots.missingSlots > 0 && status.isActive
    this.pool.setWaiting(waiting)
    if (!waiting || (progressed && jobGraph.type === 'BATCH')) {
      this.#slotTimeout?.cancel()
      this.#slotTimeout = undefined
    }
    if (!waiting) return
    if (jobGraph.type === 'STREAMING' && !resourceManager.inStartupPeriod) {
      const refusal = 'Could not acquire the minimum required resources.'
      this.#failWaitingRegions(throwable(NO_RESOURCE_AVAILABLE, refusal))
    } else {
      this.#slotTimeout ??= clock.after(settings.slotRequestTimeoutMs, () => this.#timeOut())
    }
  }

  #redeploy(regions: readonly Region[]): void {
    if (regions.length === 0) return
    const { clock, settings, status } = this.context
    for (const region of regions) {
      this.#pendingRestarts.delete(region)
      for (const subtask of region.subtasks)
        subtask.resetForNewExecution(settings.attemptsHistorySize, clock.now())
    }
    if (this.#pendingRestarts.size === 0) {
      this.#shortage = undefined
      status.transition('RUNNING')
    }
    this.graph.restored = this.context.restore(this.context.parallelism).state
    this.deployer.schedule(regions)
  }

  /** A BATCH job that has tasks running gets their slots in the end. */
  #isStuck(): boolean {
    const { DEPLOYING, INITIALIZING, RUNNING } = this.graph.stateCounts
    return this.context.jobGraph.type === 'STREAMING' || DEPLOYING + INITIALIZING + RUNNING === 0
  }

  #timeOut(): void {
    this.#slotTimeout = undefined
    if (!this.#isStuck()) {
      this.slotsChanged(false)
      return
    }
    const timeout = `Timeout has occurred: ${this.context.settings.slotRequestTimeoutMs} ms`
    this.#failWaitingRegions(
      throwable(
        NO_RESOURCE_AVAILABLE,
        'Slot request bulk is not fulfillable! Could not allocate the required slot within slot request timeout',
        throwable('java.util.concurrent.TimeoutException', timeout),
      ),
    )
  }

  #failWaitingRegions(cause: SerializedThrowable): void {
    const failure = completionException(completionException(cause))
    this.#shortage = this.waitingReason
    for (const { subtasks } of this.deployer.slots.waitingRegions) {
      const lacking = subtasks.find(({ current }) => !current.assignedTo) ?? at(subtasks, 0)
      this.handleTaskFailure(lacking.current, failure)
    }
  }
}
