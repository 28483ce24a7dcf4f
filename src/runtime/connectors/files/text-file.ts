import { closeSync, fstatSync, openSync, readSync } from 'node:fs'
import { UnrecoverableError } from '../../unrecoverable.js'
import { START_OVER } from '../resumable.js'
import { attempting } from './file-errors.js'
import { GZIP_MAGIC, inflate } from './inflated-file.js'

export const BLOCK_BYTES = 64 * 2 ** 10
const MAX_ROW_BYTES = 256 * 2 ** 20
export const LINE_BREAK = /\r\n?|\n/

/** NUL, and what the wrong encoding makes of a byte order mark. */
const NOT_TEXT = /[\0\ufffe]|^\xef\xbb\xbf/

/** Whole rows, and where in the file they start. */
export interface Block {
  readonly offset: number
  readonly bytes: Buffer
}

/** How many code units at the start of `units` are whole rows. More text may follow them. */
export type RowCutter = (units: string) => number

/** A carriage return at the very end may be the first half of a line break. */
export const wholeLines: RowCutter = (units) =>
  1 + Math.max(units.lastIndexOf('\n'), units.slice(0, -1).lastIndexOf('\r'))

/** V8 keeps a whole block alive for a piece of its text, so one key in state could cost 64 KB. */
export function detached<Texts>(texts: Texts): Texts {
  return structuredClone(texts)
}

/** Drops the byte order marks of files that were appended to another. */
export function withoutMarks(rows: string): string {
  return rows.includes('\ufeff') ? rows.replace(/^\ufeff/gm, '') : rows
}

function countLineBreaks(text: string): number {
  return text.split(LINE_BREAK).length - 1
}

/** Undefined if the bytes are not text in that encoding. */
function textOf(bytes: Buffer, encoding: string): string | undefined {
  const decoder = new TextDecoder(encoding, { fatal: true, ignoreBOM: true })
  try {
    // Without `stream`, some releases of Node take windows-1252 for ISO 8859-1.
    const text = decoder.decode(bytes, { stream: true }) + decoder.decode()
    return NOT_TEXT.test(text) ? undefined : text
  } catch {
    return undefined
  }
}

/** An open file of text, which is read by byte offset in blocks of whole rows. */
export class TextFile {
  readonly path: string
  readonly unitBytes: 1 | 2
  readonly #encoding: string
  #descriptor: number
  /** Of the gzip file, once its text has taken its place. */
  #packedStamp: string | undefined

  constructor(path: string, encoding = 'utf-8') {
    this.path = path
    this.unitBytes = encoding.startsWith('utf-16') ? 2 : 1
    this.#encoding = encoding
    this.#descriptor = attempting('read', path, () => openSync(path, 'r'))
  }

  get gzipped(): boolean {
    const { length } = GZIP_MAGIC
    if (this.#packedStamp !== undefined) return true
    return this.stat().size >= length && this.read(0, length).equals(GZIP_MAGIC)
  }

  /** From now on, all offsets and sizes are those of the gzip file's text. */
  async inflate(signal?: AbortSignal): Promise<void> {
    const before = this.stat().stamp
    const text = await inflate(this.path, signal)
    this.#packedStamp = `${before};${this.stat().stamp}`
    this.close()
    this.#descriptor = text
  }

  /** Of the text, after any byte order mark. */
  get start(): number {
    const length = this.unitBytes === 1 ? 3 : 2
    const marked =
      this.stat().size >= length && textOf(this.read(0, length), this.#encoding) === '\ufeff'
    return marked ? length : 0
  }

  close(): void {
    closeSync(this.#descriptor)
  }

  /** The stamp changes with every write to the file. */
  stat(): { size: number; stamp: string } {
    const { size, ino, mtimeNs, ctimeNs } = fstatSync(this.#descriptor, { bigint: true })
    return { size: Number(size), stamp: this.#packedStamp ?? [size, ino, mtimeNs, ctimeNs].join() }
  }

  /** The bytes from `from` up to `to`, which is the end of a row or of the file. */
  *blocks(from: number, to: number, cut: RowCutter, blockBytes = BLOCK_BYTES): Generator<Block> {
    for (let offset = from, size = blockBytes; offset < to; ) {
      const bytes = this.read(offset, Math.min(size, to - offset))
      const last = offset + bytes.length === to
      const length = last ? bytes.length : cut(this.units(bytes)) * this.unitBytes
      if (length > 0) {
        yield { offset, bytes: bytes.subarray(0, length) }
        offset += length
        size = blockBytes
      } else if (size < MAX_ROW_BYTES) size = Math.min(2 * size, MAX_ROW_BYTES)
      else {
        const reason = `the row is longer than ${MAX_ROW_BYTES / 2 ** 20} MB`
        throw this.fault({ offset, bytes }, '', reason)
      }
    }
  }

  /** One character for each code unit, so that an index is an offset. Only ASCII is itself. */
  units(bytes: Buffer): string {
    if (this.unitBytes === 1) return bytes.toString('latin1')
    const even = bytes.subarray(0, bytes.length & ~1)
    return (this.#encoding === 'utf-16be' ? Buffer.from(even).swap16() : even).toString('utf16le')
  }

  decode(block: Block): string {
    const text = textOf(block.bytes, this.#encoding)
    if (text !== undefined) return text
    const units = this.units(block.bytes)
    const faulty = [...units.matchAll(/[^\r\n]+/g)].find(({ 0: line, index }) => {
      const [from, to] = [index * this.unitBytes, (index + line.length) * this.unitBytes]
      return textOf(block.bytes.subarray(from, to), this.#encoding) === undefined
    })
    throw this.fault(
      block,
      units.slice(0, faulty?.index),
      `it is not ${this.#encoding.toUpperCase()} text, or holds NUL. Name the file's encoding, as in { encoding: 'utf-16le' } or { encoding: 'windows-1252' }. A spreadsheet, or a file compressed other than with gzip, must be saved as text first`,
    )
  }

  /**
   * Lines are counted only now, as a subtask that starts in the middle cannot know them.
   * @param before The block's text up to the fault.
   */
  fault(block: Block, before: string, reason: string, cause?: unknown): UnrecoverableError {
    let line = 1 + countLineBreaks(before)
    for (const { bytes } of this.blocks(this.start, block.offset, wholeLines)) {
      line += countLineBreaks(this.units(bytes))
    }
    const message = `Cannot read ${this.path}, line ${line}: ${reason.replace(/\.$/, '')}.`
    const error = new UnrecoverableError(message)
    // Clients show the root cause, which must be the one with the line. The frames are the user's.
    const frames = cause instanceof Error && /(\n\s+at .*)+$/.exec(cause.stack ?? '')?.[0]
    if (frames) error.stack = `${error.name}: ${message}${frames}`
    return error
  }

  read(offset: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length)
    for (let filled = 0; filled < length; ) {
      const count = readSync(this.#descriptor, bytes, filled, length - filled, offset + filled)
      if (count === 0) {
        throw new UnrecoverableError(
          `Cannot read ${this.path}: it has become shorter since the job began to read it. Put it back as it was. ${START_OVER}`,
        )
      }
      filled += count
    }
    return bytes
  }
}
