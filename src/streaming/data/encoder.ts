import { bytesOf, isAscii, isInt32, Tag, typedArrayIndex, viewOf } from './format.js'

const SHORT_TEXT = 24

/** Encodes what `copyRecord` or `copyState` has returned; it checks nothing itself. */
export function encodeValue(value: unknown): Uint8Array {
  const encoder = new Encoder()
  encoder.value(value)
  return encoder.finish()
}

/** Writes one value after another. */
export class Encoder {
  #buffer = Buffer.allocUnsafe(256)
  #view = viewOf(this.#buffer)
  #length = 0

  get length(): number {
    return this.#length
  }

  /** Starts over. The bytes are good until the next value. */
  drain(): Buffer {
    const bytes = this.#buffer.subarray(0, this.#length)
    this.#length = 0
    return bytes
  }

  /** Bytes with a buffer of their own, so that sending them sends nothing else. */
  finish(): Uint8Array {
    return new Uint8Array(this.#buffer.subarray(0, this.#length))
  }

  /** Short enough for V8 to inline, which writes pairs of small numbers a seventh faster. */
  value(value: unknown): void {
    if (typeof value === 'number' && isInt32(value)) this.#int32(value)
    else this.#other(value)
  }

  #int32(value: number): void {
    const at = this.#room(5)
    this.#view.setUint8(at, Tag.int32)
    this.#view.setInt32(at + 1, value, true)
  }

  #other(value: unknown): void {
    if (value === undefined) this.#tag(Tag.undefined)
    else if (value === null) this.#tag(Tag.null)
    else if (typeof value === 'string') this.#text(value)
    else if (Array.isArray(value)) {
      this.#counted(Tag.array, value.length)
      for (let index = 0; index < value.length; index++) this.value(value[index])
    } else if (typeof value === 'number') this.#double(Tag.float64, value)
    else if (typeof value === 'boolean') this.#tag(value ? Tag.true : Tag.false)
    else if (typeof value === 'bigint') {
      this.#tag(Tag.bigint)
      this.#text(String(value))
    } else this.#object(value)
  }

  /** For `forEach`: a loop over the entries takes 2.5 times as long on a first large map. */
  readonly #entry = (item: unknown, key: unknown): void => {
    this.value(key)
    this.value(item)
  }

  #object(value: object): void {
    const prototype = Object.getPrototypeOf(value)
    if (prototype === Object.prototype || prototype === null) {
      const names = Object.keys(value)
      this.#counted(prototype ? Tag.object : Tag.dictionary, names.length)
      for (let index = 0; index < names.length; index++) {
        const name = names[index] as string
        this.#text(name)
        this.value((value as Record<string, unknown>)[name])
      }
    } else if (value instanceof Map) {
      this.#counted(Tag.map, value.size)
      value.forEach(this.#entry)
    } else if (value instanceof Set) {
      this.#counted(Tag.set, value.size)
      for (const item of value) this.value(item)
    } else if (value instanceof Date) this.#double(Tag.date, value.getTime())
    else this.#typedArray(value as ArrayBufferView)
  }

  #typedArray(view: ArrayBufferView): void {
    const index = typedArrayIndex(view)
    if (index === undefined) throw new TypeError('Only plain data can be encoded.')
    this.#tag(Tag.typedArray)
    this.#counted(index, view.byteLength)
    this.#reserve(view.byteLength)
    this.#buffer.set(bytesOf(view), this.#length)
    this.#length += view.byteLength
  }

  #double(tag: number, value: number): void {
    const at = this.#room(9)
    this.#view.setUint8(at, tag)
    this.#view.setFloat64(at + 1, value, true)
  }

  #text(text: string): void {
    if (text.length < SHORT_TEXT && this.#shortAscii(text)) return
    const ascii = isAscii(text)
    this.#counted(ascii ? Tag.ascii : Tag.utf16, text.length)
    this.#reserve(2 * text.length)
    this.#length += this.#buffer.write(text, this.#length, ascii ? 'latin1' : 'utf16le')
  }

  /** False if the text is not ASCII. Without a call into Node, small rows take a third of the time. */
  #shortAscii(text: string): boolean {
    const { length } = text
    this.#reserve(2 + length)
    const buffer = this.#buffer
    const start = this.#length
    let bits = 0
    for (let index = 0; index < length; index++) {
      const unit = text.charCodeAt(index)
      bits |= unit
      buffer[start + 2 + index] = unit
    }
    if (bits > 127) return false
    buffer[start] = Tag.ascii
    buffer[start + 1] = length
    this.#length = start + 2 + length
    return true
  }

  #counted(tag: number, count: number): void {
    this.#tag(tag)
    this.count(count)
  }

  /** A small number without a tag. */
  count(count: number): void {
    this.#reserve(5)
    let rest = count
    for (; rest > 127; rest >>>= 7) this.#buffer[this.#length++] = (rest & 127) | 128
    this.#buffer[this.#length++] = rest
  }

  #tag(tag: number): void {
    this.#reserve(1)
    this.#buffer[this.#length++] = tag
  }

  /** Returns where the bytes go. */
  #room(bytes: number): number {
    this.#reserve(bytes)
    this.#length += bytes
    return this.#length - bytes
  }

  #reserve(bytes: number): void {
    if (this.#length + bytes > this.#buffer.length) this.#grow(bytes)
  }

  #grow(bytes: number): void {
    const larger = Buffer.allocUnsafe(Math.max(2 * this.#buffer.length, this.#length + bytes))
    this.#buffer.copy(larger, 0, 0, this.#length)
    this.#buffer = larger
    this.#view = viewOf(larger)
  }
}

/** The length of `encodeValue(value)`, without encoding it. */
export function encodedSize(value: unknown): number {
  if (typeof value === 'number') return isInt32(value) ? 5 : 9
  if (typeof value === 'string') return textSize(value)
  if (typeof value === 'object' && value !== null) return objectSize(value)
  return typeof value === 'bigint' ? 1 + textSize(String(value)) : 1
}

function countedSize(count: number): number {
  return count < 128 ? 2 : 1 + Math.ceil((32 - Math.clz32(count)) / 7)
}

function textSize(text: string): number {
  return countedSize(text.length) + (isAscii(text) ? text.length : 2 * text.length)
}

function objectSize(value: object): number {
  let size = 0
  let count = 0
  if (Array.isArray(value) || value instanceof Set) {
    for (const item of value) {
      size += encodedSize(item)
      count++
    }
  } else if (value instanceof Map) {
    for (const [key, item] of value) size += encodedSize(key) + encodedSize(item)
    count = value.size
  } else if (value instanceof Date) return 9
  else if (ArrayBuffer.isView(value)) return 1 + countedSize(value.byteLength) + value.byteLength
  else {
    for (const name in value) {
      size += textSize(name) + encodedSize((value as Record<string, unknown>)[name])
      count++
    }
  }
  return countedSize(count) + size
}
