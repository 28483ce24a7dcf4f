import { existsSync } from 'node:fs'
import { dirname, sep } from 'node:path'
import type { Snapshot, StateFile, StateHandle } from '../checkpoint/snapshot.js'
import { fileNotFound } from '../core/file-segment.js'
import type { Io } from '../core/io.js'
import { exists } from './files.js'
import type { Place } from './paths.js'
import type { FoundSnapshot } from './read-snapshot.js'
import { mapHandles } from './snapshot-format.js'

/** Where a state file should lie on this machine. Undefined if its absence here says nothing. */
type Locator = (file: StateFile) => string | undefined

/**
 * Flink's `_metadata` is often copied alone. So if none of the files beside it is here, none is
 * expected. So too for those elsewhere, unless the checkpoint still lies where Flink wrote it.
 * @param placeOf Undefined for a path that means nothing here.
 */
export function* locateStateFiles(
  { snapshot, folder }: FoundSnapshot,
  placeOf: (file: StateFile) => Pick<Place, 'local' | 'root'> | undefined,
): Io<Locator> {
  const files = snapshot.operators.flatMap(({ subtasks }) =>
    subtasks.flatMap(({ handles }) => handles.flatMap((handle) => handle.files ?? [])),
  )
  const byName = new Map(files.map((file) => [nameOf(file, folder), file]))
  const expected = new Map<string, string>()
  const kindsHere = new Set<StateFile['relative']>()
  for (const [name, file] of byName) {
    const place = placeOf(file)
    if (!place) continue
    expected.set(name, place.local)
    if (kindsHere.has(file.relative)) continue
    const isNeighbour = !file.relative && !place.root && isOfSameJob(folder, place.local)
    if (isNeighbour || (yield* exists(place.local))) kindsHere.add(file.relative)
  }
  return (file) => (kindsHere.has(file.relative) ? expected.get(nameOf(file, folder)) : undefined)
}

/**
 * Makes each handle of a snapshot that Flink wrote need the files that it names; state that is inline
 * in `_metadata` needs none. `_metadata` stands for those not expected, and must itself still be there.
 * @param resolve Throws for a path that means nothing here.
 */
export function* withStateFiles(
  found: FoundSnapshot,
  resolve: (path: string) => Place,
): Io<Snapshot> {
  const { snapshot, folder, metadataFile } = found
  const locate = yield* locateStateFiles(found, (file) => placeOf(nameOf(file, folder), resolve))
  const operators = mapHandles(snapshot.operators, (handle: StateHandle): StateHandle => {
    if (!handle.files?.length) return handle
    const requireFiles = (): void => {
      const missing = handle.files?.find((file) => !existsSync(locate(file) ?? metadataFile.local))
      if (missing) throw fileNotFound(nameOf(missing, folder).replace(/^file:/, ''))
    }
    return { ...handle, requireFiles }
  })
  return { ...snapshot, operators }
}

function nameOf({ path, relative }: StateFile, folder: Place): string {
  return relative ? `${folder.external}/${path}` : path
}

/** Whether `path` is below the folder, named by a job's id, that holds this checkpoint. */
function isOfSameJob(checkpoint: Place, path: string): boolean {
  const jobFolder = dirname(checkpoint.local)
  return /[0-9a-f]{32}$/.test(jobFolder) && path.startsWith(jobFolder + sep)
}

function placeOf(name: string, resolve: (path: string) => Place): Place | undefined {
  try {
    return resolve(name)
  } catch {
    return undefined
  }
}
