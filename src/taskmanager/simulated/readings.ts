import { at } from '../../core/errors.js'
import { FLINK_RELEASES, type FlinkVersion } from '../../core/flink-version.js'
import type { ExecutionAttempt } from '../gateway.js'
import { type IoMetrics, NO_IO, splitSecond, type TaskReading } from '../task-reading.js'
import { type Spread, wholeShareOf } from './shares.js'
import type {
  GroupRun,
  SimulatedTask,
  SimulatedVertex,
  TaskCounts,
  TaskGroup,
} from './simulated-vertex.js'
import { NOTHING, plus, type Totals } from './vertex-flow.js'

export interface ReadingOptions {
  /** Only 2.x counts what a source reads as its task's input. */
  readonly flinkVersion: FlinkVersion
  /** The span that rates are averaged over; 0 for the rate of the moment. */
  readonly rateWindowMs: number
}

type Flows = Omit<TaskCounts, 'busyMs' | 'backPressuredMs'>

/** What can be measured on a simulated job at one instant. */
export class Readings {
  readonly #vertices: readonly SimulatedVertex[]
  readonly #options: ReadingOptions
  readonly #now: number
  readonly #watermarks = new Map<TaskGroup, number>()

  constructor(vertices: readonly SimulatedVertex[], options: ReadingOptions, now: number) {
    this.#vertices = vertices
    this.#options = options
    this.#now = now
  }

