import {
  CheckpointCoordinator,
  type CheckpointCoordinatorOptions,
} from '../checkpoint/checkpoint-coordinator.js'
import { checkpointException } from '../checkpoint/checkpoint-failure.js'
import type { CallerPath, Outcome } from '../checkpoint/checkpoint-storage.js'
import type { SavepointFormat } from '../checkpoint/snapshot.js'
import { completionException, type SerializedThrowable, throwable } from '../core/errors.js'
import type { JobStatus } from '../core/states.js'
import { AdaptiveScheduler } from '../scheduler/adaptive-scheduler.js'
import type { Execution } from '../scheduler/execution-graph.js'
import type { JobStatusTracker } from '../scheduler/job-status.js'
import type { Scheduler } from '../scheduler/scheduler.js'
import type { TaskExecutorGateway } from '../taskmanager/gateway.js'

export interface SavepointRequest {
  readonly directory: CallerPath | undefined
  readonly format: SavepointFormat
  /** What becomes of the job once the savepoint is complete. */
  readonly afterwards: 'run' | 'cancel' | 'suspend' | 'drain'
}

interface JobSnapshotsOptions extends Omit<CheckpointCoordinatorOptions<Execution>, 'job'> {
  readonly scheduler: Scheduler
  readonly status: JobStatusTracker
  readonly gateway: TaskExecutorGateway
  readonly savepointDirectory: CallerPath | undefined
}

const POST_CHECKPOINT_ACTION = {
  run: 'NONE',
  cancel: 'NONE',
  suspend: 'SUSPEND',
  drain: 'TERMINATE',
} as const

const NO_DIRECTORY = throwable(
  'java.lang.IllegalStateException',
  "No savepoint directory configured. You can either specify a directory when triggering this savepoint or configure a cluster-wide default via key 'execution.checkpointing.savepoint-dir'.",
)

/** Ties a streaming job's checkpoints and savepoints to its life: stop, cancel and the last commit. */
export class JobSnapshots {
  readonly coordinator: CheckpointCoordinator<Execution>
  readonly #options: JobSnapshotsOptions
  #stopping = false
  /** Answers a stop whose savepoint is complete, once the job has left RUNNING. */
  #stopEnded: ((status: JobStatus) => void) | undefined
  #endOfDataCheckQueued = false

  constructor(options: JobSnapshotsOptions) {
    const { scheduler, status, gateway, settings } = options
    this.#options = options
    this.coordinator = new CheckpointCoordinator({
      job: {
        jobId: scheduler.jobId,
        commitsOnCheckpoint: gateway.commitsOnCheckpoint,
        plan: () => scheduler.graph.checkpointPlan(settings.afterTasksFinish),
        trigger: (request) => gateway.triggerCheckpoint(request),
        notifyComplete: (checkpointId) => gateway.notifyCheckpointComplete(checkpointId),
        notifyAborted: (checkpointId) => gateway.notifyCheckpointAborted(checkpointId),
        fail: (failure, task) =>
          task
            ? scheduler.handleTaskFailure(task, failure)
            : scheduler.handleGlobalFailure(failure),
        checkpointEnded: (completed) => scheduler.checkpointEnded(completed),
      },
      ...options,
    })
    status.registerListener((current) => {
      if (current === 'RUNNING') this.coordinator.startCheckpointScheduler()
      else this.coordinator.stopCheckpointScheduler()
      this.#stopEnded?.(current)
      this.#stopEnded = undefined
    })
  }

  get isStopping(): boolean {
    return this.#stopping
  }

  triggerCheckpoint(done: (outcome: Outcome<number>) => void): void {
    const failure = this.#refusal()
    if (failure) done({ failure })
    else
      this.coordinator.triggerCheckpoint((outcome) =>
        done('value' in outcome ? { value: outcome.value.snapshot.checkpointId } : outcome),
      )
  }

  triggerSavepoint(request: SavepointRequest, done: (outcome: Outcome<string>) => void): void {
    const { afterwards, format } = request
    const directory = request.directory ?? this.#options.savepointDirectory
    const failure = this.#refusal()
    if (failure || !directory) {
      done({ failure: failure ?? NO_DIRECTORY })
      return
    }
    const postCheckpointAction = POST_CHECKPOINT_ACTION[afterwards]
    // No checkpoint may commit anything after the savepoint that ends the job.
    if (afterwards !== 'run') this.coordinator.stopCheckpointScheduler()
    this.#stopping = afterwards !== 'run'
    this.coordinator.triggerSavepoint({
      type: { kind: 'savepoint', format, postCheckpointAction },
      directory,
      done: (outcome) => {
        if ('failure' in outcome) {
          if (afterwards !== 'run') this.#resume()
          done(postCheckpointAction === 'NONE' ? outcome : this.#failedStop(outcome.failure))
        } else if (postCheckpointAction !== 'NONE') {
          this.#awaitStop(outcome.value.externalPath, done)
        } else {
          if (afterwards === 'cancel') this.#options.scheduler.cancel()
          done({ value: outcome.value.externalPath })
        }
      },
    })
  }

  endOfData(execution: Execution): void {
    execution.atEndOfData = true
    this.#checkEndOfData()
  }

  taskFinished(execution: Execution): void {
    if (this.coordinator.taskFinished(execution)) this.#checkEndOfData()
  }

  /** When no task has more data, the last checkpoint does not wait for its interval. */
  #checkEndOfData(): void {
    if (this.#endOfDataCheckQueued) return
    this.#endOfDataCheckQueued = true
    const { clock, scheduler, status } = this.#options
    clock.defer(() => {
      this.#endOfDataCheckQueued = false
      if (status.current !== 'RUNNING' || this.#stopping) return
      const isDone = (task: Execution): boolean => task.atEndOfData || task.state === 'FINISHED'
      if (scheduler.graph.executions().every(isDone)) this.coordinator.triggerCheckpoint(() => {})
    })
  }

  #refusal(): SerializedThrowable | undefined {
    const { scheduler, status } = this.#options
    const betweenRuns = scheduler instanceof AdaptiveScheduler && status.current !== 'RUNNING'
    if (!betweenRuns && !(this.#stopping && status.current === 'RUNNING')) return undefined
    return checkpointException('TRIGGER', { detail: 'The Flink job is currently not executing.' })
  }

  #failedStop(cause: SerializedThrowable): Outcome<string> {
    if (!(this.#options.scheduler instanceof AdaptiveScheduler)) return { failure: cause }
    const message = 'Stop with savepoint operation could not be completed.'
    return {
      failure: throwable(
        'org.apache.flink.util.FlinkException',
        message,
        completionException(cause),
      ),
    }
  }

  #resume(): void {
    this.#stopping = false
    if (this.#options.status.current !== 'RUNNING') return
    this.coordinator.startCheckpointScheduler()
    this.#options.scheduler.stopFailed()
  }

  /** Output may be committed from here on, so a restart from an older checkpoint would repeat it. */
  #awaitStop(savepointPath: string, done: (outcome: Outcome<string>) => void): void {
    const { scheduler } = this.#options
    const failure: SerializedThrowable = {
      className:
        'org.apache.flink.runtime.scheduler.stopwithsavepoint.StopWithSavepointStoppingException',
      message: `A savepoint has been created at: ${savepointPath}, but the corresponding job ${scheduler.jobId} failed during stopping. The savepoint is consistent, but might have uncommitted transactions. If you want to commit the transaction please restart a job from this savepoint.`,
      savepointPath,
    }
    scheduler.forbidRecovery(failure)
    this.#stopEnded = (status) =>
      done(status === 'FINISHED' ? { value: savepointPath } : { failure })
  }
}
