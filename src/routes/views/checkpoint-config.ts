import { CHECKPOINT_STORAGE } from '../../checkpoint/checkpoint-settings.js'
import type { CheckpointSettings } from '../../checkpoint/checkpoint-stats.js'
import { boolean, type Configuration, duration, option, text } from '../../core/configuration.js'
import type { AccessExecutionGraph } from '../../scheduler/access-execution-graph.js'
import { STATE_BACKEND } from '../options.js'
import { fields, oneOf, type Static, Type } from '../schema.js'
import { isSparse } from './jobs.js'

const JAVA_LONG_MAX = 2n ** 63n - 1n

const CHANGELOG = option('state.changelog.enabled', boolean, false)
const CHANGELOG_STORAGE = option('state.changelog.storage', text, 'memory')
const MATERIALIZATION_INTERVAL = option(
  'state.changelog.periodic-materialize.interval',
  duration,
  600_000,
)

const BACKEND_CLASSES = new Map([
  ['hashmap', 'HashMapStateBackend'],
  ['jobmanager', 'HashMapStateBackend'],
  ['filesystem', 'HashMapStateBackend'],
  ['rocksdb', 'EmbeddedRocksDBStateBackend'],
  ['forst', 'ForStStateBackend'],
])
const STORAGE_CLASSES = new Map([
  ['jobmanager', 'JobManagerCheckpointStorage'],
  ['filesystem', 'FileSystemCheckpointStorage'],
])

/** An option names a class by its short name or by its factory. */
function className(value: string, known: ReadonlyMap<string, string>): string {
  return known.get(value.toLowerCase()) ?? value.replace(/^.*\.|Factory$/g, '')
}

function implementations(
  configuration: Configuration,
  settings: CheckpointSettings,
): Record<'state_backend' | 'checkpoint_storage' | 'changelog_storage', string> {
  const storage =
    CHECKPOINT_STORAGE.get(configuration) ??
    (settings.checkpointDirectory ? 'filesystem' : 'jobmanager')
  return {
    state_backend: className(STATE_BACKEND.get(configuration), BACKEND_CLASSES),
    checkpoint_storage: className(storage, STORAGE_CLASSES),
    changelog_storage: CHANGELOG_STORAGE.get(configuration),
  }
}

const NOT_LOADED = {
  state_backend: 'Unknown',
  checkpoint_storage: 'Unknown',
  changelog_storage: 'Unknown',
}

export const CheckpointConfigInfo = Type.Object({
  mode: oneOf(['exactly_once', 'at_least_once']),
  interval: Type.Integer({ format: 'int64' }),
  timeout: Type.Integer(),
  min_pause: Type.Integer(),
  max_concurrent: Type.Integer(),
  externalization: fields(['enabled', 'delete_on_cancellation'], Type.Boolean()),
  state_backend: Type.String(),
  checkpoint_storage: Type.String(),
  unaligned_checkpoints: Type.Boolean(),
  tolerable_failed_checkpoints: Type.Integer(),
  aligned_checkpoint_timeout: Type.Integer(),
  checkpoints_after_tasks_finish: Type.Boolean(),
  state_changelog_enabled: Type.Boolean(),
  changelog_periodic_materialization_interval: Type.Integer(),
  changelog_storage: Type.String(),
})

/** Flink's interval for "never" has more digits than a `number`, so the text is put right. */
export function checkpointConfigJson(view: object): string {
  const rounded = `"interval":${Number(JAVA_LONG_MAX)}`
  return JSON.stringify(view).replace(rounded, `"interval":${JAVA_LONG_MAX}`)
}

export function checkpointConfigView(
  job: AccessExecutionGraph,
  settings: CheckpointSettings,
): Static<typeof CheckpointConfigInfo> {
  const { configuration } = job
  return {
    mode: settings.exactlyOnce ? 'exactly_once' : 'at_least_once',
    interval: settings.intervalMs ?? Number(JAVA_LONG_MAX),
    timeout: settings.timeoutMs,
    min_pause: settings.minPauseMs,
    max_concurrent: settings.maxConcurrent,
    externalization: {
      enabled: settings.retention !== 'NEVER_RETAIN_AFTER_TERMINATION',
      delete_on_cancellation: settings.retention !== 'RETAIN_ON_CANCELLATION',
    },
    unaligned_checkpoints: settings.unaligned,
    tolerable_failed_checkpoints: settings.tolerableFailures,
    aligned_checkpoint_timeout: settings.alignedTimeoutMs,
    checkpoints_after_tasks_finish: settings.afterTasksFinish,
    state_changelog_enabled: CHANGELOG.get(configuration),
    changelog_periodic_materialization_interval: MATERIALIZATION_INTERVAL.get(configuration),
    ...(isSparse(job) ? NOT_LOADED : implementations(configuration, settings)),
  }
}
