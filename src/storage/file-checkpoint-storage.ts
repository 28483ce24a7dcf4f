import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import {
  type CallerPath,
  type CheckpointDirectory,
  type CheckpointStorage,
  type CompletedCheckpoint,
  type Done,
  NOT_ADDRESSABLE,
  type SnapshotLocation,
} from '../checkpoint/checkpoint-storage.js'
import type { Snapshot } from '../checkpoint/snapshot.js'
import { messageOf } from '../core/errors.js'
import type { JobId } from '../core/ids.js'
import { type Io, runNow } from '../core/io.js'
import type { Logger } from '../core/logger.js'
import { isFolder, makingFolder } from '../core/make-folder.js'
import type { Random } from '../core/random.js'
import type { StoredJob } from '../dispatcher/job-store.js'
import type { Disk } from './disk.js'
import { exists, inProgressPath, ioError, removeIfEmpty } from './files.js'
import { withStateFiles } from './flink-state-files.js'
import type { OwnCheckpoints } from './own-checkpoints.js'
import { child, confined, type Paths, type Place } from './paths.js'
import { PollGate } from './poll-gate.js'
import { readingSnapshot } from './read-snapshot.js'
import {
  abandonSnapshot,
  deleteSnapshot,
  requireFreePlace,
  writeSnapshot,
} from './write-snapshot.js'

const JOB_FOLDER = /[0-9a-f]{32}$/

/** Where a running job's checkpoints go. */
interface JobFolder {
  readonly place: Place
  readonly directory: CheckpointDirectory
  /** The last write succeeded. Only then is one postponed, so that a bad folder fails at once. */
  writable: boolean
}

interface FileCheckpointStorageOptions {
  readonly paths: Paths
  readonly disk: Disk
  readonly own: OwnCheckpoints
  readonly random: Random
  /** The run draws the job ids of the run before it, and so replaces that one's checkpoints. */
  readonly seeded: boolean
  readonly logger: Logger
}

export class FileCheckpointStorage implements CheckpointStorage {
  readonly own: OwnCheckpoints
  readonly polls = new PollGate()
  readonly #options: FileCheckpointStorageOptions
  readonly #disk: Disk
  #random: Random
  readonly #jobFolders = new Map<JobId, JobFolder>()
  /** A server that was killed between writing a checkpoint and recording it left that one behind. */
  readonly #recovered = new Set<JobId>()
  /** In a seeded run, the checkpoints that are its own. */
  readonly #ofThisRun = new Set<string>()
  /** Coalesced checkpoints, with what they read as once they are written. */
  readonly #postponed = new WeakMap<Snapshot, { readonly folder: string; written?: Snapshot }>()

  constructor(options: FileCheckpointStorageOptions) {
    this.own = options.own
    this.#options = options
    this.#disk = options.disk
    this.#random = options.random
  }

  checkDirectory(
    jobId: JobId,
    directory: CheckpointDirectory,
    { create }: { create: boolean },
    done: Done,
  ): void {
    this.#disk.run(jobId, this.#check(jobId, directory, create), done)
  }

