import type { CallerPath, CheckpointStorage } from '../checkpoint/checkpoint-storage.js'
import type { SavepointFormat } from '../checkpoint/snapshot.js'
import type { Clock } from '../core/clock.js'
import { type Configuration, duration, option } from '../core/configuration.js'
import { FlinkError, type SerializedThrowable, throwable } from '../core/errors.js'
import type { JobId, TriggerId } from '../core/ids.js'
import type { Random } from '../core/random.js'
import type { JobMaster } from '../jobmaster/job-master.js'
import type { JobSnapshots, SavepointRequest } from '../jobmaster/job-snapshots.js'
import type { RunningJob } from '../jobmaster/task-reports.js'
import type { AccessExecutionGraph } from '../scheduler/access-execution-graph.js'
import { type Operation, OperationCache } from './operation-cache.js'

export const STORE_DURATION = option('rest.async.store-duration', duration, 300_000)

export const JOB_INITIALIZING = throwable(
  'org.apache.flink.runtime.dispatcher.UnavailableDispatcherOperationException',
  'Unable to get JobMasterGateway for initializing job. The requested operation is not available while the JobManager is initializing.',
)

export function requireRunning(job: JobMaster): RunningJob {
  if (job.running) return job.running
  throw new FlinkError(JOB_INITIALIZING)
}

export interface SavepointOptions {
  /** Default: the job's `execution.checkpointing.savepoint-dir`. */
  readonly targetDirectory?: CallerPath
  readonly format?: SavepointFormat
  /** Reusing one returns the first operation and starts nothing. */
  readonly triggerId?: TriggerId
}

/** A stop is any savepoint that ends its job. */
type SavepointEvent = `${'savepoint' | 'stop'}-${'triggered' | 'completed' | 'failed'}`

export interface OperationsOptions {
  readonly clock: Clock
  readonly random: Random
  readonly configuration: Configuration
  readonly checkpointStorage: CheckpointStorage
  /** Throws `JobNotFoundError` unless the job is running. */
  jobMaster(jobId: JobId): JobMaster
  onSavepointEvent?(
    event: SavepointEvent,
    job: AccessExecutionGraph,
    failure?: SerializedThrowable,
  ): void
  onSavepointDisposed?(path: string): void
}

/** Savepoints, checkpoints and disposals by trigger id. A job's are keyed by job id + trigger id. */
export class Operations {
  readonly savepoints: OperationCache<string>
  readonly checkpoints: OperationCache<number>
  readonly disposals: OperationCache<null>
  /** Outlasts the operation's own entry, which expires. */
  readonly latestSavepoints = new WeakMap<JobMaster, Operation<string>>()
  readonly #options: OperationsOptions

  constructor(options: OperationsOptions) {
    const keepMs = STORE_DURATION.get(options.configuration)
    this.#options = options
    this.savepoints = new OperationCache(options.clock, keepMs)
    this.checkpoints = new OperationCache(options.clock, keepMs)
    this.disposals = new OperationCache(options.clock, keepMs, (failure) => failure)
  }

  savepoint(
    jobId: JobId,
    { targetDirectory, format = 'CANONICAL', triggerId = this.#newId() }: SavepointOptions,
    afterwards: SavepointRequest['afterwards'],
  ): TriggerId {
    this.savepoints.start(jobId + triggerId, (done, operation) => {
      const job = this.#options.jobMaster(jobId)
      this.latestSavepoints.set(job, operation)
      const request = { directory: targetDirectory, format, afterwards }
      const snapshots = this.#snapshots(jobId)
      const kind = afterwards === 'run' ? 'savepoint' : 'stop'
      this.#options.onSavepointEvent?.(`${kind}-triggered`, job)
      snapshots.triggerSavepoint(request, (outcome) => {
        done(outcome)
        if ('value' in outcome) this.#options.onSavepointEvent?.(`${kind}-completed`, job)
        else this.#options.onSavepointEvent?.(`${kind}-failed`, job, outcome.failure)
      })
    })
    return triggerId
  }

  checkpoint(jobId: JobId, triggerId = this.#newId()): TriggerId {
    this.checkpoints.start(jobId + triggerId, (done) =>
      this.#snapshots(jobId).triggerCheckpoint(done),
    )
    return triggerId
  }

  dispose(savepoint: CallerPath): TriggerId {
    const triggerId = this.#newId()
    this.disposals.start(triggerId, (done) =>
      this.#options.checkpointStorage.dispose(savepoint, (outcome) => {
        if ('value' in outcome) {
          this.#options.onSavepointDisposed?.(savepoint.path)
          return done({ value: null })
        }
        const message = `Could not dispose savepoint ${savepoint.path}.`
        done({
          failure: throwable('org.apache.flink.util.FlinkException', message, outcome.failure),
        })
      }),
    )
    return triggerId
  }

  #newId(): TriggerId {
    return this.#options.random.id()
  }

  #snapshots(jobId: JobId): JobSnapshots {
    const { snapshots } = requireRunning(this.#options.jobMaster(jobId))
    if (snapshots) return snapshots
    const message = `Job ${jobId} is not a streaming job.`
    throw new FlinkError(throwable('java.lang.IllegalStateException', message))
  }
}
