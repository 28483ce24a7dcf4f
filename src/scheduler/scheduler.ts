import type { Clock } from '../core/clock.js'
import { type SerializedThrowable, throwable } from '../core/errors.js'
import type { FlinkVersion } from '../core/flink-version.js'
import type { JobId } from '../core/ids.js'
import type { Random } from '../core/random.js'
import { canTransition, isGloballyTerminal, isTerminal } from '../core/states.js'
import type { JobGraph } from '../graph/job-graph.js'
import type {
  RestoredState,
  TaskExecutorGateway,
  VertexParallelism,
} from '../taskmanager/gateway.js'
import type { ResourceManager, SlotOwner, TaskManager } from '../taskmanager/resource-manager.js'
import { ExecutionDeployer } from './execution-deployer.js'
import { type Execution, ExecutionGraph, type ExecutionGraphOptions } from './execution-graph.js'
import { ExecutionFailureHandler, type Failure } from './failure-handler.js'
import type { JobObserver } from './job-observer.js'
import type { JobStatusTracker } from './job-status.js'
import type { SchedulerSettings } from './options.js'
import { createRestartBackoff } from './restart-backoff.js'
import type { RestartStrategy } from './restart-strategy.js'
import { SlotPool } from './slot-pool.js'

export const NO_RESOURCE_AVAILABLE =
  'org.apache.flink.runtime.jobmanager.scheduler.NoResourceAvailableException'

export interface Restoration {
  /** With the max parallelism that each vertex has adopted. */
  readonly parallelism: readonly VertexParallelism[]
  readonly state: RestoredState | undefined
}

export interface SchedulerContext {
  readonly jobGraph: JobGraph
  /** As submitted, after overrides. */
  readonly parallelism: readonly VertexParallelism[]
  readonly settings: SchedulerSettings
  readonly restartStrategy: RestartStrategy
  readonly flinkVersion: FlinkVersion
  readonly status: JobStatusTracker
  readonly gateway: TaskExecutorGateway
  readonly resourceManager: ResourceManager
  readonly observer?: JobObserver
  /** The job's own: what an action throws fails the job, and none runs once the job has ended. */
  readonly clock: Clock
  readonly random: Random
  /** The state to start from at this parallelism. Throws `FlinkError` if it does not fit. */
  restore(parallelism: readonly VertexParallelism[]): Restoration
  hold(status: 'CANCELLING' | 'RESTARTING', proceed: () => void): void
  isStopping(): boolean
  /** For a call from outside the job: what `action` throws fails this job, and no other. */
  guard(action: () => void): void
}

/** What both schedulers share: reports from tasks, failures, and the ways in which a job ends. */
export abstract class Scheduler {
  readonly jobId: JobId
  readonly failures: ExecutionFailureHandler
  /** Why the job is FAILING or FAILED. */
  failure: SerializedThrowable | undefined
  numRescales = 0
  protected readonly context: SchedulerContext
  protected readonly pool: SlotPool
  protected abstract deployer: ExecutionDeployer
  readonly #groupIds: string[] = []
  #pointOfNoReturn: SerializedThrowable | undefined

  constructor(context: SchedulerContext) {
    const { clock, random, resourceManager, settings } = context
    this.context = context
    this.jobId = context.jobGraph.jobId
    this.failures = new ExecutionFailureHandler({
      strategy: createRestartBackoff(context.restartStrategy, random),
      clock,
      historySize: settings.exceptionHistorySize,
    })
    const idleTimeoutMs = settings.slotIdleTimeoutMs
    const owner: SlotOwner = {
      jobId: this.jobId,
      resourcesChanged: () => context.guard(() => this.resourcesChanged()),
      taskManagerLost: (lost, failure) => context.guard(() => this.taskManagerLost(lost, failure)),
    }
    this.pool = new SlotPool({ owner, resourceManager, clock, idleTimeoutMs })
    context.status.registerListener((status) => {
      if (isGloballyTerminal(status) || status === 'SUSPENDED') this.pool.close()
    })
  }

  abstract startScheduling(): void
  abstract resourcesChanged(): void
  /** Why the job is not making progress, if it is for want of slots. */
  abstract get waitingReason(): string | undefined
  /** Restarts what must restart after this failure; all of the job if there is no execution. */
  protected abstract restart(failed: Execution | undefined, backoffMs: number): void
  protected abstract slotsChanged(progressed: boolean): void