  checkpointLocation(
    jobId: JobId,
    checkpointId: number,
    directory: CheckpointDirectory | undefined,
    done: Done<SnapshotLocation>,
  ): void {
    const known = this.#jobFolders.get(jobId)
    const locate: Done<JobFolder> = (outcome) =>
      done(
        'value' in outcome ? { value: this.#locate(jobId, checkpointId, outcome.value) } : outcome,
      )
    if (!directory) done({ value: this.own.location(jobId, checkpointId) })
    else if (known?.writable && known.directory.path === directory.path) locate({ value: known })
    else this.#disk.run(jobId, this.#createJobFolder(jobId, directory), locate)
  }

  savepointLocation(jobId: JobId, directory: CallerPath, done: Done<SnapshotLocation>): void {
    this.#disk.run(jobId, this.#savepointLocation(jobId, directory), this.polls.closeUntil(done))
  }

  load(path: CallerPath, done: Done<CompletedCheckpoint>): void {
    this.#disk.run(`path ${path.path}`, this.loading(path), this.polls.closeUntil(done))
  }

  *loading({ path, trusted }: CallerPath): Io<CompletedCheckpoint> {
    const resolve = (text: string): Place => this.#options.paths.resolve({ path: text, trusted })
    const found = yield* readingSnapshot(resolve(path), path)
    const { folder, metadataFile } = found
    const snapshot = found.metadata ? found.snapshot : yield* withStateFiles(found, resolve)
    // Under another name than `_metadata`, only the file's own path finds the snapshot again.
    const place = metadataFile.external.endsWith('/_metadata') ? folder : metadataFile
    return { snapshot, externalPath: place.external, trusted }
  }

  asStored({ snapshot }: CompletedCheckpoint): Snapshot {
    return this.#postponed.get(snapshot)?.written ?? snapshot
  }

  /** False for a coalesced checkpoint until it is written, and for good if that failed. */
  isOnDisk({ snapshot }: CompletedCheckpoint): boolean {
    const postponed = this.#postponed.get(snapshot)
    return !postponed || postponed.written !== undefined
  }

  discard(jobId: JobId, checkpoint: CompletedCheckpoint): void {
    const { snapshot, externalPath } = checkpoint
    const postponed = this.#postponed.get(snapshot)
    if (snapshot.writer === 'flink') return
    this.#ofThisRun.delete(externalPath)
    if (externalPath === NOT_ADDRESSABLE) this.own.discard(jobId, snapshot)
    else if (postponed && !postponed.written) this.#disk.cancel('snapshot', postponed.folder)
    else if (this.#disk.waitsInPlace)
      this.#disk.postpone('discard', externalPath, this.#remove(jobId, checkpoint))
    else this.#disk.run(jobId, this.#remove(jobId, checkpoint), () => {})
  }

  dispose(path: CallerPath, done: Done): void {
    this.#disk.run(`path ${path.path}`, this.#dispose(path), this.polls.closeUntil(done))
  }

  release(jobId: JobId): void {
    const folder = this.#jobFolders.get(jobId)
    this.#jobFolders.delete(jobId)
    this.#recovered.delete(jobId)
    this.own.release(jobId)
    if (folder) this.#disk.run(jobId, this.#leave(folder), () => {}, { holdsAnswers: true })
  }

  /** These jobs are all that a data directory has, beside the damaged ones. */
  recovered(jobs: readonly StoredJob[], damaged: ReadonlySet<JobId>): void {
    const kept = new Map<JobId, Snapshot[]>()
    for (const { submission, checkpoints } of jobs) {
      const { jobId } = submission.jobGraph
      this.#recovered.add(jobId)
      kept.set(jobId, checkpoints?.checkpoints.map(({ snapshot }) => snapshot) ?? [])
    }
    runNow(this.own.sweep(kept, damaged))
  }

  /** Every job is gone. With `random` a new run begins. */
  forgetJobs(random?: Random): void {
    this.#jobFolders.clear()
    this.#recovered.clear()
    runNow(this.own.removeTemporary())
    if (!random) return
    this.#random = random
    this.#ofThisRun.clear()
  }

  *#check(jobId: JobId, directory: CheckpointDirectory, create: boolean): Io<void> {
    if (create) yield* this.#createJobFolder(jobId, directory)
    else this.#options.paths.resolve(directory)
  }

  *#createJobFolder(jobId: JobId, directory: CheckpointDirectory): Io<JobFolder> {
    const base = this.#options.paths.resolve(directory)
    const place = directory.flat ? base : confined(child(base, jobId))
    try {
      yield* makingFolder(place.local)
    } catch (error) {
      throw ioError(`Failed to create directory for shared state: ${place.external}/shared`, error)
    }
    const folder = { place, directory, writable: false }
    this.#jobFolders.set(jobId, folder)
    return folder
  }

