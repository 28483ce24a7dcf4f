import {
  boolean,
  type Configuration,
  duration,
  integer,
  oneOf,
  option,
  text,
} from '../core/configuration.js'
import { InvalidInputError } from '../core/errors.js'
import type { CheckpointSettings } from './checkpoint-stats.js'

const PREFIX = 'execution.checkpointing'
const INTERVAL = option(`${PREFIX}.interval`, duration, undefined)
const TIMEOUT = option(`${PREFIX}.timeout`, duration, 600_000)
const MIN_PAUSE = option(`${PREFIX}.min-pause`, duration, 0)
const MAX_CONCURRENT = option(`${PREFIX}.max-concurrent-checkpoints`, integer(1), 1)
const TOLERABLE_FAILURES = option(`${PREFIX}.tolerable-failed-checkpoints`, integer(0), 0)
const MODE = option(`${PREFIX}.mode`, oneOf('EXACTLY_ONCE', 'AT_LEAST_ONCE'), 'EXACTLY_ONCE')
const UNALIGNED = option(`${PREFIX}.unaligned.enabled`, boolean, false)
const ALIGNED_TIMEOUT = option(`${PREFIX}.aligned-checkpoint-timeout`, duration, 0)
const AFTER_TASKS_FINISH = option(`${PREFIX}.checkpoints-after-tasks-finish`, boolean, true)
const RETENTION_POLICIES = {
  NO_EXTERNALIZED_CHECKPOINTS: 'NEVER_RETAIN_AFTER_TERMINATION',
  DELETE_ON_CANCELLATION: 'RETAIN_ON_FAILURE',
  RETAIN_ON_CANCELLATION: 'RETAIN_ON_CANCELLATION',
} as const
const RETENTION = option(
  `${PREFIX}.externalized-checkpoint-retention`,
  oneOf('NO_EXTERNALIZED_CHECKPOINTS', 'DELETE_ON_CANCELLATION', 'RETAIN_ON_CANCELLATION'),
  'NO_EXTERNALIZED_CHECKPOINTS',
)
const NUM_RETAINED = option(`${PREFIX}.num-retained`, integer(), 1)
const HISTORY_SIZE = option('web.checkpoints.history', integer(0), 10)

export const CHECKPOINT_DIRECTORY = option(`${PREFIX}.dir`, text, undefined)
export const CHECKPOINT_STORAGE = option(`${PREFIX}.storage`, text, undefined)
export const CREATE_SUBDIR = option(`${PREFIX}.create-subdir`, boolean, true)
export const SAVEPOINT_DIRECTORY = option(`${PREFIX}.savepoint-dir`, text, undefined)

const MINIMAL_CHECKPOINT_TIME_MS = 10
/** Flink writes "off" as 2^63-1, which no double holds exactly. */
const NEVER_MS = 2 ** 62

function atLeastMinimal(what: 'interval' | 'timeout', valueMs: number): number {
  if (valueMs >= MINIMAL_CHECKPOINT_TIME_MS) return valueMs
  throw new InvalidInputError(
    `Checkpoint ${what} must be larger than or equal to ${MINIMAL_CHECKPOINT_TIME_MS} ms, but '${PREFIX}.${what}' is ${valueMs} ms.`,
  )
}

/** Throws `InvalidInputError` for what Flink's `CheckpointConfig` refuses. */
export function checkpointSettings(configuration: Configuration): CheckpointSettings {
  const interval = INTERVAL.get(configuration)
  const periodic = interval !== undefined && interval > 0 && interval < NEVER_MS
  const exactlyOnce = MODE.get(configuration) === 'EXACTLY_ONCE' && periodic
  const unaligned = UNALIGNED.get(configuration) && exactlyOnce
  const maxConcurrent = MAX_CONCURRENT.get(configuration)
  if (unaligned && maxConcurrent > 1)
    throw new InvalidInputError(
      `maxConcurrentCheckpoints can't be > 1 if UnalignedCheckpoints enabled, but '${MAX_CONCURRENT.key}' is ${maxConcurrent}.`,
    )
  return {
    intervalMs: periodic ? atLeastMinimal('interval', interval) : undefined,
    timeoutMs: atLeastMinimal('timeout', TIMEOUT.get(configuration)),
    minPauseMs: MIN_PAUSE.get(configuration),
    maxConcurrent,
    tolerableFailures: TOLERABLE_FAILURES.get(configuration),
    exactlyOnce,
    unaligned,
    alignedTimeoutMs: ALIGNED_TIMEOUT.get(configuration),
    afterTasksFinish: AFTER_TASKS_FINISH.get(configuration),
    retention: RETENTION_POLICIES[RETENTION.get(configuration)],
    // Flink warns of a lower value and goes on with 1.
    numRetained: Math.max(1, NUM_RETAINED.get(configuration)),
    historySize: HISTORY_SIZE.get(configuration),
    checkpointDirectory: CHECKPOINT_DIRECTORY.get(configuration) || undefined,
    savepointDirectory: SAVEPOINT_DIRECTORY.get(configuration) || undefined,
  }
}
