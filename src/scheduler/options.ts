import {
  type ConfigOption,
  type Configuration,
  duration,
  integer,
  oneOf,
  option,
} from '../core/configuration.js'
import { InvalidInputError } from '../core/errors.js'
import type { JobType } from '../graph/plan.js'
import { SLOT_REQUEST_TIMEOUT } from '../taskmanager/resource-manager.js'

const SCHEDULER = option(
  'jobmanager.scheduler',
  oneOf('Default', 'Ng', 'Adaptive', 'AdaptiveBatch'),
  'Default',
)
const SCHEDULER_MODE = option('scheduler-mode', oneOf('REACTIVE'), undefined)
const FAILOVER = option('jobmanager.execution.failover-strategy', oneOf('region', 'full'), 'region')
const SLOT_IDLE_TIMEOUT = option('slot.idle.timeout', duration, 50_000)
const ATTEMPTS_HISTORY_SIZE = option('jobmanager.execution.attempts-history-size', integer(0), 16)
const EXCEPTION_HISTORY_SIZE = option('web.exception-history-size', integer(0), 16)

const ADAPTIVE = 'jobmanager.adaptive-scheduler'
export const RESOURCE_WAIT = option(
  `${ADAPTIVE}.submission.resource-wait-timeout`,
  duration,
  300_000,
)
const SUBMISSION_STABILIZATION = option(
  `${ADAPTIVE}.submission.resource-stabilization-timeout`,
  duration,
  10_000,
)
const EXECUTING_STABILIZATION = option(
  `${ADAPTIVE}.executing.resource-stabilization-timeout`,
  duration,
  60_000,
)
const COOLDOWN = option(`${ADAPTIVE}.executing.cooldown-after-rescaling`, duration, 30_000)
const MAX_TRIGGER_DELAY = option(`${ADAPTIVE}.rescale-trigger.max-delay`, duration, undefined)
const MAX_CHECKPOINT_FAILURES = option(
  `${ADAPTIVE}.rescale-trigger.max-checkpoint-failures`,
  integer(1),
  2,
)
const MIN_INCREASE = option(`${ADAPTIVE}.min-parallelism-increase`, integer(1), 1)
const MAX_SCALING_INTERVAL = option(`${ADAPTIVE}.scaling-interval.max`, duration, undefined)

export interface AdaptiveSettings {
  readonly reactive: boolean
  /** Infinite if the job waits for ever. */
  readonly resourceWaitMs: number
  readonly submissionStabilizationMs: number
  readonly cooldownMs: number
  /** These three are Flink 2.2's. */
  readonly executingStabilizationMs: number
  readonly maxTriggerDelayMs: number
  readonly maxCheckpointFailures: number
  /** These two are Flink 1.20's. */
  readonly minParallelismIncrease: number
  readonly maxScalingIntervalMs: number | undefined
}

export interface SchedulerSettings {
  readonly failoverStrategy: 'region' | 'full'
  readonly slotRequestTimeoutMs: number
  readonly slotIdleTimeoutMs: number
  readonly attemptsHistorySize: number
  readonly exceptionHistorySize: number
  /** Undefined under the default scheduler. */
  readonly adaptive: AdaptiveSettings | undefined
}

/** The adaptive scheduler takes only streaming jobs. */
export function isAdaptive(configuration: Configuration, jobType: JobType): boolean {
  const wanted = SCHEDULER.get(configuration) === 'Adaptive' || SCHEDULER_MODE.get(configuration)
  return Boolean(wanted) && jobType === 'STREAMING'
}

function adaptiveSettings(configuration: Configuration, intervalMs = 0): AdaptiveSettings {
  const reactive = SCHEDULER_MODE.get(configuration) === 'REACTIVE'
  const read = (timeout: ConfigOption<number>, reactiveDefault: number): number =>
    reactive && !timeout.isSet(configuration) ? reactiveDefault : timeout.get(configuration)
  const maxCheckpointFailures = MAX_CHECKPOINT_FAILURES.get(configuration)
  const cooldownMs = COOLDOWN.get(configuration)
  const maxScalingIntervalMs = MAX_SCALING_INTERVAL.get(configuration)
  if (maxScalingIntervalMs !== undefined && maxScalingIntervalMs <= cooldownMs)
    throw new InvalidInputError(
      `${MAX_SCALING_INTERVAL.key} must be greater than ${ADAPTIVE}.scaling-interval.min, which is ${cooldownMs} ms.`,
    )
  return {
    reactive,
    resourceWaitMs: read(RESOURCE_WAIT, Number.POSITIVE_INFINITY),
    submissionStabilizationMs: read(SUBMISSION_STABILIZATION, 0),
    executingStabilizationMs: EXECUTING_STABILIZATION.get(configuration),
    cooldownMs,
    maxTriggerDelayMs:
      MAX_TRIGGER_DELAY.get(configuration) ?? (maxCheckpointFailures + 1) * intervalMs,
    maxCheckpointFailures,
    minParallelismIncrease: MIN_INCREASE.get(configuration),
    maxScalingIntervalMs,
  }
}

export function schedulerSettings(
  configuration: Configuration,
  job: { readonly type: JobType; readonly checkpointIntervalMs: number | undefined },
): SchedulerSettings {
  return {
    failoverStrategy: FAILOVER.get(configuration),
    slotRequestTimeoutMs: SLOT_REQUEST_TIMEOUT.get(configuration),
    slotIdleTimeoutMs: SLOT_IDLE_TIMEOUT.get(configuration),
    attemptsHistorySize: ATTEMPTS_HISTORY_SIZE.get(configuration),
    exceptionHistorySize: EXCEPTION_HISTORY_SIZE.get(configuration),
    adaptive: isAdaptive(configuration, job.type)
      ? adaptiveSettings(configuration, job.checkpointIntervalMs)
      : undefined,
  }
}
