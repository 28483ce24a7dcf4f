import { memorySize, type OptionType, option } from '../core/configuration.js'

const MIN_PROCESS_MEMORY = 128 * 2 ** 20

const processMemory: OptionType<number> = {
  expected: `${memorySize.expected}, at least 128 mb`,
  parse(text) {
    const bytes = memorySize.parse(text)
    return bytes !== undefined && bytes >= MIN_PROCESS_MEMORY ? bytes : undefined
  },
}

/** All that a job's process may use. The default is that of a TaskManager in Flink's config.yaml. */
export const JOB_MEMORY = option('sim.job.memory', processMemory, 1728 * 2 ** 20)

/** Of `JOB_MEMORY`. The rest is for buffers, code and Node itself. */
export const HEAP_SHARE = 0.75

/** What a BATCH job may hold between its stages, in encoded bytes. */
export const BATCH_MEMORY = option('sim.job.batch-memory', memorySize, 2 ** 30)

export const SIM_OPTIONS = [JOB_MEMORY, BATCH_MEMORY]
