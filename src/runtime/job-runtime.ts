import { ClientOutput } from './client-output.js'
import { type RuntimeClock, WALL_CLOCK } from './clock.js'
import { type DeployedJob, Deployment, slotOf } from './deployment.js'
import { BlockingResults } from './exchange/blocking-results.js'
import { layOut, type NodeLayout } from './layout.js'
import { JOB_MEMORY } from './options.js'
import type {
  DeployCommand,
  JobRuntimeOptions,
  Runtime,
  RuntimeCommand,
  RuntimeEvent,
  TaskId,
} from './protocol.js'
import { StateFiles } from './state/state-files.js'
import { findLoops } from './tasks/loops.js'
import { SharedSource } from './tasks/shared-source.js'
import type { Task } from './tasks/task.js'
import { Turns } from './tasks/turns.js'

const REPORT_INTERVAL_MS = 250

interface Running {
  readonly task: Task
  /** Resolves when its user code has been closed. */
  readonly done: Promise<void>
}

/** Runs the tasks of one job on this thread. */
export class JobRuntime implements Runtime {
  readonly #job: DeployedJob
  /** The latest attempt in each slot, until it is done. */
  readonly #running = new Map<string, Running>()
  /** Of snapshots that may yet be aborted. */
  readonly #stateFiles = new Map<number, StateFiles>()
  #reporter: NodeJS.Timeout | undefined
  #closed = false

  constructor(options: JobRuntimeOptions, clock: RuntimeClock = WALL_CLOCK) {
    const { jobGraph, program, configuration } = options
    const layout = layOut(jobGraph, program)
    const batch = jobGraph.type === 'BATCH'
    const emit = (event: RuntimeEvent): void => {
      if (!this.#closed) options.emit(event)
    }
    const sources = new Map<NodeLayout, SharedSource>()
    for (const node of layout.flat()) {
      const { operator } = node
      if (operator.kind === 'source') sources.set(node, new SharedSource(operator))
    }
    this.#job = {
      jobId: jobGraph.jobId,
      batch,
      checkpointing: options.checkpointing && !batch,
      memoryBytes: JOB_MEMORY.get(configuration),
      clock,
      layout,
      sources,
      loops: findLoops(layout),
      results: new BlockingResults(configuration),
      turns: new Turns(),
      client: new ClientOutput(emit, {
        branches: layout.flat().filter((node) => node.outputs.length === 0).length,
      }),
      emit,
    }
  }

  handle(command: RuntimeCommand): void {
    if (this.#closed) return
    switch (command.type) {
      case 'deploy':
        this.#deploy(command)
        break
      case 'cancel':
        for (const id of command.tasks) void this.#cancel(id)
        break
      case 'triggerCheckpoint':
        this.#triggerCheckpoint(command)
        break
      case 'checkpointComplete':
        for (const task of this.#tasks()) task.checkpointComplete(command.checkpointId)
        for (const id of this.#stateFiles.keys())
          if (id <= command.checkpointId) this.#stateFiles.delete(id)
        break
      case 'checkpointAborted':
        for (const task of this.#tasks()) task.forgetCheckpoint(command.checkpointId)
        void this.#stateFiles.get(command.checkpointId)?.abandon()
        this.#stateFiles.delete(command.checkpointId)
        break
      case 'collectConfirmed':
        this.#job.client.confirm(command)
        for (const task of this.#tasks()) task.wake()
        break
      case 'pauseOutput':
        this.#job.client.setPaused(command.stream, command.paused)
    }
  }

  async close(): Promise<void> {
    this.#closed = true
    const running = [...this.#running.values()]
    for (const { task } of running) task.mailbox.interrupt()
    await Promise.all(running.map(({ done }) => done))
  }

  #tasks(): Task[] {
    return Array.from(this.#running.values(), ({ task }) => task).filter(({ over }) => !over)
  }

  #find(id: TaskId): Running | undefined {
    const running = this.#running.get(slotOf(id))
    return running?.task.id.attemptNumber === id.attemptNumber ? running : undefined
  }

  #triggerCheckpoint(command: Extract<RuntimeCommand, { type: 'triggerCheckpoint' }>): void {
    const { checkpointId, snapshotType, stateFolder, tasks } = command
    const files = new StateFiles(stateFolder)
    this.#stateFiles.set(checkpointId, files)
    for (const id of tasks)
      this.#find(id)?.task.triggerCheckpoint(checkpointId, snapshotType, files)
  }

  #deploy(command: DeployCommand): void {
    const deployment = new Deployment(this.#job, command)
    // An attempt whose TaskManager was lost is replaced without being cancelled.
    const replaced = command.tasks.flatMap((id) => this.#running.get(slotOf(id)) ?? [])
    for (const { task } of replaced) task.mailbox.interrupt()
    const vacated = Promise.all(replaced.map(({ done }) => done))
    for (const task of deployment.tasks) {
      const done = vacated
        .then(() => task.run(() => deployment.createChain(task)))
        .then(() => this.#remove(task))
      this.#running.set(slotOf(task.id), { task, done })
    }
    // It also keeps the process alive while all tasks wait.
    this.#reporter ??= setInterval(() => {
      this.#job.emit({ type: 'report', tasks: this.#tasks().map((task) => task.report()) })
    }, REPORT_INTERVAL_MS)
  }

  #remove(task: Task): void {
    if (this.#find(task.id)?.task === task) this.#running.delete(slotOf(task.id))
    if (this.#running.size > 0) return
    clearInterval(this.#reporter)
    this.#reporter = undefined
  }

  async #cancel(id: TaskId): Promise<void> {
    const running = this.#find(id)
    running?.task.mailbox.interrupt()
    await running?.done
    this.#job.emit({ type: 'taskState', task: id, state: 'CANCELED' })
  }
}
