import { keyGroupRange } from '../checkpoint/key-groups.js'
import { at, invariant } from '../core/errors.js'
import { type IndexRange, pointwiseConsumers, pointwiseProducers } from '../graph/pointwise.js'
import type { BlockingResults } from './exchange/blocking-results.js'
import type { Channel } from './exchange/channel.js'
import type { Subpartition } from './exchange/elements.js'
import { InputGate } from './exchange/input-gate.js'
import { RecordWriter } from './exchange/record-writer.js'
import type { EdgeLayout, JobLayout, NodeLayout } from './layout.js'
import { createBehaviour } from './operators/behaviours.js'
import { Operator } from './operators/operator.js'
import type { DeployCommand, TaskId } from './protocol.js'
import { HeapBackend } from './state/heap-backend.js'
import { assignState, emptyState, type InitialState } from './state/restored-state.js'
import type { Feed, FeedHost } from './tasks/feed.js'
import { LoopFeed } from './tasks/loop-feed.js'
import { headOf, Loop } from './tasks/loops.js'
import { OperatorChain } from './tasks/operator-chain.js'
import type { SharedSource } from './tasks/shared-source.js'
import { SourceFeed } from './tasks/source-feed.js'
import { type JobServices, Task } from './tasks/task.js'

/** What outlasts a deployment. */
export interface DeployedJob extends JobServices {
  readonly jobId: string
  readonly layout: JobLayout
  readonly loops: ReadonlyMap<number, ReadonlySet<number>>
  readonly sources: ReadonlyMap<NodeLayout, SharedSource>
  readonly results: BlockingResults
}

export function slotOf({ vertexIndex, subtask }: Omit<TaskId, 'attemptNumber'>): string {
  return `${vertexIndex}/${subtask}`
}

function isPointwise({ strategy }: EdgeLayout): boolean {
  return strategy === 'FORWARD' || strategy === 'RESCALE'
}

function indexes({ start, end }: IndexRange): number[] {
  return Array.from({ length: end - start }, (_, offset) => start + offset)
}

/** Creates the tasks of whole pipelined regions, with new channels between them. */
export class Deployment {
  readonly tasks: readonly Task[]
  readonly #job: DeployedJob
  readonly #command: DeployCommand
  readonly #bySlot = new Map<string, Task>()
  readonly #states = new Map<NodeLayout, InitialState[]>()

  constructor(job: DeployedJob, command: DeployCommand) {
    this.#job = job
    this.#command = command
    this.tasks = command.tasks.map((id) => {
      const createFeed = (host: FeedHost): Feed => this.#createFeed(id, host)
      return new Task({ id, job, restored: command.restored, createFeed })
    })
    for (const task of this.tasks) this.#bySlot.set(slotOf(task.id), task)
    for (const task of this.tasks) this.#connect(task)
    this.#joinLoops()
  }

  /** Apart from the constructor, so that state which cannot be read fails its task. */
  createChain(task: Task): OperatorChain {
    const nodes = at(this.#job.layout, task.id.vertexIndex)
    const restored = this.#command.restored?.operators
    const finished = nodes.some(({ operatorId }) => restored?.get(operatorId)?.fullyFinished)
    this.#readBlockingResults(task)
    return new OperatorChain({
      operators: finished ? [] : this.#createOperators(task, nodes),
      writers: task.writers,
      services: task.services,
      mailbox: task.mailbox,
    })
  }

  #createFeed({ vertexIndex }: TaskId, host: FeedHost): Feed {
    const head = at(at(this.#job.layout, vertexIndex), 0)
    const source = this.#job.sources.get(head)
    if (source) return new SourceFeed(host, source)
    return head.operator.kind === 'iterationHead' ? new LoopFeed(host) : new InputGate(host)
  }

  #parallelism({ vertexIndex }: NodeLayout): number {
    return at(this.#command.parallelism, vertexIndex).parallelism
  }

  #feedOf({ vertexIndex }: NodeLayout, subtask: number): Feed | undefined {
    return this.#bySlot.get(slotOf({ vertexIndex, subtask }))?.feed
  }

  #addChannel(edge: EdgeLayout, consumer: number): Channel {
    const gate = this.#feedOf(edge.to, consumer)
    invariant(gate instanceof InputGate, 'a pipelined region is deployed in parts')
    const { vertexIndex: producerVertex, plan } = edge.from
    const fromLoop = plan.iteration === 'head'
    const { input, to } = edge
    // As in Flink's BATCH, broadcast state is complete before the first other record.
    const first = this.#job.batch && input === 1 && 'broadcast' in to.operator
    return gate.addChannel({ input, producerVertex, fromLoop, first })
  }

