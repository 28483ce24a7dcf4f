import { javaDouble } from '../core/java-numbers.js'
import type { Random } from '../core/random.js'
import type { RestartStrategy } from './restart-strategy.js'

interface RestartDecision {
  /** False if the failure joins a restart that is already pending. */
  readonly isNewAttempt: boolean
  /** Undefined if the job must fail. */
  readonly backoffMs: number | undefined
}

export interface RestartBackoffTimeStrategy {
  notifyFailure(now: number): RestartDecision
  /** Flink's words, which end "Recovery is suppressed by". */
  describe(): string
}

type Of<Type> = Extract<RestartStrategy, { type: Type }>

const NO_RESTART: RestartBackoffTimeStrategy = {
  notifyFailure: () => ({ isNewAttempt: true, backoffMs: undefined }),
  describe: () => 'NoRestartBackoffTimeStrategy',
}

function fixedDelay(settings: Of<'fixed-delay'>): RestartBackoffTimeStrategy {
  const { maxNumberRestartAttempts, backoffTimeMS } = settings
  let attempts = 0
  return {
    notifyFailure: () => ({
      isNewAttempt: true,
      backoffMs: ++attempts <= maxNumberRestartAttempts ? backoffTimeMS : undefined,
    }),
    describe: () =>
      `FixedDelayRestartBackoffTimeStrategy(maxNumberRestartAttempts=${maxNumberRestartAttempts}, backoffTimeMS=${backoffTimeMS})`,
  }
}

function failureRate(settings: Of<'failure-rate'>): RestartBackoffTimeStrategy {
  const { failuresIntervalMS, backoffTimeMS, maxFailuresPerInterval } = settings
  const failures: number[] = []
  return {
    notifyFailure(now) {
      failures.push(now)
      while (now - (failures[0] ?? now) > failuresIntervalMS) failures.shift()
      const tooMany = failures.length > maxFailuresPerInterval
      return { isNewAttempt: true, backoffMs: tooMany ? undefined : backoffTimeMS }
    },
    // The doubled name and the open bracket are Flink's.
    describe: () =>
      `FailureRateRestartBackoffTimeStrategy(FailureRateRestartBackoffTimeStrategy(failuresIntervalMS=${failuresIntervalMS},backoffTimeMS=${backoffTimeMS},maxFailuresPerInterval=${maxFailuresPerInterval})`,
  }
}

function exponentialDelay(
  settings: Of<'exponential-delay'>,
  random: Random,
): RestartBackoffTimeStrategy {
  const { initialBackoffMS, maxBackoffMS, backoffMultiplier, jitterFactor } = settings
  let attempts = 0
  let nextRestart = Number.NEGATIVE_INFINITY
  const nextBackoffMs = (): number => {
    const plain = Math.min(Math.floor(initialBackoffMS * backoffMultiplier ** attempts), 2 ** 52)
    const jitter = Math.floor(plain * jitterFactor)
    const jittered = plain + random.between(-jitter, jitter)
    return Math.max(initialBackoffMS, Math.min(maxBackoffMS, jittered))
  }
  return {
    notifyFailure(now) {
      // Flink merges a failure at the very instant of the restart too. There no task can have
      // started by then; here it can, and would restart for ever with no time passing.
      const isNewAttempt = now >= nextRestart
      if (isNewAttempt) {
        if (now - nextRestart >= settings.resetBackoffThresholdMS) attempts = 0
        nextRestart = now + nextBackoffMs()
        attempts++
      }
      const mayRestart = attempts <= settings.attemptsBeforeResetBackoff
      return { isNewAttempt, backoffMs: mayRestart ? nextRestart - now : undefined }
    },
    describe: () =>
      `ExponentialDelayRestartBackoffTimeStrategy(initialBackoffMS=${initialBackoffMS}, maxBackoffMS=${maxBackoffMS}, backoffMultiplier=${javaDouble(backoffMultiplier)}, resetBackoffThresholdMS=${settings.resetBackoffThresholdMS}, jitterFactor=${javaDouble(jitterFactor)}, attemptsBeforeResetBackoff=${settings.attemptsBeforeResetBackoff}, currentRestartAttempt=${attempts}, nextRestartTimestamp=${nextRestart})`,
  }
}

export function createRestartBackoff(
  strategy: RestartStrategy,
  random: Random,
): RestartBackoffTimeStrategy {
  switch (strategy.type) {
    case 'none':
      return NO_RESTART
    case 'fixed-delay':
      return fixedDelay(strategy)
    case 'failure-rate':
      return failureRate(strategy)
    case 'exponential-delay':
      return exponentialDelay(strategy, random)
  }
}
