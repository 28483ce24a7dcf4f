import type { ClusterEvent, ParsedRule } from '../api/fault-rule.js'
import { isStop, type TaskStateSnapshot } from '../checkpoint/snapshot.js'
import type { SerializedThrowable } from '../core/errors.js'
import type { JobGraph } from '../graph/job-graph.js'
import type {
  Accumulator,
  CheckpointRequest,
  Deployment,
  ExecutionAttempt,
  JobMasterGateway,
  TaskExecutorContext,
  TaskExecutorFactory,
  TaskExecutorGateway,
} from '../taskmanager/gateway.js'
import type { IoMetrics } from '../taskmanager/task-reading.js'
import type { ActiveRule, FaultRules, Held } from './fault-rules.js'
import { matchesJob, matchesTask, type NamedJob } from './targets.js'

export function taskFailure(rule: ActiveRule): SerializedThrowable {
  return rule.failure('java.lang.RuntimeException', 'Simulated task failure.')
}

const HOLDS_TASKS: readonly ParsedRule['state'][] = ['DEPLOYING', 'TASK_INITIALIZING']

interface HeldDeployment {
  readonly rule: ParsedRule
  readonly tasks: Set<ExecutionAttempt>
  readonly held: Held
}

/** A checkpoint or savepoint whose acknowledgements a rule has taken over. */
interface FaultySnapshot {
  readonly rule: ActiveRule
  readonly late: (() => void)[]
  held?: Held
}

interface TaskFaults {
  readonly rules: FaultRules
  happened(event: ClusterEvent, job: NamedJob): void
}

/** Stands between a JobMaster and its tasks, of either kind, and makes them misbehave by the rules. */
export class FaultyTasks implements TaskExecutorGateway {
  readonly commitsOnCheckpoint: boolean
  readonly #faults: TaskFaults
  readonly #rules: FaultRules
  readonly #jobGraph: JobGraph
  readonly #jobMaster: JobMasterGateway
  readonly #tasks: TaskExecutorGateway
  readonly #deployments = new Set<HeldDeployment>()
  readonly #snapshots = new Map<number, FaultySnapshot>()
  /** Rules that have met a task of the latest deployment: its other tasks are the same occasion. */
  readonly #offered = new Set<ParsedRule>()
  /** One of its tasks has been failed. A second rule would be spent on a task that is going anyway. */
  #hasFailed = false
  #stop: CheckpointRequest | undefined

