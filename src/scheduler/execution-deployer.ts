import type { Clock } from '../core/clock.js'
import { at, type SerializedThrowable, throwable } from '../core/errors.js'
import { isTerminal } from '../core/states.js'
import type { TaskManager } from '../taskmanager/resource-manager.js'
import type { Execution, ExecutionEdge, ExecutionGraph } from './execution-graph.js'
import { regionsToRestart } from './failover.js'
import { PartitionTracker } from './partition-tracker.js'
import { consumerRange, hasStarted, type Region, Regions } from './regions.js'
import { SlotAllocator } from './slot-allocator.js'
import type { SlotPool } from './slot-pool.js'

interface DeployerContext {
  readonly clock: Clock
  readonly pool: SlotPool
  failTask(execution: Execution, failure: SerializedThrowable): void
  /** Slots were handed out, asked for or given up. */
  slotsChanged(progressed: boolean): void
}

const byTopologicalOrder = (a: Execution, b: Execution): number =>
  a.vertexIndex - b.vertexIndex || a.subtask - b.subtask

/** Starts and stops the regions of one ExecutionGraph: each once its inputs and slots are there. */
export class ExecutionDeployer {
  readonly graph: ExecutionGraph
  readonly regions: Regions
  readonly slots: SlotAllocator
  readonly #context: DeployerContext
  readonly #partitions = new PartitionTracker()
  /** Regions whose inputs may have become ready. */
  readonly #candidates = new Set<Region>()
  readonly #finishedShuffles = new Set<ExecutionEdge>()
  #passQueued = false

  constructor(graph: ExecutionGraph, context: DeployerContext) {
    this.graph = graph
    this.#context = context
    this.regions = new Regions(graph)
    this.slots = new SlotAllocator(graph, context.pool, (execution) => this.regionOf(execution))
  }

  regionOf({ vertex, subtask }: Execution): Region {
    return this.regions.of(vertex, subtask)
  }

  regionsToRestart(failed: Execution): Region[] {
    return regionsToRestart(failed, this.regions, this.#partitions)
  }

  /** Schedules those of these regions that can start; the others follow as their inputs finish. */
  schedule(regions: Iterable<Region>): void {
    for (const region of regions) this.#candidates.add(region)
    this.#pass()
  }

  /** One pass serves all the tasks that end, and all the slots that come free, in one event. */
  queuePass(): void {
    if (this.#passQueued) return
    this.#passQueued = true
    this.#context.clock.defer(() => {
      this.#passQueued = false
      this.#pass()
    })
  }

  finish(execution: Execution): void {
    execution.transition('FINISHED', this.#context.clock.now())
    this.#partitions.startTracking(execution)
    for (const output of execution.vertex.blockingOutputs) {
      if (output.edge.distribution === 'ALL_TO_ALL') this.#finishedShuffles.add(output)
      else this.#addConsumers(output, execution.subtask)
    }
    this.markStopped(execution)
  }

  /** The task may still be running: it is told to stop with the rest of its region. */
  markFailed(execution: Execution, failure: SerializedThrowable): void {
    execution.failure = failure
    execution.transition('FAILED', this.#context.clock.now())
    if (!execution.alive) this.slots.release(execution)
  }

  /** Cancels what has not ended, and calls back when nothing of these regions runs any more. */
  cancel(regions: readonly Region[], stopped: () => void): void {
    const now = this.#context.clock.now()
    const toTell: Execution[] = []
    let awaited = 1
    const countDown = (): void => {
      if (--awaited === 0) stopped()
    }
    for (const region of regions) {
      for (const { current } of region.subtasks) {
        this.#partitions.stopTracking(current)
        if (!isTerminal(current.state) && current.state !== 'CANCELING')
          current.transition('CANCELING', now)
        if (!current.alive) {
          this.markStopped(current)
          continue
        }
        if (!current.onStopped) toTell.push(current)
        current.onStopped = [...(current.onStopped ?? []), countDown]
        awaited++
      }
    }
    if (toTell.length > 0) this.graph.gateway.cancel(toTell)
    this.#context.clock.defer(countDown)
  }

  markStopped(execution: Execution): void {
    const { onStopped } = execution
    if (execution.state === 'CANCELING') execution.transition('CANCELED', this.#context.clock.now())
    execution.alive = false
    execution.onStopped = undefined
    this.slots.release(execution)
    this.queuePass()
    if (onStopped) for (const callback of onStopped) callback()
  }

  /** Returns the executions that had a slot there, in topological order. */
  taskManagerLost(taskManager: TaskManager): Execution[] {
    this.#partitions.taskManagerLost(taskManager)
    return this.slots.taskManagerLost(taskManager).sort(byTopologicalOrder)
  }

  #addConsumers(output: ExecutionEdge, subtask: number): void {
    const { start, end } = consumerRange(output, subtask)
    for (let index = start; index < end; index++)
      this.#candidates.add(this.regions.of(output.consumer, index))
  }

  #pass(): void {
    for (const output of this.#finishedShuffles) {
      // While a producer still runs, no consumer of an all-to-all edge can start.
      const { stateCounts, parallelism } = output.producer
      if (stateCounts.FINISHED + stateCounts.CREATED === parallelism) this.#addConsumers(output, 0)
    }
    this.#finishedShuffles.clear()
    const now = this.#context.clock.now()
    for (const region of this.#candidates) {
      if (hasStarted(region) || !this.#partitions.isConsumable(region, this.regions)) continue
      for (const { current } of region.subtasks) current.transition('SCHEDULED', now)
      this.slots.request(region)
    }
    this.#candidates.clear()
    const ready = this.slots.fulfil()
    this.#deploy(ready, now)
    this.#context.slotsChanged(ready.length > 0)
  }

  #deploy(regions: readonly Region[], now: number): void {
    const tasks: Execution[] = []
    for (const region of regions) {
      // The failure of an earlier one may have cancelled it.
      if (at(region.subtasks, 0).current.state !== 'SCHEDULED') continue
      const executions = region.subtasks.map(({ current }) => current)
      if (executions.some((execution) => this.#failOnLostInput(execution))) continue
      for (const execution of executions) tasks.push(execution)
    }
    const starting = tasks.filter(({ state }) => state === 'SCHEDULED')
    if (starting.length === 0) return
    if (regions.length > 1) starting.sort(byTopologicalOrder)
    for (const execution of starting) {
      execution.taskManager = execution.assignedTo
      execution.alive = true
      execution.transition('DEPLOYING', now)
    }
    const { gateway, parallelism, restored } = this.graph
    gateway.deploy({ tasks: starting, parallelism, restored })
  }

  #failOnLostInput(execution: Execution): boolean {
    for (const input of execution.vertex.blockingInputs) {
      const [lost] = this.#partitions.lostInputs(input, execution.subtask)
      if (lost === undefined) continue
      const className = 'org.apache.flink.runtime.io.network.partition.PartitionNotFoundException'
      const message = `Partition ${input.producer.id}#${lost} not found.`
      this.#context.failTask(execution, throwable(className, message))
      return true
    }
    return false
  }
}
