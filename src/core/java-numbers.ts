/** Java's `Double.toString`. */
export function javaDouble(value: number): string {
  if (!Number.isFinite(value)) return String(value)
  const size = Math.abs(value)
  const plain = size === 0 || (size >= 1e-3 && size < 1e7)
  const [digits = '', exponent] = (plain ? String(value) : value.toExponential()).split('e')
  return (digits.includes('.') ? digits : `${digits}.0`) + (plain ? '' : `E${Number(exponent)}`)
}

/** A Java `long` stops at its limits, which as watermarks mean "none yet" and "the end". */
export function javaLong(value: number): string {
  if (value >= 2 ** 63) return '9223372036854775807'
  return value <= -(2 ** 63) ? '-9223372036854775808' : BigInt(Math.trunc(value)).toString()
}
