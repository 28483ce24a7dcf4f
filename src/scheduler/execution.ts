import { invariant, type SerializedThrowable } from '../core/errors.js'
import { canTransition, type ExecutionState, emptyStateCounts } from '../core/states.js'
import type { TaskManager } from '../taskmanager/resource-manager.js'
import { type IoMetrics, NO_IO } from '../taskmanager/task-reading.js'
import type {
  AccessExecution,
  AccessExecutionVertex,
  TaskManagerLocation,
} from './access-execution-graph.js'
import type { ExecutionJobVertex } from './execution-graph.js'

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

  resetForNewExecution(historySize: number, now: number): Execution {
    const { vertex, subtask, attemptNumber, state } = this.current
    this.priorAttempts =
      historySize > 0
        ? [...this.priorAttempts, archiveExecution(this.current)].slice(-historySize)
        : NO_ATTEMPTS
    vertex.count(state, -1)
    this.current = new Execution(vertex, subtask, attemptNumber + 1, now)
    return this.current
  }
}