  constructor(context: TaskExecutorContext, createTasks: TaskExecutorFactory, faults: TaskFaults) {
    const { jobGraph, jobMaster } = context
    const { rules } = faults
    this.#faults = faults
    this.#rules = rules
    this.#jobGraph = jobGraph
    this.#jobMaster = jobMaster
    this.#tasks = createTasks({
      ...context,
      jobMaster: {
        ...jobMaster,
        updateTaskState: (task, state) => {
          jobMaster.updateTaskState(task, state)
          if (state === 'RUNNING' && rules.any) this.#taskRuns(task)
        },
        acknowledgeCheckpoint: (task, id, state) => this.#acknowledge(task, id, state),
      },
    })
    this.commitsOnCheckpoint = this.#tasks.commitsOnCheckpoint
  }

  initialize(done: (failure?: SerializedThrowable) => void): void {
    const rule = this.#take(['fail-initialization'], (r) => matchesJob(r, this.#jobGraph))
    if (rule) done(rule.failure('java.lang.RuntimeException', 'Simulated initialization failure.'))
    else this.#tasks.initialize(done)
  }

  /** Tasks that are deployed with a held one say that they run, and wait for it with no records. */
  deploy(deployment: Deployment): void {
    const active = this.#take(
      ['hold'],
      (rule) =>
        HOLDS_TASKS.includes(rule.state) && this.#first(rule, deployment.tasks) !== undefined,
    )
    if (!active) {
      this.#deployNow(deployment)
      return
    }
    const tasks = new Set(deployment.tasks)
    const held = active.hold(() => {
      this.#deployments.delete(entry)
      if (tasks.size > 0) this.#deployNow({ ...deployment, tasks: [...tasks] })
    })
    const entry = { rule: active.rule, tasks, held }
    this.#deployments.add(entry)
    for (const task of tasks) {
      const isHeld = matchesTask(active.rule, this.#jobGraph, task)
      if (isHeld && active.rule.state === 'DEPLOYING') continue
      this.#jobMaster.updateTaskState(task, 'INITIALIZING')
      if (!isHeld) this.#jobMaster.updateTaskState(task, 'RUNNING')
    }
  }

  cancel(canceled: readonly ExecutionAttempt[]): void {
    this.#tasks.cancel(canceled)
    for (const { rule, tasks, held } of this.#deployments) {
      for (const task of canceled) tasks.delete(task)
      if (!this.#first(rule, tasks)) held.release()
    }
  }

  triggerCheckpoint(request: CheckpointRequest): void {
    if (isStop(request.type)) this.#stop = request
    if (this.#rules.any) this.#takeOver(request)
    this.#tasks.triggerCheckpoint(request)
  }

  notifyCheckpointComplete(checkpointId: number): void {
    const tasks = checkpointId === this.#stop?.checkpointId ? this.#stop.tasks : undefined
    const rule = tasks && this.#take(['fail-after-stop'], (r) => !!this.#first(r, tasks))
    const task = rule && this.#first(rule.rule, tasks)
    this.#snapshotEnded(checkpointId)
    if (!tasks) this.#faults.happened('checkpoint-completed', this.#jobGraph)
    if (!rule || !task) {
      this.#tasks.notifyCheckpointComplete(checkpointId)
      return
    }
    const message = 'Simulated failure to commit after the savepoint.'
    this.#jobMaster.failTask(task, rule.failure('java.lang.RuntimeException', message))
  }

  notifyCheckpointAborted(checkpointId: number): void {
    this.#snapshotEnded(checkpointId)
    this.#tasks.notifyCheckpointAborted(checkpointId)
  }

  ioMetrics(task: ExecutionAttempt): IoMetrics {
    return this.#tasks.ioMetrics(task)
  }

  accumulators(tasks: readonly ExecutionAttempt[]): readonly Accumulator[] {
    return this.#tasks.accumulators(tasks)
  }

  close(status: Parameters<TaskExecutorGateway['close']>[0]): void {
    for (const { held } of [...this.#deployments, ...this.#snapshots.values()]) held?.forget()
    this.#tasks.close(status)
  }

  #first(rule: ParsedRule, tasks: Iterable<ExecutionAttempt>): ExecutionAttempt | undefined {
    if (!matchesJob(rule, this.#jobGraph)) return undefined
    for (const task of tasks) if (matchesTask(rule, this.#jobGraph, task)) return task
    return undefined
  }

  #deployNow(deployment: Deployment): void {
    this.#offered.clear()
    this.#hasFailed = false
    this.#tasks.deploy(deployment)
  }

  #take(...[effects, fits]: Parameters<FaultRules['take']>): ActiveRule | undefined {
    return this.#rules.take(effects, fits, this.#jobGraph.jobId)
  }

  #taskRuns(task: ExecutionAttempt): void {
    const offered = this.#offered
    if (this.#hasFailed) return
    const active = this.#take(['fail-task'], (rule, each) => {
      if (rule.every || offered.has(rule) || !each.aimsAt(this.#jobGraph)) return false
      if (!matchesTask(rule, this.#jobGraph, task)) return false
      offered.add(rule)
      return true
    })
    if (!active) return
    this.#hasFailed = true
    this.#jobMaster.failTask(task, taskFailure(active))
  }

  #takeOver({ checkpointId, type: { kind }, tasks }: CheckpointRequest): void {
    const state = kind === 'savepoint' ? 'SAVEPOINT' : 'CHECKPOINT'
    const rule = this.#take(
      [`decline-${kind}`, `time-out-${kind}`, 'hold'],
      (r) => (r.state ?? state) === state && this.#first(r, tasks) !== undefined,
    )
    if (!rule) return
    const snapshot: FaultySnapshot = { rule, late: [] }
    this.#snapshots.set(checkpointId, snapshot)
    if (rule.rule.effect !== 'hold') return
    snapshot.held = rule.hold(() => {
      this.#snapshots.delete(checkpointId)
      for (const acknowledge of snapshot.late) acknowledge()
    })
  }

  #acknowledge(task: ExecutionAttempt, checkpointId: number, state: TaskStateSnapshot): void {
    const snapshot = this.#snapshots.get(checkpointId)
    if (!snapshot || !matchesTask(snapshot.rule.rule, this.#jobGraph, task)) {
      this.#jobMaster.acknowledgeCheckpoint(task, checkpointId, state)
    } else if (snapshot.held) {
      snapshot.late.push(() => this.#jobMaster.acknowledgeCheckpoint(task, checkpointId, state))
    } else if (snapshot.rule.rule.effect.startsWith('decline')) {
      const message = `Could not complete snapshot ${checkpointId}.`
      const reason = snapshot.rule.failure('java.io.IOException', message)
      this.#jobMaster.declineCheckpoint(task, checkpointId, reason)
    }
  }

  #snapshotEnded(checkpointId: number): void {
    if (checkpointId === this.#stop?.checkpointId) this.#stop = undefined
    this.#snapshots.get(checkpointId)?.held?.forget()
    this.#snapshots.delete(checkpointId)
  }
}
