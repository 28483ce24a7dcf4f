import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { InvalidInputError, messageOf } from '../core/errors.js'
import type { JobId } from '../core/ids.js'
import { makeFolder } from '../core/make-folder.js'
import { replaceFile } from './files.js'
import { openRecord, type StoredFormat, sealRecord } from './stored-json.js'

const FORMAT: StoredFormat = { format: 'flinklet-ended-job', version: 1 }

/** Each `job-result-store.storage-path` that the job has ended under. */
interface Entry {
  readonly storagePaths: readonly string[]
}

/** Which jobs of an application have ended for good. As in Flink, an entry never expires. */
export class JobResultStore {
  readonly #folder: string | undefined
  readonly #entries = new Map<JobId, Entry>()

  /** Without a folder, entries last as long as the process. */
  constructor(folder: string | undefined) {
    this.#folder = folder
  }

  has(jobId: JobId, storagePath: string): boolean {
    return this.#entryOf(jobId).storagePaths.includes(storagePath)
  }

  add(jobId: JobId, storagePath: string): void {
    const entry = { storagePaths: [...this.#entryOf(jobId).storagePaths, storagePath] }
    this.#entries.set(jobId, entry)
    if (this.#folder === undefined) return
    makeFolder(this.#folder)
    replaceFile(join(this.#folder, `${jobId}.json`), sealRecord(FORMAT, entry), { mode: 0o600 })
  }

  clear(): void {
    this.#entries.clear()
    if (this.#folder !== undefined) rmSync(this.#folder, { recursive: true, force: true })
  }

  #entryOf(jobId: JobId): Entry {
    const path = this.#folder && join(this.#folder, `${jobId}.json`)
    if (!path || !existsSync(path)) return this.#entries.get(jobId) ?? { storagePaths: [] }
    try {
      return openRecord<Entry>(readFileSync(path), FORMAT)
    } catch (error) {
      throw new InvalidInputError(
        `Cannot read ${path}: ${messageOf(error)}. Delete it to let the job run again.`,
      )
    }
  }
}
