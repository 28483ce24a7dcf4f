import { isStop, type StatePayload } from '../../checkpoint/snapshot.js'
import type { Clock } from '../../core/clock.js'
import { at } from '../../core/errors.js'
import { merged } from '../../core/merged.js'
import type { JobGraph } from '../../graph/job-graph.js'
import { pipelinedRegions } from '../../graph/regions.js'
import type {
  Accumulator,
  CheckpointRequest,
  Deployment,
  ExecutionAttempt,
  JobMasterGateway,
  TaskExecutorContext,
  TaskExecutorGateway,
  TaskReader,
} from '../gateway.js'
import { JOB_DURATION } from '../options.js'
import type { IoMetrics } from '../task-reading.js'
import { Deployer } from './deployer.js'
import { type JobLoad, savedLoadOf } from './job-load.js'
import { type ReadingOptions, Readings } from './readings.js'
import type { Run } from './run.js'
import { sourcePayload } from './saved-load.js'
import type { GroupRun, SimulatedTask, SimulatedVertex } from './simulated-vertex.js'

interface SimulatedTasksOptions extends ReadingOptions {
  readonly clock: Clock
  readonly load: JobLoad
  onClose(): void
}

/** A job's tasks without code. Nothing ticks: what they have done is worked out when asked. */
export class SimulatedTasks implements TaskExecutorGateway {
  readonly commitsOnCheckpoint = false
  readonly #options: SimulatedTasksOptions
  readonly #clock: Clock
  readonly #jobGraph: JobGraph
  readonly #jobMaster: JobMasterGateway
  readonly #durationMs: number | undefined
  readonly #vertices: readonly SimulatedVertex[]
  readonly #load: JobLoad
  readonly #deployer: Deployer
  /** Those with a task that processes records. */
  readonly #runs = new Set<Run>()
  /** At the end of their data, until a checkpoint has it. */
  #finishing: SimulatedTask[] = []
  #stopCheckpointId: number | undefined
  #deadline: number | undefined

