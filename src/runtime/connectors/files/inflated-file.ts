import { randomUUID } from 'node:crypto'
import { closeSync, createReadStream, openSync, unlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createGunzip } from 'node:zlib'
import { UnrecoverableError } from '../../unrecoverable.js'

export const GZIP_MAGIC = Buffer.from([0x1f, 0x8b, 0x08])
/** Real text packs about ten to one. Beyond both limits, a small file would fill the disk. */
const ANY_RATIO_BYTES = 512 * 2 ** 20
const MAX_RATIO = 200

/**
 * Gzip cannot be read by offset, so its text goes into a temporary file, whose descriptor is
 * returned. That has no name, and so is gone once it is closed or the process is killed.
 */
export async function inflate(path: string, signal: AbortSignal | undefined): Promise<number> {
  const name = join(tmpdir(), `flinklet-${randomUUID()}`)
  let copy: number | undefined
  try {
    copy = openSync(name, 'wx+', 0o600)
    unlinkSync(name)
    for await (const text of gunzipped(path)) {
      signal?.throwIfAborted()
      writeFileSync(copy, text)
    }
    return copy
  } catch (error) {
    if (copy !== undefined) closeSync(copy)
    throw explained(path, name, error as NodeJS.ErrnoException)
  }
}

async function* gunzipped(path: string): AsyncGenerator<Buffer> {
  const packed = createReadStream(path)
  const gunzip = createGunzip({ chunkSize: 2 ** 18 })
  try {
    let size = 0
    for await (const text of packed.on('error', (error) => gunzip.destroy(error)).pipe(gunzip)) {
      size += text.length
      if (size > Math.max(ANY_RATIO_BYTES, MAX_RATIO * packed.bytesRead)) throw tooLarge(path)
      yield text
    }
  } finally {
    packed.destroy()
  }
  // Zlib takes a zero byte for padding, and passes over all that follows it.
  for await (const rest of createReadStream(path, { start: gunzip.bytesWritten })) {
    if ((rest as Buffer).some((byte) => byte !== 0)) throw damaged(path, 'data follows its end')
  }
}

function tooLarge(path: string): UnrecoverableError {
  return new UnrecoverableError(
    `Cannot read ${path}: it unpacks to more than ${ANY_RATIO_BYTES / 2 ** 20} MB, and to more than ${MAX_RATIO} times its size. If that is right, unpack it first.`,
  )
}

function damaged(path: string, how: string): UnrecoverableError {
  return new UnrecoverableError(
    `Cannot read ${path}: its gzip data is cut short or damaged (${how}).`,
  )
}

function explained(path: string, copy: string, error: NodeJS.ErrnoException): Error {
  if (String(error.code).startsWith('Z_')) return damaged(path, error.message)
  if (error.syscall !== 'write' && error.path !== copy) return error
  return new UnrecoverableError(
    `Cannot read ${path}: it cannot be unpacked in ${tmpdir()} (${error.code}). Set TMPDIR to a folder with room for its text.`,
  )
}
