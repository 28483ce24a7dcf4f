import type { ClusterEvent, Effect, ParsedRule } from '../api/fault-rule.js'
import type { Configuration } from '../core/configuration.js'
import { at, throwable } from '../core/errors.js'
import { refuse, shown } from '../core/field-error.js'
import { isGloballyTerminal, type JobStatus } from '../core/states.js'
import type { Dispatcher } from '../dispatcher/dispatcher.js'
import type { JobGraph } from '../graph/job-graph.js'
import { jobSettings } from '../jobmaster/job-settings.js'
import type { AccessExecutionGraph } from '../scheduler/access-execution-graph.js'
import { HEARTBEAT_LAG } from '../taskmanager/options.js'
import type { ResourceManager, TaskManager } from '../taskmanager/resource-manager.js'
import { type ActiveRule, FaultRules, type FaultRulesOptions } from './fault-rules.js'
import { taskFailure } from './faulty-tasks.js'
import {
  checkJobs,
  checkPathVertex,
  matchesJob,
  matchesTask,
  type NamedJob,
  type TargetJob,
} from './targets.js'

export interface JobManagerRestart {
  readonly keepJobs: boolean
  readonly downtimeMs: number
}

interface FaultsOptions extends FaultRulesOptions {
  readonly configuration: Configuration
  readonly resourceManager: ResourceManager
  /** The one in office. */
  dispatcher(): Dispatcher
  restartJobManager(restart: JobManagerRestart): void
}

/** Throws `InvalidInputError` if the job's options are bad. */
export function targetJob(jobGraph: JobGraph, cluster: Configuration): TargetJob {
  const { parallelism, scheduler } = jobSettings({ jobGraph, trusted: false }, cluster)
  const bound = scheduler.adaptive ? 'maxParallelism' : 'parallelism'
  return { jobGraph, widest: (index) => at(parallelism, index)[bound] }
}

const STATUS_EVENTS: Partial<Record<JobStatus, ClusterEvent>> = {
  INITIALIZING: 'job-submitted',
  RUNNING: 'job-running',
  RESTARTING: 'job-restarting',
  CANCELLING: 'job-cancelling',
  CANCELED: 'job-canceled',
  FINISHED: 'job-finished',
  FAILED: 'job-failed',
}

