import { join, relative } from 'node:path'
import type { FileSourceOptions } from '../../../streaming/file-connectors.js'
import type { SourceBatch, SourceContext } from '../../../streaming/source.js'
import { UnrecoverableError } from '../../unrecoverable.js'
import {
  anotherKind,
  inputOfKind,
  ownInput,
  type ResumableSource,
  type Resumption,
  type SourceInfo,
  type SourceInput,
  START_OVER,
} from '../resumable.js'
import {
  type FileSplit,
  NO_RECORD,
  type RowFormat,
  rowAfter,
  SPLIT_VERSION,
  splitFile,
} from './file-splits.js'
import { complete, type Fingerprint, fingerprintOf, matches } from './fingerprint.js'
import { type ListedFile, listFiles } from './list-files.js'
import { TextFile } from './text-file.js'

const KIND = 'files'
const MIN_SPLIT_BYTES = 4096
/** A file that keeps growing is compared again for at most one part in this many of the time. */
const COMPARISON_SHARE = 10

type Batch<Layout> = SourceBatch<unknown, FileSplit<Layout>>

interface FileInput extends SourceInput {
  readonly path: string
  readonly runId: string
  /** By the path below `path`, which is empty for a single file. */
  readonly files: ReadonlyMap<string, Fingerprint>
}

function changed(path: string, before?: FileInput): UnrecoverableError {
  const how = before
    ? `it is not the input that the snapshot was reading, which was ${before.path}. Give the job that input`
    : 'it has changed since the job began to read it, so going on would repeat or skip rows. Put it back as it was, with new rows only after the last line'
  return new UnrecoverableError(`Cannot read ${path}: ${how}. ${START_OVER}`)
}

/**
 * Reads files as they were when the job was submitted. A job that starts from another's snapshot
 * also reads the rows and files that were added since, and follows an input that has moved.
 */
export class FileSource<Layout> implements ResumableSource<FileSplit<Layout>> {
  readonly bounded = true
  readonly #options: FileSourceOptions
  readonly #format: RowFormat<Layout>
  #files: FileInput['files'] = new Map()

  constructor(options: FileSourceOptions, format: RowFormat<Layout>) {
    this.#options = options
    this.#format = format
  }

  input(): FileInput {
    const { path, runId } = this.#options
    return { ...inputOfKind(KIND), path, runId, files: this.#files }
  }

  async createSplits(parallelism: number): Promise<FileSplit<Layout>[]> {
    return this.#survey(listFiles(this.#options.path), parallelism, undefined)
  }

  async resume(
    stored: SourceInput | undefined,
    task: SourceInfo,
  ): Promise<Resumption<FileSplit<Layout>>> {
    const { path, runId } = this.#options
    const before = ownInput<FileInput>(stored, KIND, task)
    let added: FileSplit<Layout>[] = []
    if (!before) await this.#fingerprintAll()
    else if (before.runId === runId && before.path === path) this.#files = before.files
    else added = await this.#survey(this.#listAgain(before), task.parallelism, before)
    const adopt = (split: FileSplit<Layout>): FileSplit<Layout> => {
      const { version, path: from, layout } = Object(split) as FileSplit<Layout>
      if (version !== SPLIT_VERSION || typeof from !== 'string' || !this.#format.owns(layout)) {
        throw anotherKind(task)
      }
      const name = relative(before?.path ?? path, from)
      if (!this.#files.has(name)) {
        throw new UnrecoverableError(
          `Cannot read ${path}: the snapshot has rows left to read in ${from}, which is not part of it. Give the job the input that it had. ${START_OVER}`,
        )
      }
      if (!before) this.#assertAtRows(split)
      return { ...split, path: join(path, name) }
    }
    return { added, adopt }
  }

  read(
    split: FileSplit<Layout>,
    context: SourceContext,
  ): Iterable<Batch<Layout>> | AsyncIterable<Batch<Layout>> {
    const open = (): TextFile => new TextFile(split.path, this.#options.encoding)
    const probe = open()
    try {
      return probe.gzipped
        ? this.#readInflated(open, split, context)
        : this.#read(open, split, context)
    } finally {
      probe.close()
    }
  }

  async *#readInflated(
    open: () => TextFile,
    split: FileSplit<Layout>,
    context: SourceContext,
  ): AsyncGenerator<Batch<Layout>> {
    const file = open()
    await file.inflate(context.signal).catch((error: unknown) => {
      file.close()
      throw error
    })
    yield* this.#read(() => file, split, context)
  }

  *#read(
    open: () => TextFile,
    split: FileSplit<Layout>,
    context: SourceContext,
  ): Generator<Batch<Layout>> {
    const format = this.#format
    const known = this.#files.get(relative(this.#options.path, split.path)) as Fingerprint
    const file = open()
    try {
      let { skip } = split
      let compareAt = 0
      for (const block of file.blocks(split.offset, split.end, format.cutter(split.layout))) {
        const end = block.offset + block.bytes.length
        const rest = (offset: number): FileSplit<Layout> => ({ ...split, offset, skip })
        const now = performance.now()
        if (now >= compareAt || end === split.end) {
          const steps = matches(file, known)
          let step = steps.next()
          for (; !step.done; step = steps.next()) yield { records: [], rest: rest(block.offset) }
          if (!step.value) throw changed(split.path)
          compareAt = now + COMPARISON_SHARE * (performance.now() - now)
        }
        const all = format.records(file, block, split.layout)
        while (skip < all.length) {
          const rows = all.slice(skip, skip + Math.max(1, context.batchSize))
          skip += rows.length
          yield { records: rows.filter((row) => row !== NO_RECORD), rest: rest(block.offset) }
        }
        skip -= all.length
        // Blank rows give no batch, and a long run of them must not hold the thread.
        if (all.length === 0) yield { records: [], rest: rest(end) }
      }
    } finally {
      file.close()
    }
  }

