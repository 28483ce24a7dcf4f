import { VERTEX_LOAD } from '../../api/load-format.js'
import type { StatePayload } from '../../checkpoint/snapshot.js'
import { FlinkError, throwable } from '../../core/errors.js'
import { FieldError } from '../../core/field-error.js'
import { type Parsed, Type } from '../../core/schema.js'
import { read } from '../../core/validate.js'

const WRITER = 'simulated/'
const FORMAT = `${WRITER}1`

const amount = Type.Number({ minimum: 0 })

/** `since` is the instant that the steps of its rate count from. */
const vertex = Type.Object({ load: VERTEX_LOAD, since: Type.Number() })

/** The load of a whole job, as it stood, with a digest of the load that it was submitted with. */
const job = Type.Object({
  submitted: Type.String(),
  vertices: Type.Array(Type.Object({ ...vertex.properties, id: Type.String() })),
})

/** Where a source stood at a checkpoint. */
const SOURCE = Type.Object({
  ...vertex.properties,
  time: amount,
  /** How many records it had left behind it, and how many waited. */
  read: amount,
  pending: amount,
  /** By subtask, if they were not equally far: `read` as if all were as far as that one. */
  reads: Type.Optional(Type.Array(amount)),
  /** Only with the first source of a checkpoint. */
  job: Type.Optional(job),
})

export type SavedVertexLoad = Parsed<typeof vertex>
export type SavedJobLoad = Parsed<typeof job>
export type SavedSource = Parsed<typeof SOURCE>

/** Marks a handle as simulated. Its size is all that there is to know. */
export const EMPTY_PAYLOAD: StatePayload = { format: FORMAT, read: () => Buffer.from('{}') }

export function sourcePayload(source: SavedSource): StatePayload {
  return { format: FORMAT, read: () => Buffer.from(JSON.stringify({ source })) }
}

/** Undefined for any other state, whoever wrote it. Throws if its file is missing or damaged. */
export function readSource(payload: StatePayload): SavedSource | undefined {
  if (!payload.format.startsWith(WRITER)) return undefined
  if (payload.format !== FORMAT) unreadable(`its format is ${payload.format}, not ${FORMAT}`)
  const { source } = JSON.parse(new TextDecoder().decode(payload.read()))
  try {
    return source ? read(SOURCE, source) : undefined
  } catch (error) {
    throw error instanceof FieldError ? unreadable(error.message.slice(0, -1)) : error
  }
}

function unreadable(reason: string): never {
  const message = `Cannot read the state of a simulated source: ${reason}.`
  throw new FlinkError(throwable('java.io.IOException', message))
}
