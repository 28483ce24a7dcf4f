import { InvalidInputError } from '../core/errors.js'
import { decodeModifiedUtf8 } from './modified-utf8.js'

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength)
}

/** Java's `DataInput` over a buffer. No length or count is believed before it is seen to fit. */
export class DataInput {
  readonly #bytes: Buffer
  readonly #view: DataView
  position = 0

  constructor(bytes: Uint8Array) {
    this.#bytes = asBuffer(bytes)
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength)
  }

  get remaining(): number {
    return this.#bytes.length - this.position
  }

  peekByte(): number {
    const value = this.#bytes[this.position]
    if (value === undefined) throw this.#truncated(1)
    return value
  }

  byte(): number {
    const value = this.peekByte()
    this.position++
    return value
  }

  short(): number {
    return this.#view.getInt16(this.#advance(2))
  }

  int(): number {
    return this.#view.getInt32(this.#advance(4))
  }

  long(): bigint {
    return this.#view.getBigInt64(this.#advance(8))
  }

  float(): number {
    return this.#view.getFloat32(this.#advance(4))
  }

  double(): number {
    return this.#view.getFloat64(this.#advance(8))
  }

  skip(size: number): void {
    this.#advance(size)
  }

  /** Moves to just after the next occurrence of a marker. */
  skipPast(marker: number): void {
    const pattern = Buffer.alloc(4)
    pattern.writeInt32BE(marker)
    const found = this.#bytes.indexOf(pattern, this.position)
    this.skip(4 + (found < 0 ? this.remaining : found - this.position))
  }

  /** A view, not a copy. */
  bytes(size = this.int()): Buffer {
    return this.#bytes.subarray(this.#advance(size), this.position)
  }

  utf(size = this.short() & 0xffff): string {
    const text = decodeModifiedUtf8(this.#bytes, this.#advance(size), this.position)
    if (text === undefined)
      throw this.corrupt('malformed input in a string', 'java.io.UTFDataFormatException')
    return text
  }

  /** The length of a list whose items take at least `itemSize` bytes each. */
  count(itemSize = 1, count = this.int()): number {
    this.#require(count * itemSize)
    return count
  }

  list<T>(readItem: () => T, count = this.int()): T[] {
    // Grown item by item, so that a false count claims no memory.
    const items: T[] = []
    for (let left = this.count(1, count); left > 0; left--) items.push(readItem())
    return items
  }

  corrupt(problem: string, className = 'java.io.StreamCorruptedException'): InvalidInputError {
    return new InvalidInputError(`${problem} (at byte ${this.position})`, className)
  }

  #require(size: number): void {
    if (size < 0) throw this.corrupt('A length is negative')
    if (size > this.remaining) throw this.#truncated(size)
  }

  #truncated(size: number): InvalidInputError {
    return new InvalidInputError(
      `The data is truncated or corrupt: ${size} bytes are needed at byte ${this.position}, but it ends at ${this.#bytes.length}.`,
      'java.io.EOFException',
    )
  }

  #advance(size: number): number {
    this.#require(size)
    this.position += size
    return this.position - size
  }
}