  /** Takes the files as today's input, and splits what they have that `before` had not. */
  async #survey(
    listed: readonly ListedFile[],
    parallelism: number,
    before: FileInput | undefined,
  ): Promise<FileSplit<Layout>[]> {
    const { path, splitsPerSubtask } = this.#options
    const total = listed.reduce(
      (sum, { name, size }) => sum + size - (before?.files.get(name)?.size ?? 0),
      0,
    )
    const splitBytes = Math.max(MIN_SPLIT_BYTES, total / (parallelism * splitsPerSubtask))
    const files = new Map<string, Fingerprint>()
    const splits: FileSplit<Layout>[][] = []
    for (const { name } of listed) {
      await this.#withFile(name, async (file) => {
        const known = before?.files.get(name)
        const same = !known || (await complete(matches(file, known)))
        const start = same ? rowAfter(file, known?.size ?? 0) : undefined
        if (start === undefined)
          throw changed(file.path, before?.path === path ? undefined : before)
        const now = known?.size === file.stat().size ? known : await complete(fingerprintOf(file))
        files.set(name, now)
        if (now === known) return
        // As in Flink, a gzip file is one split: each would have to unpack all of it.
        const part = { start, size: now.size, splitBytes: file.gzipped ? Infinity : splitBytes }
        splits.push(await splitFile(file, part, this.#format))
      })
    }
    this.#files = files
    return splits.flat()
  }

  /** A file that was read to its end may be gone, unless a new one could be it under another name. */
  #listAgain(before: FileInput): ListedFile[] {
    const { path } = this.#options
    const listed = listFiles(path)
    const names = new Set(listed.map(({ name }) => name))
    const gone = [...before.files.keys()].find((name) => !names.has(name))
    const fresh = listed.find(({ name }) => !before.files.has(name))
    if (gone === undefined || !fresh) return listed
    if (before.path !== path) throw changed(path, before)
    throw new UnrecoverableError(
      `Cannot read ${path}: ${join(path, gone)} is gone and ${join(path, fresh.name)} is new, so rows may be read twice. Put the first back, or move the second away. ${START_OVER}`,
    )
  }

  /** For a snapshot without fingerprints. The files are taken to be those that it was reading. */
  async #fingerprintAll(): Promise<void> {
    const files = new Map<string, Fingerprint>()
    for (const { name } of listFiles(this.#options.path)) {
      files.set(name, await this.#withFile(name, (file) => complete(fingerprintOf(file))))
    }
    this.#files = files
  }

  /** All that can be known without a fingerprint. */
  #assertAtRows({ path, offset, end }: FileSplit<Layout>): void {
    const file = new TextFile(path, this.#options.encoding)
    try {
      if (rowAfter(file, offset) !== offset || rowAfter(file, end) === undefined)
        throw changed(path)
    } finally {
      file.close()
    }
  }

  async #withFile<T>(name: string, use: (file: TextFile) => Promise<T>): Promise<T> {
    const file = new TextFile(join(this.#options.path, name), this.#options.encoding)
    try {
      if (file.gzipped) await file.inflate()
      return await use(file)
    } finally {
      file.close()
    }
  }
}
