import { isFinishedOnRestore } from '../../checkpoint/state-assignment.js'
import { at, type SerializedThrowable, throwable, toThrowable } from '../../core/errors.js'
import { groupBy } from '../../core/group-by.js'
import { isStateful } from '../../graph/plan.js'
import { pointwiseConsumers, pointwiseProducers } from '../../graph/pointwise.js'
import type { Deployment, ExecutionAttempt, RestoredState } from '../gateway.js'
import type { JobLoad } from './job-load.js'
import { Run, type RunContext } from './run.js'
import type { SavedSource } from './saved-load.js'
import { shareOf } from './shares.js'
import { SimulatedTask, type SimulatedVertex, TaskGroup } from './simulated-vertex.js'
import { VertexFlow } from './vertex-flow.js'
import { readVertexState, requireStateFiles, VertexState } from './vertex-state.js'

interface DeployerOptions {
  readonly vertices: readonly SimulatedVertex[]
  readonly load: JobLoad
  readonly checkpointing: boolean
  readonly runContext: RunContext
}

interface Start {
  readonly vertex: SimulatedVertex
  readonly attempts: ExecutionAttempt[]
  readonly saved: SavedSource | undefined
}

/** Makes a run of a deployment: its tasks, their state, and the records that wait for them. */
export class Deployer {
  readonly #options: DeployerOptions
  #parallelism: Deployment['parallelism'] | undefined

  constructor(options: DeployerOptions) {
    this.#options = options
  }

  /** @returns Also why tasks could not start, by vertex index. */
  deploy(
    deployment: Deployment,
    now: number,
  ): { run: Run; failures: ReadonlyMap<number, SerializedThrowable> } {
    const { vertices, runContext } = this.#options
    this.#prepare(deployment, now)
    const starts = new Map<number, Start>()
    const failures = new Map<number, SerializedThrowable>()
    for (const [index, attempts] of groupBy(deployment.tasks, (task) => task.vertexIndex)) {
      const vertex = at(vertices, index)
      const { saved, failure } = readState(vertex, deployment.restored, attempts)
      if (failure) failures.set(index, failure)
      else starts.set(index, { vertex, attempts, saved })
    }
    const flows = flowsOf(starts)
    const run = new Run(flows, runContext, now)
    for (const start of starts.values())
      run.groups.push(this.#start(start, run, at(flows, run.groups.length), deployment.restored))
    return { run, failures }
  }

  /** Nothing runs when the parallelism is first known, or changes. */
  #prepare({ parallelism, restored }: Deployment, now: number): void {
    const { vertices, load } = this.#options
    if (parallelism === this.#parallelism) return
    if (!this.#parallelism) {
      const sources = vertices.map((v) =>
        v.shape.source ? readState(v, restored).saved : undefined,
      )
      load.resume(sources, now)
    }
    this.#parallelism = parallelism
    vertices.forEach((vertex, index) => {
      const width = at(parallelism, index)
      if (width.parallelism !== vertex.width.parallelism) vertex.resize(width, now)
    })
    load.respread(now)
  }

  #start(start: Start, run: Run, flow: VertexFlow, restored: RestoredState | undefined): TaskGroup {
    const { vertex, attempts } = start
    const { shape, width } = vertex
    const finishedOnRestore = isFinishedOnRestore(shape.operators, restored?.operators)
    const state = new VertexState(shape, restored, width)
    const group = new TaskGroup({ vertex, run, flow, state, finishedOnRestore })
    if (shape.source) {
      const arrived = vertex.arrived(run.startedAt)
      const from = finishedOnRestore ? undefined : this.#resumeFrom(start, restored, run.startedAt)
      const read = Math.min(arrived, from ?? arrived)
      group.setPosition({ read, pending: arrived - read })
    }
    if (!finishedOnRestore) this.#feedBlockingInputs(start, flow)
    for (const attempt of attempts) {
      const task = new SimulatedTask(attempt, group)
      vertex.replace(task)
      group.running.add(task)
    }
    group.updatePace()
    return group
  }

