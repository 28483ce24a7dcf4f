import type { JobId } from '../core/ids.js'
import { merged } from '../core/merged.js'
import type { CheckpointSettings } from './checkpoint-stats.js'
import type { CheckpointStatsTracker } from './checkpoint-stats-tracker.js'
import type {
  CheckpointStorage,
  CompletedCheckpoint,
  Done,
  RecoveredCheckpoints,
  SnapshotLocation,
  StoredCheckpoint,
} from './checkpoint-storage.js'
import { isStop, type Snapshot } from './snapshot.js'

export interface CheckpointStoreOptions {
  readonly jobId: JobId
  readonly settings: CheckpointSettings
  readonly storage: CheckpointStorage
  readonly stats: CheckpointStatsTracker
  readonly recovered: RecoveredCheckpoints | undefined
  /** Records what a new JobMaster would need. */
  persist(checkpoints: RecoveredCheckpoints, options: { coalesce: boolean }, done: Done): void
}

/** A snapshot that every task has acknowledged. */
interface Finalization {
  readonly snapshot: Snapshot
  readonly location: SnapshotLocation
  readonly coalesce: boolean
  /** False once it has been aborted. It is then taken back, and `done` is not called. */
  isWanted(): boolean
  readonly done: Done<CompletedCheckpoint>
}

const RETAINED_IN: Record<CheckpointSettings['retention'], readonly string[]> = {
  NEVER_RETAIN_AFTER_TERMINATION: [],
  RETAIN_ON_FAILURE: ['FAILED'],
  RETAIN_ON_CANCELLATION: ['FAILED', 'CANCELED'],
}

/** The snapshots that a job may recover from, and the counter of their ids. */
export class CompletedCheckpointStore {
  readonly #options: CheckpointStoreOptions
  /** The first is with the disk. Each builds on the record that the one before it left. */
  readonly #turns: (() => void)[] = []
  #checkpoints: readonly StoredCheckpoint[]
  #nextCheckpointId: number

  constructor(options: CheckpointStoreOptions) {
    this.#options = options
    this.#checkpoints = options.recovered?.checkpoints ?? []
    this.#nextCheckpointId = options.recovered?.nextCheckpointId ?? 1
  }

  get latest(): StoredCheckpoint | undefined {
    return this.#checkpoints.at(-1)
  }

  takeCheckpointId(): number {
    return this.#nextCheckpointId++
  }

  /** Writes the snapshot, then records it, and only then discards those that it replaces. */
  add(finalization: Finalization): void {
    const { snapshot, location, coalesce, isWanted, done } = finalization
    this.#inTurn(() => {
      if (!isWanted()) {
        location.abandon()
        this.#endTurn()
        return
      }
      location.write(snapshot, { coalesce }, (outcome) => {
        if ('value' in outcome) {
          this.#record(outcome.value, finalization)
          return
        }
        location.abandon()
        if (isWanted()) done(outcome)
        this.#endTurn()
      })
    })
  }

  /**
   * Calls back once the record on disk says what this store does. Tasks that restarted earlier could
   * undo the output of a checkpoint which the next JobManager would recover from.
   */
  whenSettled(proceed: () => void): void {
    this.#inTurn(() => {
      proceed()
      this.#endTurn()
    })
  }

  /** The savepoint that the job starts from. A new JobMaster also finds it in the submission. */
  addRestored(savepoint: CompletedCheckpoint, { claimed }: { claimed: boolean }): void {
    this.#checkpoints = [{ ...savepoint, owned: claimed }]
    this.#nextCheckpointId = Math.max(this.#nextCheckpointId, savepoint.snapshot.checkpointId + 1)
    this.#persist(this.#checkpoints, true, () => {})
  }

  /** Returns the deletion, which must wait until the job's result is stored. */
  shutDown(status: 'FINISHED' | 'CANCELED' | 'FAILED'): () => void {
    const { jobId, settings, stats, storage } = this.#options
    const retained = RETAINED_IN[settings.retention].includes(status)
    const doomed = retained ? [] : this.#checkpoints.filter(({ owned }) => owned)
    for (const { snapshot } of doomed) stats.reportDiscarded(snapshot.checkpointId)
    return () => {
      for (const checkpoint of doomed) storage.discard(jobId, checkpoint)
    }
  }

  #record(completed: CompletedCheckpoint, { coalesce, isWanted, done }: Finalization): void {
    const { jobId, stats, storage } = this.#options
    const giveUp = (): void => {
      storage.discard(jobId, completed)
      this.#endTurn()
    }
    if (!isWanted()) {
      giveUp()
      return
    }
    const { kept, subsumed } = this.#with(completed)
    this.#persist(kept, coalesce, (outcome) => {
      if ('failure' in outcome) {
        if (isWanted()) done(outcome)
        giveUp()
      } else if (isWanted()) {
        this.#checkpoints = kept
        for (const old of subsumed.filter(({ owned }) => owned)) {
          stats.reportDiscarded(old.snapshot.checkpointId)
          storage.discard(jobId, old)
        }
        done({ value: completed })
        this.#endTurn()
      } else {
        this.#persist(this.#checkpoints, false, (undone) => {
          if ('value' in undone) return giveUp()
          // The record still names it, so this JobMaster too goes on from it.
          this.#checkpoints = [...subsumed, ...kept]
          this.#endTurn()
        })
      }
    })
  }

  #with(completed: CompletedCheckpoint): Record<'kept' | 'subsumed', readonly StoredCheckpoint[]> {
    const { type } = completed.snapshot
    if (type?.kind === 'savepoint') {
      // A stop commits output, so a JobManager that dies before the job ends must not go further
      // back. Any other savepoint is not recovered from, but its id is taken for good.
      const added = isStop(type) ? [{ ...completed, owned: false }] : []
      return { kept: [...this.#checkpoints, ...added], subsumed: [] }
    }
    const kept = [...this.#checkpoints, merged(completed, { owned: true })]
    const subsumed = kept.splice(0, Math.max(0, kept.length - this.#options.settings.numRetained))
    return { kept, subsumed }
  }

  #persist(checkpoints: readonly StoredCheckpoint[], coalesce: boolean, done: Done): void {
    const record = { checkpoints, nextCheckpointId: this.#nextCheckpointId }
    this.#options.persist(record, { coalesce }, done)
  }

  #inTurn(work: () => void): void {
    if (this.#turns.push(work) === 1) work()
  }

  #endTurn(): void {
    this.#turns.shift()
    this.#turns[0]?.()
  }
}