  *#leave({ place, directory }: JobFolder): Io<void> {
    if (!directory.flat) yield* removeIfEmpty(place.local)
  }

  #locate(jobId: JobId, checkpointId: number, jobFolder: JobFolder): SnapshotLocation {
    const folder = child(jobFolder.place, `chk-${checkpointId}`)
    const { trusted, flat } = jobFolder.directory
    const { seeded } = this.#options
    const replaces = (): boolean =>
      (this.#recovered.has(jobId) && !flat) || (seeded && !this.#ofThisRun.has(folder.external))
    function* write(snapshot: Snapshot, replaces: boolean): Io<CompletedCheckpoint> {
      jobFolder.writable = false
      if (!replaces) yield* requireFreePlace(folder)
      const written = yield* writeSnapshot(folder, snapshot, { replaces })
      jobFolder.writable = true
      return { snapshot: written, externalPath: folder.external, trusted }
    }
    return this.#location(jobId, folder, (snapshot, { coalesce }, done) => {
      const work = write(snapshot, replaces())
      const isFree = (): boolean =>
        !this.#disk.isPostponed('snapshot', folder.local) && !existsSync(folder.local)
      const postpones = coalesce && this.#disk.waitsInPlace && jobFolder.writable && isFree()
      if (seeded) this.#ofThisRun.add(folder.external)
      if (!postpones) return this.#disk.run(jobId, work, done)
      this.#postponed.set(snapshot, { folder: folder.local })
      this.#disk.postpone('snapshot', folder.local, this.#writeBehind(snapshot, folder, work))
      done({ value: { snapshot, externalPath: folder.external, trusted } })
    })
  }

  *#writeBehind(snapshot: Snapshot, folder: Place, work: Io<CompletedCheckpoint>): Io<void> {
    this.#postponed.set(snapshot, { folder: folder.local, written: (yield* work).snapshot })
  }

  *#savepointLocation(jobId: JobId, directory: CallerPath): Io<SnapshotLocation> {
    const base = this.#options.paths.resolve(directory)
    try {
      // It is nearly always there, and looking first saves the test cycle 0.3 ms of 20.
      if (!(yield* isFolder(base.local))) yield* makingFolder(base.local)
    } catch (error) {
      throw ioError(`Failed to create savepoint directory at ${directory.path}`, error)
    }
    const draw = (): Place => child(base, `savepoint-${jobId.slice(0, 6)}-${this.#random.hex(12)}`)
    let folder = draw()
    // A seeded run draws the names of the run before it.
    while (yield* exists(folder.local)) folder = draw()
    function* write(snapshot: Snapshot): Io<CompletedCheckpoint> {
      const written = yield* writeSnapshot(folder, snapshot)
      return { snapshot: written, externalPath: folder.external, trusted: directory.trusted }
    }
    return this.#location(jobId, folder, (snapshot, _options, done) =>
      this.#disk.run(jobId, write(snapshot), this.polls.closeUntil(done)),
    )
  }

  #location(jobId: JobId, folder: Place, write: SnapshotLocation['write']): SnapshotLocation {
    let mayHaveFiles = false
    return {
      write,
      stateFolder() {
        mayHaveFiles = true
        return { path: inProgressPath(folder.local) }
      },
      abandon: () => mayHaveFiles && this.#disk.run(jobId, abandonSnapshot(folder), () => {}),
    }
  }

  *#dispose(path: CallerPath): Io<void> {
    yield* deleteSnapshot(yield* readingSnapshot(this.#options.paths.resolve(path), path.path))
  }

  *#remove(jobId: JobId, { externalPath: path, trusted }: CompletedCheckpoint): Io<void> {
    try {
      const place = this.#options.paths.resolve({ path, trusted })
      if (!(yield* exists(place.local))) return
      yield* deleteSnapshot(yield* readingSnapshot(confined(place)))
      // The folder of the job whose checkpoint this one claimed.
      const above = dirname(place.local)
      if (JOB_FOLDER.test(above) && !above.endsWith(jobId)) yield* removeIfEmpty(above)
    } catch (error) {
      this.#options.logger.warn({ path }, `Could not discard ${path}: ${messageOf(error)}`)
    }
  }
}
