import { accessSync, constants, existsSync, readFileSync } from 'node:fs'
import { join, resolve, sep } from 'node:path'
import type { CheckpointStorage } from '../checkpoint/checkpoint-storage.js'
import { FlinkError, InvalidInputError, messageOf } from '../core/errors.js'
import type { JobId } from '../core/ids.js'
import { runNow } from '../core/io.js'
import type { Logger } from '../core/logger.js'
import { makeFolder } from '../core/make-folder.js'
import type { Random } from '../core/random.js'
import type { JobStore } from '../dispatcher/job-store.js'
import { Disk } from './disk.js'
import { FileCheckpointStorage } from './file-checkpoint-storage.js'
import { FileJobStore } from './file-job-store.js'
import { replaceFile } from './files.js'
import { JarStore } from './jar-store.js'
import { JobResultStore } from './job-result-store.js'
import { lockDirectory } from './lock.js'
import { MemoryJobStore } from './memory-job-store.js'
import { OwnCheckpoints } from './own-checkpoints.js'
import { Paths } from './paths.js'
import type { PollGate } from './poll-gate.js'
import { NewerFormatError, parseStored, type StoredFormat } from './stored-json.js'

const DIRECTORY_FORMAT: StoredFormat = { format: 'flinklet-data-directory', version: 1 }

export interface StorageOptions {
  /** Without it, jobs are kept in memory and mapped paths in a temporary folder. */
  readonly dataDir?: string | undefined
  /** Holds the mapped paths, in place of `files/` or a temporary folder. Never emptied. */
  readonly filesDir?: string | undefined
  /** Names savepoints. */
  readonly random: Random
  /** Default: false. A seeded run replaces the checkpoints of the run before it. */
  readonly seeded?: boolean
  /** Default: real. Under a manual clock every write is waited for in place. */
  readonly clock?: 'real' | 'manual'
  readonly logger: Logger
}

export interface Storage {
  readonly checkpoints: CheckpointStorage
  readonly jobs: JobStore
  readonly jars: JarStore
  readonly results: JobResultStore
  readonly polls: PollGate
  /** Calls back once all that an answer could show is synced: of one job, or else of any. */
  whenShown(jobId: JobId | undefined, proceed: () => void): void
  /** Calls back once no write is under way. The three methods below are for such a moment. */
  whenIdle(proceed: () => void): void
  /** Forgets ended jobs, and all else that is not kept, as a new JobManager does. Snapshots stay. */
  forget(kept: { readonly runningJobs: boolean; readonly jars: boolean }): void
  /**
   * Forgets every job and jar, and empties the temporary folder. Snapshots elsewhere stay.
   * @param random Names savepoints from now on, so that a seeded run can repeat.
   */
  clear(random?: Random): void
  /** Releases the data directory and deletes the temporary folders. */
  close(): void
}

/** Throws `InvalidInputError` if the data directory is in use, unusable or of a newer format. */
export function openStorage(options: StorageOptions): Storage {
  const { random, seeded = false, logger } = options
  const dataDir = options.dataDir === undefined ? undefined : resolve(options.dataDir)
  const paths = new Paths(dataDir, options.filesDir && usableFolder(options.filesDir))
  const disk = new Disk({ waitsInPlace: options.clock === 'manual', logger })
  const own = new OwnCheckpoints(disk, dataDir)
  const checkpoints = new FileCheckpointStorage({ paths, disk, own, random, seeded, logger })
  const unlock = dataDir === undefined ? undefined : claimDirectory(dataDir, logger)
  const jobs =
    dataDir === undefined
      ? new MemoryJobStore()
      : new FileJobStore({ folder: join(dataDir, 'jobs'), checkpoints, disk, logger })
  const jars = new JarStore({ folder: dataDir && join(dataDir, 'jars'), logger })
  const results = new JobResultStore(dataDir && join(dataDir, 'ended'))
  const forgetJobs = (keepRunning: boolean, next?: Random): void => {
    disk.flush()
    jobs.clear({ keepRunning })
    if (!keepRunning) checkpoints.forgetJobs(next)
  }
  return {
    checkpoints,
    jobs,
    jars,
    results,
    polls: checkpoints.polls,
    whenShown: (jobId, proceed) => disk.whenShown(jobId, proceed),
    whenIdle: (proceed) => disk.whenIdle(proceed),
    forget(kept) {
      forgetJobs(kept.runningJobs)
      if (!kept.jars) for (const jar of jars.list()) jars.remove(jar)
    },
    clear(next) {
      forgetJobs(false, next)
      jars.clear()
      results.clear()
      paths.removeTemporary()
    },
    close() {
      disk.flush()
      runNow(own.removeTemporary())
      paths.removeTemporary()
      jars.close()
      unlock?.()
    },
  }
}

function usableFolder(path: string): string {
  const folder = resolve(path)
  try {
    makeFolder(folder)
    accessSync(join(folder, sep), constants.R_OK | constants.X_OK)
    return folder
  } catch (error) {
    throw new InvalidInputError(`Cannot use ${folder} for remote files: ${messageOf(error)}`)
  }
}

function claimDirectory(dataDir: string, logger: Logger): () => void {
  const marker = join(dataDir, 'flinklet.json')
  let unlock: (() => void) | undefined
  try {
    if (existsSync(marker)) checkMarker(marker, logger)
    unlock = lockDirectory(dataDir)
    if (!existsSync(marker)) replaceFile(marker, `${JSON.stringify(DIRECTORY_FORMAT)}\n`)
    makeFolder(join(dataDir, 'jobs'))
    return unlock
  } catch (error) {
    unlock?.()
    if (error instanceof FlinkError) throw error
    throw new InvalidInputError(`Cannot use ${dataDir} as the data directory: ${messageOf(error)}`)
  }
}

/** A damaged marker stops nothing, since each job's files state their own version. */
function checkMarker(marker: string, logger: Logger): void {
  try {
    parseStored(readFileSync(marker), DIRECTORY_FORMAT)
  } catch (error) {
    const message = `Cannot read ${marker}: ${messageOf(error)}.`
    if (error instanceof NewerFormatError) throw new NewerFormatError(message)
    logger.error({ path: marker }, message)
  }
}
