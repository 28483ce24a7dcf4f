import { basename } from 'node:path'
import {
  FLINKLET_METADATA_VERSION,
  type OperatorState,
  type Snapshot,
  type SnapshotType,
  type StateHandle,
  type StatePayload,
  type SubtaskState,
} from '../checkpoint/snapshot.js'
import { type StoredFormat, sha256 } from './stored-json.js'

export const SNAPSHOT_FORMAT: StoredFormat = {
  format: 'flinklet-snapshot',
  version: FLINKLET_METADATA_VERSION,
}

/** The only names that a `_metadata` can list, so that disposal cannot be aimed at other files. */
export const STATE_FILE_NAME = /^state-\d+$/

/** Holds the payloads that the server has in memory. Tasks give their own files other numbers. */
export const SHARED_STATE_FILE = 'state-0'

/** Where one payload's bytes are. */
interface Segment {
  readonly format: string
  readonly file: string
  readonly offset: number
  readonly length: number
  readonly sha256: string
}

type Replace<T, Fields> = Omit<T, keyof Fields> & Fields
type StoredHandle = Replace<StateHandle, { readonly payload?: Segment }>
type OperatorWith<Handle> = Replace<
  OperatorState,
  { readonly subtasks: readonly Replace<SubtaskState, { readonly handles: readonly Handle[] }>[] }
>

/** The content of a `_metadata` that Flinklet wrote. */
export interface Metadata extends StoredFormat {
  readonly checkpointId: number
  readonly type?: SnapshotType
  readonly files: readonly { readonly name: string; readonly size: number }[]
  readonly masterStates: readonly string[]
  readonly operators: readonly OperatorWith<StoredHandle>[]
}

/** `shared` is the content of `SHARED_STATE_FILE`. Payloads that lie in files are left there. */
export function encodeSnapshot(snapshot: Snapshot): { metadata: Metadata; shared?: Buffer } {
  const sizes = new Map<string, number>()
  const chunks: Uint8Array[] = []
  const place = ({ format, locate, read }: StatePayload): Segment => {
    if (locate) {
      const { path, offset, length, sha256 } = locate()
      return { format, file: basename(path), offset, length, sha256 }
    }
    const bytes = read()
    chunks.push(bytes)
    const offset = sizes.get(SHARED_STATE_FILE) ?? 0
    return { format, file: SHARED_STATE_FILE, offset, length: bytes.length, sha256: sha256(bytes) }
  }
  // Simulated handles share one payload by the thousand, and it is stored once.
  const stored = new Map<StatePayload, Segment>()
  const operators = mapHandles(snapshot.operators, ({ payload, ...handle }: StateHandle) => {
    if (!payload) return handle
    const segment = stored.get(payload) ?? place(payload)
    const { file, offset, length } = segment
    stored.set(payload, segment)
    sizes.set(file, Math.max(sizes.get(file) ?? 0, offset + length))
    return { ...handle, payload: segment }
  })
  const files = Array.from(sizes, ([name, size]) => ({ name, size }))
  const { checkpointId, type, masterStates } = snapshot
  return {
    metadata: {
      ...SNAPSHOT_FORMAT,
      checkpointId,
      ...(type && { type }),
      files,
      masterStates,
      operators,
    },
    shared: chunks.length > 0 ? Buffer.concat(chunks) : undefined,
  }
}

type Opened = Pick<StateHandle, 'payload' | 'requireFiles'>

/** Payloads are read when asked for: as in Flink, a damaged state file fails the task. */
export function decodeSnapshot(metadata: Metadata, open: (segment: Segment) => Opened): Snapshot {
  const { version, checkpointId, type, masterStates } = metadata
  const payloads = new Map<string, Opened>()
  const operators = mapHandles(metadata.operators, ({ payload: at, ...handle }: StoredHandle) => {
    if (!at) return handle
    const key = `${at.file} ${at.offset} ${at.length} ${at.sha256} ${at.format}`
    const opened = payloads.get(key) ?? open(at)
    payloads.set(key, opened)
    return { ...handle, ...opened }
  })
  return {
    writer: 'flinklet',
    metadataVersion: version,
    checkpointId,
    ...(type && { type }),
    operators,
    masterStates,
  }
}

export function mapHandles<From, To>(
  operators: readonly OperatorWith<From>[],
  map: (handle: From) => To,
): OperatorWith<To>[] {
  return operators.map((operator) => ({
    ...operator,
    subtasks: operator.subtasks.map((subtask) => ({
      ...subtask,
      handles: subtask.handles.map((handle) => map(handle)),
    })),
  }))
}
