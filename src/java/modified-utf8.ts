// Java's modified UTF-8 encodes each UTF-16 unit alone, and NUL in two bytes. No codec of Node's does.

export function encodeModifiedUtf8(text: string): Buffer {
  const bytes = Buffer.allocUnsafe(text.length * 3)
  let size = 0
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index)
    if (unit > 0 && unit < 0x80) {
      bytes[size++] = unit
      continue
    }
    if (unit < 0x800) {
      bytes[size++] = 0xc0 | (unit >> 6)
    } else {
      bytes[size++] = 0xe0 | (unit >> 12)
      bytes[size++] = 0x80 | ((unit >> 6) & 0x3f)
    }
    bytes[size++] = 0x80 | (unit & 0x3f)
  }
  return bytes.subarray(0, size)
}

/** Undefined if the bytes are malformed. */
export function decodeModifiedUtf8(source: Buffer, start: number, end: number): string | undefined {
  const latin1 = source.toString('latin1', start, end)
  // Nearly all text is ASCII, and a graph is then read in three quarters of the time.
  if (!/[\x80-\xff]/.test(latin1)) return latin1
  const bytes = source.subarray(start, end)
  const units = Buffer.allocUnsafe(bytes.length * 2)
  let size = 0
  for (let index = 0; index < bytes.length; ) {
    let unit = bytes[index++] ?? 0
    if (unit >= 0x80) {
      if (unit < 0xc0 || unit >= 0xf0) return undefined
      let following = unit < 0xe0 ? 1 : 2
      unit &= following === 1 ? 0x1f : 0x0f
      for (; following > 0; following--) {
        const next = bytes[index++] ?? 0
        if ((next & 0xc0) !== 0x80) return undefined
        unit = (unit << 6) | (next & 0x3f)
      }
    }
    size = units.writeUInt16LE(unit, size)
  }
  return units.toString('utf16le', 0, size)
}
