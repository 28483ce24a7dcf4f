import type { LoadChange } from '../api/load-format.js'
import type { Clock } from '../core/clock.js'
import { type Configuration, layered } from '../core/configuration.js'
import { at, InvalidInputError } from '../core/errors.js'
import { DEFAULT_FLINK_VERSION, type FlinkVersion } from '../core/flink-version.js'
import type { JobId } from '../core/ids.js'
import type { Random } from '../core/random.js'
import type { JobGraph } from '../graph/job-graph.js'
import { ExecutedTasks } from './executed/executed-tasks.js'
import { JobOutputs } from './executed/job-outputs.js'
import { type LocalJob, runnableCode } from './executed/local-host.js'
import { FlowSeries } from './flow-series.js'
import type {
  TaskExecutorContext,
  TaskExecutorFactory,
  TaskExecutorGateway,
  UserCode,
} from './gateway.js'
import {
  CANCELLATION_TIMEOUT,
  CLOCK_SPEED,
  JOB_DURATION,
  JOB_MODE,
  RATE_WINDOW,
  SIM_OPTIONS,
} from './options.js'
import type { TaskManager } from './resource-manager.js'
import { JobLoad } from './simulated/job-load.js'
import { resolveLoad } from './simulated/load.js'
import { SimulatedTasks } from './simulated/simulated-tasks.js'
import { vertexShapes } from './simulated/vertex-shape.js'

export interface NamedLoadChange {
  /** The vertex's. */
  readonly name: string
  readonly change: LoadChange
}

interface TaskExecutorsOptions {
  readonly clock: Clock
  readonly random: Random
  /** The cluster's. */
  readonly configuration: Configuration
  /** Default: 2.2. The versions count a source's input differently. */
  readonly flinkVersion?: FlinkVersion
  /** The server's, which no job's process may see. */
  readonly token?: string
  /** Where a job's throughput and backlog are written. Default: nowhere that is kept. */
  seriesOf?(jobId: JobId): FlowSeries | undefined
  onLoadChange?(jobId: JobId, changes: readonly NamedLoadChange[]): void
  readonly localJob?: LocalJob
}

const JOB_OPTIONS = SIM_OPTIONS.filter(({ key }) => key.startsWith('sim.job.'))

/** Gives each job its tasks, simulated or executed, and knows those of the jobs that are live. */
export class TaskExecutors {
  readonly outputs = new JobOutputs()
  readonly #options: TaskExecutorsOptions
  readonly #rateWindowMs: number
  readonly #live = new Map<JobId, TaskExecutorGateway>()
  readonly #loads = new Map<JobId, JobLoad>()

  constructor(options: TaskExecutorsOptions) {
    this.#options = options
    this.#rateWindowMs = RATE_WINDOW.get(options.configuration)
  }

