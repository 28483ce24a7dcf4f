import type { ExecutionAttempt, VertexParallelism } from '../gateway.js'
import { type ArrivalRate, arrivalsBetween } from './arrival-rate.js'
import type { FlowModel } from './flow-model.js'
import { DEFAULT_LOAD, type VertexLoad } from './load.js'
import { type Spread, shareOf, wholeShareOf } from './shares.js'
import { type FlowSettings, NOTHING, type Totals, type VertexFlow } from './vertex-flow.js'
import type { VertexShape } from './vertex-shape.js'
import type { VertexState } from './vertex-state.js'

/** How many records a source has left behind it, and how many wait. */
export interface Position {
  readonly read: number
  readonly pending: number
}

const UNDEPLOYED: VertexParallelism = { parallelism: 0, maxParallelism: 0 }
const UNSPREAD: Spread = { parallelism: 1, partitions: 1, skew: 0 }

/** A vertex through all its attempts: its load, what has arrived for it, and its latest tasks. */
export class SimulatedVertex implements FlowSettings {
  readonly shape: VertexShape
  /** The fields that were set, and those with the defaults. */
  given: Partial<VertexLoad> = {}
  load = DEFAULT_LOAD
  arrival: ArrivalRate | undefined
  spread = UNSPREAD
  width = UNDEPLOYED
  /** Each subtask's latest attempt. */
  tasks: (SimulatedTask | undefined)[] = []
  /** All that has come to a source, in this job and those it was restored from. */
  #arrived = 0
  #arrivedAt = 0
  /** Where a subtask stands that has not run at this parallelism. */
  #read = 0
  #result: number | undefined

  constructor(shape: VertexShape) {
    this.shape = shape
  }

  /** All that it has emitted. Ask only when all its subtasks have ended. */
  get result(): number {
    this.#result ??= this.tasks.reduce((sum, task) => sum + (task?.result ?? 0), 0)
    return this.#result
  }

  find(attempt: ExecutionAttempt): SimulatedTask | undefined {
    const task = this.tasks[attempt.subtask]
    return task?.attempt === attempt ? task : undefined
  }

  arrived(now: number): number {
    if (this.arrival) this.#arrived += arrivalsBetween(this.arrival, this.#arrivedAt, now)
    this.#arrivedAt = Math.max(this.#arrivedAt, now)
    return this.#arrived
  }

  setArrival(arrival: ArrivalRate | undefined, now: number): void {
    this.arrived(now)
    this.arrival = arrival
  }

  /** The whole source's, as if all its subtasks were as far as this one. */
  positionOf(subtask: number, now: number): Position {
    const task = this.tasks[subtask]
    if (task && !task.last) return task.group.position(now)
    const read = task?.lastRead ?? this.#read
    return { read, pending: Math.max(0, this.arrived(now) - read) }
  }

  /** @returns Also each subtask's `read`, if they differ. */
  position(now: number): Position & { readonly reads?: number[] } {
    const first = this.positionOf(0, now)
    const [one] = this.tasks
    const together = this.tasks.every((t) => t?.group === one?.group && t?.last === one?.last)
    if (together) return first
    let [read, pending] = [0, 0]
    const reads = this.tasks.map((_, subtask) => {
      const position = this.positionOf(subtask, now)
      read += shareOf(this.spread, subtask) * position.read
      pending += shareOf(this.spread, subtask) * position.pending
      return position.read
    })
    return { read, pending, reads }
  }

  /** Puts every subtask equally far. */
  setPosition(position: Position, now: number): void {
    this.#read = position.read
    this.#arrived = position.read + position.pending
    this.#arrivedAt = now
    for (const task of this.tasks) {
      if (task?.last) task.lastRead = position.read
      else task?.group.setPosition(position)
    }
  }

  resize(width: VertexParallelism, now: number): void {
    this.#read = this.position(now).read
    this.width = width
    this.tasks = Array(width.parallelism).fill(undefined)
  }

  respread(spread: Spread, now: number): void {
    if (this.shape.source) this.setPosition(this.position(now), now)
    this.spread = spread
    const groups = new Set<TaskGroup>()
    for (const task of this.tasks) {
      if (!task || task.last) continue
      task.respread(spread)
      groups.add(task.group)
    }
    for (const group of groups) group.updatePace()
  }

  replace(task: SimulatedTask): void {
    this.tasks[task.attempt.subtask] = task
    this.#result = undefined
  }
}

/** What a group knows of the `Run` that it is part of. */
export interface GroupRun {
  readonly startedAt: number
  readonly model: FlowModel
  readonly groups: readonly TaskGroup[]
  beginChange(now: number): void
  endChange(now: number): void
}

