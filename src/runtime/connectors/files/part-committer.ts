import { existsSync } from 'node:fs'
import { readdir, readFile, rename, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { FileSinkOptions } from '../../../streaming/file-connectors.js'
import { UnrecoverableError } from '../../unrecoverable.js'
import type { CommitContext, CommitOccasion } from '../resolved-sink.js'
import { jobMark, joinLine, lineOf } from './lineage.js'
import {
  hidden,
  jobOf,
  PART_VERSION,
  type PartName,
  type PendingPart,
  parsePartName,
  syncFolder,
} from './part-files.js'

type Part = PendingPart & PartName

/** Holds the `follows` of the last part that one subtask has committed. */
const receiptOf = ({ run, subtask }: PartName): string => `.committed-${run}-${subtask}`

const isRestore = (occasion: CommitOccasion): boolean =>
  occasion === 'restore' || occasion === 'restoreOfStop'

/**
 * Gives parts their names. A restore may find a part under neither name: either it is lost, or it
 * was committed and a reader has taken it away. Receipts tell which, until the job has ended.
 */
export class PartCommitter {
  readonly #options: FileSinkOptions
  readonly #receipts = new Set<string>()

  constructor(options: FileSinkOptions) {
    this.#options = options
  }

  /** The parts that are still hidden, each with the folder that has it. Changes nothing. */
  async locate(
    pending: readonly PendingPart[],
    context: CommitContext,
    occasion: CommitOccasion,
  ): Promise<Map<Part, string>> {
    const parts = pending.map((part) => checked(part, context))
    if (isRestore(occasion)) await this.#refuseLaterOutput(parts, context)
    const due = new Map<Part, string>()
    for (const part of parts.filter(({ empty }) => !empty)) {
      const folder = this.#folderOf(part)
      if (folder === undefined) {
        // A job that stops commits all that its savepoint holds.
        if (occasion !== 'restoreOfStop') await this.#assertCommitted(part)
      } else if (existsSync(join(folder, hidden(part.name)))) due.set(part, folder)
    }
    return due
  }

  async commit(
    pending: readonly PendingPart[],
    context: CommitContext,
    occasion: CommitOccasion = 'end',
  ): Promise<void> {
    if (isRestore(occasion)) this.#joinLine(pending, context)
    const due = await this.locate(pending, context, occasion)
    for (const part of pending) this.#receipts.add(receiptOf(checked(part, context)))
    for (const [part, folder] of due) {
      if (occasion === 'checkpoint' || occasion === 'restore') {
        await writeFile(join(folder, receiptOf(part)), String(part.follows))
      }
      await rename(join(folder, hidden(part.name)), join(folder, part.name))
    }
    for (const folder of new Set(due.values())) await syncFolder(folder)
    if (occasion !== 'end') return
    for (const name of this.#receipts)
      await rm(join(this.#options.directory, name), { force: true })
  }

  #joinLine(pending: readonly PendingPart[], context: CommitContext): void {
    const own = jobOf(this.#options, context)
    const parts = pending.map((part) => checked(part, context))
    const inherited = parts.find(({ line }) => line) ?? parts.find(({ job }) => job !== own)
    if (inherited) joinLine(own, inherited)
  }

  /** The job's own folder comes first, as the old one may have been moved or copied there. */
  #places({ directory }: Part): string[] {
    return [this.#options.directory, directory]
  }

  #folderOf(part: Part): string | undefined {
    const names = [hidden(part.name), part.name]
    return this.#places(part).find((folder) => names.some((name) => existsSync(join(folder, name))))
  }

  async #assertCommitted(part: Part): Promise<void> {
    for (const folder of this.#places(part)) {
      const receipt = await readFile(join(folder, receiptOf(part)), 'utf8').catch(() => '')
      if (Number.parseInt(receipt, 10) >= part.follows) return
    }
    throw new UnrecoverableError(
      `Cannot commit ${join(part.directory, hidden(part.name))}: it is gone, and its records would be lost. ` +
        'Put it back, or give fileSink the folder that now holds it. If you have those records, create an empty file of that name.',
    )
  }

  /** The job that took the snapshot, or one restored from it, may have committed what this one is to write. */
  async #refuseLaterOutput(parts: readonly Part[], context: CommitContext): Promise<void> {
    const { directory } = this.#options
    const own = jobOf(this.#options, context)
    const runs = new Set(parts.filter(({ job = own }) => job !== own).map(({ run }) => run))
    const [lines, ownMark] = [new Set(parts.map(lineOf)), jobMark(own)]
    const isOfAnother = ({ run, line, mark }: PartName): boolean =>
      runs.has(run) || (line !== undefined && lines.has(line) && mark !== ownMark)
    if (parts.length === 0) return
    const later = (await readdir(directory).catch(() => [])).sort().filter((name) => {
      const part = parsePartName(name)
      return part && isOfAnother(part) && part.follows >= (context.restoredCheckpointId ?? 0)
    })
    if (later.length === 0) return
    throw new UnrecoverableError(
      `Cannot write to ${directory}: the job that took this snapshot, or one restored from it, went on, so records would be there twice. ` +
        `Restore its latest snapshot, write to another folder, or delete what was committed later: ${later.length === 1 ? later[0] : `${later.length} files, from ${later[0]} on`}.`,
    )
  }
}

function checked(part: PendingPart, { operatorName }: CommitContext): Part {
  const name = part?.version === PART_VERSION ? parsePartName(part.name) : undefined
  if (name) return { ...part, ...name }
  throw new UnrecoverableError(
    `The state of "${operatorName}" was not written by a file sink of this release.`,
  )
}
