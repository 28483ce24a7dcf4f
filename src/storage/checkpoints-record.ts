import {
  NOT_ADDRESSABLE,
  type RecoveredCheckpoints,
  type StoredCheckpoint,
} from '../checkpoint/checkpoint-storage.js'
import type { Snapshot } from '../checkpoint/snapshot.js'
import { messageOf } from '../core/errors.js'
import type { JobId } from '../core/ids.js'
import { runNow } from '../core/io.js'
import type { Logger } from '../core/logger.js'
import type { FileCheckpointStorage } from './file-checkpoint-storage.js'
import type { OwnCheckpoints } from './own-checkpoints.js'
import {
  decodeSnapshot,
  encodeSnapshot,
  type Metadata,
  SHARED_STATE_FILE,
} from './snapshot-format.js'

interface InlineSnapshot {
  readonly metadata: Metadata
  /** In base64, by name. */
  readonly files: Readonly<Record<string, string>>
}

interface Entry {
  readonly externalPath: string
  readonly trusted: boolean
  readonly owned: boolean
  readonly inline?: InlineSnapshot
  /** Since version 2: the id of one that has no directory and is too large to be inline. */
  readonly ownId?: number
}

/** A job's retained checkpoints as JSON: by path, or whole if they have no files. */
export interface CheckpointsRecord {
  readonly nextCheckpointId: number
  readonly checkpoints: readonly Entry[]
}

export function toCheckpointsRecord(
  { nextCheckpointId, checkpoints }: RecoveredCheckpoints,
  own: OwnCheckpoints,
): CheckpointsRecord {
  const entries = checkpoints.map(({ snapshot, externalPath, trusted, owned }): Entry => {
    const entry = { externalPath, trusted, owned }
    if (externalPath !== NOT_ADDRESSABLE) return entry
    if (own.hasFolder(snapshot)) return { ...entry, ownId: snapshot.checkpointId }
    return { ...entry, inline: inlined(snapshot) }
  })
  return { nextCheckpointId, checkpoints: entries }
}

/**
 * Throws if the job's latest checkpoint cannot be read: to go on from an older one would repeat
 * output. A savepoint that is gone is left out, and the job then fails as it would on submission.
 */
export function fromCheckpointsRecord(
  jobId: JobId,
  { nextCheckpointId, checkpoints }: CheckpointsRecord,
  storage: FileCheckpointStorage,
  logger: Logger,
): RecoveredCheckpoints {
  const loaded = checkpoints.flatMap(({ inline, ownId, ...entry }, index): StoredCheckpoint[] => {
    if (inline) return [{ ...entry, snapshot: fromInline(inline) }]
    const { externalPath: path, trusted } = entry
    try {
      const { snapshot } = runNow(
        ownId === undefined
          ? storage.loading({ path, trusted })
          : storage.own.loading(jobId, ownId),
      )
      return [{ ...entry, snapshot }]
    } catch (error) {
      const reason = `checkpoint ${path} cannot be read: ${messageOf(error)}`
      if (entry.owned && index === checkpoints.length - 1) throw new Error(`its latest ${reason}`)
      logger.warn({ path }, `The retained ${reason}`)
      return []
    }
  })
  return { nextCheckpointId, checkpoints: loaded }
}

function inlined(snapshot: Snapshot): InlineSnapshot {
  const { metadata, shared } = encodeSnapshot(snapshot)
  return { metadata, files: shared ? { [SHARED_STATE_FILE]: shared.toString('base64') } : {} }
}

function fromInline({ metadata, files }: InlineSnapshot): Snapshot {
  const bytes = new Map(
    Object.entries(files).map(([name, text]) => [name, Buffer.from(text, 'base64')]),
  )
  return decodeSnapshot(metadata, ({ format, file, offset, length }) => ({
    payload: {
      format,
      read: () => Buffer.from(bytes.get(file)?.subarray(offset, offset + length) ?? []),
    },
  }))
}
