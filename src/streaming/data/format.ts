/**
 * Version 1 of the encoding of plain data. A value is one tag byte and then its content; counts and
 * lengths are base-128 varints, and numbers are little-endian. Tags may be added but never changed.
 */
export const Tag = {
  undefined: 0,
  null: 1,
  false: 2,
  true: 3,
  int32: 4,
  float64: 5,
  /** As a string of decimal digits. */
  bigint: 6,
  ascii: 7,
  /** UTF-8 could not hold a lone surrogate. */
  utf16: 8,
  array: 9,
  object: 10,
  /** An object without a prototype. */
  dictionary: 11,
  map: 12,
  set: 13,
  date: 14,
  /** The index in `TYPED_ARRAYS`, then the bytes. */
  typedArray: 15,
} as const

const TYPED_ARRAYS = [
  Uint8Array,
  Int8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
  Buffer,
] as const

const TYPED_ARRAY_INDEXES = new Map<unknown, number>(
  TYPED_ARRAYS.map((type, index) => [type.prototype, index]),
)

/** Undefined for anything else, a subclass included. */
export function typedArrayIndex(value: object): number | undefined {
  return TYPED_ARRAY_INDEXES.get(Object.getPrototypeOf(value))
}

/** A typed array of its own over a copy of the bytes. */
export function typedArrayOf(index: number, bytes: Uint8Array): ArrayBufferView {
  const { buffer } = new Uint8Array(bytes)
  const type = TYPED_ARRAYS[index]
  if (!type) throw new Error(`Unknown kind of typed array: ${index}`)
  return type === Buffer
    ? Buffer.from(buffer)
    : new (type as new (buffer: ArrayBuffer) => ArrayBufferView)(buffer)
}

export function bytesOf(view: ArrayBufferView): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength)
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength)
}

const LONG_TEXT = 32
const NOT_ASCII = /[\u0080-\uffff]/

export function isAscii(text: string): boolean {
  if (text.length > LONG_TEXT) return !NOT_ASCII.test(text)
  for (let index = 0; index < text.length; index++) if (text.charCodeAt(index) > 127) return false
  return true
}

export function isInt32(value: number): boolean {
  return (value | 0) === value && (value !== 0 || 1 / value > 0)
}

/** Assignment would take `__proto__` for the prototype. */
export function setProperty(target: object, name: string | number, value: unknown): void {
  if (name !== '__proto__') (target as Record<string, unknown>)[name] = value
  else {
    const property = { value, writable: true, enumerable: true, configurable: true }
    Object.defineProperty(target, name, property)
  }
}
