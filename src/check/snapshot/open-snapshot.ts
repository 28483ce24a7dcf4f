import { existsSync, readdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { InvalidInputError, messageOf } from '../../core/errors.js'
import { flinkHomeFolder } from '../../jvm/flink-home.js'
import { Paths, type Place } from '../../storage/paths.js'
import { type FoundSnapshot, METADATA, readSnapshot } from '../../storage/read-snapshot.js'
import { RemoteFiles } from '../java/remote-files.js'
import type { JavaSettings } from '../java/settings.js'
import { isRemote } from './state-files.js'

const MAX_SUGGESTED = 5

export interface SnapshotSource {
  readonly found: FoundSnapshot
  /** Starts a JVM only when a file is asked of it. */
  readonly remote: RemoteFiles
}

/** Copies of remote files last until `use` has ended. */
export async function withSnapshot<T>(
  path: string,
  options: JavaSettings & { readonly dataDir?: string | undefined },
  use: (source: SnapshotSource) => Promise<T>,
): Promise<T> {
  const { dataDir, flinkHome = flinkHomeFolder() } = options
  const isElsewhere = isRemote(path) && !(dataDir && existsSync(join(dataDir, 'files')))
  if (isElsewhere && !flinkHome)
    throw new InvalidInputError(
      `Only Flink's file system plugins can read ${path}. Set FLINK_HOME to an installation that has the plugin, or copy the snapshot here. ` +
        'If a Flinklet server wrote the snapshot, give its --data-dir.',
    )
  const remote = new RemoteFiles(options)
  try {
    const found = isElsewhere
      ? read(await remote.snapshot(path), path)
      : openSnapshot(path, dataDir)
    return await use({ found, remote })
  } finally {
    await remote.end()
  }
}

/** One on this machine. Takes no lock: a server may be running. */
export function openSnapshot(path: string, dataDir?: string): FoundSnapshot {
  return read(placeOf(path, dataDir), path)
}

function read(place: Place, path: string): FoundSnapshot {
  try {
    return readSnapshot(place, path)
  } catch (error) {
    const reason = messageOf(error)
    const named = reason.includes(path) || reason.includes(place.external)
    const message = named ? reason : `Cannot read the snapshot ${path}: ${reason}`
    throw new InvalidInputError(message + snapshotsBelow(place))
  }
}

function placeOf(path: string, dataDir: string | undefined): Place {
  const paths = new Paths(dataDir)
  const place = paths.resolve({ path, trusted: true })
  if (existsSync(place.local) || !/^file:.*%/i.test(path)) return place
  try {
    // Flink decodes nothing, but a URL copied from elsewhere has its spaces escaped.
    return paths.resolve({ path: fileURLToPath(path), trusted: true })
  } catch {
    return place
  }
}

/** People often name the directory that snapshots go to, and not one of them. */
function snapshotsBelow({ local }: Place): string {
  if (existsSync(join(local, METADATA)) || dirname(local) === local) return ''
  let names: string[]
  try {
    names = readdirSync(local).filter((name) => existsSync(join(local, name, METADATA)))
  } catch {
    return ''
  }
  if (names.length === 0) return ''
  const more = names.length > MAX_SUGGESTED ? ', ...' : ''
  return `\nName one of the snapshots in it: ${names.slice(0, MAX_SUGGESTED).join(', ')}${more}`
}
