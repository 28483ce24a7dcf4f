import { posix } from 'node:path'
import type { Snapshot } from '../checkpoint/snapshot.js'
import { InvalidInputError, messageOf } from '../core/errors.js'
import { type FileSegment, readSegment, requireSegment } from '../core/file-segment.js'
import { call, type Io, isMissing, runNow, withFile } from '../core/io.js'
import { isFlinkMetadata, readFlinkMetadata } from '../java/read-metadata.js'
import { parseMetadata } from './parse-metadata.js'
import { child, confined, type Place, parent } from './paths.js'
import { decodeSnapshot, type Metadata } from './snapshot-format.js'
import { malformed, NewerFormatError } from './stored-json.js'

export const METADATA = '_metadata'

const HEAD_BYTES = 2 ** 16
const MAX_METADATA_BYTES = 500 * 2 ** 20
/** Larger payloads are checked against their checksums only by the task that reads them. */
const MAX_VERIFIED_BYTES = 2 ** 20
const NOT_FOUND = 'java.io.FileNotFoundException'

export interface FoundSnapshot {
  readonly snapshot: Snapshot
  readonly folder: Place
  readonly metadataFile: Place
  /** Undefined if Flink wrote it. */
  readonly metadata?: Metadata
}

/**
 * Reads the snapshot of either kind whose folder or metadata file is at `place`.
 * @param pointer The caller's own spelling, for messages.
 */
export function readSnapshot(place: Place, pointer?: string): FoundSnapshot {
  return runNow(readingSnapshot(place, pointer))
}

export function* readingSnapshot(place: Place, pointer = place.external): Io<FoundSnapshot> {
  const isFolder = yield* isFolderAt(place, pointer)
  const folder = isFolder ? place : parent(place)
  const metadataFile = confined(isFolder ? child(place, METADATA) : place)
  const bytes = yield* readMetadataFile(metadataFile, asFlinkPrints(pointer, folder))
  // Flink's reader also has the words for a file that is of neither kind.
  if (!startsAsJson(bytes)) return { snapshot: readFlinkMetadata(bytes), folder, metadataFile }
  try {
    const metadata = parseMetadata(bytes)
    return { snapshot: snapshotIn(folder, metadata), folder, metadataFile, metadata }
  } catch (error) {
    const reason = `Cannot load ${metadataFile.external}: ${messageOf(error)}.`
    throw error instanceof NewerFormatError ? new NewerFormatError(reason) : malformed(reason)
  }
}

/** A snapshot whose payloads come from the state files in `folder`. */
export function snapshotIn(folder: Place, metadata: Metadata): Snapshot {
  return decodeSnapshot(metadata, ({ format, file, ...range }) => {
    const locate = (): FileSegment => {
      const { local: path, external } = confined(child(folder, file))
      return { ...range, path, external }
    }
    const read = (): Uint8Array => readSegment(locate())
    const requireFiles = range.length > MAX_VERIFIED_BYTES ? () => requireSegment(locate()) : read
    return { payload: { format, read, locate }, requireFiles }
  })
}

function* isFolderAt(place: Place, pointer: string): Io<boolean> {
  try {
    return (yield* call('stat', place.local)).isDirectory()
  } catch (error) {
    if (!isMissing(error)) throw malformed(`Cannot read '${pointer}': ${messageOf(error)}`)
    throw new InvalidInputError(
      `Cannot find checkpoint or savepoint file/directory '${pointer}' on file system '${place.scheme}'.`,
      NOT_FOUND,
    )
  }
}

/** Only the first bytes of a file that is no snapshot are read, however large it is. */
function* readMetadataFile(file: Place, folder: string): Io<Buffer> {
  try {
    return yield* withFile(file.local, function* (descriptor, size) {
      const head = Buffer.alloc(Math.min(size, HEAD_BYTES))
      const isWhole = (yield* call('read', descriptor, head, 0, head.length, 0)) === size
      if (isWhole || (!isFlinkMetadata(head) && !startsAsJson(head))) return head
      if (size > MAX_METADATA_BYTES)
        throw new Error(`it is larger than ${MAX_METADATA_BYTES / 2 ** 20} MB`)
      return yield* call('readFile', descriptor)
    })
  } catch (error) {
    if (!isMissing(error)) throw malformed(`Cannot read ${file.external}: ${messageOf(error)}`)
    throw new InvalidInputError(
      `Cannot find meta data file '${METADATA}' in directory '${folder}'. Please try to load the checkpoint/savepoint directly from the metadata file instead of the directory.`,
      NOT_FOUND,
    )
  }
}

/** Flink tidies the slashes of a path, and adds no scheme to one that has none. */
function asFlinkPrints(pointer: string, { external }: Place): string {
  const hasScheme = /^[a-z][a-z0-9+.-]+:/i.test(pointer)
  return hasScheme ? external : posix.normalize(pointer).replace(/(?<=.)\/$/, '')
}

function startsAsJson(bytes: Buffer): boolean {
  return bytes.toString('utf8', 0, 64).trimStart().startsWith('{')
}
