import { hash, randomInt } from 'node:crypto'
import { rm, rmdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { StateFolder } from '../../checkpoint/checkpoint-storage.js'
import type { OperatorId } from '../../core/ids.js'
import { runLater, sync } from '../../core/io.js'
import { makingFolder } from '../../core/make-folder.js'
import type { LoadedHandle } from '../protocol.js'

/** So much of one snapshot may go with the acknowledgements, which spares a small job its files. */
const MAX_INLINE_BYTES = 256 * 2 ** 10

type TaskState = ReadonlyMap<OperatorId, readonly LoadedHandle[]>

/** Writes the state of a job's tasks for one snapshot, so that it does not pass through the server. */
export class StateFiles {
  readonly #folder: StateFolder | undefined
  readonly #writes = new Map<string, Promise<unknown>>()
  #inlineBytes = 0

  /** Without a folder all state is inline. */
  constructor(folder: StateFolder | undefined) {
    this.#folder = folder
  }

  /** Undefined if the task's state may go inline. Otherwise the same handles, once they are synced. */
  write(state: TaskState): Promise<TaskState> | undefined {
    const size = [...state.values()].flat().reduce((sum, handle) => sum + handle.size, 0)
    if (!this.#folder || this.#inlineBytes + size <= MAX_INLINE_BYTES) {
      this.#inlineBytes += size
      return undefined
    }
    // The process of a killed server may still be writing to the same folder.
    const path = join(this.#folder.path, `state-${randomInt(1, 2 ** 48)}`)
    const written = writeState(this.#folder, path, state)
    this.#writes.set(path, written)
    return written
  }

  /** The server clears the folder too, but cannot wait for writes that are under way. */
  async abandon(): Promise<void> {
    if (!this.#folder || this.#writes.size === 0) return
    await Promise.allSettled(this.#writes.values())
    await Promise.allSettled(Array.from(this.#writes.keys(), (path) => rm(path)))
    await rmdir(this.#folder.path).catch(() => {})
  }
}

async function writeState(folder: StateFolder, path: string, state: TaskState): Promise<TaskState> {
  const chunks: Uint8Array[] = []
  let offset = 0
  const place = (handle: LoadedHandle): LoadedHandle => {
    const bytes = handle.bytes as Uint8Array
    const { length } = bytes
    const segment = { path, external: path, offset, length, sha256: hash('sha256', bytes) }
    chunks.push(bytes)
    offset += length
    return { ...handle, bytes: segment }
  }
  const placed = new Map(Array.from(state, ([id, handles]) => [id, handles.map(place)]))
  await runLater(makingFolder(folder.path, folder.mode))
  await writeFile(path, chunks, { flag: 'wx' })
  await runLater(sync({ files: [path] }))
  return placed
}
