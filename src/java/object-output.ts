import { encodeModifiedUtf8 } from './modified-utf8.js'
import { SC, STREAM_HEADER, TC } from './protocol.js'

export interface ClassLayout {
  readonly name: string
  /** `serialVersionUID` in hex. */
  readonly uid: string
  /** Names and JVM types, in Java's order: primitives first, then by name. */
  readonly fields?: readonly (readonly [name: string, type: string])[]
  readonly hasWriteMethod?: boolean
  readonly superclass?: ClassLayout
}

const BYTE_ARRAY: ClassLayout = { name: '[B', uid: 'acf317f8060854e0' }
const MAX_SHORT_STRING = 0xffff

/** Writes one Java serialization stream. It repeats itself rather than use back references. */
export class ObjectOutput {
  readonly #chunks: Buffer[] = []

  constructor() {
    this.#reserve(4).writeUInt32BE(STREAM_HEADER)
  }

  /** The values of its fields must follow, those of the topmost class first. */
  beginObject(layout: ClassLayout): void {
    this.#code(TC.OBJECT)
    this.#classDescriptor(layout)
  }

  /** Ends the data of a class that has a `writeObject` method. */
  endBlock(): void {
    this.#code(TC.ENDBLOCKDATA)
  }

  null(): void {
    this.#code(TC.NULL)
  }

  string(text: string | undefined): void {
    if (text === undefined) {
      this.null()
      return
    }
    const bytes = encodeModifiedUtf8(text)
    if (bytes.length > MAX_SHORT_STRING) {
      this.#code(TC.LONGSTRING)
      this.long(BigInt(bytes.length))
    } else {
      this.#code(TC.STRING)
      this.#reserve(2).writeUInt16BE(bytes.length)
    }
    this.#chunks.push(bytes)
  }

  byteArray(bytes: Buffer): void {
    this.#code(TC.ARRAY)
    this.#classDescriptor(BYTE_ARRAY)
    this.int(bytes.length)
    this.#chunks.push(bytes)
  }

  int(value: number): void {
    this.#reserve(4).writeInt32BE(value)
  }

  /** An int that a `writeObject` method writes after the fields. */
  intBlock(value: number): void {
    this.#code(TC.BLOCKDATA)
    this.#code(4)
    this.int(value)
  }

  long(value: bigint): void {
    this.#reserve(8).writeBigInt64BE(BigInt.asIntN(64, value))
  }

  double(value: number): void {
    this.#reserve(8).writeDoubleBE(value)
  }

  toBuffer(): Buffer {
    return Buffer.concat(this.#chunks)
  }

  #classDescriptor(layout: ClassLayout): void {
    const { name, uid, fields = [], hasWriteMethod, superclass } = layout
    this.#code(TC.CLASSDESC)
    this.#utf(name)
    this.#chunks.push(Buffer.from(uid, 'hex'))
    this.#code(SC.SERIALIZABLE | (hasWriteMethod ? SC.WRITE_METHOD : 0))
    this.#reserve(2).writeUInt16BE(fields.length)
    for (const [field, type] of fields) {
      this.#code(type.charCodeAt(0))
      this.#utf(field)
      if (type.length > 1) this.string(type)
    }
    this.endBlock()
    if (superclass) this.#classDescriptor(superclass)
    else this.null()
  }

  #utf(text: string): void {
    const bytes = encodeModifiedUtf8(text)
    this.#reserve(2).writeUInt16BE(bytes.length)
    this.#chunks.push(bytes)
  }

  #code(code: number): void {
    this.#reserve(1).writeUInt8(code)
  }

  #reserve(size: number): Buffer {
    const chunk = Buffer.allocUnsafe(size)
    this.#chunks.push(chunk)
    return chunk
  }
}
