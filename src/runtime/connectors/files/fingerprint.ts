import { createHash } from 'node:crypto'
import { setImmediate as nextTurn } from 'node:timers/promises'
import type { TextFile } from './text-file.js'

const STEP_BYTES = 2 ** 20

/** A file as a job found it. Snapshots store it. */
export interface Fingerprint {
  readonly size: number
  /** Of the first `size` bytes, so that a file to which rows were added is still recognized. */
  readonly sha256: string
  /** Of when the digest last matched. While it is the same, the file need not be read for that. */
  stamp: string
}

/** Work that pauses now and then, so that a large file does not hold the thread. */
export type Steps<Result> = Generator<void, Result>

export async function complete<Result>(steps: Steps<Result>): Promise<Result> {
  for (let step = steps.next(); ; step = steps.next()) {
    if (step.done) return step.value
    await nextTurn()
  }
}

function* digest(file: TextFile, size: number): Steps<string> {
  const hash = createHash('sha256')
  for (let offset = 0; offset < size; offset += STEP_BYTES) {
    if (offset > 0) yield
    hash.update(file.read(offset, Math.min(STEP_BYTES, size - offset)))
  }
  return hash.digest('base64')
}

export function* fingerprintOf(file: TextFile): Steps<Fingerprint> {
  const { size, stamp } = file.stat()
  return { size, stamp, sha256: yield* digest(file, size) }
}

/** Whether the file still starts with all that it had. */
export function* matches(file: TextFile, known: Fingerprint): Steps<boolean> {
  const { size, stamp } = file.stat()
  if (stamp === known.stamp) return true
  if (size < known.size || (yield* digest(file, known.size)) !== known.sha256) return false
  known.stamp = stamp
  return true
}