  /** Where the subtasks go on reading. Those that start together pool what they have to do. */
  #resumeFrom(
    { vertex, attempts, saved }: Start,
    restored: RestoredState | undefined,
    now: number,
  ): number | undefined {
    const { shape, width, spread } = vertex
    if (saved && attempts.length === width.parallelism) return saved.read
    const recovers =
      (this.#options.checkpointing || restored !== undefined) &&
      shape.operators.some(({ source, node }) => source && isStateful(node))
    const reads = saved?.reads?.length === width.parallelism ? saved.reads : undefined
    const readOf = (subtask: number): number => {
      if (saved) return reads?.[subtask] ?? saved.read
      return recovers || shape.bounded ? 0 : vertex.positionOf(subtask, now).read
    }
    // Differences from the first are summed, so that equal positions stay exact.
    const first = readOf(at(attempts, 0).subtask)
    let [shares, ahead] = [0, 0]
    for (const { subtask } of attempts) {
      shares += shareOf(spread, subtask)
      ahead += shareOf(spread, subtask) * (readOf(subtask) - first)
    }
    return shares > 0 ? first + ahead / shares : undefined
  }

  /** A blocking result is read from its start, wherever an earlier attempt had got to. */
  #feedBlockingInputs({ vertex, attempts }: Start, flow: VertexFlow): void {
    const share = attempts.reduce((sum, { subtask }) => sum + shareOf(vertex.spread, subtask), 0)
    let [records, bytes] = [0, 0]
    for (const { producer: index, edge } of vertex.shape.inputs) {
      if (edge.partitionType !== 'BLOCKING' || share === 0) continue
      const producer = at(this.#options.vertices, index)
      const received =
        edge.distribution === 'POINTWISE'
          ? pointwiseResult(producer, vertex, attempts) / share
          : producer.result * flow.copies({ broadcast: edge.shipStrategy === 'BROADCAST' })
      records += received
      bytes += received * producer.load.recordBytes
    }
    if (records <= 0) return
    flow.backlog += records
    flow.fedRecordBytes = bytes / flow.backlog
  }
}

/** What these subtasks' own producers have left for them. */
function pointwiseResult(
  producer: SimulatedVertex,
  consumer: SimulatedVertex,
  attempts: readonly ExecutionAttempt[],
): number {
  const widths = [producer.width.parallelism, consumer.width.parallelism] as const
  let records = 0
  for (const { subtask } of attempts) {
    const { start, end } = pointwiseProducers(...widths, subtask)
    for (let index = start; index < end; index++) {
      const readers = pointwiseConsumers(...widths, index)
      records += (producer.tasks[index]?.result ?? 0) / (readers.end - readers.start)
    }
  }
  return records
}

function readState(
  { shape, width: { parallelism } }: SimulatedVertex,
  restored: RestoredState | undefined,
  attempts?: readonly ExecutionAttempt[],
): { saved?: SavedSource; failure?: SerializedThrowable } {
  try {
    const subtasks = attempts?.map(({ subtask }) => subtask)
    if (subtasks) requireStateFiles(shape, restored, { subtasks, parallelism })
    return { saved: readVertexState(shape, restored) }
  } catch (error) {
    const message = 'Exception while creating StreamOperatorStateContext.'
    return { failure: throwable('java.lang.Exception', message, toThrowable(error)) }
  }
}

function flowsOf(starts: ReadonlyMap<number, Start>): VertexFlow[] {
  const places = new Map([...starts.keys()].map((index, place) => [index, place]))
  return Array.from(starts.values(), ({ vertex }) => {
    const inputs = vertex.shape.inputs.flatMap(({ producer: index, edge }) => {
      const producer = edge.partitionType === 'BLOCKING' ? undefined : places.get(index)
      return producer === undefined
        ? []
        : { producer, broadcast: edge.shipStrategy === 'BROADCAST' }
    })
    return new VertexFlow(vertex, inputs)
  })
}
