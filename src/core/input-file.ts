import { readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { InvalidInputError } from './errors.js'

/** A graph is read in memory, so this is also the most that a small gzipped file can claim. */
export const MAX_GRAPH_BYTES = 256 * 2 ** 20

/** Runs `read`, whose failure is the fault of the file that a user has named. */
export function reading<T>(name: string, read: () => T): T {
  try {
    return read()
  } catch (error) {
    throw new InvalidInputError(`Cannot read ${name}: ${reasonOf(error as NodeJS.ErrnoException)}.`)
  }
}

export function readInputFile(path: string): Buffer {
  return reading(path, () => readFileSync(path))
}

/** For use in `reading`. */
export function unpacked(bytes: Buffer): Buffer {
  const gzipped = bytes[0] === 0x1f && bytes[1] === 0x8b
  return gzipped ? gunzipSync(bytes, { maxOutputLength: MAX_GRAPH_BYTES }) : bytes
}

function reasonOf({ code = '', message }: NodeJS.ErrnoException): string {
  if (code === 'ENOENT') return 'there is no such file'
  if (code === 'EISDIR') return 'it is a folder'
  if (code === 'EACCES') return 'permission denied'
  if (code === 'ERR_BUFFER_TOO_LARGE')
    return `it unpacks to more than ${MAX_GRAPH_BYTES / 2 ** 20} MB`
  return code.startsWith('Z_') ? `its gzip data is damaged (${message})` : message
}
