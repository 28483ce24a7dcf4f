import { readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Done, RecoveredCheckpoints } from '../checkpoint/checkpoint-storage.js'
import { messageOf } from '../core/errors.js'
import type { JobId } from '../core/ids.js'
import { call, type Io, runNow, sync, withFile } from '../core/io.js'
import type { Logger } from '../core/logger.js'
import { makeFolder } from '../core/make-folder.js'
import type {
  JobResourceRequirements,
  JobStore,
  JobSubmission,
  StoredJob,
  StoredResult,
} from '../dispatcher/job-store.js'
import {
  type CheckpointsRecord,
  fromCheckpointsRecord,
  toCheckpointsRecord,
} from './checkpoints-record.js'
import type { Disk } from './disk.js'
import type { FileCheckpointStorage } from './file-checkpoint-storage.js'
import { foldersAbove, IN_PROGRESS, ioError, removeFile, replacingFile } from './files.js'
import { openRecord, type StoredFormat, sealRecord } from './stored-json.js'

/** What each of a job's files holds. `sequence` orders submissions and results across restarts. */
interface Records {
  job: { readonly sequence: number; readonly submission: JobSubmission }
  checkpoints: CheckpointsRecord
  requirements: JobResourceRequirements
  result: { readonly sequence: number; readonly archive: unknown; readonly unread?: unknown }
}
type Kind = keyof Records

/** `job` goes first: without it the others are leftovers, and never a job that starts afresh. */
const WHILE_RUNNING = ['job', 'checkpoints', 'requirements'] as const
const ALL = [...WHILE_RUNNING, 'result'] as const
const FILE_NAME = /^([0-9a-f]{32})\.(job|checkpoints|requirements|result)\.json$/
/** A job's options and code may hold secrets. */
const OWNER_ONLY = 0o600

const VERSIONS: Record<Kind, number> = { job: 1, checkpoints: 2, requirements: 1, result: 1 }
/** The control plane shows a job, and its end, before they are stored. */
const SHOWN = { holdsAnswers: true }

const formatOf = (kind: Kind): StoredFormat => ({
  format: `flinklet-${kind}`,
  version: VERSIONS[kind],
})

interface FileJobStoreOptions {
  readonly folder: string
  readonly checkpoints: FileCheckpointStorage
  readonly disk: Disk
  readonly logger: Logger
}

/** One file for each fact about a job, `<job id>.<kind>.json`, each replaced whole. */
export class FileJobStore implements JobStore {
  readonly #options: FileJobStoreOptions
  readonly #damaged = new Set<JobId>()
  #sequence = 0
  #hasScanned = false

  constructor(options: FileJobStoreOptions) {
    this.#options = options
    makeFolder(options.folder)
    runNow(sync({ folders: foldersAbove(options.folder) }))
  }

  isDamaged(jobId: JobId): boolean {
    this.#scanOnce()
    return this.#damaged.has(jobId)
  }

  putJob(submission: JobSubmission, done: Done): void {
    this.#scanOnce()
    const { jobId } = submission.jobGraph
    const write = this.#write(jobId, 'job', { sequence: ++this.#sequence, submission })
    this.#options.disk.run(jobId, write, done, SHOWN)
  }

  putCheckpoints(
    jobId: JobId,
    retained: RecoveredCheckpoints,
    { coalesce }: { coalesce: boolean },
    done: Done,
  ): void {
    const { disk } = this.#options
    const write = this.#writeCheckpoints(jobId, retained)
    if (coalesce && disk.waitsInPlace) {
      disk.postpone('record', jobId, write)
      done({ value: undefined })
    } else disk.run(jobId, write, done)
  }

  putResourceRequirements(jobId: JobId, requirements: JobResourceRequirements, done: Done): void {
    this.#options.disk.run(jobId, this.#write(jobId, 'requirements', requirements), done)
  }

  putResult(result: StoredResult, done: Done): void {
    this.#scanOnce()
    this.#options.disk.run(result.jobId, this.#writeResult(result, ++this.#sequence), done, SHOWN)
  }

