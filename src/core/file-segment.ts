import { hash } from 'node:crypto'
import { statSync } from 'node:fs'
import { FlinkError, throwable } from './errors.js'
import { call, type Io, isMissing, runNow, withFile } from './io.js'

/** Where some state lies. It is plain data, so that the process which needs the bytes reads them. */
export interface FileSegment {
  readonly path: string
  /** The file's name in messages, as Flink would print it. */
  readonly external: string
  readonly offset: number
  readonly length: number
  readonly sha256: string
}

/** The most that Node reads in one call. */
const MAX_READ_BYTES = 2 ** 31 - 1

/** Throws `FlinkError` if the file is missing or damaged. */
export function readSegment(segment: FileSegment): Uint8Array {
  const { offset, length } = segment
  function* read(descriptor: number, size: number): Io<Uint8Array> {
    requireSize(segment, size)
    const bytes = Buffer.alloc(length)
    for (let done = 0, got = 1; done < length && got > 0; done += got) {
      const wanted = Math.min(length - done, MAX_READ_BYTES)
      got = yield* call('read', descriptor, bytes, done, wanted, offset + done)
    }
    if (hash('sha256', bytes) !== segment.sha256) throw new Error('its checksum does not match')
    return bytes
  }
  return naming(segment, () => runNow(withFile(segment.path, read)))
}

/** Throws as `readSegment` does, for all that shows without reading the bytes. */
export function requireSegment(segment: Omit<FileSegment, 'sha256'>): void {
  naming(segment, () => requireSize(segment, statSync(segment.path).size))
}

function requireSize({ offset, length }: Omit<FileSegment, 'sha256'>, size: number): void {
  if (offset + length > size) throw new Error('it is cut short')
}

export function fileNotFound(external: string): FlinkError {
  const message = `${external} (No such file or directory)`
  return new FlinkError(throwable('java.io.FileNotFoundException', message))
}

function naming<T>({ external }: Pick<FileSegment, 'external'>, action: () => T): T {
  try {
    return action()
  } catch (error) {
    if (isMissing(error)) throw fileNotFound(external)
    const message = `Cannot read the state file ${external}: ${(error as Error).message}.`
    throw new FlinkError(throwable('java.io.IOException', message))
  }
}
