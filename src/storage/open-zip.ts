import { close, createReadStream, fstatSync, openSync, read, readSync } from 'node:fs'
import type { Readable } from 'node:stream'
import { fromRandomAccessReaderPromise, RandomAccessReader, type ZipFile } from 'yauzl'

const BLOCK_BYTES = 256 * 2 ** 10
const END_SIGNATURE = Buffer.from('PK\x05\x06')
const END_BYTES = 22
const MAX_COMMENT_BYTES = 0xffff
const ZIP64_LOCATOR = 0x07064b50
const ZIP64_LOCATOR_BYTES = 20

/** Where the archive lies in its file. Java allows a launch script before it and padding after it. */
function archiveRange(descriptor: number): { start: number; size: number } {
  const { size } = fstatSync(descriptor)
  const tail = Buffer.alloc(Math.min(size, ZIP64_LOCATOR_BYTES + END_BYTES + MAX_COMMENT_BYTES))
  const tailStart = size - tail.length
  readSync(descriptor, tail, 0, tail.length, tailStart)
  const at = tail.length < END_BYTES ? -1 : tail.lastIndexOf(END_SIGNATURE, -END_BYTES)
  if (at < 0) return { start: 0, size }
  const isZip64 =
    at >= ZIP64_LOCATOR_BYTES && tail.readUInt32LE(at - ZIP64_LOCATOR_BYTES) === ZIP64_LOCATOR
  const indexEnd = tail.readUInt32LE(at + 12) + tail.readUInt32LE(at + 16)
  const start = isZip64 ? 0 : Math.max(0, tailStart + at - indexEnd)
  const end = Math.min(size, tailStart + at + END_BYTES + tail.readUInt16LE(at + 20))
  return { start, size: end - start }
}

/** yauzl reads twice for each entry of the index. In blocks, 36,000 take a tenth of the time. */
class BlockReader extends RandomAccessReader {
  readonly #path: string
  readonly #descriptor: number
  /** Of the archive in the file. */
  start = 0
  #block = Buffer.alloc(0)
  #blockStart = 0

  constructor(path: string, descriptor: number) {
    super()
    this.#path = path
    this.#descriptor = descriptor
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return createReadStream(this.#path, { start: this.start + start, end: this.start + end - 1 })
  }

  override read(
    target: Buffer,
    offset: number,
    length: number,
    position: number,
    done: (error: Error | null, bytesRead?: number) => void,
  ): void {
    const from = position - this.#blockStart
    if (from >= 0 && from + length <= this.#block.length) {
      process.nextTick(done, null, this.#block.copy(target, offset, from, from + length))
      return
    }
    const block = Buffer.allocUnsafe(Math.max(length, BLOCK_BYTES))
    read(this.#descriptor, block, 0, block.length, this.start + position, (error, bytesRead) => {
      if (error) return done(error)
      this.#block = block.subarray(0, bytesRead)
      this.#blockStart = position
      done(null, this.#block.copy(target, offset, 0, length))
    })
  }

  override close(done: (error: Error | null) => void): void {
    close(this.#descriptor, done)
  }
}

/** The caller closes it. Names stay bytes: decoding would refuse some that Java takes. */
export async function openZip(path: string): Promise<ZipFile> {
  const descriptor = openSync(path, 'r')
  const reader = new BlockReader(path, descriptor)
  try {
    const options = { autoClose: false, decodeStrings: false }
    const { start, size } = archiveRange(descriptor)
    reader.start = start
    return await fromRandomAccessReaderPromise(reader, size, options)
  } catch (error) {
    reader.close(() => {})
    throw error
  }
}
