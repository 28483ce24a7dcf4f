import type { Clock, Timer } from '../../core/clock.js'
import { type SerializedThrowable, throwable, toThrowable } from '../../core/errors.js'
import type { OutputStream, RuntimeEvent, TaskId, TaskReport } from '../../runtime/protocol.js'
import type { FlowSeries } from '../flow-series.js'
import type {
  Accumulator,
  CheckpointRequest,
  Deployment,
  ExecutionAttempt,
  TaskExecutorContext,
  TaskExecutorGateway,
  TaskReader,
} from '../gateway.js'
import { CANCELLATION_TIMEOUT } from '../options.js'
import { TaskMeter } from '../task-meter.js'
import { type IoMetrics, NO_IO } from '../task-reading.js'
import { FlowCounter } from './flow-counter.js'
import { JobOutput, type JobOutputs } from './job-outputs.js'
import { type RunnableCode, startLocalHost } from './local-host.js'
import { kindOf, mergeAccumulators } from './merge-accumulators.js'
import { ProcessHost } from './process-host.js'
import type { HostListener, RuntimeHost } from './runtime-host.js'
import { loadState, toStateHandles } from './state-transfer.js'

interface ExecutedTasksOptions {
  readonly clock: Clock
  readonly rateWindowMs: number
  readonly code: RunnableCode
  readonly outputs: JobOutputs
  readonly series: FlowSeries
  /** The server's, to keep it from the job's process. */
  readonly token: string | undefined
  onClose(): void
}

/** The latest attempt at one subtask. */
interface Slot {
  readonly attempt: ExecutionAttempt
  readonly meter: TaskMeter
  report?: TaskReport
  /** The host has it, and has not said that it is over. */
  live: boolean
  /** It owes the answer to a cancellation. */
  canceling: boolean
}

const keyOf = ({ vertexIndex, subtask }: TaskId): string => `${vertexIndex}/${subtask}`

/** Without what the scheduler hangs on an attempt, which cannot cross to another process. */
const idOf = ({ vertexIndex, subtask, attemptNumber }: TaskId): TaskId => ({
  vertexIndex,
  subtask,
  attemptNumber,
})

/** The tasks of a job whose functions really run. */
export class ExecutedTasks implements TaskExecutorGateway {
  readonly commitsOnCheckpoint = true
  readonly #context: TaskExecutorContext
  readonly #options: ExecutedTasksOptions
  readonly #slots = new Map<string, Slot>()
  readonly #paused = new Set<OutputStream>()
  readonly #deadlines = new Set<Timer>()
  readonly #accumulatorKinds = new Map<string, string>()
  readonly #flow: FlowCounter
  readonly #output: JobOutput
  #host: RuntimeHost | undefined
  #initialized: ((failure?: SerializedThrowable) => void) | undefined

  constructor(context: TaskExecutorContext, options: ExecutedTasksOptions) {
    this.#context = context
    this.#options = options
    this.#flow = new FlowCounter(context.jobGraph, options.series)
    const output = 'program' in options.code ? options.code.output : new JobOutput({ lossy: true })
    this.#output = output
    options.outputs.open(context.jobGraph.jobId, output)
    output.printed.onDrain = () => this.#setPaused('print', false)
    output.collected.onDrain = () => this.#setPaused('collect', false)
    output.collected.onConfirmed = ({ epoch, sequence }) =>
      this.#host?.send({ type: 'collectConfirmed', epoch, sequence })
  }

  initialize(done: (failure?: SerializedThrowable) => void): void {
    this.#initialized = done
    this.#startHost()
  }