  readonly create: TaskExecutorFactory = (context) => {
    const { jobId } = context.jobGraph
    const tasks = this.#tasksFor(context, () => {
      if (this.#live.get(jobId) === tasks) this.#live.delete(jobId)
    })
    this.#live.set(jobId, tasks)
    return tasks
  }

  /** Undefined once the job has ended. */
  find(jobId: JobId): TaskExecutorGateway | undefined {
    return this.#live.get(jobId)
  }

  /** Records arrive for a simulated job from now until `endLoad`, whether it has tasks or not. */
  startLoad(jobGraph: JobGraph): JobLoad {
    const timed = JOB_DURATION.isSet(this.#configurationOf(jobGraph))
    const load =
      this.#loads.get(jobGraph.jobId) ??
      new JobLoad(jobGraph, timed, this.#seriesOf(jobGraph), this.#options.clock.now())
    this.#loads.set(jobGraph.jobId, load)
    return load
  }

  findLoad(jobId: JobId): JobLoad | undefined {
    return this.#loads.get(jobId)
  }

  /** Changes the fields that it names. Throws `InvalidInputError`, and then changes nothing. */
  setLoad(jobId: JobId, json: unknown): void {
    const tasks = this.#live.get(jobId)
    const load = this.#loads.get(jobId)
    if (!load) return
    const changes = load.resolve(json)
    const nameOf = (index: number): string => at(load.vertices, index).shape.vertex.name
    const named = Array.from(changes, ([index, change]) => ({ name: nameOf(index), change }))
    this.#options.onLoadChange?.(jobId, named)
    if (tasks instanceof SimulatedTasks) tasks.setLoad(json)
    else load.change(changes, this.#options.clock.now())
  }

  endLoad(jobId: JobId): void {
    this.#loads.get(jobId)?.trace.end(this.#options.clock.now())
    this.#loads.delete(jobId)
  }

  endAllLoads(): void {
    for (const jobId of this.#loads.keys()) this.endLoad(jobId)
  }

  taskManagerDied({ slots }: TaskManager): void {
    for (const jobId of new Set(Array.from(slots, ({ owner }) => owner.jobId))) {
      const tasks = this.#live.get(jobId)
      if (tasks instanceof SimulatedTasks) tasks.taskManagerDied()
    }
  }

  /** Whether the job's code would run, rather than the load model. */
  executes(jobGraph: JobGraph, code: UserCode | undefined): boolean {
    return code !== undefined && JOB_MODE.get(this.#configurationOf(jobGraph)) === 'executed'
  }

  /** Throws `InvalidInputError` for a job that this cluster cannot give tasks. */
  validate(jobGraph: JobGraph, code: UserCode | undefined): void {
    const configuration = this.#configurationOf(jobGraph)
    for (const key of Object.keys(jobGraph.configuration)) {
      if (!key.startsWith('sim.') || JOB_OPTIONS.some((option) => option.key === key)) continue
      const known = JOB_OPTIONS.map((option) => option.key).join(', ')
      throw new InvalidInputError(
        `A job cannot set '${key}'. Of Flinklet's options it may set ${known}.`,
      )
    }
    for (const option of JOB_OPTIONS) option.get(configuration)
    if (jobGraph.plan.load !== undefined)
      resolveLoad(jobGraph.plan.load, vertexShapes(jobGraph), JOB_DURATION.isSet(configuration))
    if (!this.executes(jobGraph, code)) return
    if (this.#options.clock.kind === 'manual') {
      throw new InvalidInputError(
        `The job '${jobGraph.name}' has code to run, which a manual clock cannot do. Use --clock real, or set sim.job.mode=simulated to submit only its topology.`,
      )
    }
    if (CLOCK_SPEED.get(configuration) !== 1) {
      throw new InvalidInputError(
        `The job '${jobGraph.name}' has code to run, which cannot keep up with a fast clock. Leave out ${CLOCK_SPEED.key}, or set sim.job.mode=simulated to submit only its topology.`,
      )
    }
    CANCELLATION_TIMEOUT.get(configuration)
    runnableCode(code, this.#options.localJob)
  }

  #seriesOf({ jobId }: JobGraph): FlowSeries {
    return this.#options.seriesOf?.(jobId) ?? new FlowSeries()
  }

  #configurationOf(jobGraph: JobGraph): Configuration {
    return layered(this.#options.configuration, jobGraph.configuration)
  }

  #tasksFor(context: TaskExecutorContext, onClose: () => void): TaskExecutorGateway {
    const { clock, token, localJob, flinkVersion = DEFAULT_FLINK_VERSION } = this.#options
    const rateWindowMs = this.#rateWindowMs
    // A job that is recovered was checked by another process, with options of its own.
    if (context.code) this.validate(context.jobGraph, context.code)
    if (this.executes(context.jobGraph, context.code)) {
      const { outputs } = this
      const series = this.#seriesOf(context.jobGraph)
      const code = runnableCode(context.code, localJob)
      return new ExecutedTasks(context, {
        series,
        clock,
        rateWindowMs,
        token,
        outputs,
        code,
        onClose,
      })
    }
    const load = this.startLoad(context.jobGraph)
    return new SimulatedTasks(context, { clock, flinkVersion, load, rateWindowMs, onClose })
  }
}
