import type { Clock, Timer } from '../../core/clock.js'
import { at } from '../../core/errors.js'
import { FlowModel, INSTANT_MS } from './flow-model.js'
import type { SimulatedTask, TaskGroup } from './simulated-vertex.js'
import type { VertexFlow } from './vertex-flow.js'

export interface RunContext {
  readonly clock: Clock
  /** The job's series, which must have all up to a change. */
  readonly trace: { cut(now: number): void }
  /** How far back rates are averaged. */
  readonly rateWindowMs: number
  /** When `sim.job.duration` is over. */
  deadline(): number | undefined
  endOfData(task: SimulatedTask): void
  /** None of its tasks processes records any more. */
  over(run: Run): void
}

const NEVER = Number.POSITIVE_INFINITY

/**
 * The tasks of one deployment, in a model of their own. A deployment holds whole regions, so
 * nothing flows between runs, and one region's restart leaves the others as they were. A run sets
 * one timer at most, for when some of its data will end.
 */
export class Run {
  readonly startedAt: number
  readonly model: FlowModel
  /** In the order of the model's vertices. */
  readonly groups: TaskGroup[] = []
  readonly #context: RunContext
  #timer: Timer | undefined

  constructor(flows: readonly VertexFlow[], context: RunContext, now: number) {
    this.startedAt = now
    this.model = new FlowModel(flows, now, context.rateWindowMs)
    this.#context = context
  }

  /** Brings it up to now. Call it before changing its tasks or their load, and `endChange` after. */
  beginChange(now: number): void {
    this.#context.trace.cut(now)
    this.model.beginChange(now)
    for (const group of this.groups) group.stateAt(now)
  }

  /** In topological order, so that the end of the data passes through the job in one go. */
  endChange(now: number): void {
    for (const group of this.model.paused ? [] : this.groups) {
      if (!group.flow.running || !this.#isDone(group, now)) continue
      for (const task of group.running) {
        group.halt(task, true)
        this.#context.endOfData(task)
      }
    }
    this.close()
    if (this.groups.some(({ flow }) => flow.running)) this.#setTimer(now)
    else this.#context.over(this)
  }

  close(): void {
    this.#timer?.cancel()
    this.#timer = undefined
  }

  #isDone({ flow, vertex: { shape }, finishedOnRestore }: TaskGroup, now: number): boolean {
    // A producer that failed to start is not in the model, and will never end.
    const pipelined = shape.inputs.filter(({ edge }) => edge.partitionType !== 'BLOCKING')
    const ended = flow.inputs.filter(({ producer }) => at(this.groups, producer).ended)
    if (ended.length < pipelined.length) return false
    if (finishedOnRestore) return true
    const deadline = this.#context.deadline()
    if (deadline !== undefined && (shape.source || !shape.bounded)) return now >= deadline
    return shape.bounded && flow.backlog === 0
  }

  #setTimer(now: number): void {
    const { clock } = this.#context
    const deadline = this.#context.deadline() ?? NEVER
    const draining = this.groups.some(
      ({ flow, vertex }) => flow.running && vertex.shape.bounded && flow.backlog > 0,
    )
    const delayMs = Math.min(
      deadline > now ? deadline - now : NEVER,
      draining ? Math.max(1, Math.ceil(this.model.untilNextChange(now) - INSTANT_MS)) : NEVER,
    )
    if (delayMs === NEVER) return
    this.#timer = clock.after(delayMs, () => {
      const time = clock.now()
      this.beginChange(time)
      this.endChange(time)
    })
  }
}
