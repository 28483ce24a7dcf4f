import { statSync } from 'node:fs'
import { join } from 'node:path'
import type { OperatorState, StateFile } from '../../checkpoint/snapshot.js'
import { messageOf } from '../../core/errors.js'
import { runNow } from '../../core/io.js'
import { count } from '../../core/words.js'
import { locateStateFiles } from '../../storage/flink-state-files.js'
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

export type Examiner = (operator: OperatorState) => StateFiles

/** With `readLater`, a large file of Flinklet's is left for its reader to hold to its checksum. */
export function stateFileExaminer(found: FoundSnapshot, readLater = false): Examiner {
  return found.metadata ? (operator) => verifyOwn(operator, readLater) : flinksExaminer(found)
}

function verifyOwn(operator: OperatorState, readLater: boolean): StateFiles {
  const problems = new Set<string>()
  const handles = new Map(handlesOf(operator).map((handle) => [handle.payload, handle]))
  handles.delete(undefined)
  for (const { payload, requireFiles } of handles.values()) {
    try {
      if (readLater) requireFiles?.()
      else payload?.read()
    } catch (error) {
      problems.add(messageOf(error))
    }
  }
  return { total: handles.size, unseen: 0, problems: [...problems] }
}

function flinksExaminer(found: FoundSnapshot): Examiner {
  const placeOf = ({ path, relative }: StateFile): { local: string } | undefined => {
    if (isRemote(path)) return undefined
    return { local: relative ? join(found.folder.local, path) : path.replace(/^file:/, '') }
  }
  const locate = runNow(locateStateFiles(found, placeOf))
  return (operator) => {
    const files = filesOf(operator)
    const problems = files.flatMap((file) => damageOf(file, locate(file)) ?? [])
    return { total: files.length, unseen: files.filter((file) => !locate(file)).length, problems }
  }
}

function damageOf(file: StateFile, local: string | undefined): string | undefined {
  if (local === undefined) return undefined
  try {
    const { size } = statSync(local)
    return size < file.size ? cutShort(local, size, file) : undefined
  } catch {
    return `The state file ${local} is missing.`
  }
}

export function cutShort(name: string, size: number, file: StateFile): string {
  return `The state file ${name} is cut short: it has ${count(size, 'byte')} of ${count(file.size, 'byte')}.`
}
