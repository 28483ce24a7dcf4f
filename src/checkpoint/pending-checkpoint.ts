import { at } from '../core/errors.js'
import type { JobVertex } from '../graph/job-graph.js'
import type { SubtaskCheckpointStats } from './checkpoint-stats.js'
import type { MutableCheckpointStats } from './checkpoint-stats-tracker.js'
import {
  FLINKLET_METADATA_VERSION,
  handlesSize,
  type OperatorState,
  type Snapshot,
  type SnapshotType,
  type TaskStateSnapshot,
} from './snapshot.js'

export interface CheckpointTask {
  readonly vertexIndex: number
  readonly subtask: number
}

interface CheckpointedVertex {
  readonly jobVertex: JobVertex
  readonly parallelism: number
  readonly maxParallelism: number
  /** Its tasks run only to pass on the end of their input, and count as finished. */
  readonly finishedOnRestore: boolean
}

export interface CheckpointPlan<Task extends CheckpointTask> {
  readonly vertices: readonly CheckpointedVertex[]
  /** The tasks that must acknowledge. All others have finished. */
  readonly tasks: readonly Task[]
  describeOperator(nodeId: number): { readonly name?: string; readonly uid?: string }
}

/** Collects the acknowledgements of one checkpoint or savepoint. */
export class PendingCheckpoint<Task extends CheckpointTask> {
  readonly stats: MutableCheckpointStats
  readonly #plan: CheckpointPlan<Task>
  readonly #awaited: Set<Task>
  /** By vertex and subtask; undefined for a task that had finished. */
  readonly #states: (TaskStateSnapshot | undefined)[][]
  readonly #subtaskStats: (SubtaskCheckpointStats | null)[][]

  constructor(id: number, type: SnapshotType, plan: CheckpointPlan<Task>, now: number) {
    this.#plan = plan
    this.#awaited = new Set(plan.tasks)
    this.#states = plan.vertices.map(({ parallelism }) => Array(parallelism).fill(undefined))
    // Flink shows a finished task as having acknowledged at once, with nothing.
    const finished = subtaskStats({ operators: new Map() }, now)
    this.#subtaskStats = plan.vertices.map(({ parallelism }) => Array(parallelism).fill(finished))
    for (const task of plan.tasks) at(this.#subtaskStats, task.vertexIndex)[task.subtask] = null
    const numSubtasks = plan.vertices.reduce((sum, { parallelism }) => sum + parallelism, 0)
    this.stats = {
      id,
      status: 'IN_PROGRESS',
      type,
      triggerTimestamp: now,
      latestAckTimestamp: numSubtasks > plan.tasks.length ? now : -1,
      stateSize: 0,
      numSubtasks,
      numAcknowledged: numSubtasks - plan.tasks.length,
      vertices: plan.vertices.map(({ jobVertex }, index) => ({
        vertexId: jobVertex.id,
        subtasks: at(this.#subtaskStats, index),
      })),
    }
  }

  get isFullyAcknowledged(): boolean {
    return this.#awaited.size === 0
  }

  awaits(task: Task): boolean {
    return this.#awaited.has(task)
  }

  acknowledge(task: Task, state: TaskStateSnapshot, now: number): void {
    if (!this.#awaited.delete(task)) return
    const stats = subtaskStats(state, now)
    at(this.#states, task.vertexIndex)[task.subtask] = state
    at(this.#subtaskStats, task.vertexIndex)[task.subtask] = stats
    this.stats.numAcknowledged++
    this.stats.latestAckTimestamp = now
    this.stats.stateSize += stats.stateSize
  }

  toSnapshot(): Snapshot {
    return {
      writer: 'flinklet',
      metadataVersion: FLINKLET_METADATA_VERSION,
      checkpointId: this.stats.id,
      type: this.stats.type,
      operators: this.#plan.vertices.flatMap((vertex, index) =>
        this.#operatorStates(vertex, at(this.#states, index)),
      ),
      masterStates: [],
    }
  }

  #operatorStates(
    { jobVertex, parallelism, maxParallelism, finishedOnRestore }: CheckpointedVertex,
    tasks: readonly (TaskStateSnapshot | undefined)[],
  ): OperatorState[] {
    const fullyFinished = finishedOnRestore || tasks.every((task) => task === undefined)
    const listed = fullyFinished ? [] : tasks.flatMap((task, i) => (isListed(task) ? i : []))
    return jobVertex.operators.map(({ id, nodeId }) => ({
      operatorId: id,
      ...this.#plan.describeOperator(nodeId),
      parallelism,
      maxParallelism,
      fullyFinished,
      subtasks: listed.map((index) => ({
        index,
        finished: tasks[index] === undefined,
        handles: tasks[index]?.operators.get(id) ?? [],
      })),
    }))
  }
}

/** Flink lists a subtask under every operator of its chain if it has finished or has any state. */
function isListed(task: TaskStateSnapshot | undefined): boolean {
  if (!task) return true
  for (const handles of task.operators.values()) if (handles.length > 0) return true
  return false
}

function subtaskStats(state: TaskStateSnapshot, now: number): SubtaskCheckpointStats {
  let stateSize = 0
  for (const handles of state.operators.values()) stateSize += handlesSize(handles)
  return {
    ackTimestamp: now,
    stateSize,
    syncDurationMs: state.syncDurationMs ?? 0,
    alignmentDurationMs: state.alignmentDurationMs ?? 0,
    startDelayMs: state.startDelayMs ?? 0,
  }
}
