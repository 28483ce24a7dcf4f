import { dirname, join } from 'node:path'
import type { Snapshot } from '../checkpoint/snapshot.js'
import { messageOf } from '../core/errors.js'
import { attempt, call, type Io, sideBySide, sync, unlessMissing } from '../core/io.js'
import { makingFolder } from '../core/make-folder.js'
import {
  exists,
  foldersAbove,
  inProgressPath,
  ioError,
  removeFile,
  removeIfEmpty,
} from './files.js'
import { confined, type Place } from './paths.js'
import { type FoundSnapshot, METADATA, readingSnapshot, snapshotIn } from './read-snapshot.js'
import { encodeSnapshot, SHARED_STATE_FILE, STATE_FILE_NAME } from './snapshot-format.js'

/**
 * Completes the hidden folder in which tasks have written and synced their files, and renames it, so
 * that it is whole or invisible. Returns the snapshot as it now reads from its files.
 * @param replaces Whether a snapshot of Flinklet's that is in the way may go.
 */
export function* writeSnapshot(
  folder: Place,
  snapshot: Snapshot,
  { replaces = false } = {},
): Io<Snapshot> {
  const building = inProgressPath(folder.local)
  let renamed = false
  try {
    confined(folder)
    const { metadata, shared } = encodeSnapshot(snapshot)
    const ofTasks = metadata.files
      .map(({ name }) => name)
      .filter((name) => name !== SHARED_STATE_FILE)
    if (!(yield* makingFolder(building))) yield* removeSnapshotFiles(building, new Set(ofTasks))
    yield* sideBySide(ofTasks.map((name) => call('stat', join(building, name))))
    const contents = new Map<string, string | Buffer>()
    if (shared) contents.set(join(building, SHARED_STATE_FILE), shared)
    contents.set(join(building, METADATA), `${JSON.stringify(metadata)}\n`)
    yield* sideBySide(Array.from(contents, (file) => call('writeFile', ...file, { flag: 'wx' })))
    const parent = dirname(folder.local)
    yield* sync({ files: [...contents.keys()], folders: [building, ...foldersAbove(parent)] })
    // Nearly always the place is free.
    if ('error' in (yield* attempt(call('rename', building, folder.local)))) {
      yield* makeRoom(folder, replaces)
      yield* call('rename', building, folder.local)
    }
    renamed = true
    yield* sync({ folders: [parent] })
    return snapshotIn(folder, metadata)
  } catch (error) {
    yield* attempt(removeUnfinished(renamed ? folder.local : building))
    throw ioError(`Could not write the snapshot ${folder.external}: ${messageOf(error)}`)
  }
}

/** Gives up in Flink's words, and before any writing, if a snapshot is in the way. */
export function* requireFreePlace(folder: Place): Io<void> {
  if (!(yield* exists(join(folder.local, METADATA)))) return
  yield* abandonSnapshot(folder)
  throw ioError(`Target file ${folder.external}/${METADATA} already exists.`)
}

/** What it cannot remove stays hidden. */
export function* abandonSnapshot(folder: Place): Io<void> {
  yield* attempt(removeUnfinished(inProgressPath(folder.local)))
}

/** Deletes `_metadata`, then the files that it lists, then the folder if that leaves it empty. */
export function* deleteSnapshot({ folder, metadataFile, metadata }: FoundSnapshot): Io<void> {
  if (!metadata)
    throw ioError(
      `${folder.external} was written by Flink, and Flinklet only reads such snapshots.`,
    )
  try {
    yield* call('unlink', metadataFile.local)
    for (const { name } of metadata.files) yield* removeFile(join(folder.local, name))
  } catch (error) {
    throw ioError(`Could not delete the snapshot ${folder.external}`, error)
  }
  yield* removeIfEmpty(folder.local)
}

function* makeRoom(folder: Place, replaces: boolean): Io<void> {
  if (!(yield* exists(join(folder.local, METADATA)))) yield* removeUnfinished(folder.local)
  else if (replaces) yield* deleteSnapshot(yield* readingSnapshot(folder))
}

/** Clears what a write or a deletion left when it was cut short. */
function* removeUnfinished(path: string): Io<void> {
  if (!(yield* unlessMissing(call('lstat', path)))?.isDirectory()) return
  yield* removeSnapshotFiles(path, new Set())
  yield* removeIfEmpty(path)
}

function* removeSnapshotFiles(path: string, kept: ReadonlySet<string>): Io<void> {
  if (!(yield* call('lstat', path)).isDirectory()) throw new Error(`${path} is a link`)
  for (const name of yield* call('readdir', path)) {
    if ((name === METADATA || STATE_FILE_NAME.test(name)) && !kept.has(name))
      yield* removeFile(join(path, name))
  }
}
