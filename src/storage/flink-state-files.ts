import { existsSync } from 'node:fs'
import { dirname, sep } from 'node:path'
import type { Snapshot, StateFile, StateHandle } from '../checkpoint/snapshot.js'
import { fileNotFound } from '../core/file-segment.js'
import type { Io } from '../core/io.js'
import { exists } from './files.js'
import type { Place } from './paths.js'
import type { FoundSnapshot } from './read-snapshot.js'
import { mapHandles } from './snapshot-format.js'

/**
 * Makes each handle of a snapshot that Flink wrote need the files that it names; state that is inline
 * in `_metadata` needs none. `_metadata` is often copied alone. So where none of the files beside it
 * is here, or none of those elsewhere, it stands for them, and must itself still be there.
 * @param resolve Throws for a path that means nothing here.
 */
export function* withStateFiles(
  { snapshot, folder, metadataFile }: FoundSnapshot,
  resolve: (path: string) => Place,
): Io<Snapshot> {
  const nameOf = ({ path, relative }: StateFile): string =>
    relative ? `${folder.external}/${path}` : path
  const files = snapshot.operators.flatMap(({ subtasks }) =>
    subtasks.flatMap(({ handles }) => handles.flatMap((handle) => handle.files ?? [])),
  )
  const needed = new Map<string, string>()
  for (const relative of [true, false]) {
    const names = new Set(files.filter((file) => file.relative === relative).map(nameOf))
    const places = new Map(Array.from(names, (name) => [name, placeOf(name, resolve)]))
    let isCopy = true
    for (const place of places.values()) {
      if (!place) continue
      // A checkpoint that names its neighbours on this machine lies where Flink wrote it.
      const isNeighbour = !relative && !place.root && isOfSameJob(folder, place.local)
      if (isNeighbour || (yield* exists(place.local))) isCopy = false
      if (!isCopy) break
    }
    for (const [name, place] of places)
      needed.set(name, (isCopy || !place ? metadataFile : place).local)
  }
  const operators = mapHandles(snapshot.operators, (handle: StateHandle): StateHandle => {
    if (!handle.files?.length) return handle
    const requireFiles = (): void => {
      for (const name of handle.files?.map(nameOf) ?? [])
        if (!existsSync(needed.get(name) ?? '')) throw fileNotFound(name.replace(/^file:/, ''))
    }
    return { ...handle, requireFiles }
  })
  return { ...snapshot, operators }
}

/** Whether `path` is below the folder, named by a job's id, that holds this checkpoint. */
export function isOfSameJob(checkpoint: Place, path: string): boolean {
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
