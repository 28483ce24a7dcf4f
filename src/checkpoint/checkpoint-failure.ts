import { type SerializedThrowable, throwable } from '../core/errors.js'

/** `counts`: whether it uses up one of the tolerated failures. */
const REASONS = {
  TOO_MANY_REQUESTS: {
    words: 'The maximum number of queued checkpoint requests exceeded',
    counts: false,
  },
  NOT_ALL_RUNNING: { words: 'Not all required tasks are currently running.', counts: false },
  IO_EXCEPTION: {
    words: 'An Exception occurred while triggering the checkpoint. IO-problem detected.',
    counts: true,
  },
  EXPIRED: { words: 'Checkpoint expired before completing.', counts: true },
  SUBSUMED: { words: 'Checkpoint has been subsumed.', counts: false },
  DECLINED: { words: 'Checkpoint was declined.', counts: true },
  ASYNC_EXCEPTION: { words: 'Asynchronous task checkpoint failed.', counts: true },
  TASK_CLOSING: { words: 'Checkpoint was declined (task is closing)', counts: false },
  SUSPEND: { words: 'Checkpoint Coordinator is suspending.', counts: false },
  FINALIZE: { words: 'Failure to finalize checkpoint.', counts: true },
  TRIGGER: { words: 'Trigger checkpoint failure.', counts: false },
} as const

export type CheckpointFailureReason = keyof typeof REASONS
/** A task would not take the snapshot, or could not write it. */
export type DeclineReason = Extract<CheckpointFailureReason, 'DECLINED' | 'ASYNC_EXCEPTION'>

export function checkpointException(
  reason: CheckpointFailureReason,
  { detail, cause }: { detail?: string; cause?: SerializedThrowable } = {},
): SerializedThrowable {
  const { words } = REASONS[reason]
  return throwable(
    'org.apache.flink.runtime.checkpoint.CheckpointException',
    detail ? `${detail} Failure reason: ${words}` : words,
    cause,
  )
}

/** Counts failed checkpoints in a row, and says when they are too many. */
export class CheckpointFailureManager {
  readonly #tolerableFailures: number
  #failuresInARow = 0
  #lastSucceededId = 0

  constructor(tolerableFailures: number) {
    this.#tolerableFailures = tolerableFailures
  }

  succeeded(checkpointId: number): void {
    if (checkpointId < this.#lastSucceededId) return
    this.#lastSucceededId = checkpointId
    this.#failuresInARow = 0
  }

  /** Returns what the job must fail with, if this was one too many. */
  failed(checkpointId: number, reason: CheckpointFailureReason): SerializedThrowable | undefined {
    if (!REASONS[reason].counts || checkpointId < this.#lastSucceededId) return undefined
    if (++this.#failuresInARow <= this.#tolerableFailures) return undefined
    this.#failuresInARow = 0
    return throwable(
      'org.apache.flink.util.FlinkRuntimeException',
      `Exceeded checkpoint tolerable failure threshold. The latest checkpoint failed due to ${REASONS[reason].words}, view the Checkpoint History tab or the Job Manager log to find out why continuous checkpoints failed.`,
    )
  }
}
