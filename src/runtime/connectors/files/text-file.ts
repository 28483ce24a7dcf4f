import { isUtf8 } from 'node:buffer'
import { closeSync, openSync, readSync } from 'node:fs'
import { UnrecoverableError } from '../../unrecoverable.js'
import { attempting } from './file-errors.js'

export const BLOCK_BYTES = 64 * 2 ** 10
export const MAX_ROW_BYTES = 256 * 2 ** 20
export const LINE_BREAK = /\r\n?|\n/

const BYTE_ORDER_MARKS = { efbbbf: 'utf-8', fffe: 'utf-16le', feff: 'utf-16be' }
const NOT_TEXT = {
  '1f8b08': 'it is compressed with gzip. Unpack it first',
  '504b0304': 'it is a zip archive or a spreadsheet. Unpack it, or save it as text',
  fffe0000: 'it is UTF-32. Save it as UTF-8',
  '0000feff': 'it is UTF-32. Save it as UTF-8',
}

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

function countLineBreaks(text: string): number {
  return text.split(LINE_BREAK).length - 1
}

function startOf<T>(hex: string, table: Readonly<Record<string, T>>): [string, T] | undefined {
  return Object.entries(table).find(([prefix]) => hex.startsWith(prefix))
}

/** An open file of text, which is read by byte offset in blocks of whole rows. */
export class TextFile {
  readonly path: string
  /** Of the text, after any byte order mark. */
  readonly start: number
  readonly unitBytes: 1 | 2
  readonly #encoding: string
  readonly #descriptor: number

  /** @param encoding What to assume of a file that does not show its own. */
  constructor(path: string, encoding: string | undefined) {
    this.path = path
    this.#descriptor = attempting('read', path, () => openSync(path, 'r'))
    try {
      const head = Buffer.alloc(4)
      const hex = head.toString('hex', 0, readSync(this.#descriptor, head, 0, head.length, 0))
      const refusal = startOf(hex, NOT_TEXT)?.[1]
      if (refusal) throw new UnrecoverableError(`Cannot read ${path}: ${refusal}.`)
      const [mark = '', marked] = startOf(hex, BYTE_ORDER_MARKS) ?? []
      // Without a mark, UTF-16 shows itself in the zero half of a first ASCII character.
      const zeroAt = hex.length >= 4 && !hex.startsWith('0000') ? head.indexOf(0) : -1
      this.#encoding = marked ?? encoding ?? ['utf-16be', 'utf-16le'][zeroAt] ?? 'utf-8'
      this.start = mark.length / 2
      this.unitBytes = this.#encoding.startsWith('utf-16') ? 2 : 1
    } catch (error) {
      this.close()
      throw error
    }
  }

  close(): void {
    closeSync(this.#descriptor)
  }

  /** The bytes from `from` up to `to`, which is the end of a row or of the file. */
  *blocks(from: number, to: number, cut: RowCutter, blockBytes = BLOCK_BYTES): Generator<Block> {
    for (let offset = from, size = blockBytes; offset < to; ) {
      const bytes = this.#read(offset, Math.min(size, to - offset))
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
    if (this.#encoding === 'utf-8' && isUtf8(block.bytes)) return block.bytes.toString()
    const decode = (fatal: boolean): string => {
      const decoder = new TextDecoder(this.#encoding, { fatal, ignoreBOM: true })
      // Given all at once, some releases of Node take windows-1252 for ISO 8859-1.
      return decoder.decode(block.bytes, { stream: true }) + decoder.decode()
    }
    try {
      return decode(true)
    } catch {
      const text = decode(false)
      throw this.fault(
        block,
        text.slice(0, Math.max(0, text.indexOf('\ufffd'))),
        `it is not ${this.#encoding.toUpperCase()} text. Save the file as UTF-8, or name its encoding, as in { encoding: 'windows-1252' }`,
      )
    }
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

  #read(offset: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length)
    for (let filled = 0; filled < length; ) {
      const count = readSync(this.#descriptor, bytes, filled, length - filled, offset + filled)
      if (count === 0) {
        throw new UnrecoverableError(
          `Cannot read ${this.path}: it has become shorter since the job began to read it.`,
        )
      }
      filled += count
    }
    return bytes
  }
}