interface TaskGroupOptions {
  readonly vertex: SimulatedVertex
  readonly run: GroupRun
  readonly flow: VertexFlow
  readonly state: VertexState
  readonly finishedOnRestore: boolean
}

/** The tasks of one vertex in one run. Whatever changes them needs it to be at `beginChange`. */
export class TaskGroup {
  readonly vertex: SimulatedVertex
  readonly run: GroupRun
  readonly flow: VertexFlow
  readonly finishedOnRestore: boolean
  /** Those that process records. */
  readonly running = new Set<SimulatedTask>()
  /** Whether it got to the end of its data. */
  ended = false
  /** The highest that a source has shown. */
  watermark = Number.NEGATIVE_INFINITY
  readonly #state: VertexState
  /** How far a source had read before what its flow counts. */
  #readBefore = 0

  constructor({ vertex, run, flow, state, finishedOnRestore }: TaskGroupOptions) {
    this.vertex = vertex
    this.run = run
    this.flow = flow
    this.#state = state
    this.finishedOnRestore = finishedOnRestore
  }

  stateAt(now: number): VertexState {
    this.#state.grow(this.run.model.totals(this.flow, now).input, this.vertex.load)
    return this.#state
  }

  position(now: number): Position {
    const { model } = this.run
    const read = this.#readBefore + model.totals(this.flow, now).fed
    return { read, pending: model.backlog(this.flow, now) }
  }

  setPosition({ read, pending }: Position): void {
    this.#readBefore = read - this.flow.totals.fed
    this.flow.backlog = pending
  }

  updatePace(): void {
    let largest = 0
    for (const { share } of this.running) largest = Math.max(largest, share)
    // Tasks without a share do nothing at any pace, but the model needs one.
    this.flow.largestShare = largest || 1
  }

  /** The task processes no more records: it has `ended` its data, or was cut short. */
  halt(task: SimulatedTask, ended: boolean): void {
    if (!this.running.delete(task)) return
    task.last = this.flow.totals
    task.lastRead = this.#readBefore + task.last.fed
    task.ended = ended
    this.ended ||= ended
    this.flow.running = this.running.size > 0
  }
}

/** What one attempt has done. Records and bytes are whole. */
export interface TaskCounts extends Omit<Totals, 'blockedMs' | 'busyWhileBlockedMs'> {
  readonly backPressuredMs: number
}

/** One attempt. It holds no counters: it has a share of its group's totals. */
export class SimulatedTask {
  readonly attempt: ExecutionAttempt
  readonly group: TaskGroup
  /** Set once it processes no more records: the totals then, and how far its source had read. */
  last: Totals | undefined
  lastRead = 0
  /** Set if a dead TaskManager has stopped its records: the watermark that it had then. */
  lastWatermark: number | undefined
  /** Set once it has finished or was cancelled. */
  stoppedAt: number | undefined
  /** Whether it got to the end of its data. */
  ended = false
  /** The first checkpoint that it acknowledged after that. */
  finalCheckpointId: number | undefined
  #spread: Spread
  #base = NOTHING
  #carried: TaskCounts | undefined

  constructor(attempt: ExecutionAttempt, group: TaskGroup) {
    this.attempt = attempt
    this.group = group
    this.#spread = group.vertex.spread
  }

  get share(): number {
    return shareOf(this.#spread, this.attempt.subtask)
  }

  /** What it has emitted, once it has stopped: in fluid, not in whole records. */
  get result(): number {
    return this.share * (this.last?.output ?? 0)
  }

  /** Keeps what was counted so far, and takes another share of what follows. */
  respread(spread: Spread): void {
    const { totals } = this.group.flow
    this.#carried = this.counts(totals)
    this.#base = totals
    this.#spread = spread
  }

  counts(totals: Totals): TaskCounts {
    const base = this.#base
    const carried = this.#carried
    const { subtask } = this.attempt
    const count = (field: keyof TaskCounts & keyof Totals): number =>
      (carried?.[field] ?? 0) +
      wholeShareOf(this.#spread, subtask, totals[field]) -
      wholeShareOf(this.#spread, subtask, base[field])
    const { share } = this
    const blockedMs = share > 0 ? totals.blockedMs - base.blockedMs : 0
    const workingMs = share * (totals.busyWhileBlockedMs - base.busyWhileBlockedMs)
    return {
      fed: count('fed'),
      input: count('input'),
      output: count('output'),
      inputBytes: count('inputBytes'),
      outputBytes: count('outputBytes'),
      busyMs: (carried?.busyMs ?? 0) + share * (totals.busyMs - base.busyMs),
      backPressuredMs: (carried?.backPressuredMs ?? 0) + Math.max(0, blockedMs - workingMs),
    }
  }
}
