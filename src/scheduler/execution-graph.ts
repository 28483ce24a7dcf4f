import type { CheckpointPlan } from '../checkpoint/pending-checkpoint.js'
import { isFinishedOnRestore } from '../checkpoint/state-assignment.js'
import { at, invariant, type SerializedThrowable } from '../core/errors.js'
import type { JobVertexId } from '../core/ids.js'
import { canTransition, type ExecutionState, emptyStateCounts } from '../core/states.js'
import type { JobEdge, JobGraph, JobVertex } from '../graph/job-graph.js'
import type { PlanNode } from '../graph/plan.js'
import type {
  RestoredState,
  TaskExecutorGateway,
  VertexParallelism,
} from '../taskmanager/gateway.js'
import type { TaskManager } from '../taskmanager/resource-manager.js'
import { type IoMetrics, NO_IO } from '../taskmanager/task-reading.js'
import type {
  AccessExecution,
  AccessExecutionJobVertex,
  AccessExecutionVertex,
  TaskManagerLocation,
} from './access-execution-graph.js'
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

/** One attempt at one subtask. */
export class Execution implements AccessExecution {
  readonly vertex: ExecutionJobVertex
  readonly vertexIndex: number
  readonly subtask: number
  readonly attemptNumber: number
  readonly timestamps = emptyStateCounts()
  state: ExecutionState = 'CREATED'
  failure: SerializedThrowable | undefined
  /** Where its slot is, which it may have while its region still waits for others. */
  assignedTo: TaskManager | undefined
  /** Where it was deployed. */
  taskManager: TaskManager | undefined
  /** Deployed, and its task has not said that it has stopped. A FAILED one may still be running. */
  alive = false
  atEndOfData = false
  /** Called when it is no longer alive. */
  onStopped: (() => void)[] | undefined

  constructor(vertex: ExecutionJobVertex, subtask: number, attemptNumber: number, now: number) {
    this.vertex = vertex
    this.vertexIndex = vertex.index
    this.subtask = subtask
    this.attemptNumber = attemptNumber
    this.timestamps.CREATED = now
    vertex.count('CREATED', 1)
  }

  get location(): TaskManagerLocation | undefined {
    if (!this.assignedTo) return undefined
    const { id, host, dataPort } = this.assignedTo
    return { id, host, dataPort }
  }

  get ioMetrics(): IoMetrics {
    return this.taskManager ? this.vertex.graph.gateway.ioMetrics(this) : NO_IO
  }

  /** Such as `Map (1/2)`. */
  get taskName(): string {
    return `${this.vertex.name} (${this.subtask + 1}/${this.vertex.parallelism})`
  }

  transition(to: ExecutionState, now: number): void {
    if (!canTransition(this.state, to))
      invariant(false, `an execution cannot go from ${this.state} to ${to}`)
    this.vertex.count(this.state, -1)
    this.vertex.count(to, 1)
    this.state = to
    this.timestamps[to] = now
    this.vertex.graph.observer?.taskChanged(this)
  }
}

/** As plain data, with its counters as they stand. */
export function archiveExecution(execution: AccessExecution): AccessExecution {
  const { vertexIndex, subtask, attemptNumber, state, timestamps, location, failure } = execution
  const { ioMetrics } = execution
  return { vertexIndex, subtask, attemptNumber, state, timestamps, location, failure, ioMetrics }
}

const NO_ATTEMPTS: readonly AccessExecution[] = []

/** One subtask, through all its attempts. */
export class ExecutionVertex implements AccessExecutionVertex {
  current: Execution
  priorAttempts = NO_ATTEMPTS

  constructor(first: Execution) {
    this.current = first
  }

  resetForNewExecution(historySize: number, now: number): void {
    const { vertex, subtask, attemptNumber, state } = this.current
    this.priorAttempts =
      historySize > 0
        ? [...this.priorAttempts, archiveExecution(this.current)].slice(-historySize)
        : NO_ATTEMPTS
    vertex.count(state, -1)
    this.current = new Execution(vertex, subtask, attemptNumber + 1, now)
  }
}