  io(attempt: ExecutionAttempt): IoMetrics {
    const vertex = at(this.#vertices, attempt.vertexIndex)
    const task = vertex.find(attempt)
    return task ? this.#io(vertex, task, this.#counts(task)) : NO_IO
  }

  task(attempt: ExecutionAttempt): TaskReading | undefined {
    const vertex = at(this.#vertices, attempt.vertexIndex)
    const task = vertex.find(attempt)
    if (!task) return undefined
    const counts = this.#counts(task)
    const rates = this.#rates(task)
    const state = task.stoppedAt === undefined ? task.group.stateAt(this.#now) : undefined
    const watermark = task.lastWatermark ?? this.watermark(task.group)
    return {
      io: this.#io(vertex, task, counts),
      perSecond: { ...NO_IO, ...this.#crossing(vertex, rates), ...this.#times(task) },
      watermark: task.ended ? Number.POSITIVE_INFINITY : watermark,
      chain: {
        input: { count: counts.input, perSecond: rates.input },
        output: { count: counts.output, perSecond: rates.output },
      },
      keyedStateBytes: state?.keyedBytes(attempt.subtask, vertex.width) ?? 0,
      ...(vertex.shape.source && {
        source: { count: counts.fed, perSecond: rates.fed },
        ...this.#position(vertex, attempt.subtask),
      }),
    }
  }

  watermark(group: TaskGroup): number {
    if (!this.#watermarks.has(group)) findWatermarks(group.run, this.#now, this.#watermarks)
    return this.#watermarks.get(group) ?? Number.NEGATIVE_INFINITY
  }

  #counts(task: SimulatedTask): TaskCounts {
    const { run, flow } = task.group
    return task.counts(task.last ?? run.model.totals(flow, this.#now))
  }

  #io(vertex: SimulatedVertex, task: SimulatedTask, counts: TaskCounts): IoMetrics {
    const elapsedMs = Math.max(0, (task.stoppedAt ?? this.#now) - task.group.run.startedAt)
    const busyMs = Math.min(elapsedMs, Math.round(counts.busyMs))
    const workingMs = Math.min(elapsedMs, Math.round(counts.busyMs + counts.backPressuredMs))
    const { readRecords, writeRecords, readBytes, writeBytes } = this.#crossing(vertex, counts)
    return {
      readRecords,
      writeRecords,
      readBytes,
      writeBytes,
      busyMs,
      idleMs: elapsedMs - workingMs,
      backPressuredMs: workingMs - busyMs,
    }
  }

  #crossing(
    { shape: { source, hasConsumers } }: SimulatedVertex,
    flows: Flows,
  ): Omit<IoMetrics, `${string}Ms`> {
    const { countsSourceInput } = FLINK_RELEASES[this.#options.flinkVersion]
    const uncounted = source && !countsSourceInput ? flows.fed : 0
    return {
      readRecords: flows.input - uncounted,
      writeRecords: hasConsumers ? flows.output : 0,
      readBytes: flows.inputBytes,
      writeBytes: hasConsumers ? flows.outputBytes : 0,
    }
  }

  /** As in Flink, a window that reaches back before the start still divides by its whole length. */
  #rates({ group: { run, flow }, last, share, ended, stoppedAt }: SimulatedTask): Totals {
    const { rateWindowMs } = this.#options
    const { model, startedAt } = run
    if (ended || stoppedAt !== undefined || (last && rateWindowMs === 0)) return NOTHING
    if (rateWindowMs === 0) return plus(NOTHING, model.rates(flow, this.#now), share)
    const from = this.#now - rateWindowMs
    const earlier = from <= startedAt ? NOTHING : model.totalsAt(flow, from, this.#now)
    const growth = plus(last ?? model.totals(flow, this.#now), earlier, -1)
    return growth.input > 0 ? plus(NOTHING, growth, (share * 1000) / rateWindowMs) : NOTHING
  }

  #times({ group: { run, flow }, last, share, stoppedAt }: SimulatedTask): Partial<IoMetrics> {
    if (stoppedAt !== undefined) return {}
    const { busyMs, blockedMs } = last ? NOTHING : run.model.rates(flow, this.#now)
    return splitSecond(share * busyMs, share > 0 ? Math.max(0, blockedMs - share * busyMs) : 0)
  }

  #position(
    vertex: SimulatedVertex,
    subtask: number,
  ): Pick<TaskReading, 'pendingRecords' | 'offsets'> {
    const { spread, load } = vertex
    const { read, pending } = vertex.positionOf(subtask, this.#now)
    // Rounded as a difference, so that what was read and what waits add up to what arrived.
    const pendingRecords =
      wholeShareOf(spread, subtask, read + pending) - wholeShareOf(spread, subtask, read)
    if (load.partitions === undefined) return { pendingRecords }
    return { pendingRecords, offsets: () => offsetsOf(spread, subtask, read) }
  }
}

/** A source's trails the arrival of the record that it reads now; any other is its inputs' least. */
function findWatermarks({ groups }: GroupRun, now: number, found: Map<TaskGroup, number>): void {
  const watermarks: number[] = []
  for (const group of groups) {
    const reads = group.vertex.shape.source && !group.ended
    let watermark = reads ? sourceWatermark(group, now) : Number.POSITIVE_INFINITY
    for (const { producer } of group.flow.inputs)
      watermark = Math.min(watermark, at(watermarks, producer))
    watermarks.push(watermark)
    // A task that reads only blocking results gets its one watermark at their end.
    const waits = watermark === Number.POSITIVE_INFINITY && !group.ended
    found.set(group, waits ? Number.NEGATIVE_INFINITY : watermark)
  }
}

function sourceWatermark(group: TaskGroup, now: number): number {
  const { flow, vertex } = group
  const { watermarkDelay } = vertex.load
  if (watermarkDelay === undefined || !flow.running) return group.watermark
  const { pending } = group.position(now)
  const waitedMs = pending === 0 ? 0 : (pending * 1000) / flow.latestRate
  group.watermark = Math.max(group.watermark, Math.round(now - waitedMs) - watermarkDelay)
  return group.watermark
}

function offsetsOf(spread: Spread, subtask: number, read: number): Map<number, number> {
  const offsets = new Map<number, number>()
  const byPartition = { ...spread, parallelism: spread.partitions }
  for (let partition = subtask; partition < spread.partitions; partition += spread.parallelism)
    offsets.set(partition, wholeShareOf(byPartition, partition, read) - 1)
  return offsets
}