  deploy(deployment: Deployment): void {
    const { clock, rateWindowMs } = this.#options
    if (![...this.#slots.values()].some(({ live }) => live)) this.#flow.startAt(clock.now())
    const slots = deployment.tasks.map((attempt): Slot => {
      const meter = new TaskMeter(clock.now(), rateWindowMs)
      const slot = { attempt, meter, live: false, canceling: false }
      this.#slots.set(keyOf(attempt), slot)
      return slot
    })
    try {
      const restored = loadState(this.#context.jobGraph, deployment)
      const { tasks, parallelism } = deployment
      const host = this.#host ?? this.#startHost()
      host.send({ type: 'deploy', tasks: tasks.map(idOf), parallelism, restored })
      for (const slot of slots) slot.live = true
    } catch (error) {
      for (const task of deployment.tasks)
        this.#context.jobMaster.failTask(task, toThrowable(error))
    }
  }

  cancel(tasks: readonly ExecutionAttempt[]): void {
    const slots: Slot[] = []
    for (const task of tasks) {
      const slot = this.#find(task)
      if (slot?.live) slots.push(slot)
      else this.#context.jobMaster.updateTaskState(task, 'CANCELED')
    }
    if (slots.length === 0) return
    for (const slot of slots) slot.canceling = true
    this.#host?.send({ type: 'cancel', tasks: slots.map(({ attempt }) => idOf(attempt)) })
    const timeoutMs = CANCELLATION_TIMEOUT.get(this.#context.configuration)
    if (timeoutMs <= 0 || !this.#host?.kill) return
    const deadline = this.#options.clock.after(timeoutMs, () => {
      this.#deadlines.delete(deadline)
      if (slots.some(({ canceling }) => canceling)) this.#killHost(timeoutMs)
    })
    this.#deadlines.add(deadline)
  }

  triggerCheckpoint(request: CheckpointRequest): void {
    const { checkpointId, type: snapshotType } = request
    const tasks = request.tasks.map(idOf)
    const folder = request.stateFolder()
    const isOwnProcess = this.#host?.kill !== undefined
    const stateFolder = isOwnProcess || !folder.temporary ? folder : undefined
    this.#host?.send({ type: 'triggerCheckpoint', checkpointId, snapshotType, stateFolder, tasks })
  }

  notifyCheckpointComplete(checkpointId: number): void {
    this.#host?.send({ type: 'checkpointComplete', checkpointId })
  }

  notifyCheckpointAborted(checkpointId: number): void {
    this.#host?.send({ type: 'checkpointAborted', checkpointId })
  }

  ioMetrics(task: ExecutionAttempt): IoMetrics {
    return this.#find(task)?.report?.io ?? NO_IO
  }

  measure(): TaskReader {
    return (task) => {
      const slot = this.#find(task)
      return slot?.meter.reading(slot.live)
    }
  }

  accumulators(tasks: readonly ExecutionAttempt[]): readonly Accumulator[] {
    return mergeAccumulators(tasks.flatMap((task) => this.#find(task)?.report?.accumulators ?? []))
  }

  close(status: Parameters<TaskExecutorGateway['close']>[0]): void {
    this.#options.onClose()
    const { jobId } = this.#context.jobGraph
    const host = this.#host
    this.#host = undefined
    this.#flow.startAt(this.#options.clock.now())
    for (const deadline of this.#deadlines) deadline.cancel()
    // What is still in the process's pipes is bounded, and must not wait for a reader.
    host?.setPaused('print', false)
    // The next server takes a suspended job up again, and its readers go on there.
    const closed = (): void => {
      if (status === 'SUSPENDED') this.#options.outputs.drop(jobId, this.#output)
      else this.#options.outputs.end(jobId, this.#output)
    }
    Promise.resolve(host?.close()).then(closed, closed)
  }

  #find(task: TaskId): Slot | undefined {
    const slot = this.#slots.get(keyOf(task))
    return slot?.attempt.attemptNumber === task.attemptNumber ? slot : undefined
  }

  /** At first, and again for the next deployment after a host was lost. */
  #startHost(): RuntimeHost {
    const { jobGraph, configuration, checkpointing } = this.#context
    const { code, token } = this.#options
    const job = { jobGraph, configuration, checkpointing }
    const listener: HostListener = {
      ready: () => this.#host === host && this.#endInitialization(),
      event: (event) => this.#host === host && this.#receive(event),
      wrote: (stream, text) => this.#print(stream, text),
      lost: (failure) => this.#host === host && this.#lose(failure, true),
    }
    const host: RuntimeHost =
      'program' in code
        ? startLocalHost({ ...job, program: code.program }, listener)
        : new ProcessHost({ type: 'start', ...job, code }, token, listener)
    this.#host = host
    for (const stream of this.#paused) host.setPaused(stream, true)
    return host
  }

  /** Returns whether the job was still waiting to start. */
  #endInitialization(failure?: SerializedThrowable): boolean {
    const done = this.#initialized
    this.#initialized = undefined
    done?.(failure)
    return done !== undefined
  }

  #killHost(timeoutMs: number): void {
    this.#host?.kill?.()
    const othersLost =
      this.#context.jobGraph.type === 'BATCH' ||
      [...this.#slots.values()].some(({ live, canceling }) => live && !canceling)
    const message = `A task did not stop within ${timeoutMs} ms of its cancellation, so the job's process was killed.`
    this.#lose(throwable('org.apache.flink.util.FlinkRuntimeException', message), othersLost)
  }

  #lose(failure: SerializedThrowable, failsJob: boolean): void {
    this.#host = undefined
    if (this.#endInitialization(failure)) return
    if (failsJob) this.#context.jobMaster.failGlobally(failure)
    for (const slot of this.#slots.values()) this.#stopped(slot)
  }

  #stopped(slot: Slot): void {
    if (slot.canceling) this.#context.jobMaster.updateTaskState(slot.attempt, 'CANCELED')
    slot.live = false
    slot.canceling = false
  }

  #receive(event: RuntimeEvent): void {
    if (event.type === 'print') this.#print('stdout', event.text)
    else if (event.type === 'report') for (const report of event.tasks) this.#record(report)
    else if (event.type === 'collect') {
      const { collected } = this.#output
      collected.push(event.chunk, event.chunk.data.length)
      if (collected.full) this.#setPaused('collect', true)
    } else {
      const slot = this.#find(event.task)
      if (slot) this.#receiveFor(slot, event)
    }
  }

  #receiveFor(slot: Slot, event: Extract<RuntimeEvent, { task: TaskId }>): void {
    const { jobMaster } = this.#context
    const { attempt } = slot
    switch (event.type) {
      case 'taskState':
        if (event.state !== 'CANCELED') jobMaster.updateTaskState(attempt, event.state)
        if (event.state === 'CANCELED' || event.state === 'FINISHED') this.#stopped(slot)
        break
      case 'taskFailed':
        jobMaster.failTask(attempt, event.failure, { recoverable: event.recoverable })
        break
      case 'endOfData':
        jobMaster.endOfData(attempt)
        break
      case 'decline': {
        const cause = throwable('java.io.IOException', event.failure.message)
        jobMaster.declineCheckpoint(attempt, event.checkpointId, cause, 'ASYNC_EXCEPTION')
        break
      }
      case 'acknowledge': {
        const { type, task, checkpointId, operators, ...facts } = event
        const state = { ...facts, operators: toStateHandles(operators) }
        jobMaster.acknowledgeCheckpoint(attempt, checkpointId, state)
      }
    }
  }

  #record(report: TaskReport): void {
    const slot = this.#find(report.task)
    if (!slot) return
    const now = this.#options.clock.now()
    this.#flow.count(report, slot.report, now)
    slot.report = report
    slot.meter.record(report, now)
    for (const accumulator of report.accumulators) {
      const kind = kindOf(accumulator)
      const known = this.#accumulatorKinds.get(accumulator.name) ?? kind
      this.#accumulatorKinds.set(accumulator.name, known)
      if (known === kind) continue
      const message = `The accumulator "${accumulator.name}" is a ${known} in one task and a ${kind} in another.`
      const failure = throwable('java.lang.UnsupportedOperationException', message)
      this.#context.jobMaster.failTask(slot.attempt, failure, { recoverable: false })
    }
  }

  #print(stream: 'stdout' | 'stderr', text: string): void {
    this.#output.print(stream, text)
    if (this.#output.printed.full) this.#setPaused('print', true)
  }

  #setPaused(stream: OutputStream, paused: boolean): void {
    if (this.#paused.has(stream) === paused) return
    if (paused) this.#paused.add(stream)
    else this.#paused.delete(stream)
    this.#host?.setPaused(stream, paused)
  }
}