  removeJob(jobId: JobId): void {
    if (this.#damaged.has(jobId)) return
    this.#options.disk.run(jobId, this.#remove(jobId, ALL), () => {}, SHOWN)
  }

  /** Only while the disk is idle. */
  recover(): { jobs: StoredJob[]; results: StoredResult[] } {
    this.#options.disk.flush()
    this.#hasScanned = true
    this.#damaged.clear()
    const jobs: [number, StoredJob][] = []
    const results: [number, StoredResult][] = []
    for (const [jobId, kinds] of this.#list()) {
      try {
        if (kinds.has('result')) results.push(this.#readResult(jobId, kinds))
        else if (kinds.has('job')) jobs.push(this.#readJob(jobId, kinds))
        else runNow(this.#remove(jobId, WHILE_RUNNING))
      } catch (error) {
        this.#damaged.add(jobId)
        const message = `Job ${jobId} is not recovered, and its files are kept: ${messageOf(error)}`
        this.#options.logger.error({ jobId }, message)
      }
    }
    const running = jobs.map(([, job]) => job)
    this.#options.checkpoints.recovered(running, this.#damaged)
    return { jobs: inOrder(jobs), results: inOrder(results) }
  }

  /** Forgets every job, or those that have ended. Damaged files stay. Only while the disk is idle. */
  clear({ keepRunning = false } = {}): void {
    this.#scanOnce()
    for (const [jobId, kinds] of this.#list()) {
      if (this.#damaged.has(jobId) || (keepRunning && !kinds.has('result'))) continue
      runNow(this.#remove(jobId, ALL))
    }
    if (!keepRunning) this.#options.checkpoints.recovered([], this.#damaged)
  }

  #scanOnce(): void {
    if (!this.#hasScanned) this.recover()
  }

  #list(): Map<JobId, Set<Kind>> {
    const { folder } = this.#options
    const found = new Map<JobId, Set<Kind>>()
    for (const name of readdirSync(folder)) {
      const [, jobId, kind] = FILE_NAME.exec(name) ?? []
      if (jobId) found.set(jobId, (found.get(jobId) ?? new Set<Kind>()).add(kind as Kind))
      else if (name.endsWith(IN_PROGRESS) && FILE_NAME.test(name.slice(1, -IN_PROGRESS.length)))
        rmSync(join(folder, name), { force: true })
    }
    return found
  }

  #readResult(jobId: JobId, kinds: ReadonlySet<Kind>): [number, StoredResult] {
    const { sequence, ...result } = this.#read(jobId, 'result')
    this.#sequence = Math.max(this.#sequence, sequence)
    if (kinds.size > 1) runNow(this.#remove(jobId, WHILE_RUNNING))
    return [sequence, { jobId, ...result }]
  }

  #readJob(jobId: JobId, kinds: ReadonlySet<Kind>): [number, StoredJob] {
    const { checkpoints: storage, logger } = this.#options
    const { sequence, submission } = this.#read(jobId, 'job')
    this.#sequence = Math.max(this.#sequence, sequence)
    if (submission.jobGraph.jobId !== jobId)
      throw new Error(`${this.#path(jobId, 'job')} holds job ${submission.jobGraph.jobId}.`)
    const checkpoints = kinds.has('checkpoints')
      ? fromCheckpointsRecord(jobId, this.#read(jobId, 'checkpoints'), storage, logger)
      : undefined
    const resourceRequirements = kinds.has('requirements')
      ? this.#read(jobId, 'requirements')
      : undefined
    return [sequence, { submission, checkpoints, resourceRequirements }]
  }

  #path(jobId: JobId, kind: Kind): string {
    return join(this.#options.folder, `${jobId}.${kind}.json`)
  }

  #read<K extends Kind>(jobId: JobId, kind: K): Records[K] {
    const path = this.#path(jobId, kind)
    try {
      const bytes = runNow(withFile(path, (descriptor) => call('readFile', descriptor)))
      return openRecord(bytes, formatOf(kind))
    } catch (error) {
      throw new Error(`cannot read ${path}: ${messageOf(error)}.`)
    }
  }

  *#writeCheckpoints(jobId: JobId, retained: RecoveredCheckpoints): Io<void> {
    const { checkpoints: storage } = this.#options
    const latest = retained.checkpoints.at(-1)
    if (latest && !storage.isOnDisk(latest))
      throw ioError(`Job ${jobId} cannot record ${latest.externalPath}, which was not written.`)
    yield* this.#write(jobId, 'checkpoints', toCheckpointsRecord(retained, storage.own))
  }

  *#writeResult({ jobId, ...result }: StoredResult, sequence: number): Io<void> {
    yield* this.#write(jobId, 'result', { sequence, ...result })
    yield* this.#remove(jobId, WHILE_RUNNING)
  }

  *#write<K extends Kind>(jobId: JobId, kind: K, content: Records[K]): Io<void> {
    const path = this.#path(jobId, kind)
    try {
      yield* replacingFile(path, sealRecord(formatOf(kind), content), { mode: OWNER_ONLY })
    } catch (error) {
      throw ioError(`Could not write ${path}`, error)
    }
  }

  *#remove(jobId: JobId, kinds: readonly Kind[]): Io<void> {
    try {
      for (const kind of kinds) yield* removeFile(this.#path(jobId, kind))
    } catch (error) {
      const message = `Could not remove the files of job ${jobId}: ${messageOf(error)}`
      this.#options.logger.warn({ jobId }, message)
    }
  }
}

function inOrder<T>(numbered: [number, T][]): T[] {
  return numbered.sort(([a], [b]) => a - b).map(([, item]) => item)
}
