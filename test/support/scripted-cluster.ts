import type { CompletedCheckpoint } from '../../src/checkpoint/checkpoint-storage.js'
import { ManualClock } from '../../src/core/clock.js'
import { throwable } from '../../src/core/errors.js'
import { SILENT_LOGGER } from '../../src/core/logger.js'
import { Random } from '../../src/core/random.js'
import { Dispatcher } from '../../src/dispatcher/dispatcher.js'
import { parsePlan } from '../../src/graph/parse-plan.js'
import { StreamGraph } from '../../src/graph/stream-graph.js'
import { openStorage } from '../../src/storage/storage.js'
import type {
  CheckpointRequest,
  Deployment,
  ExecutionAttempt,
  TaskExecutorContext,
  TaskExecutorGateway,
} from '../../src/taskmanager/gateway.js'
import { ResourceManager } from '../../src/taskmanager/resource-manager.js'
import { answerOf } from '../storage/fixtures.js'

export const BOOM = throwable('java.lang.IllegalStateException', 'boom')

/** Tasks that do what a test tells them, and note what they are asked. */
export class ScriptedTasks implements TaskExecutorGateway {
  commitsOnCheckpoint = false
  acknowledges = true
  answersCancel = true
  finishesOnStop = true
  deployments: Deployment[] = []
  triggered: CheckpointRequest[] = []
  completed: number[] = []
  aborted: number[] = []
  canceled: ExecutionAttempt[] = []
  closedAs: string | undefined
  context: TaskExecutorContext

  constructor(context: TaskExecutorContext) {
    this.context = context
  }

  get master() {
    return this.context.jobMaster
  }

  /** The latest deployed attempt of a subtask. */
  task(vertexIndex: number, subtask = 0) {
    const all = this.deployments.flatMap(({ tasks }) => tasks)
    return all.findLast((t) => t.vertexIndex === vertexIndex && t.subtask === subtask)!
  }

  initialize(done: () => void) {
    done()
  }

  deploy(deployment: Deployment) {
    this.deployments.push(deployment)
    for (const task of deployment.tasks) {
      this.master.updateTaskState(task, 'INITIALIZING')
      this.master.updateTaskState(task, 'RUNNING')
    }
  }

  cancel(tasks: readonly ExecutionAttempt[]) {
    for (const task of tasks) {
      this.canceled.push(task)
      if (this.answersCancel) this.master.updateTaskState(task, 'CANCELED')
    }
  }

  triggerCheckpoint(request: CheckpointRequest) {
    this.triggered.push(request)
    if (this.acknowledges) this.acknowledge(request)
  }

  acknowledge({ checkpointId, tasks }: CheckpointRequest) {
    const payload = { format: 'test/1', read: () => new Uint8Array([checkpointId]) }
    for (const task of tasks) {
      const { id } = this.context.jobGraph.vertices[task.vertexIndex]!
      const handles = [{ kind: 'managedOperator' as const, size: 10, payload }]
      this.master.acknowledgeCheckpoint(task, checkpointId, { operators: new Map([[id, handles]]) })
    }
  }

  notifyCheckpointComplete(id: number) {
    this.completed.push(id)
    const request = this.triggered.find(({ checkpointId }) => checkpointId === id)!
    if (request.type.kind === 'savepoint' && this.finishesOnStop)
      for (const task of request.tasks) this.master.updateTaskState(task, 'FINISHED')
  }

  notifyCheckpointAborted(id: number) {
    this.aborted.push(id)
  }

  ioMetrics({ attemptNumber }: ExecutionAttempt) {
    const times = { busyMs: 0, idleMs: 0, backPressuredMs: 0 }
    return {
      readRecords: attemptNumber + 1,
      writeRecords: 0,
      readBytes: 0,
      writeBytes: 0,
      ...times,
    }
  }

  accumulators(tasks: readonly ExecutionAttempt[]) {
    return [{ name: 'tasks', type: 'LongCounter', value: tasks.length }]
  }

  close(status: string) {
    this.closedAs = status
  }
}

/** Unchained operators in a row, with uids `op0`, `op1`, ... */
export function pipeline(parallelisms: number[], { ship = 'HASH', ...plan }: any = {}) {
  const nodes = parallelisms.map((parallelism, index) => ({
    id: index + 1,
    type: `op${index}`,
    uid: `op${index}`,
    parallelism,
    chainingStrategy: 'NEVER',
    predecessors: index === 0 ? [] : [{ id: index, ship_strategy: ship }],
  }))
  return { nodes, ...plan }
}

