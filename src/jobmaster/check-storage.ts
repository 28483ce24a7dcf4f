import {
  CHECKPOINT_DIRECTORY,
  CHECKPOINT_STORAGE,
  SAVEPOINT_DIRECTORY,
} from '../checkpoint/checkpoint-settings.js'
import type { CheckpointStorage } from '../checkpoint/checkpoint-storage.js'
import type { Configuration } from '../core/configuration.js'
import { FlinkError, type SerializedThrowable, throwable } from '../core/errors.js'
import type { JobId } from '../core/ids.js'
import type { JobSettings } from './job-settings.js'

function noStorage(message: string, cause?: SerializedThrowable): FlinkError {
  return new FlinkError(
    throwable(
      'org.apache.flink.runtime.client.JobExecutionException',
      'Could not instantiate configured checkpoint storage',
      throwable('org.apache.flink.configuration.IllegalConfigurationException', message, cause),
    ),
  )
}

/** Flink's words on a directory that it cannot take for snapshots. */
function directoryFault(path: string): string | undefined {
  const [, scheme, authority, rest = ''] =
    /^([a-z][a-z0-9+.-]+):(\/\/[^/]*)?(.*)$/is.exec(path) ?? []
  if (!scheme)
    return 'The scheme (hdfs://, file://, etc) is null. Please specify the file system scheme explicitly in the URI.'
  if (/^\/*$/.test(rest)) return 'Cannot use the root directory for checkpoints.'
  if (authority === undefined && !rest.startsWith('/'))
    return `java.net.URISyntaxException: Relative path in absolute URI: ${path}`
  return undefined
}

/** For a Java job. A plan or a TypeScript job may name a folder of this machine as it likes. */
export function checkDirectoryNames(settings: JobSettings, jobOptions: Configuration): void {
  const { checkpoints, checkpointDirectory, savepointDirectory } = settings
  // Flink checks the job's own savepoint directory, although REST never falls back on it.
  const savepoints = SAVEPOINT_DIRECTORY.get(jobOptions) ?? savepointDirectory?.path
  for (const path of checkpoints ? [checkpointDirectory?.path, savepoints] : []) {
    const fault = path && directoryFault(path)
    if (!fault) continue
    const cause = throwable('java.lang.IllegalArgumentException', fault)
    throw noStorage('Invalid configuration for the state backend', cause)
  }
}

/** As in Flink, a streaming job with nowhere to put checkpoints fails at its start, for good. */
export function checkStorage(
  jobId: JobId,
  settings: JobSettings,
  storage: CheckpointStorage,
  done: (failure?: SerializedThrowable) => void,
): void {
  const { checkpoints, checkpointDirectory, configuration } = settings
  if (!checkpoints || !checkpointDirectory) {
    const needsOne = CHECKPOINT_STORAGE.get(configuration)?.toLowerCase() === 'filesystem'
    const message = `Cannot create the file system state backend: The configuration does not specify the checkpoint directory '${CHECKPOINT_DIRECTORY.key}'`
    done(checkpoints && needsOne ? noStorage(message).throwable : undefined)
    return
  }
  const create = checkpoints.intervalMs !== undefined
  storage.checkDirectory(jobId, checkpointDirectory, { create }, (outcome) => {
    if ('value' in outcome) return done()
    const message = 'Failed to create checkpoint storage at checkpoint coordinator side.'
    done(throwable('org.apache.flink.util.FlinkRuntimeException', message, outcome.failure))
  })
}
