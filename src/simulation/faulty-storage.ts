import type { Effect } from '../api/fault-rule.js'
import type { CheckpointStorage, SnapshotLocation } from '../checkpoint/checkpoint-storage.js'
import type { SerializedThrowable } from '../core/errors.js'
import type { JobId } from '../core/ids.js'
import type { FaultRules } from './fault-rules.js'
import { matchesJob } from './targets.js'

/** Storage that fails when a rule says so. */
export function faultyStorage(
  storage: CheckpointStorage,
  rules: FaultRules,
  nameOf: (jobId: JobId) => string,
): CheckpointStorage {
  const told = (effect: Effect, message: string, jobId?: JobId): SerializedThrowable | undefined =>
    rules
      .take([effect], (r) => !jobId || matchesJob(r, { jobId, name: nameOf(jobId) }), jobId)
      ?.failure('java.io.IOException', message)
  return {
    checkpointLocation(jobId, checkpointId, directory, done) {
      const message = `Failed to create the directory of checkpoint ${checkpointId}`
      const failure = told('fail-checkpoint', message, jobId)
      if (failure) done({ failure })
      else storage.checkpointLocation(jobId, checkpointId, directory, done)
    },
    savepointLocation(jobId, directory, done) {
      const message = `Could not write the savepoint to ${directory.path}`
      const failure = told('fail-savepoint', message, jobId)
      storage.savepointLocation(jobId, directory, (outcome) =>
        done(
          failure && 'value' in outcome ? { value: unwritable(outcome.value, failure) } : outcome,
        ),
      )
    },
    dispose(savepoint, done) {
      const failure = told('fail-disposal', `Could not delete ${savepoint.path}`)
      if (failure) done({ failure })
      else storage.dispose(savepoint, done)
    },
    checkDirectory: (...given) => storage.checkDirectory(...given),
    load: (...given) => storage.load(...given),
    asStored: (checkpoint) => storage.asStored(checkpoint),
    discard: (...given) => storage.discard(...given),
    release: (jobId) => storage.release(jobId),
  }
}

/** As on a full disk, it fails when the tasks have taken the snapshot, and in a stop have stopped. */
function unwritable(location: SnapshotLocation, failure: SerializedThrowable): SnapshotLocation {
  return { ...location, write: (_snapshot, _options, done) => done({ failure }) }
}
