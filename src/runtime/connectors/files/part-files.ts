import { createHash } from 'node:crypto'
import { runLater, sync, unlessMissing } from '../../../core/io.js'
import type { FileSinkOptions } from '../../../streaming/file-connectors.js'
import type { SinkContext } from '../../../streaming/sink.js'

export const PART_VERSION = 1

/** A whole file under its hidden name. Checkpoints store it. */
export interface PendingPart {
  readonly version: number
  /** Its own, as a job may be restored with another folder. */
  readonly directory: string
  readonly name: string
  /** The job that wrote it. */
  readonly job?: string
  /** There is no file. It only tells a restore whose output the snapshot continues. */
  readonly empty?: true
}

export interface PartName {
  /** One sink of one job. */
  readonly run: string
  readonly subtask: number
  /** The checkpoint that its records follow. */
  readonly follows: number
  /** Both only if its job was restored from another's snapshot. */
  readonly line?: string
  readonly mark?: string
}

const PART_NAME = /^part-\w+-(\w+)-(\d+)-(\d+)-[^\W_]+(?:_([^\W_]+)_(\w+))?\.jsonl$/

/** Reads `part-<time>-<run>-<subtask>-<follows>-<random>[_<line>_<mark>].jsonl`. */
export function parsePartName(name: string): PartName | undefined {
  const [, run, subtask, follows, line, mark] = PART_NAME.exec(name) ?? []
  if (run === undefined) return undefined
  return { run, subtask: Number(subtask), follows: Number(follows), line, mark }
}

export const hidden = (name: string): string => `.${name}.inprogress`

export function jobOf({ runId }: FileSinkOptions, { jobId }: Pick<SinkContext, 'jobId'>): string {
  return `${runId} ${jobId}`
}

export function runOf(options: FileSinkOptions, context: SinkContext): string {
  const identity = `${jobOf(options, context)} ${context.operatorId}`
  return createHash('sha256').update(identity).digest('hex').slice(0, 16)
}

/** Makes new names durable. A folder that is gone is for the commit to report. */
export function syncFolder(directory: string): Promise<void> {
  return runLater(unlessMissing(sync({ folders: [directory] })))
}
