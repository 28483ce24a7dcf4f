import { setProperty, Tag, typedArrayOf, viewOf } from './format.js'

/** V8 copies a slice up to this length. A longer one would keep its whole window alive. */
const COPIED_TEXT = 12
const WINDOW_BYTES = 4096
/** By their tags. */
const CONSTANTS = [undefined, null, false, true] as const

export function decodeValue(bytes: Uint8Array): unknown {
  return new Decoder(bytes).value()
}

const endsTooEarly = (): Error => new Error('The encoded value is damaged: it ends too early.')

/** Reads one value after another. */
export class Decoder {
  readonly #buffer: Buffer
  readonly #view: DataView
  #position = 0
  #window = ''
  #windowStart = 0

  constructor(bytes: Uint8Array) {
    this.#buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength)
    this.#view = viewOf(bytes)
  }

  get ended(): boolean {
    return this.#position >= this.#buffer.length
  }

  /** What has not been read. */
  rest(): Uint8Array {
    return this.#buffer.subarray(this.#position)
  }

  /** Short enough for V8 to inline, which reads pairs of small numbers a tenth faster. */
  value(): unknown {
    const tag = this.#byte()
    if (tag === Tag.int32) return this.#view.getInt32(this.#skip(4), true)
    return tag <= Tag.true ? CONSTANTS[tag] : this.#content(tag)
  }

  #content(tag: number): unknown {
    switch (tag) {
      case Tag.ascii:
        return this.#ascii()
      case Tag.array:
        return this.#items()
      case Tag.object:
        return this.#properties({})
      case Tag.float64:
        return this.#view.getFloat64(this.#skip(8), true)
      case Tag.bigint:
        return BigInt(this.value() as string)
      case Tag.utf16:
        return this.#buffer.toString('utf16le', this.#skip(2 * this.count()), this.#position)
      case Tag.dictionary:
        return this.#properties(Object.create(null))
      case Tag.map:
        return this.#entries()
      case Tag.set:
        return new Set(this.#items())
      case Tag.date:
        return new Date(this.#view.getFloat64(this.#skip(8), true))
      case Tag.typedArray: {
        const index = this.#byte()
        return typedArrayOf(index, this.#buffer.subarray(this.#skip(this.count()), this.#position))
      }
      default:
        throw new Error(`The encoded value is damaged: byte ${this.#position - 1} is no known tag.`)
    }
  }

  /** Cutting short texts from a longer one, and not asking Node for each, reads state 1.4 times as fast. */
  #ascii(): string {
    const start = this.#skip(this.count())
    const end = this.#position
    if (end - start > COPIED_TEXT) return this.#buffer.toString('latin1', start, end)
    if (end > this.#windowStart + this.#window.length) {
      this.#window = this.#buffer.toString('latin1', start, start + WINDOW_BYTES)
      this.#windowStart = start
    }
    return this.#window.slice(start - this.#windowStart, end - this.#windowStart)
  }

  #items(): unknown[] {
    const count = this.count()
    if (count > this.#buffer.length - this.#position) throw endsTooEarly()
    // Pushing would leave room for sixteen more in each pair.
    const items = new Array<unknown>(count)
    for (let index = 0; index < count; index++) items[index] = this.value()
    return items
  }

  #properties(target: object): object {
    for (let left = this.count(); left > 0; left--)
      setProperty(target, this.value() as string, this.value())
    return target
  }

  #entries(): Map<unknown, unknown> {
    const entries = new Map<unknown, unknown>()
    for (let left = this.count(); left > 0; left--) entries.set(this.value(), this.value())
    return entries
  }

  /** A small number without a tag. */
  count(): number {
    let count = 0
    for (let scale = 1, byte = 128; byte > 127; scale *= 128) {
      byte = this.#byte()
      count += (byte & 127) * scale
    }
    return count
  }

  #byte(): number {
    const byte = this.#buffer[this.#position++]
    if (byte === undefined) throw endsTooEarly()
    return byte
  }

  /** Returns where the skipped bytes start. */
  #skip(bytes: number): number {
    const start = this.#position
    this.#position += bytes
    if (this.#position <= this.#buffer.length) return start
    throw endsTooEarly()
  }
}
