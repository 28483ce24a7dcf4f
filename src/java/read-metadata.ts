import type {
  OperatorState,
  Snapshot,
  SnapshotType,
  StateHandle,
  SubtaskState,
} from '../checkpoint/snapshot.js'
import { InvalidInputError } from '../core/errors.js'
import { asBuffer, DataInput } from './data-input.js'
import { JavaObject } from './java-value.js'
import { readJavaStream } from './object-input.js'
import {
  readChannelHandle,
  readKeyedHandle,
  readOperatorHandle,
  readStream,
} from './state-handles.js'
import { field, textOf } from './values.js'

const HEADER_MAGIC = 0x4960672d
const MASTER_STATE_MAGIC = 0xc96b1696
const NEWEST_VERSION = 6
const FULLY_FINISHED = -1

/** Whether the bytes start as a `_metadata` that Flink wrote. Four bytes are enough. */
export function isFlinkMetadata(bytes: Uint8Array): boolean {
  return bytes.length >= 4 && asBuffer(bytes).readUInt32BE() === HEADER_MAGIC
}

/** Reads versions 2 to 6 of Flink's `_metadata`. Throws `InvalidInputError`, with Flink's class. */
export function readFlinkMetadata(bytes: Uint8Array): Snapshot {
  const input = new DataInput(bytes)
  if (input.int() !== HEADER_MAGIC)
    throw new InvalidInputError(
      'Unexpected magic number. The file is not a savepoint, or it has been corrupted.',
      'java.io.IOException',
    )
  const version = input.int()
  if (version === 1)
    throw new InvalidInputError(
      'This savepoint / checkpoint version (Flink 1.1 / 1.2) is no longer supported.',
      'java.io.IOException',
    )
  if (version < 1 || version > NEWEST_VERSION)
    throw new InvalidInputError(`Unrecognized checkpoint version number: ${version}`)
  const checkpointId = input.long()
  if (checkpointId < 0n || checkpointId > Number.MAX_SAFE_INTEGER)
    throw input.corrupt(`invalid checkpoint ID: ${checkpointId}`, 'java.io.IOException')
  const masterStates = input.list(() => readMasterState(input))
  const operators = input.list(() => readOperator(input, version))
  const type = version >= 4 ? readType(input) : undefined
  return {
    writer: 'flink',
    metadataVersion: version,
    checkpointId: Number(checkpointId),
    ...(type && { type }),
    operators,
    masterStates,
  }
}

function readMasterState(input: DataInput): string {
  if (input.int() >>> 0 !== MASTER_STATE_MAGIC)
    throw input.corrupt('incorrect magic number in master state', 'java.io.IOException')
  const state = new DataInput(input.bytes())
  state.skip(4)
  const name = state.utf()
  state.bytes()
  return name
}

function readOperator(input: DataInput, version: number): OperatorState {
  const name = version >= 5 ? input.utf() : ''
  const uid = version >= 5 ? input.utf() : ''
  const operatorId = input.bytes(16).toString('hex')
  const parallelism = input.int()
  const maxParallelism = input.int()
  if (parallelism < 0 || parallelism > maxParallelism)
    throw input.corrupt(
      `Parallelism ${parallelism} is not smaller or equal to max parallelism ${maxParallelism}`,
      'java.lang.IllegalArgumentException',
    )
  if (version === 2) input.skip(4)
  const coordinatorState = version === 2 ? undefined : readStream(input)
  const count = input.int()
  const fullyFinished = version >= 3 && count === FULLY_FINISHED
  if (count > parallelism)
    throw input.corrupt(`An operator of parallelism ${parallelism} lists ${count} subtasks`)
  return {
    operatorId,
    ...(name && { name }),
    ...(uid && { uid }),
    parallelism,
    maxParallelism,
    fullyFinished,
    ...(coordinatorState && { coordinatorStateSize: coordinatorState.size }),
    subtasks: fullyFinished
      ? []
      : input.list(() => readSubtask(input, version, parallelism), count),
  }
}

function readSubtask(input: DataInput, version: number, parallelism: number): SubtaskState {
  const written = input.int()
  const finished = version >= 3 && written < 0
  const index = finished ? -written - 1 : written
  if (index < 0 || index >= parallelism)
    throw input.corrupt(
      `The given sub task index ${index} exceeds the maximum number of sub tasks ${parallelism}`,
      'java.lang.IndexOutOfBoundsException',
    )
  return { index, finished, handles: finished ? [] : readHandles(input, version) }
}

function readHandles(input: DataInput, version: number): StateHandle[] {
  if (version === 2) {
    input.skip(8)
    if (input.int() > 0)
      throw input.corrupt(
        "Legacy state (from Flink <= 1.1, created through the 'Checkpointed' interface) is no longer supported",
        'java.io.IOException',
      )
  }
  const handles: StateHandle[] = []
  const add = (kind: StateHandle['kind'], handle: Omit<StateHandle, 'kind'> | undefined): void => {
    if (handle) handles.push({ kind, ...handle })
  }
  if (input.int() !== 0) add('managedOperator', readOperatorHandle(input, false))
  if (input.int() !== 0) add('rawOperator', readOperatorHandle(input, true))
  add('managedKeyed', readKeyedHandle(input, false))
  add('rawKeyed', readKeyedHandle(input, true))
  if (version === 2) return handles
  for (const kind of ['inputChannel', 'resultSubpartition'] as const)
    for (let left = input.count(); left > 0; left--) add(kind, readChannelHandle(input, version))
  return handles
}

/** From the serialized `CheckpointProperties`, which the State Processor API leaves null. */
function readType(input: DataInput): SnapshotType | undefined {
  const properties = readJavaStream(input.bytes(input.remaining))
  if (properties === null) return undefined
  const type = field(properties, 'checkpointType')
  if (!(type instanceof JavaObject)) throw input.corrupt('The checkpoint properties are corrupt')
  if (!type.isA('SavepointType')) return { kind: 'checkpoint' }
  const action = textOf(type.get('postCheckpointAction'))
  return {
    kind: 'savepoint',
    format: textOf(type.get('formatType')) === 'NATIVE' ? 'NATIVE' : 'CANONICAL',
    postCheckpointAction: action === 'SUSPEND' || action === 'TERMINATE' ? action : 'NONE',
  }
}
