// Jobs that were restored from one another's snapshots form a line, whose checkpoint ids only rise.
// Their parts' names say so. A restore then sees what any of them has committed past its snapshot.
import { createHash } from 'node:crypto'
import type { PartName } from './part-files.js'

const ID_LENGTH = 8

/** By job. Its committers learn the line from their state, and its writers have no state. */
const lines = new Map<string, string>()

/** The first job of a line marks no part, and its run names the line. */
export const lineOf = ({ line, run }: PartName): string => line ?? run.slice(0, ID_LENGTH)

export const jobMark = (job: string): string =>
  createHash('sha256').update(job).digest('hex').slice(0, ID_LENGTH)

export function joinLine(job: string, restored: PartName): void {
  if (!lines.has(job)) lines.set(job, lineOf(restored))
}

/** The end of the names of the job's parts. */
export function lineSuffix(job: string): string {
  const line = lines.get(job)
  return line === undefined ? '' : `_${line}_${jobMark(job)}`
}
