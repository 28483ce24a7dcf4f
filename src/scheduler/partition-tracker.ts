import { groupBy } from '../core/group-by.js'
import type { TaskManager } from '../taskmanager/resource-manager.js'
import type { Execution, ExecutionEdge, ExecutionJobVertex } from './execution-graph.js'
import { producerRange, type Region, type Regions } from './regions.js'

interface Results {
  /** By subtask, the finished attempt that wrote it. */
  readonly produced: Map<number, Execution>
  /** Subtasks among those whose TaskManager has gone since. */
  readonly lost: Set<number>
}

/**
 * Which blocking results exist, and where. It stands for Flink's shuffle master too: a result stays
 * on the TaskManager that wrote it, and that it was lost shows only when a consumer starts.
 */
export class PartitionTracker {
  readonly #results = new Map<ExecutionJobVertex, Results>()

  startTracking(producer: Execution): void {
    const { vertex, subtask } = producer
    if (vertex.blockingOutputs.length === 0) return
    const results = this.#results.get(vertex) ?? { produced: new Map(), lost: new Set() }
    this.#results.set(vertex, results)
    results.produced.set(subtask, producer)
  }

  stopTracking({ vertex, subtask }: Execution): void {
    const results = this.#results.get(vertex)
    results?.produced.delete(subtask)
    results?.lost.delete(subtask)
  }

  taskManagerLost(taskManager: TaskManager): void {
    for (const { produced, lost } of this.#results.values())
      for (const [subtask, producer] of produced)
        if (producer.taskManager === taskManager) lost.add(subtask)
  }

  /** The subtasks behind this input whose results are gone. */
  *lostInputs(input: ExecutionEdge, subtask: number): Iterable<number> {
    const lost = this.#results.get(input.producer)?.lost
    if (!lost?.size) return
    if (input.edge.distribution === 'ALL_TO_ALL') return yield* lost
    const { start, end } = producerRange(input, subtask)
    for (let index = start; index < end; index++) if (lost.has(index)) yield index
  }

  /** Whether every blocking result that the region reads from other regions has been written. */
  isConsumable(region: Region, regions: Regions): boolean {
    let inside: Map<ExecutionJobVertex, unknown[]> | undefined
    for (const { current } of region.subtasks) {
      for (const input of current.vertex.blockingInputs) {
        const { producer, edge } = input
        const produced = this.#results.get(producer)?.produced
        const missing = producer.parallelism - (produced?.size ?? 0)
        if (missing === 0) continue
        if (edge.distribution === 'ALL_TO_ALL') {
          inside ??= groupBy(region.subtasks, ({ current }) => current.vertex)
          if (missing > (inside.get(producer)?.length ?? 0)) return false
          continue
        }
        // Producers mostly finish in order, so the last is the likeliest to be missing.
        const { start, end } = producerRange(input, current.subtask)
        for (let index = end - 1; index >= start; index--)
          if (!produced?.has(index) && regions.of(producer, index) !== region) return false
      }
    }
    return true
  }
}
