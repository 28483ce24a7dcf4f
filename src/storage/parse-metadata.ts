import { FieldError, fieldName } from '../core/field-error.js'
import { flag, oneOf, partial, Type, whole } from '../core/schema.js'
import { read } from '../core/validate.js'
import { MAX_PARALLELISM } from '../graph/limits.js'
import { type Metadata, SNAPSHOT_FORMAT, STATE_FILE_NAME } from './snapshot-format.js'
import { malformed, parseStored } from './stored-json.js'

const text = Type.String()
const size = Type.Number({ minimum: 0 })
const count = whole(0)
const subtaskCount = whole(0, MAX_PARALLELISM)
const fileName = Type.String({ pattern: STATE_FILE_NAME.source })

const mode = oneOf(['SPLIT_DISTRIBUTE', 'UNION', 'BROADCAST'])

const handle = partial(
  {
    kind: Type.String({
      pattern: '^((managed|raw)(Keyed|Operator)|inputChannel|resultSubpartition)$',
    }),
    size,
    keyGroups: Type.Object({ start: subtaskCount, end: subtaskCount }),
    states: Type.Array(partial({ name: text, type: text, mode }, ['name'])),
    keySerializer: text,
    channelIndexes: Type.Array(count),
    files: Type.Array(Type.Object({ path: text, relative: flag })),
    payload: Type.Object({
      format: text,
      file: fileName,
      offset: count,
      length: count,
      sha256: text,
    }),
  },
  ['kind', 'size'],
)

const subtask = Type.Object({ index: subtaskCount, finished: flag, handles: Type.Array(handle) })

const operator = Type.Object({
  operatorId: Type.String({ pattern: '^[0-9a-f]{32}$' }),
  name: Type.Optional(text),
  uid: Type.Optional(text),
  parallelism: subtaskCount,
  maxParallelism: subtaskCount,
  fullyFinished: flag,
  coordinatorStateSize: Type.Optional(size),
  subtasks: Type.Array(subtask),
})

const type = Type.Object({
  kind: oneOf(['checkpoint', 'savepoint']),
  format: Type.Optional(oneOf(['CANONICAL', 'NATIVE'])),
  postCheckpointAction: Type.Optional(oneOf(['NONE', 'SUSPEND', 'TERMINATE'])),
})

const METADATA = Type.Object({
  checkpointId: count,
  type: Type.Optional(type),
  files: Type.Array(Type.Object({ name: fileName, size: count })),
  masterStates: Type.Array(text),
  operators: Type.Array(operator),
})

function checkedFields(json: unknown): Metadata {
  try {
    return read(METADATA, json) as Metadata
  } catch (error) {
    if (!(error instanceof FieldError)) throw error
    throw malformed(`its field ${fieldName(error.fault.path)} is missing or invalid`)
  }
}

/** Reads a `_metadata` that Flinklet wrote. Anyone can name such a file, so every field is checked. */
export function parseMetadata(bytes: Uint8Array): Metadata {
  const parsed = checkedFields(parseStored(bytes, SNAPSHOT_FORMAT))
  for (const { operatorId, parallelism, maxParallelism, subtasks } of parsed.operators) {
    if (parallelism > maxParallelism || subtasks.some(({ index }) => index >= parallelism))
      throw malformed(`its operator ${operatorId} has more subtasks than its parallelism allows`)
  }
  return parsed
}
