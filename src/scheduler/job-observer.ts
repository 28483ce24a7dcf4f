import type { CheckpointListener } from '../checkpoint/checkpoint-stats-tracker.js'
import type { SerializedThrowable } from '../core/errors.js'
import type { AccessExecution } from './access-execution-graph.js'

export interface ObservedTask extends AccessExecution {
  readonly vertex: { readonly id: string }
  readonly taskName: string
}

/** Hears what happens to one job, which Flink's own histories forget. It must change nothing. */
export interface JobObserver extends CheckpointListener {
  taskChanged(task: ObservedTask): void
  /** Without a task, the whole job has failed. */
  failed(cause: SerializedThrowable, task?: ObservedTask): void
  /** Its `waitingReason` may be another. */
  slotsChanged(): void
}