  #connect(task: Task): void {
    const { vertexIndex, subtask } = task.id
    for (const edge of at(this.#job.layout, vertexIndex).flatMap((node) => node.outputs)) {
      if (edge.exchange === 'chained') continue
      const writer = new RecordWriter({
        edge,
        targets: this.#createTargets(task, edge),
        subtask,
        consumerMaxParallelism: at(this.#command.parallelism, edge.to.vertexIndex).maxParallelism,
        watermarks: !this.#job.batch,
      })
      task.writers.push(writer)
    }
  }

  #createTargets(task: Task, edge: EdgeLayout): Subpartition[] {
    const { subtask } = task.id
    const end = this.#parallelism(edge.to)
    const consumers = indexes(
      isPointwise(edge)
        ? pointwiseConsumers(this.#parallelism(edge.from), end, subtask)
        : { start: 0, end },
    )
    if (edge.exchange === 'blocking') return this.#job.results.create(edge, subtask, consumers)
    const wake = (): void => task.wake()
    return consumers.map((consumer) => {
      const channel = this.#addChannel(edge, consumer)
      channel.onRoom = wake
      return channel
    })
  }

  #readBlockingResults({ id: { vertexIndex, subtask } }: Task): void {
    for (const edge of at(at(this.#job.layout, vertexIndex), 0).inputs) {
      if (edge.exchange !== 'blocking') continue
      const end = this.#parallelism(edge.from)
      const producers = isPointwise(edge)
        ? pointwiseProducers(end, this.#parallelism(edge.to), subtask)
        : { start: 0, end }
      for (const producer of indexes(producers)) {
        const channel = this.#addChannel(edge, subtask)
        for (const element of this.#job.results.read(edge, producer, subtask)) channel.push(element)
      }
    }
  }

  #joinLoops(): void {
    const loops = new Map<ReadonlySet<number>, Loop>()
    for (const task of this.tasks) {
      const vertices = this.#job.loops.get(task.id.vertexIndex)
      if (!vertices) continue
      const loop = loops.get(vertices) ?? new Loop(vertices)
      loops.set(vertices, loop)
      loop.add({ task, input: task.feed as InputGate | LoopFeed })
      task.onSleep = () => loop.endIfEmpty()
    }
  }

  #createOperators(task: Task, nodes: readonly NodeLayout[]): Operator[] {
    const { vertexIndex, subtask, attemptNumber } = task.id
    const { parallelism, maxParallelism } = at(this.#command.parallelism, vertexIndex)
    const keyGroups = keyGroupRange(maxParallelism, parallelism, subtask)
    const operators = new Map<NodeLayout, Operator>()
    for (const [position, node] of nodes.entries()) {
      const info = {
        jobId: this.#job.jobId,
        operatorName: node.plan.type,
        operatorId: node.operatorId,
        subtaskIndex: subtask,
        parallelism,
        attemptNumber,
      }
      const initial = this.#initialState(node, subtask)
      const backend = new HeapBackend({ operatorName: info.operatorName, initial, keyGroups })
      const operator = new Operator({ info, task: task.services, backend, position })
      operator.behaviour = createBehaviour(operator, node)
      if (position === 0) task.feed.attach(operator)
      if (node.operator.kind === 'iterationTail') this.#closeLoop(node, operator, task)
      operators.set(node, operator)
    }
    const writers = new Map(task.writers.map((writer) => [writer.edge, writer]))
    for (const [{ outputs }, operator] of operators) {
      for (const edge of outputs) {
        const output = writers.get(edge) ?? operators.get(edge.to)
        invariant(output, 'a chained operator is in another task')
        operator.outputs.add(output, edge.tag)
      }
    }
    return [...operators.values()]
  }

  #closeLoop(node: NodeLayout, tail: Operator, task: Task): void {
    const head = headOf(this.#job.layout, node)
    const { subtaskIndex, parallelism } = tail.info
    const { start } = pointwiseProducers(this.#parallelism(head), parallelism, subtaskIndex)
    const feed = this.#feedOf(head, start)
    invariant(feed instanceof LoopFeed, "a loop's tail is deployed without its head")
    feed.attachTail(tail, task)
  }

  #initialState(node: NodeLayout, subtask: number): InitialState {
    const state = this.#command.restored?.operators.get(node.operatorId)
    if (!state) return emptyState()
    const target = {
      operatorName: node.plan.type,
      ...at(this.#command.parallelism, node.vertexIndex),
    }
    const assigned = this.#states.get(node) ?? assignState(state, target)
    this.#states.set(node, assigned)
    return at(assigned, subtask)
  }
}
