import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { UnrecoverableError } from '../../unrecoverable.js'
import { attempting } from './file-errors.js'

export interface ListedFile {
  /** Its path below the one that was listed. Empty if it is that one. */
  readonly name: string
  readonly size: number
}

/** As in Flink. */
const HIDDEN = /^[._]/

/** The file, or all below the folder by name. */
export function listFiles(root: string): ListedFile[] {
  let hidden: string | undefined
  const list = (name: string, above: readonly string[]): ListedFile[] => {
    const path = join(root, name)
    const stats = attempting('read', path, () => statSync(path))
    if (stats.isFile()) return [{ name, size: stats.size }]
    if (!stats.isDirectory()) {
      throw new UnrecoverableError(
        `Cannot read ${path}: a pipe or a device cannot be read again after a failure. Save it to a file.`,
      )
    }
    const identity = `${stats.dev}:${stats.ino}`
    if (above.includes(identity)) return []
    const entries = attempting('read', path, () => readdirSync(path)).sort()
    hidden ??= entries.find((entry) => HIDDEN.test(entry))
    return entries
      .filter((entry) => !HIDDEN.test(entry))
      .flatMap((entry) => list(join(name, entry), [...above, identity]))
  }
  const files = list('', [])
  if (files.length > 0) return files
  const advice = hidden
    ? `Names that start with . or _, such as ${hidden}, are passed over: rename such a file, or give its own path`
    : 'Check the path, or put an empty file there if no input is meant'
  throw new UnrecoverableError(`Cannot read ${root}: the folder has no file to read. ${advice}.`)
}
