import { randomBytes } from 'node:crypto'
import { accessSync, constants } from 'node:fs'
import { type FileHandle, open, readdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { makeFolder } from '../../../core/make-folder.js'
import type { FileSinkOptions } from '../../../streaming/file-connectors.js'
import type { SinkContext, SinkWriter } from '../../../streaming/sink.js'
import type { ResolvedSink } from '../resolved-sink.js'
import { attempting } from './file-errors.js'
import { toJson } from './json-line.js'
import { lineSuffix } from './lineage.js'
import { PartCommitter } from './part-committer.js'
import {
  hidden,
  jobOf,
  PART_VERSION,
  type PendingPart,
  parsePartName,
  runOf,
  syncFolder,
} from './part-files.js'

const BUFFER_CHARACTERS = 256 * 2 ** 10

class PartWriter implements SinkWriter<unknown, PendingPart> {
  readonly #directory: string
  readonly #context: SinkContext
  readonly #job: string
  readonly #run: string
  #part: { readonly name: string; readonly file: FileHandle } | undefined
  #buffered = ''
  #namedAt = 0
  #follows: number

  constructor(options: FileSinkOptions, context: SinkContext) {
    this.#directory = options.directory
    this.#context = context
    this.#follows = context.restoredCheckpointId ?? 0
    this.#job = jobOf(options, context)
    this.#run = runOf(options, context)
  }

  /**
   * Without periodic checkpoints a subtask commits when it ends, and may then be restarted with the others.
   * What it committed beyond the restored point is about to be written again, so it goes.
   */
  async withdrawEarlierAttempts(): Promise<void> {
    const { subtaskIndex, parallelism, restoredCheckpointId = 0 } = this.#context
    for (const name of await readdir(this.#directory)) {
      const part = parsePartName(name)
      if (part?.run !== this.#run || part.follows < restoredCheckpointId) continue
      if (part.subtask % parallelism !== subtaskIndex) continue
      await rm(join(this.#directory, name), { force: true })
    }
  }

  write(records: unknown[]): Promise<void> | undefined {
    for (const record of records) this.#buffered += `${toJson(record)}\n`
    return this.#buffered.length >= BUFFER_CHARACTERS ? this.#flush() : undefined
  }

  async prepareCommit(): Promise<PendingPart[]> {
    await this.#flush()
    const part = this.#part
    const facts = { version: PART_VERSION, directory: this.#directory, job: this.#job }
    if (!part) return [{ ...facts, name: this.#nextName(), empty: true }]
    await Promise.all([part.file.sync(), syncFolder(this.#directory)])
    await part.file.close()
    this.#part = undefined
    return [{ ...facts, name: part.name }]
  }

  afterBarrier(checkpointId: number): void {
    this.#follows = checkpointId
  }

  /** A part that was never prepared is in no checkpoint. One that was may be, so it stays. */
  async close(): Promise<void> {
    const part = this.#part
    if (!part) return
    await part.file.close()
    await rm(join(this.#directory, hidden(part.name)), { force: true })
  }

  async #flush(): Promise<void> {
    const text = this.#buffered
    if (text === '') return
    this.#buffered = ''
    if (!this.#part) {
      const name = this.#nextName()
      this.#part = { name, file: await open(join(this.#directory, hidden(name)), 'ax') }
    }
    await this.#part.file.appendFile(text)
  }

  /** Names sort as the parts were written. */
  #nextName(): string {
    const { subtaskIndex } = this.#context
    this.#namedAt = Math.max(Date.now(), this.#namedAt + 1)
    const time = new Date(this.#namedAt).toISOString().replace(/\W/g, '')
    const random = randomBytes(4).toString('hex')
    return `part-${time}-${this.#run}-${subtaskIndex}-${this.#follows}-${random}${lineSuffix(this.#job)}.jsonl`
  }
}

export function fileSink(options: FileSinkOptions): ResolvedSink<PendingPart> {
  const { directory } = options
  const committer = new PartCommitter(options)
  return {
    async createWriter(context) {
      attempting('write to', directory, () => {
        makeFolder(directory)
        accessSync(directory, constants.W_OK)
      })
      const writer = new PartWriter(options, context)
      await writer.withdrawEarlierAttempts()
      return writer
    },
    checkCommit: (parts, context, occasion) => committer.locate(parts, context, occasion),
    commit: (parts, context, occasion) => committer.commit(parts, context, occasion),
  }
}
