import { integer, option, text } from '../core/configuration.js'

/** How many requests the journal keeps. 0 turns it off. */
export const JOURNAL_SIZE = option('sim.journal.size', integer(0, 100_000), 1000)

/** Stands for `s3://` and the other mapped paths. Clusters may share it. */
export const FILES_DIR = option('sim.files.dir', text, undefined)

export const SIM_OPTIONS = [JOURNAL_SIZE, FILES_DIR]