/** A cluster's rules. Most wait for their occasion at a port; those that make their own run here. */
export class Faults {
  readonly rules: FaultRules
  readonly #options: FaultsOptions
  readonly #occasions: Partial<Record<Effect, (active: ActiveRule) => void>> = {
    'fail-task': (active) => this.#failTasks(active),
    'lose-taskmanager': (active) => this.#loseTaskManager(active),
    'restart-jobmanager': (active) => this.#restart(active),
  }
  #recovering = false

  constructor(options: FaultsOptions) {
    this.#options = options
    this.rules = new FaultRules(options)
  }

  /** Refuses a rule that names what this cluster can never have. A job may be yet to come. */
  check(rule: ParsedRule): void {
    const { configuration, resourceManager } = this.#options
    const { jobId, taskManager } = rule
    if (taskManager !== undefined && !resourceManager.findTaskManager(taskManager))
      refuse(['taskManager'], `${shown(taskManager)} does not exist. See GET /taskmanagers`)
    checkPathVertex(rule, (id) => this.#options.dispatcher().findJob(id)?.jobGraph, [])
    const source = rule.when?.jobId && this.#options.dispatcher().findJob(rule.when.jobId)
    if (source && isGloballyTerminal(source.status))
      refuse(['when', 'jobId'], `${source.jobId} names a job that has ended as ${source.status}`)
    const job = jobId === undefined ? undefined : this.#options.dispatcher().findJob(jobId)
    if (!job) return
    if (!job.jobGraph || isGloballyTerminal(job.status))
      refuse(['jobId'], `${jobId} names a job that has ended as ${job.status}`)
    if (!matchesJob(rule, job))
      refuse(['jobName'], `${shown(rule.jobName)} does not fit job ${jobId}, ${shown(job.name)}`)
    checkJobs(rule, [targetJob(job.jobGraph, configuration)], [])
  }

  add(rule: ParsedRule): ActiveRule {
    const active = this.rules.add(rule)
    if (!rule.when) this.#schedule(active)
    return active
  }

  /** Sets off the rules that wait for this event. What they do follows once it is over. */
  happened(event: ClusterEvent, job?: NamedJob): void {
    if (!this.rules.any || this.#recovering) return
    for (const active of this.rules.awaiting(event, job)) {
      const woke = active.wake()
      if (!woke && (active.rule.every || active.rule.for)) continue
      if (active.rule.every) for (const timer of active.timers) timer.cancel()
      active.eventJobId = job?.jobId
      this.#schedule(active)
    }
  }

  jobStatusChanged(job: AccessExecutionGraph): void {
    const event = STATUS_EVENTS[job.status]
    if (event) this.happened(event, job)
  }

  /** A job that `recoverJobs` takes up has not been submitted anew. */
  jobManagerRestarted(recoverJobs: () => void): void {
    this.#recovering = true
    try {
      recoverJobs()
    } finally {
      this.#recovering = false
    }
    this.happened('jobmanager-restarted')
  }

  /** Does nothing for a rule that waits at a port. */
  #schedule(active: ActiveRule, delayMs = active.rule.after ?? 0): void {
    const { effect, every } = active.rule
    const occasion = this.#occasions[effect]
    if (!occasion) return
    const timer = this.#options.clock.after(delayMs, () => {
      active.timers.delete(timer)
      if (active.isSpent || (active.rule.for && !active.isAwake)) return
      occasion(active)
      if (every && !active.isSpent) this.#schedule(active, every)
    })
    active.timers.add(timer)
  }

  #jobsOf(active: ActiveRule): AccessExecutionGraph[] {
    const jobs = this.#options.dispatcher().listJobs()
    return jobs.filter((job) => !isGloballyTerminal(job.status) && active.aimsAt(job))
  }

  /** One task of each job that fits, as long as the rule lasts. */
  #failTasks(active: ActiveRule): void {
    for (const { jobId, jobGraph, vertices } of this.#jobsOf(active)) {
      const task = vertices
        .flatMap(({ subtasks }) => subtasks)
        .find(
          ({ current }) =>
            current.state === 'RUNNING' && jobGraph && matchesTask(active.rule, jobGraph, current),
        )?.current
      if (!task || !this.rules.fire(active, jobId)) continue
      const target = { vertexId: at(vertices, task.vertexIndex).id, subtask: task.subtask }
      this.#options.dispatcher().failTask(jobId, target, taskFailure(active))
    }
  }

  #victim(active: ActiveRule): TaskManager | undefined {
    const { taskManager, jobId, jobName } = active.rule
    const alive = this.#options.resourceManager.taskManagers.filter(
      ({ id, silentSince }) => silentSince === undefined && id === (taskManager ?? id),
    )
    const jobIds = new Set(this.#jobsOf(active).map((job) => job.jobId))
    const inUse = alive.find(({ slots }) => [...slots].some(({ owner }) => jobIds.has(owner.jobId)))
    return inUse ?? (jobId === undefined && jobName === undefined ? alive[0] : undefined)
  }

  #loseTaskManager(active: ActiveRule): void {
    const { clock, configuration, resourceManager } = this.#options
    const victim = this.#victim(active)
    if (!victim || !this.rules.fire(active)) return
    const { id, numberOfSlots } = victim
    const { detection, replaceAfter } = active.rule
    const lags = detection === 'heartbeat' && { 'sim.lags': 'flink' }
    const noticeAfterMs =
      detection === 'immediate' ? 0 : HEARTBEAT_LAG.get({ ...configuration, ...lags })
    const timedOut = throwable(
      'java.util.concurrent.TimeoutException',
      `Heartbeat of TaskManager with id ${id} timed out.`,
    )
    resourceManager.killTaskManager(id, noticeAfterMs ? { noticeAfterMs, failure: timedOut } : {})
    if (replaceAfter !== undefined)
      clock.after(replaceAfter, () => resourceManager.addTaskManager(numberOfSlots))
  }

  #restart(active: ActiveRule): void {
    const { keepJobs = true, downtime: downtimeMs = 0 } = active.rule
    if (this.rules.fire(active)) this.#options.restartJobManager({ keepJobs, downtimeMs })
  }
}
