import { at } from '../core/errors.js'
import { type IndexRange, pointwiseConsumers, pointwiseProducers } from '../graph/pointwise.js'
import { pipelinedRegions } from '../graph/regions.js'
import type {
  ExecutionEdge,
  ExecutionGraph,
  ExecutionJobVertex,
  ExecutionVertex,
} from './execution-graph.js'

/** Subtasks that are joined by pipelined edges, and so start and restart together. */
export interface Region {
  /** In topological order. */
  readonly subtasks: readonly ExecutionVertex[]
}

export function hasStarted(region: Region): boolean {
  return at(region.subtasks, 0).current.state !== 'CREATED'
}

export function producerRange(link: ExecutionEdge, subtask: number): IndexRange {
  const { edge, producer, consumer } = link
  if (edge.distribution === 'ALL_TO_ALL') return { start: 0, end: producer.parallelism }
  return pointwiseProducers(producer.parallelism, consumer.parallelism, subtask)
}

export function consumerRange(link: ExecutionEdge, subtask: number): IndexRange {
  const { edge, producer, consumer } = link
  if (edge.distribution === 'ALL_TO_ALL') return { start: 0, end: consumer.parallelism }
  return pointwiseConsumers(producer.parallelism, consumer.parallelism, subtask)
}

export class Regions {
  /** In the order of their first subtasks. */
  readonly all: readonly Region[]
  readonly #regionOf: readonly Int32Array[]

  constructor(graph: ExecutionGraph) {
    const { count, regionOf } = pipelinedRegions(graph.jobGraph, graph.parallelism)
    const all = Array.from({ length: count }, () => ({ subtasks: [] as ExecutionVertex[] }))
    for (const { index, subtasks } of graph.vertices)
      for (const [subtask, region] of at(regionOf, index).entries())
        at(all, region).subtasks.push(at(subtasks, subtask))
    this.all = all
    this.#regionOf = regionOf
  }

  of(vertex: ExecutionJobVertex, subtask: number): Region {
    return at(this.all, at(at(this.#regionOf, vertex.index), subtask))
  }
}
