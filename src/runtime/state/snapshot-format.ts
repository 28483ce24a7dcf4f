import type { KeyGroupRange } from '../../checkpoint/snapshot.js'
import { FlinkError, throwable, toThrowable } from '../../core/errors.js'
import { readSegment } from '../../core/file-segment.js'
import { decodeValue } from '../../streaming/data/decoder.js'
import { encodeValue } from '../../streaming/data/encoder.js'
import type { LoadedHandle } from '../protocol.js'
import { UnrecoverableError } from '../unrecoverable.js'
import type { KeyId } from './keys.js'

/** Version 1 of the value encoding and of the key encoding, holding one of the two shapes below. */
const FORMAT = 'executed/1'

/** One named keyed state of one subtask. */
export interface KeyedTable {
  readonly type: string
  readonly entries: Map<KeyId, unknown>
}

export interface KeyedSnapshot {
  readonly watermark: number
  readonly tables: Map<string, KeyedTable>
}

export interface ListsSnapshot {
  /** The function's `finish` has run, and no record has come since. */
  readonly finished: boolean
  readonly lists: Map<string, unknown[]>
  readonly broadcast?: Map<string, Map<KeyId, unknown>>
}

export function keyedHandle(snapshot: KeyedSnapshot, keyGroups: KeyGroupRange): LoadedHandle {
  const states = Array.from(snapshot.tables, ([name, { type }]) => ({ name, type }))
  return { kind: 'managedKeyed', keyGroups, states, ...payload(snapshot) }
}

export function listsHandle(snapshot: ListsSnapshot): LoadedHandle {
  const states = [
    ...Array.from(snapshot.lists.keys(), (name) => ({ name, mode: 'SPLIT_DISTRIBUTE' as const })),
    ...Array.from(snapshot.broadcast ?? [], ([name]) => ({ name, mode: 'BROADCAST' as const })),
  ]
  return { kind: 'managedOperator', states, ...payload(snapshot) }
}

function payload(snapshot: unknown): Pick<LoadedHandle, 'format' | 'bytes' | 'size'> {
  const bytes = encodeValue(snapshot)
  return { format: FORMAT, bytes, size: bytes.length }
}

function contentOf(bytes: LoadedHandle['bytes']): Uint8Array {
  try {
    return bytes instanceof Uint8Array ? bytes : readSegment(bytes)
  } catch (error) {
    const message = 'Exception while creating StreamOperatorStateContext.'
    throw new FlinkError(throwable('java.lang.Exception', message, toThrowable(error)))
  }
}

export function readHandle<Snapshot extends KeyedSnapshot | ListsSnapshot>(
  { format, bytes }: LoadedHandle,
  operatorName: string,
): Snapshot {
  if (format === FORMAT) return decodeValue(contentOf(bytes)) as Snapshot
  let writer = `in the format ${format}, which this release of flinklet does not know`
  if (format === '') writer = 'by Apache Flink, whose state only Java can read'
  if (format.startsWith('simulated/')) writer = 'by a simulated job, which holds no records'
  throw new UnrecoverableError(
    `The state of operator "${operatorName}" cannot be restored: it was written ${writer}.`,
  )
}
