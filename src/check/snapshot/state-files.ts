import { statSync } from 'node:fs'
import { join } from 'node:path'
import type { OperatorState, StateFile } from '../../checkpoint/snapshot.js'
import { messageOf } from '../../core/errors.js'
import { count } from '../../core/words.js'
import { isOfSameJob } from '../../storage/flink-state-files.js'
import type { FoundSnapshot } from '../../storage/read-snapshot.js'
import { handlesOf } from './describe.js'

/** What can be told from here about the files that hold some state. */
export interface StateFiles {
  readonly total: number
  /** Files that are on another machine, or were not copied with `_metadata`. */
  readonly unseen: number
  /** Each names a file that is missing or damaged. */
  readonly problems: readonly string[]
}

export function isRemote(path: string): boolean {
  return /^(?!file:)[a-z][a-z0-9+.-]+:/i.test(path)
}

/** Each once, with the size that it must have at least. */
export function filesOf(operator: OperatorState): StateFile[] {
  const files = new Map<string, StateFile>()
  for (const file of handlesOf(operator).flatMap((handle) => handle.files ?? []))
    if (file.size >= (files.get(file.path)?.size ?? 0)) files.set(file.path, file)
  return [...files.values()]
}

export function examineStateFiles(found: FoundSnapshot): Map<OperatorState, StateFiles> {
  const examine = found.metadata ? verifyOwn : flinksExaminer(found)
  return new Map(found.snapshot.operators.map((operator) => [operator, examine(operator)]))
}

function verifyOwn(operator: OperatorState): StateFiles {
  const problems = new Set<string>()
  const payloads = new Set(handlesOf(operator).flatMap((handle) => handle.payload ?? []))
  for (const payload of payloads) {
    try {
      payload.read()
    } catch (error) {
      problems.add(messageOf(error))
    }
  }
  return { total: payloads.size, unseen: 0, problems: [...problems] }
}

/**
 * If none of the files beside `_metadata` is here, it was copied alone, and their absence says
 * nothing. So too for those elsewhere, unless the checkpoint still lies where Flink wrote it.
 */
function flinksExaminer({ snapshot, folder }: FoundSnapshot): (of: OperatorState) => StateFiles {
  const localOf = ({ path, relative }: StateFile): string =>
    relative ? join(folder.local, path) : path.replace(/^file:/, '')
  const local = snapshot.operators.flatMap(filesOf).filter(({ path }) => !isRemote(path))
  const sizes = new Map(local.map((file) => [file.path, sizeOf(localOf(file))]))
  const isHere = (file: StateFile): boolean =>
    sizes.get(file.path) !== undefined || (!file.relative && isOfSameJob(folder, localOf(file)))
  const groupsHere = new Set(local.filter(isHere).map(({ relative }) => relative))
  return (operator) => {
    const files = filesOf(operator)
    const seen = files.filter(({ path, relative }) => sizes.has(path) && groupsHere.has(relative))
    const problems = seen.flatMap((file) => {
      const size = sizes.get(file.path)
      if (size === undefined) return `The state file ${localOf(file)} is missing.`
      return size < file.size ? cutShort(localOf(file), size, file) : []
    })
    return { total: files.length, unseen: files.length - seen.length, problems }
  }
}

export function cutShort(name: string, size: number, file: StateFile): string {
  return `The state file ${name} is cut short: it has ${count(size, 'byte')} of ${count(file.size, 'byte')}.`
}

function sizeOf(path: string): number | undefined {
  try {
    return statSync(path).size
  } catch {
    return undefined
  }
}
