import { CHECKPOINT_DIRECTORY, SAVEPOINT_DIRECTORY } from '../../checkpoint/checkpoint-settings.js'
import { type Configuration, SENSITIVE_KEY } from '../../core/configuration.js'
import { Redactor, secretsInText } from '../redact.js'
import type {
  CheckpointConfigAnswer,
  ExecutionConfigAnswer,
  JobAnswer,
  TaskManagerAnswer,
} from './answers.js'

type Options = Record<string, string | number | boolean | undefined | null>

const HIDDEN = '******'
/** A clone is a file that gets passed around, so it hides more than Flink does. */
const ALSO_SENSITIVE =
  /passwd|passphrase|pwd|(?<![a-z])pass(?![a-z])|credential|authorization|(?:private|api|access|account)[._-]?key/i
const SENSITIVE = new RegExp(`${SENSITIVE_KEY.source}|${ALSO_SENSITIVE.source}`, 'i')
const SECRETS = [
  // First, or the name alone would hide only the word "Bearer".
  /(authorization["']? {0,3}[=:] {0,3}["']?\w{1,16} )([^\s,"']+)/gi,
  ...secretsInText(SENSITIVE),
  // A signed URL, and Oracle's user/password@host.
  /([?&](?:[\w-]{1,32}-)?sig(?:nature)?=)([^\s&"']+)/gi,
  /(jdbc:oracle:\w{1,16}:[^\s/@]{1,256}\/)(\S{1,256})(?=@)/g,
]

/** Says where the real processes are, what they may do, or how a job once started. */
const NOT_CLONED = new RegExp(
  [
    /^(sim|rest|blob|high-availability|security|\$internal|internal)(\.|$)/,
    // JVM flags and environment variables hold secrets under any name, and --run-jars would use them.
    /^(env|containerized)\./,
    /^(jobmanager\.)?web\.(?!refresh-interval|checkpoints\.|exception-history)/,
    /(^|[.-])(host|port|address)$|^io\.tmp\.dirs$|\.log\.path$/,
    /^execution\.(state-recovery|savepoint)[.-]/,
    /^pipeline\.(jars|classpaths|jobvertex-parallelism-overrides)$/,
  ]
    .map(({ source }) => source)
    .join('|'),
)

const DIRECTORY_KEYS = [...CHECKPOINT_DIRECTORY.keys, ...SAVEPOINT_DIRECTORY.keys]

const MEMORY_KEYS = {
  frameworkHeap: ['framework.heap.size'],
  frameworkOffHeap: ['framework.off-heap.size'],
  taskHeap: ['task.heap.size'],
  taskOffHeap: ['task.off-heap.size'],
  managedMemory: ['managed.size'],
  networkMemory: ['network.min', 'network.max'],
  jvmMetaspace: ['jvm-metaspace.size'],
  jvmOverhead: ['jvm-overhead.min', 'jvm-overhead.max'],
}

/** Flink's words for each strategy, and the options behind the numbers in them. */
const RESTART_STRATEGIES: readonly [words: RegExp, type: string, options: string[]][] = [
  [/^Restart deactivated/, 'none', []],
  [/^Restart with fixed delay/, 'fixed-delay', ['delay', 'attempts']],
  [
    /^Failure rate restart/,
    'failure-rate',
    ['max-failures-per-interval', 'failure-rate-interval', 'delay'],
  ],
  [
    /^Restart with exponential delay/,
    'exponential-delay',
    [
      'initial-backoff',
      'backoff-multiplier',
      'max-backoff',
      'reset-backoff-threshold',
      'jitter-factor',
    ],
  ],
]

const BACKENDS = ['rocksdb', 'forst', 'hashmap']

export const masked = (text: string): string => new Redactor('', SECRETS).text(text)

function cleaned(options: Options): Configuration {
  const entries = Object.entries(options).filter(([, value]) => (value ?? undefined) !== undefined)
  return Object.fromEntries(
    entries.map(([key, value]) => {
      return [key, SENSITIVE.test(key) ? HIDDEN : masked(String(value))]
    }),
  )
}

/**
 * A clone has the real job's id, so in the real folder it would write over that job's checkpoints,
 * and delete them. Flinklet maps `s3://` and the like into a folder of its own.
 */
function harmless(directory: string): string {
  if (/^(s3[anp]?|gs|hdfs|abfss?|wasbs?|oss):\/\/[^/]*\/./.test(directory)) return directory
  return `s3://clone/${directory.replace(/^([a-z][\w+.-]+:)?\/*/i, '') || 'snapshots'}`
}

export function clusterOptions(
  given: readonly { readonly key: string; readonly value: string }[],
  taskManager: TaskManagerAnswer | undefined,
): Configuration {
  // The JobManager's idea of a TaskManager's size need not be the TaskManager's own.
  const { memoryConfiguration: memory, totalResource } = taskManager ?? {}
  const options: Options = {}
  for (const { key, value } of given.toSorted((a, b) => (a.key < b.key ? -1 : 1))) {
    if (NOT_CLONED.test(key) || (memory && key.startsWith('taskmanager.memory.'))) continue
    options[key] = DIRECTORY_KEYS.includes(key) ? harmless(value) : value
  }
  for (const [field, keys] of Object.entries(MEMORY_KEYS))
    for (const key of memory ? keys : []) options[`taskmanager.memory.${key}`] = memory?.[field]
  options['taskmanager.cpu.cores'] = totalResource?.cpuCores ?? options['taskmanager.cpu.cores']
  return cleaned(options)
}

function restartOptions(description = ''): Options {
  const [, type, names = []] = RESTART_STRATEGIES.find(([words]) => words.test(description)) ?? []
  const amounts = [
    ...description.matchAll(/PT(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?|\d+(?:[.,]\d+)?(?: ms)?/g),
  ]
  const values = amounts.map(([text, hours = 0, minutes = 0, seconds = 0]) =>
    text.startsWith('PT')
      ? `${Math.round(((+hours * 60 + +minutes) * 60 + +seconds) * 1000)} ms`
      : text.replace(',', '.'),
  )
  return {
    'restart-strategy.type': type,
    ...Object.fromEntries(names.map((name, n) => [`restart-strategy.${type}.${name}`, values[n]])),
  }
}

function checkpointOptions(config: CheckpointConfigAnswer, latestPath = ''): Options {
  const { enabled, delete_on_cancellation: deletes } = config.externalization
  const inFiles = config.checkpoint_storage?.startsWith('FileSystem')
  const directory = /^(.+?)(\/[0-9a-f]{32})?\/chk-\d+$/.exec(latestPath)?.[1]
  const options: Options = {
    // Without periodic checkpoints it is Java's largest long.
    interval: Number.isSafeInteger(config.interval) ? `${config.interval} ms` : undefined,
    mode: config.mode.toUpperCase(),
    timeout: `${Math.min(config.timeout, Number.MAX_SAFE_INTEGER)} ms`,
    'min-pause': `${config.min_pause} ms`,
    'max-concurrent-checkpoints': config.max_concurrent,
    'tolerable-failed-checkpoints': config.tolerable_failed_checkpoints,
    'externalized-checkpoint-retention': enabled
      ? `${deletes ? 'DELETE' : 'RETAIN'}_ON_CANCELLATION`
      : undefined,
    'unaligned.enabled': config.unaligned_checkpoints || undefined,
    // The real job has passed Flink's check of its edges, in whatever way.
    'unaligned.forced': config.unaligned_checkpoints || undefined,
    'aligned-checkpoint-timeout': config.aligned_checkpoint_timeout || undefined,
    'checkpoints-after-tasks-finish': config.checkpoints_after_tasks_finish,
    dir: inFiles ? harmless(directory ?? 'checkpoints') : undefined,
  }
  return {
    ...Object.fromEntries(
      Object.entries(options).map(([name, value]) => [`execution.checkpointing.${name}`, value]),
    ),
    'state.backend.type': BACKENDS.find((name) =>
      config.state_backend?.toLowerCase().includes(name),
    ),
    'state.changelog.enabled': config.state_changelog_enabled || undefined,
  }
}

export function jobOptions(facts: {
  readonly job: JobAnswer
  readonly execution: ExecutionConfigAnswer
  readonly checkpoints: CheckpointConfigAnswer | undefined
  readonly latestPath: string | undefined
}): Configuration {
  const { job, execution, checkpoints, latestPath } = facts
  const parameters = Object.entries(execution['user-config'] ?? {})
  const positive = (value = 0): number | undefined => (value > 0 ? value : undefined)
  return cleaned({
    // These are all that the job runs with: it must not take the cluster's interval as well.
    'sim.job.option-levels': 'flink',
    'parallelism.default': positive(execution['job-parallelism']),
    'pipeline.max-parallelism': positive(job.maxParallelism),
    'pipeline.object-reuse': execution['object-reuse-mode'] || undefined,
    ...restartOptions(execution['restart-strategy']),
    ...(checkpoints && checkpointOptions(checkpoints, latestPath)),
    ...Object.fromEntries(parameters.map(([k, v]) => [`pipeline.global-job-parameters.${k}`, v])),
  })
}