  get graph(): ExecutionGraph {
    return this.deployer.graph
  }

  checkpointEnded(_completed: boolean): void {}

  /** The savepoint that was to end the job has failed, and the job is still RUNNING. */
  stopFailed(): void {}

  updateTaskState(
    execution: Execution,
    state: 'INITIALIZING' | 'RUNNING' | 'FINISHED' | 'CANCELED',
  ): void {
    if (state === 'CANCELED') {
      const unasked = throwable('org.apache.flink.util.FlinkException', 'The task was canceled.')
      this.handleTaskFailure(execution, unasked)
      this.deployer.markStopped(execution)
    } else if (canTransition(execution.state, state)) {
      if (state === 'FINISHED') this.#finish(execution)
      else execution.transition(state, this.context.clock.now())
    }
  }

  handleTaskFailure(execution: Execution, cause: SerializedThrowable, recoverable = true): void {
    if (isTerminal(execution.state) || execution.state === 'CANCELING') return
    this.deployer.markFailed(execution, cause)
    this.#handleFailure({ cause, execution, recoverable })
  }

  handleGlobalFailure(cause: SerializedThrowable, recoverable = true): void {
    this.#handleFailure({ cause, recoverable })
  }

  /** From now on any failure ends the job, with this one as the cause. */
  forbidRecovery(failure: SerializedThrowable): void {
    this.#pointOfNoReturn = failure
  }

  taskManagerLost(taskManager: TaskManager, failure: SerializedThrowable): void {
    for (const execution of this.deployer.taskManagerLost(taskManager))
      this.handleTaskFailure(execution, failure)
  }

  cancel(): void {
    const { status } = this.context
    if (!status.isActive && status.current !== 'FAILING') return
    this.failure = undefined
    status.transition('CANCELLING')
    this.#stopAll(() => this.context.hold('CANCELLING', () => status.transition('CANCELED')))
  }

  protected createDeployer(
    { parallelism, state }: Restoration,
    firstAttemptNumber?: ExecutionGraphOptions['firstAttemptNumber'],
  ): ExecutionDeployer {
    const { jobGraph, gateway, observer, clock, random } = this.context
    const graph = new ExecutionGraph({
      jobGraph,
      parallelism,
      gateway,
      observer,
      now: clock.now(),
      firstAttemptNumber,
      slotSharingGroupId: (group) => (this.#groupIds[group] ??= random.id()),
    })
    graph.restored = state
    return new ExecutionDeployer(graph, {
      clock,
      pool: this.pool,
      failTask: (execution, failure) => this.handleTaskFailure(execution, failure),
      slotsChanged: (progressed) => {
        observer?.slotsChanged()
        this.slotsChanged(progressed)
      },
    })
  }

  /** Waits for both the tasks and the delay, then for any hold, and goes on if the job still wants to. */
  protected restartAfter(
    stop: (stopped: () => void) => void,
    backoffMs: number,
    proceed: () => void,
  ): void {
    const { clock, status } = this.context
    if (status.current === 'RUNNING') status.transition('RESTARTING')
    let awaited = 2
    const countDown = (): void => {
      if (--awaited > 0 || status.current !== 'RESTARTING') return
      this.context.hold('RESTARTING', () => status.current === 'RESTARTING' && proceed())
    }
    stop(countDown)
    clock.after(backoffMs, countDown)
  }

  #finish(execution: Execution): void {
    this.deployer.finish(execution)
    const { stateCounts, taskCount } = this.graph
    if (stateCounts.FINISHED === taskCount && this.context.status.current === 'RUNNING')
      this.context.status.transition('FINISHED')
  }

  #handleFailure(failure: Failure): void {
    const { status } = this.context
    if (!status.isActive) return
    this.context.observer?.failed(failure.cause, failure.execution)
    const verdict = this.failures.handle(
      this.#pointOfNoReturn ? { ...failure, recoverable: false } : failure,
      this.#pointOfNoReturn,
    )
    if ('backoffMs' in verdict) {
      this.restart(failure.execution, verdict.backoffMs)
      return
    }
    this.failure = verdict.fatal
    status.transition('FAILING')
    this.#stopAll(() => status.current === 'FAILING' && status.transition('FAILED'))
  }

  #stopAll(stopped: () => void): void {
    this.pool.setWaiting(false)
    this.deployer.cancel(this.deployer.regions.all, stopped)
  }
}
