import { someText, wholeNumber } from '../core/arguments.js'
import type { Configuration } from '../core/configuration.js'
import { InvalidInputError } from '../core/errors.js'

export type RuntimeExecutionMode = 'STREAMING' | 'BATCH' | 'AUTOMATIC'

export interface CheckpointingOptions {
  /** Allows an iterative job, as Flink 1.20 asks. */
  readonly force?: boolean
  readonly directory?: string
  readonly timeoutMs?: number
  readonly minPauseMs?: number
  readonly tolerableFailures?: number
  readonly retainOnCancellation?: boolean
}

/** What is left out has Flink's default. */
export type RestartStrategy =
  | { readonly type: 'none' }
  | { readonly type: 'fixed-delay'; readonly attempts?: number; readonly delayMs?: number }
  | {
      readonly type: 'failure-rate'
      readonly maxFailuresPerInterval?: number
      readonly intervalMs?: number
      readonly delayMs?: number
    }
  | {
      readonly type: 'exponential-delay'
      readonly initialBackoffMs?: number
      readonly maxBackoffMs?: number
      readonly backoffMultiplier?: number
      readonly resetBackoffThresholdMs?: number
      readonly jitterFactor?: number
      readonly attemptsBeforeResetBackoff?: number
    }

const RESTART_KEYS: Readonly<Record<RestartStrategy['type'], Configuration>> = {
  none: {},
  'fixed-delay': { attempts: 'attempts', delayMs: 'delay' },
  'failure-rate': {
    maxFailuresPerInterval: 'max-failures-per-interval',
    intervalMs: 'failure-rate-interval',
    delayMs: 'delay',
  },
  'exponential-delay': {
    initialBackoffMs: 'initial-backoff',
    maxBackoffMs: 'max-backoff',
    backoffMultiplier: 'backoff-multiplier',
    resetBackoffThresholdMs: 'reset-backoff-threshold',
    jitterFactor: 'jitter-factor',
    attemptsBeforeResetBackoff: 'attempts-before-reset-backoff',
  },
}

const CHECKPOINTING_KEYS: Configuration = {
  force: 'force',
  directory: 'dir',
  timeoutMs: 'timeout',
  minPauseMs: 'min-pause',
  tolerableFailures: 'tolerable-failed-checkpoints',
}

export function checkpointingConfiguration(
  intervalMs: number,
  { retainOnCancellation, ...options }: CheckpointingOptions,
): Configuration {
  wholeNumber('The checkpoint interval in milliseconds', intervalMs, 10)
  return {
    'execution.checkpointing.interval': `${intervalMs} ms`,
    ...asOptions('execution.checkpointing', CHECKPOINTING_KEYS, options),
    ...(retainOnCancellation && {
      'execution.checkpointing.externalized-checkpoint-retention': 'RETAIN_ON_CANCELLATION',
    }),
  }
}

export function restartConfiguration({ type, ...options }: RestartStrategy): Configuration {
  if (!Object.hasOwn(RESTART_KEYS, someText("The restart strategy's type", type))) {
    const types = Object.keys(RESTART_KEYS).join(', ')
    throw new InvalidInputError(`The restart strategy's type must be one of ${types}.`)
  }
  return {
    'restart-strategy.type': type,
    ...asOptions(`restart-strategy.${type}`, RESTART_KEYS[type], options),
  }
}

function asOptions(prefix: string, keys: Configuration, options: object): Configuration {
  const given = Object.entries(options).filter(([, value]) => value !== undefined)
  return Object.fromEntries(
    given.map(([name, value]) => {
      if (!Object.hasOwn(keys, name)) {
        throw new InvalidInputError(`${prefix} has no setting called ${name}.`)
      }
      const text = name.endsWith('Ms') ? `${wholeNumber(name, value, 0)} ms` : String(value)
      return [`${prefix}.${keys[name]}`, text]
    }),
  )
}
