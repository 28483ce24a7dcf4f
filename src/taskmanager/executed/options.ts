import { duration, option } from '../../core/configuration.js'

export { SIM_OPTIONS } from '../../runtime/options.js'

/**
 * How long tasks may ignore a cancellation before their process is killed; 0 waits for ever. Flink
 * waits three minutes because there the kill takes other jobs' tasks with it.
 */
export const CANCELLATION_TIMEOUT = option('task.cancellation.timeout', duration, 3000)
