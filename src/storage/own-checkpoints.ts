import { randomUUID } from 'node:crypto'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import {
  type CompletedCheckpoint,
  NOT_ADDRESSABLE,
  type SnapshotLocation,
} from '../checkpoint/checkpoint-storage.js'
import type { Snapshot } from '../checkpoint/snapshot.js'
import type { JobId } from '../core/ids.js'
import { attempt, call, type Io, unlessMissing } from '../core/io.js'
import type { Disk } from './disk.js'
import { inProgressPath } from './files.js'
import type { Place } from './paths.js'
import { readingSnapshot } from './read-snapshot.js'
import { abandonSnapshot, writeSnapshot } from './write-snapshot.js'

const OWNER_ONLY = 0o700

const completed = (snapshot: Snapshot): CompletedCheckpoint => ({
  snapshot,
  externalPath: NOT_ADDRESSABLE,
  trusted: true,
})

function hasFiles({ operators }: Snapshot): boolean {
  return operators.some(({ subtasks }) =>
    subtasks.some(({ handles }) => handles.some(({ payload }) => payload?.locate)),
  )
}

function* removeTree(path: string): Io<void> {
  yield* attempt(call('rm', path, { recursive: true, force: true }))
}

/**
 * Checkpoints without a directory. A small one stays in memory. One whose tasks wrote files gets a
 * folder that is the server's own: under `state/` in the data directory, or else a temporary one.
 */
export class OwnCheckpoints {
  readonly #disk: Disk
  readonly #root: string
  readonly #temporary: boolean
  readonly #folders = new WeakMap<Snapshot, Place>()
  /** Those that may have files. */
  readonly #jobs = new Set<JobId>()

  constructor(disk: Disk, dataDir: string | undefined) {
    this.#disk = disk
    this.#temporary = dataDir === undefined
    this.#root = dataDir ? join(dataDir, 'state') : join(tmpdir(), `flinklet-state-${randomUUID()}`)
  }

  location(jobId: JobId, checkpointId: number): SnapshotLocation {
    let folder: Place | undefined
    return {
      stateFolder: () => {
        folder = this.#folderOf(jobId, checkpointId)
        this.#jobs.add(jobId)
        return { path: inProgressPath(folder.local), mode: OWNER_ONLY, temporary: this.#temporary }
      },
      write: (snapshot, _options, done) => {
        if (folder && hasFiles(snapshot)) this.#disk.run(jobId, this.#write(folder, snapshot), done)
        else done({ value: completed(snapshot) })
      },
      abandon: () => folder && this.#disk.run(jobId, abandonSnapshot(folder), () => {}),
    }
  }

  hasFolder(snapshot: Snapshot): boolean {
    return this.#folders.has(snapshot)
  }

  *loading(jobId: JobId, checkpointId: number): Io<CompletedCheckpoint> {
    const folder = this.#folderOf(jobId, checkpointId)
    const { snapshot } = yield* readingSnapshot(folder)
    this.#folders.set(snapshot, folder)
    this.#jobs.add(jobId)
    return completed(snapshot)
  }

  discard(jobId: JobId, snapshot: Snapshot): void {
    const folder = this.#folders.get(snapshot)
    if (folder) this.#disk.run(jobId, removeTree(folder.local), () => {})
  }

  release(jobId: JobId): void {
    if (!this.#jobs.delete(jobId)) return
    this.#disk.run(jobId, removeTree(join(this.#root, jobId)), () => {}, { holdsAnswers: true })
  }

  /** Deletes what a kill left: all but these jobs' snapshots, and the folders of `spared` jobs. */
  *sweep(kept: ReadonlyMap<JobId, readonly Snapshot[]>, spared: ReadonlySet<JobId>): Io<void> {
    for (const jobId of (yield* unlessMissing(call('readdir', this.#root))) ?? []) {
      if (spared.has(jobId) || !/^[0-9a-f]{32}$/.test(jobId)) continue
      const jobFolder = join(this.#root, jobId)
      const names = kept.get(jobId)?.flatMap((snapshot) => {
        const folder = this.#folders.get(snapshot)
        return folder ? basename(folder.local) : []
      })
      if (!names?.length) yield* removeTree(jobFolder)
      else
        for (const name of yield* call('readdir', jobFolder))
          if (!names.includes(name)) yield* removeTree(join(jobFolder, name))
    }
  }

  /** Whatever is in the data directory is left to the next `sweep`. */
  *removeTemporary(): Io<void> {
    this.#jobs.clear()
    if (this.#temporary) yield* removeTree(this.#root)
  }

  #folderOf(jobId: JobId, checkpointId: number): Place {
    const local = join(this.#root, jobId, `chk-${checkpointId}`)
    return { scheme: 'file', external: `file:${local}`, local }
  }

  *#write(folder: Place, snapshot: Snapshot): Io<CompletedCheckpoint> {
    const written = yield* writeSnapshot(folder, snapshot, { replaces: true })
    this.#folders.set(written, folder)
    return completed(written)
  }
}
