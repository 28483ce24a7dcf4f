import { type ConfigOption, decimal, duration, oneOf, option } from '../core/configuration.js'
import { OPTION_LEVELS } from '../core/option-levels.js'
import { SIM_OPTIONS as RUNTIME_OPTIONS } from '../runtime/options.js'

/** `simulated` submits only the topology of a job that has code. */
export const JOB_MODE = option('sim.job.mode', oneOf('executed', 'simulated'), 'executed')

/** A simulated job's sources end this long after its first tasks start. */
export const JOB_DURATION = option('sim.job.duration', duration, undefined)

/**
 * How long tasks may ignore a cancellation before their process is killed; 0 waits for ever. Flink
 * waits three minutes because there the kill takes other jobs' tasks with it.
 */
export const CANCELLATION_TIMEOUT = option('task.cancellation.timeout', duration, 3000)

/** How many times faster than real time the clock runs. */
export const CLOCK_SPEED = option('sim.clock.speed', decimal(1, 10_000), 1)

export const LAGS = option('sim.lags', oneOf('none', 'flink'), 'none')

/** One of Flink's lags, in milliseconds: as set, else Flink's with `sim.lags=flink`, else 0 (off). */
function lag(key: string, flinkDefaultMs: number): ConfigOption<number> {
  const own = option(key, duration, undefined)
  return {
    ...own,
    get: (configuration) =>
      own.get(configuration) ?? (LAGS.get(configuration) === 'flink' ? flinkDefaultMs : 0),
  }
}

/** How long a job's details are served from a cache. */
export const JOB_DETAILS_LAG = lag('web.refresh-interval', 3000)
export const METRICS_LAG = lag('metrics.fetcher.update-interval', 10_000)
/** How long a dead TaskManager goes unnoticed. */
export const HEARTBEAT_LAG = lag('heartbeat.timeout', 50_000)
/** The span that `*PerSecond` counts are averaged over. Flink has no key for it. */
export const RATE_WINDOW = lag('sim.metrics.rate-window', 60_000)

export const LAG_OPTIONS = [JOB_DETAILS_LAG, METRICS_LAG, HEARTBEAT_LAG, RATE_WINDOW]

export const SIM_OPTIONS = [
  JOB_MODE,
  JOB_DURATION,
  OPTION_LEVELS,
  CLOCK_SPEED,
  LAGS,
  RATE_WINDOW,
  ...RUNTIME_OPTIONS,
]
