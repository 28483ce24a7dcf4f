import type { CheckpointPlan } from '../checkpoint/pending-checkpoint.js'
import { isFinishedOnRestore } from '../checkpoint/state-assignment.js'
import { at } from '../core/errors.js'
import type { JobVertexId } from '../core/ids.js'
import { type ExecutionState, emptyStateCounts } from '../core/states.js'
import type { JobEdge, JobGraph, JobVertex } from '../graph/job-graph.js'
import type { PlanNode } from '../graph/plan.js'
import type {
  RestoredState,
  TaskExecutorGateway,
  VertexParallelism,
} from '../taskmanager/gateway.js'
import type { AccessExecutionJobVertex } from './access-execution-graph.js'
import { Execution, ExecutionVertex } from './execution.js'
import type { JobObserver } from './job-observer.js'

/** One edge for all subtasks at both ends, so that an all-to-all edge costs no more than another. */
export interface ExecutionEdge {
  readonly edge: JobEdge
  readonly producer: ExecutionJobVertex
  readonly consumer: ExecutionJobVertex
}

export interface ExecutionGraphOptions {
  readonly jobGraph: JobGraph
  readonly parallelism: readonly VertexParallelism[]
  readonly gateway: TaskExecutorGateway
  readonly observer?: JobObserver
  readonly now: number
  slotSharingGroupId(group: number): string
  /** The adaptive scheduler goes on counting in each new graph. */
  firstAttemptNumber?(vertexIndex: number, subtask: number): number
}

export class ExecutionJobVertex implements AccessExecutionJobVertex {
  readonly graph: ExecutionGraph
  readonly index: number
  readonly jobVertex: JobVertex
  readonly id: JobVertexId
  readonly name: string
  readonly parallelism: number
  readonly maxParallelism: number
  readonly slotSharingGroupId: string
  readonly stateCounts = emptyStateCounts()
  readonly subtasks: readonly ExecutionVertex[]
  /** Only blocking edges: the pipelined ones lie inside regions. */
  readonly blockingInputs: ExecutionEdge[] = []
  readonly blockingOutputs: ExecutionEdge[] = []

  constructor(graph: ExecutionGraph, index: number, options: ExecutionGraphOptions) {
    this.graph = graph
    this.index = index
    this.jobVertex = at(options.jobGraph.vertices, index)
    this.id = this.jobVertex.id
    this.name = this.jobVertex.name
    this.parallelism = at(options.parallelism, index).parallelism
    this.maxParallelism = at(options.parallelism, index).maxParallelism
    this.slotSharingGroupId = options.slotSharingGroupId(this.jobVertex.slotSharingGroup)
    const subtasks: ExecutionVertex[] = []
    for (let subtask = 0; subtask < this.parallelism; subtask++) {
      const attemptNumber = options.firstAttemptNumber?.(index, subtask) ?? 0
      subtasks.push(new ExecutionVertex(new Execution(this, subtask, attemptNumber, options.now)))
    }
    this.subtasks = subtasks
  }

  get finishedOnRestore(): boolean {
    return isFinishedOnRestore(this.jobVertex.operators, this.graph.restored?.operators)
  }

  count(state: ExecutionState, change: 1 | -1): void {
    this.stateCounts[state] += change
    this.graph.stateCounts[state] += change
  }
}

/** A job's tasks at one parallelism. */
export class ExecutionGraph {
  readonly jobGraph: JobGraph
  readonly parallelism: readonly VertexParallelism[]
  readonly gateway: TaskExecutorGateway
  readonly observer: JobObserver | undefined
  /** In topological order. */
  readonly vertices: readonly ExecutionJobVertex[]
  readonly taskCount: number
  readonly stateCounts = emptyStateCounts()
  /** What the next deployments start from. */
  restored: RestoredState | undefined
  #nodes: Map<number, PlanNode> | undefined

  constructor(options: ExecutionGraphOptions) {
    this.jobGraph = options.jobGraph
    this.parallelism = options.parallelism
    this.gateway = options.gateway
    this.observer = options.observer
    this.vertices = this.jobGraph.vertices.map((_, i) => new ExecutionJobVertex(this, i, options))
    this.taskCount = this.vertices.reduce((sum, vertex) => sum + vertex.parallelism, 0)
    const byId = new Map(this.vertices.map((vertex) => [vertex.id, vertex]))
    for (const consumer of this.vertices) {
      for (const edge of consumer.jobVertex.inputs) {
        const producer = byId.get(edge.source)
        if (!producer || edge.partitionType !== 'BLOCKING') continue
        const link = { edge, producer, consumer }
        consumer.blockingInputs.push(link)
        producer.blockingOutputs.push(link)
      }
    }
  }

  /** The current attempts, in topological order. */
  executions(): Execution[] {
    const executions: Execution[] = []
    for (const vertex of this.vertices)
      for (const { current } of vertex.subtasks) executions.push(current)
    return executions
  }

  /** Who must acknowledge a checkpoint, or Flink's sentence on why none can start. */
  checkpointPlan(afterTasksFinish: boolean): CheckpointPlan<Execution> | string {
    const tasks = this.executions().filter(({ state }) => state !== 'FINISHED')
    if (tasks.length < this.taskCount && !afterTasksFinish)
      return 'Some tasks of the job have already finished and checkpointing with finished tasks is not enabled.'
    if (tasks.length === 0) return 'There is no running task to trigger.'
    const late = tasks.find(({ state }) => state !== 'RUNNING')
    if (late)
      return `Checkpoint triggering task ${late.taskName} of job ${this.jobGraph.jobId} is not being executed at the moment. Aborting checkpoint.`
    return { vertices: this.vertices, tasks, describeOperator: (id) => this.#describeOperator(id) }
  }

  #describeOperator(nodeId: number): { name?: string; uid?: string } {
    this.#nodes ??= new Map(this.jobGraph.plan.nodes.map((node) => [node.id, node]))
    const node = this.#nodes.get(nodeId)
    return { name: node?.type, uid: node?.uid }
  }
}
