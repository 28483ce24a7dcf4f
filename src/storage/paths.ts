import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, posix, resolve, sep } from 'node:path'
import type { CallerPath } from '../checkpoint/checkpoint-storage.js'
import { InvalidInputError } from '../core/errors.js'
import { isMissing } from '../core/io.js'
import { makeFolder } from '../core/make-folder.js'
import { IO_EXCEPTION } from './files.js'

/** One place under both of its names. */
export interface Place {
  readonly scheme: string
  /** As Flink prints it: `file:/...` or `s3://...`. */
  readonly external: string
  /** On this machine. */
  readonly local: string
  /** The folder that it must stay in, if it is mapped. */
  readonly root?: string
}

/** Flink's file systems, and those that it commonly reaches through Hadoop. */
const REMOTE_SCHEMES = new Set(
  'abfs abfss adl alluxio cos cosn gs hdfs maprfs o3fs obs ofs oss s3 s3a s3n s3p swift viewfs wasb wasbs webhdfs'.split(
    ' ',
  ),
)

/** Schemes that pick another driver for the same store. */
const SAME_STORE = new Map([
  ['s3a', 's3'],
  ['s3n', 's3'],
  ['s3p', 's3'],
  ['abfss', 'abfs'],
  ['wasbs', 'wasb'],
])

interface ParsedPath {
  readonly scheme: string
  readonly authority: string
  readonly path: string
}

/** Splits a path as Flink's `Path` does: nothing is percent-decoded. One letter is a drive. */
export function parsePath(text: string): ParsedPath {
  if (text.trim() === '') throw new InvalidInputError('Can not create a Path from an empty string')
  if (text.includes('\0')) throw new InvalidInputError('A path cannot hold a NUL character.')
  const [, written, authority = '', path = ''] =
    /^([a-z][a-z0-9+.-]+):(?:\/\/([^/]*))?(.*)$/is.exec(text) ?? []
  if (written === undefined) return { scheme: 'file', authority: '', path: text }
  const scheme = written.toLowerCase()
  if (scheme !== 'file' && !REMOTE_SCHEMES.has(scheme))
    throw new InvalidInputError(
      `Could not find a file system implementation for scheme '${written}'. The scheme is not directly supported by Flink and no Hadoop file system to support this scheme could be loaded. For a full list of supported file systems, please see https://nightlies.apache.org/flink/flink-docs-stable/ops/filesystems/.`,
      'org.apache.flink.core.fs.UnsupportedFileSystemSchemeException',
    )
  if (scheme === 'file' && authority !== '')
    throw new InvalidInputError(
      `Found local file path with authority '${authority}' in path '${text}'. Hint: Did you forget a slash? (correct path would be 'file:///${authority}${path}')`,
      IO_EXCEPTION,
    )
  return { scheme, authority, path: path.replace(/^\/(?=[a-z]:\/)/i, sep === '/' ? '/' : '') }
}

/** Decides which file of this machine a caller's path means. */
export class Paths {
  readonly #filesDir: string | undefined
  #temporary: string | undefined

  constructor(dataDir?: string, filesDir?: string) {
    this.#filesDir = filesDir ?? (dataDir === undefined ? undefined : join(dataDir, 'files'))
  }

  resolve({ path: text, trusted }: CallerPath): Place {
    const { scheme, authority, path } = parsePath(text)
    if (scheme === 'file' && trusted) {
      const local = resolve(path)
      return { scheme, local, external: `file:${posix.join('/', ...local.split(sep))}` }
    }
    const segments = segmentsOf(path, text)
    if (/^\.\.?$|\\/.test(authority)) throw leadsOut(text)
    const root = this.#root()
    const start = scheme === 'file' || authority === '' ? '' : `//${authority}`
    return confined({
      scheme,
      external: `${scheme}:${start}/${segments.join('/')}`,
      local: join(root, SAME_STORE.get(scheme) ?? scheme, authority, segments.join(sep)),
      root,
    })
  }

  /** Deletes the folder that stands in for `files/` when there is no data directory. */
  removeTemporary(): void {
    if (this.#temporary) rmSync(this.#temporary, { recursive: true, force: true })
    this.#temporary = undefined
  }

  #root(): string {
    const root = this.#filesDir
    if (root === undefined) {
      this.#temporary ??= realpathSync.native(mkdtempSync(join(tmpdir(), 'flinklet-files-')))
      return this.#temporary
    }
    makeFolder(root)
    return realpathSync.native(root)
  }
}

export function child(place: Place, name: string): Place {
  const external = `${place.external.replace(/\/$/, '')}/${name}`
  return { ...place, external, local: join(place.local, name) }
}

export function parent(place: Place): Place {
  const external = place.external.slice(0, place.external.lastIndexOf('/'))
  return { ...place, external, local: dirname(place.local) }
}

/** Returns the place, unless it is mapped and a link on the way to it leads out of its root. */
export function confined(place: Place): Place {
  const { root } = place
  if (root === undefined) return place
  for (let path = place.local; path.length > root.length; path = dirname(path)) {
    let real: string
    try {
      real = realpathSync.native(path)
    } catch (error) {
      if (isMissing(error)) continue
      throw new InvalidInputError(
        `Cannot resolve '${place.external}': ${(error as NodeJS.ErrnoException).code}.`,
        IO_EXCEPTION,
      )
    }
    if (!`${real}${sep}`.startsWith(`${root}${sep}`)) throw leadsOut(place.external)
    break
  }
  return place
}

function segmentsOf(path: string, text: string): string[] {
  const segments: string[] = []
  for (const segment of path.split(/[/\\]/)) {
    if (segment === '..') {
      if (segments.pop() === undefined) throw leadsOut(text)
    } else if (segment !== '' && segment !== '.') segments.push(segment)
  }
  return segments
}

function leadsOut(path: string): InvalidInputError {
  return new InvalidInputError(
    `The path '${path}' leads out of the folder that Flinklet maps it to.`,
    IO_EXCEPTION,
  )
}