export const fixedDelay = (attempts: number, delay = '1 s') => ({
  'restart-strategy.type': 'fixed-delay',
  'restart-strategy.fixed-delay.attempts': String(attempts),
  'restart-strategy.fixed-delay.delay': delay,
})

/** A Dispatcher on a manual clock, with scripted tasks. */
export function scriptedCluster(t: any, options: any = {}) {
  const { taskManagers = 2, slots = 4, configuration = {}, flinkVersion = '2.2' } = options
  const clock = new ManualClock()
  const random = new Random(options.seed ?? 1)
  const errors: unknown[] = []
  const logger = { ...SILENT_LOGGER, error: (facts: any) => errors.push(facts.err) }
  const storage = openStorage({
    dataDir: options.dataDir,
    random,
    logger,
    clock: 'manual',
  })
  const resources = new ResourceManager({
    clock,
    random,
    configuration,
    slotsPerTaskManager: slots,
  })
  for (let n = 0; n < taskManagers; n++) resources.addTaskManager()
  const tasksOf = new Map<string, ScriptedTasks>()
  const dispatcher = new Dispatcher({
    configuration,
    flinkVersion,
    clock,
    random,
    logger,
    resourceManager: resources,
    checkpointStorage: storage.checkpoints,
    jobStore: storage.jobs,
    holds: options.holds ?? { pass: (_status, _job, proceed) => proceed() },
    admit: (submission) => submission,
    createTasks(context) {
      const tasks = Object.assign(new ScriptedTasks(context), options.tasks)
      tasksOf.set(context.jobGraph.jobId, tasks)
      return tasks
    },
  })
  let closed = false
  const close = () => {
    if (closed) return
    closed = true
    dispatcher.close()
    clock.close()
    storage.close()
  }
  t.teardown(close)
  dispatcher.recoverJobs()
  clock.settle()

  const settled = <T>(value: T) => {
    clock.settle()
    storage.whenShown(undefined, () => {})
    return value
  }
  const handle = (id: string) => ({
    id,
    get view() {
      return dispatcher.requestJob(id)
    },
    get tasks() {
      return tasksOf.get(id)!
    },
    get status() {
      return this.view.status
    },
    get statuses() {
      return this.view.statusHistory.map(({ status }) => status).join(' ')
    },
    get stats() {
      return this.view.checkpointStats!
    },
    /** Each vertex's subtasks, as `STATE#attempt`. */
    get states() {
      return this.view.vertices.map(({ subtasks }) =>
        subtasks.map(({ current }) => `${current.state}#${current.attemptNumber}`).join(' '),
      )
    },
    fail(vertexIndex = 0, subtask = 0) {
      settled(this.tasks.master.failTask(this.tasks.task(vertexIndex, subtask), BOOM))
    },
    finish(vertexIndex: number, ...subtasks: number[]) {
      for (const subtask of subtasks)
        this.tasks.master.updateTaskState(this.tasks.task(vertexIndex, subtask), 'FINISHED')
      clock.settle()
    },
    cancel: () => settled(dispatcher.cancelJob(id)),
    /** These three return the way to poll the operation. */
    savepoint(path: string, more: any = {}) {
      const targetDirectory = { path, trusted: true }
      const trigger = settled(dispatcher.triggerSavepoint(id, { targetDirectory, ...more }))
      return (): any => dispatcher.savepointStatus(id, trigger)
    },
    stop(path: string, more: any = {}) {
      const targetDirectory = { path, trusted: true }
      const trigger = settled(dispatcher.stopWithSavepoint(id, { targetDirectory, ...more }))
      return (): any => dispatcher.savepointStatus(id, trigger)
    },
    checkpoint() {
      const trigger = settled(dispatcher.triggerCheckpoint(id, {}))
      return (): any => dispatcher.checkpointStatus(id, trigger)
    },
  })
  const submit = (plan: any) => {
    const jobGraph = new StreamGraph(parsePlan(plan)).getJobGraph(plan.jobId ?? random.id())
    settled(dispatcher.submitJob({ jobGraph, trusted: true }))
    return handle(jobGraph.jobId)
  }
  const kill = (index: number, killOptions?: any) =>
    settled(resources.killTaskManager(resources.taskManagers[index]!.id, killOptions))
  const load = (path: string) =>
    answerOf<CompletedCheckpoint>((done) => storage.checkpoints.load({ path, trusted: true }, done))
      .snapshot
  return { clock, load, dispatcher, resources, storage, errors, submit, job: handle, kill, close }
}