  constructor(context: TaskExecutorContext, options: SimulatedTasksOptions) {
    const { configuration, checkpointing } = context
    const { clock, load, rateWindowMs } = options
    this.#options = options
    this.#clock = clock
    this.#jobGraph = context.jobGraph
    this.#jobMaster = context.jobMaster
    this.#durationMs = JOB_DURATION.get(configuration)
    this.#vertices = load.vertices
    this.#load = load
    load.trace.runs = this.#runs
    this.#deployer = new Deployer({
      vertices: load.vertices,
      load,
      checkpointing,
      runContext: {
        clock,
        trace: load.trace,
        rateWindowMs,
        deadline: () => this.#deadline,
        // No checkpoint can start while a later stage waits to be deployed.
        endOfData: (task) =>
          checkpointing && !task.group.vertex.shape.holdsBackStage
            ? this.#awaitCheckpoint(task)
            : this.#finish(task),
        over: (run) => this.#runs.delete(run),
      },
    })
  }

  /** Changes the fields that it names. Throws `InvalidInputError`, and then changes nothing. */
  setLoad(json: unknown): void {
    const changes = this.#load.resolve(json)
    this.#change(this.#runs, (now) => this.#load.change(changes, now))
  }

  /** One that runs some of the tasks has died, and the JobManager has yet to notice. */
  taskManagerDied(): void {
    this.#change(this.#runs, () => {
      for (const run of this.#runs) this.#haltDeadRegions(run)
    })
  }

  initialize(done: () => void): void {
    done()
  }

  deploy(deployment: Deployment): void {
    const now = this.#now()
    // A task that starts again goes back to its checkpoint.
    if (deployment.tasks.some(({ attemptNumber }) => attemptNumber > 0))
      this.#load.trace.recount(now)
    else this.#load.trace.cut(now)
    if (this.#durationMs !== undefined) this.#deadline ??= now + this.#durationMs
    const { run, failures } = this.#deployer.deploy(deployment, now)
    for (const attempt of deployment.tasks) {
      this.#jobMaster.updateTaskState(attempt, 'INITIALIZING')
      const failure = failures.get(attempt.vertexIndex)
      if (failure) this.#jobMaster.failTask(attempt, failure)
      else this.#jobMaster.updateTaskState(attempt, 'RUNNING')
    }
    this.#runs.add(run)
    this.#haltDeadRegions(run)
    run.endChange(now)
  }

  cancel(attempts: readonly ExecutionAttempt[]): void {
    const tasks = attempts.flatMap((a) => this.#vertices[a.vertexIndex]?.find(a) ?? [])
    this.#change(new Set(tasks.map(({ group }) => group.run)), (now) => {
      for (const task of tasks) {
        task.group.halt(task, false)
        task.stoppedAt ??= now
      }
    })
    for (const attempt of attempts) this.#jobMaster.updateTaskState(attempt, 'CANCELED')
  }

  triggerCheckpoint({ checkpointId, type, tasks }: CheckpointRequest): void {
    if (isStop(type)) this.#pause(checkpointId)
    const now = this.#now()
    const positioned = new Set<SimulatedVertex>()
    for (const attempt of tasks) {
      const vertex = at(this.#vertices, attempt.vertexIndex)
      const task = vertex.find(attempt)
      if (!task || task.stoppedAt !== undefined) continue
      let position: StatePayload | undefined
      if (vertex.shape.source && !positioned.has(vertex)) {
        const job = positioned.size === 0 ? this.#load.save() : undefined
        position = sourcePayload(
          merged(savedLoadOf(vertex), { time: now, ...vertex.position(now), job }),
        )
        positioned.add(vertex)
      }
      if (task.ended) task.finalCheckpointId ??= checkpointId
      this.#jobMaster.acknowledgeCheckpoint(attempt, checkpointId, {
        operators: task.group.stateAt(now).handles(attempt.subtask, vertex.width, position),
      })
    }
  }

  notifyCheckpointComplete(checkpointId: number): void {
    if (checkpointId === this.#stopCheckpointId) {
      this.#change(this.#runs, () => {
        for (const task of this.#vertices.flatMap(({ tasks }) => tasks)) {
          task?.group.halt(task, false)
          if (task) this.#finish(task)
        }
      })
    }
    if (this.#finishing.length === 0) return
    for (const task of this.#finishing)
      if ((task.finalCheckpointId ?? Number.POSITIVE_INFINITY) <= checkpointId) this.#finish(task)
    this.#finishing = this.#finishing.filter(({ stoppedAt }) => stoppedAt === undefined)
  }

  notifyCheckpointAborted(checkpointId: number): void {
    if (checkpointId === this.#stopCheckpointId) this.#pause(undefined)
  }

  ioMetrics(attempt: ExecutionAttempt): IoMetrics {
    return this.#readings().io(attempt)
  }

  measure(): TaskReader {
    const readings = this.#readings()
    return (attempt) => readings.task(attempt)
  }

  accumulators(): readonly Accumulator[] {
    return []
  }

  /** The load may go on to another JobManager, and must show that nothing reads meanwhile. */
  close(): void {
    this.#options.onClose()
    const now = this.#now()
    for (const run of this.#runs) {
      run.beginChange(now)
      for (const group of run.groups) for (const task of group.running) group.halt(task, false)
      run.close()
    }
    this.#load.trace.runs = []
  }

  #now(): number {
    const now = this.#clock.now()
    this.#load.trace.reach(now)
    return now
  }

  #readings(): Readings {
    return new Readings(this.#vertices, this.#options, this.#now())
  }

  #change(runs: ReadonlySet<GroupRun>, action: (now: number) => void): void {
    const now = this.#now()
    for (const run of runs) run.beginChange(now)
    action(now)
    for (const run of runs) run.endChange(now)
  }

  /** Sources read nothing while the savepoint of a stop is being taken. */
  #pause(stopCheckpointId: number | undefined): void {
    this.#stopCheckpointId = stopCheckpointId
    this.#change(this.#runs, () => {
      for (const run of this.#runs) run.model.paused = stopCheckpointId !== undefined
    })
  }

  /** Tasks on a dead TaskManager hold up those that they exchange records with, and no others. */
  #haltDeadRegions({ groups }: Run): void {
    const tasks = groups.flatMap(({ running }) => [...running])
    const dead = tasks.filter(({ attempt }) => attempt.taskManager?.silentSince !== undefined)
    if (dead.length === 0) return
    const widths = this.#vertices.map(({ width }) => width)
    const { regionOf } = pipelinedRegions(this.#jobGraph, widths)
    const region = ({ attempt }: SimulatedTask): number =>
      at(at(regionOf, attempt.vertexIndex), attempt.subtask)
    const deadRegions = new Set(dead.map(region))
    const halted = tasks.filter((task) => deadRegions.has(region(task)))
    const readings = this.#readings()
    for (const task of halted) task.lastWatermark = readings.watermark(task.group)
    for (const task of halted) task.group.halt(task, false)
  }

  #awaitCheckpoint(task: SimulatedTask): void {
    this.#finishing.push(task)
    this.#jobMaster.endOfData(task.attempt)
  }

  #finish(task: SimulatedTask): void {
    if (task.stoppedAt !== undefined) return
    task.stoppedAt = this.#clock.now()
    this.#jobMaster.updateTaskState(task.attempt, 'FINISHED')
  }
}
