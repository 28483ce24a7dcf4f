import type { Execution, ExecutionEdge } from './execution-graph.js'
import type { PartitionTracker } from './partition-tracker.js'
import { consumerRange, hasStarted, type Region, type Regions } from './regions.js'

/**
 * Flink's region failover. Of the regions that have started, these restart:
 * 1. the one with the failed task;
 * 2. any that wrote a result which a restarting region needs and which is gone;
 * 3. any that reads a result of a restarting region.
 */
export function regionsToRestart(
  failed: Execution,
  regions: Regions,
  partitions: PartitionTracker,
): Region[] {
  const involved = new Set([regions.of(failed.vertex, failed.subtask)])
  // An all-to-all edge leads to the same regions from every subtask, so it is followed once.
  const followed = { up: new Set<ExecutionEdge>(), down: new Set<ExecutionEdge>() }
  const isNew = (link: ExecutionEdge, seen: Set<ExecutionEdge>): boolean =>
    link.edge.distribution === 'POINTWISE' || seen.size < seen.add(link).size
  for (const region of involved) {
    for (const { current } of region.subtasks) {
      for (const input of current.vertex.blockingInputs) {
        if (!isNew(input, followed.up)) continue
        for (const index of partitions.lostInputs(input, current.subtask))
          involved.add(regions.of(input.producer, index))
      }
      for (const output of current.vertex.blockingOutputs) {
        const { consumer } = output
        if (consumer.stateCounts.CREATED === consumer.parallelism) continue
        if (!isNew(output, followed.down)) continue
        const { start, end } = consumerRange(output, current.subtask)
        for (let index = start; index < end; index++) {
          const reader = regions.of(consumer, index)
          if (hasStarted(reader)) involved.add(reader)
        }
      }
    }
  }
  return [...involved]
}
