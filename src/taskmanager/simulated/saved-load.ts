import type { StatePayload } from '../../checkpoint/snapshot.js'
import { FlinkError, throwable } from '../../core/errors.js'
import { type LoadChange, parseVertexLoad } from './load.js'

const WRITER = 'simulated/'
const FORMAT = `${WRITER}1`

export interface SavedVertexLoad {
  readonly load: LoadChange
  /** The instant that the steps of its rate count from. */
  readonly since: number
}

/** The load of a whole job, as it stood. */
export interface SavedJobLoad {
  /** A digest of the load that it was submitted with. */
  readonly submitted: string
  readonly vertices: readonly (SavedVertexLoad & { readonly id: string })[]
}

/** Where a source stood at a checkpoint. */
export interface SavedSource extends SavedVertexLoad {
  readonly time: number
  /** How many records it had left behind it, and how many waited. */
  readonly read: number
  readonly pending: number
  /** By subtask, if they were not equally far: `read` as if all were as far as that one. */
  readonly reads?: readonly number[]
  /** Only with the first source of a checkpoint. */
  readonly job?: SavedJobLoad
}

/** Marks a handle as simulated. Its size is all that there is to know. */
export const EMPTY_PAYLOAD: StatePayload = { format: FORMAT, read: () => Buffer.from('{}') }

export function sourcePayload(source: SavedSource): StatePayload {
  return { format: FORMAT, read: () => Buffer.from(JSON.stringify({ source })) }
}

/** Undefined for any other state, whoever wrote it. Throws if its file is missing or damaged. */
export function readSource(payload: StatePayload): SavedSource | undefined {
  if (!payload.format.startsWith(WRITER)) return undefined
  if (payload.format !== FORMAT) unreadable(`its format is ${payload.format}, not ${FORMAT}`)
  const { source } = JSON.parse(new TextDecoder().decode(payload.read())) as {
    source?: SavedSource
  }
  if (!source) return undefined
  for (const amount of [source.time, source.read, source.pending, ...(source.reads ?? [])])
    if (!(Number.isFinite(amount) && amount >= 0)) unreadable('its position is no number')
  const job = source.job && { ...source.job, vertices: source.job.vertices.map(checked) }
  return { ...checked(source), job }
}

function checked<T extends SavedVertexLoad>(saved: T): T {
  if (!Number.isFinite(saved.since)) unreadable('its rate has no start')
  return { ...saved, load: parseVertexLoad(saved.load, 'the saved load') }
}

function unreadable(reason: string): never {
  const message = `Cannot read the state of a simulated source: ${reason}.`
  throw new FlinkError(throwable('java.io.IOException', message))
}
