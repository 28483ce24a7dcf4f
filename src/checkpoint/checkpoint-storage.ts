import type { SerializedThrowable } from '../core/errors.js'
import type { JobId } from '../core/ids.js'
import type { Snapshot } from './snapshot.js'

/** Flink's path for a checkpoint that has no directory. */
export const NOT_ADDRESSABLE = '<checkpoint-not-externally-addressable>'

export type Outcome<T> = { readonly value: T } | { readonly failure: SerializedThrowable }

/**
 * How storage answers: once, and for one job in the order asked. That is in a later event, or before
 * the call returns if there is nothing to wait for or the clock is manual, so that a run repeats.
 */
export type Done<T = void> = (outcome: Outcome<T>) => void

/** A path that a caller gave, and whether that caller may name any file of the machine. */
export interface CallerPath {
  readonly path: string
  /** False for a caller without the token off loopback: the path then maps under `files/`. */
  readonly trusted: boolean
}

export interface CheckpointDirectory extends CallerPath {
  /** Checkpoints lie in the directory itself, and not in a folder named after the job. */
  readonly flat?: boolean
}

export interface CompletedCheckpoint {
  readonly snapshot: Snapshot
  /** As Flink prints it (`file:/...`, `s3://...`), or `NOT_ADDRESSABLE`. */
  readonly externalPath: string
  readonly trusted: boolean
}

/** Where tasks write the state files of one snapshot themselves. It may not exist yet. */
export interface StateFolder {
  readonly path: string
  /** For the folders that have to be made. */
  readonly mode?: number
  /** It ends with the server, so tasks in the server's own process gain nothing by it. */
  readonly temporary?: boolean
}

/** Where one snapshot will go. It is invisible until `write` is done. */
export interface SnapshotLocation {
  stateFolder(): StateFolder
  /**
   * Answers once the snapshot is synced, and leaves nothing behind if it fails. With `coalesce` and
   * a manual clock it answers first, and is synced before any request is answered, or never written
   * if the checkpoint is discarded by then.
   */
  write(
    snapshot: Snapshot,
    options: { readonly coalesce: boolean },
    done: Done<CompletedCheckpoint>,
  ): void
  /** Gives the location up, unwritten, with whatever tasks have put there. */
  abandon(): void
}

/** Snapshots on disk. No method throws, and failures are in Flink's words. */
export interface CheckpointStorage {
  /** Fails if the path is of no use, or with `create` if the job's folder cannot be made there. */
  checkDirectory(
    jobId: JobId,
    directory: CheckpointDirectory,
    options: { readonly create: boolean },
    done: Done,
  ): void
  /** `<directory>/<jobId>/chk-<id>`. Without a directory the checkpoint is the JobManager's own. */
  checkpointLocation(
    jobId: JobId,
    checkpointId: number,
    directory: CheckpointDirectory | undefined,
    done: Done<SnapshotLocation>,
  ): void
  /** `<directory>/savepoint-<6 digits of the job id>-<12 random digits>`. */
  savepointLocation(jobId: JobId, directory: CallerPath, done: Done<SnapshotLocation>): void
  /** Reads Flinklet's or Flink's `_metadata`, given it or its folder. */
  load(path: CallerPath, done: Done<CompletedCheckpoint>): void
  /** The snapshot to restore from: a coalesced one as it reads from its files, once it has them. */
  asStored(checkpoint: CompletedCheckpoint): Snapshot
  /** Retention: deletes the files that a Flinklet snapshot lists. */
  discard(jobId: JobId, checkpoint: CompletedCheckpoint): void
  /** Savepoint disposal: as `discard`, but says why it could not. */
  dispose(path: CallerPath, done: Done): void
  /** The job has ended. Deletes its checkpoints that have no directory, and its folder if empty. */
  release(jobId: JobId): void
}

/** What a new JobMaster needs to go on after the process died. */
export interface RecoveredCheckpoints {
  /** The retained checkpoints, oldest first. */
  readonly checkpoints: readonly StoredCheckpoint[]
  readonly nextCheckpointId: number
}

export interface StoredCheckpoint extends CompletedCheckpoint {
  /** False for a savepoint that the job restored from and did not claim: never discarded. */
  readonly owned: boolean
}
