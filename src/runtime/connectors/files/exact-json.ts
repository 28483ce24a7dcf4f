/** Without it, a large number is a short float such as 6.02e23, which a double holds. */
const LONG_NUMBER = /\d(?:[\d.]{15}|[eE]\+?\d{3})/
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g
const NUMBER = /^(-?\d+)(?:\.(\d+))?(?:e(.+))?$/i

export class NumberOutOfRange extends Error {}

const significantDigits = (text: string): string | undefined =>
  /[1-9](?:\d*[1-9])?/.exec(text.replace(/\.|e.*/gi, ''))?.[0]

/**
 * Whether the token is how a double is printed. In the range of 64-bit ids only the shortest form
 * counts, so that no two ids become one number. Beyond it, C's 17 digits do too.
 */
function isPrintedDouble(token: string, value: number): boolean {
  const forms = [value.toExponential(), value.toExponential(16)]
  const found = forms.map(significantDigits).indexOf(significantDigits(token))
  return found === 0 || (found === 1 && Math.abs(value) > 2 ** 64)
}

function quotedIfUnsafe(token: string): string {
  if (token.startsWith('"')) return token
  const value = Number(token)
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return token
  const [, whole, fraction = '', exponent = 0] = NUMBER.exec(token) ?? []
  const digits = whole + fraction
  const unwritten = Number(exponent) - fraction.length
  const point = digits.length + unwritten
  if (unwritten <= 0 && !/[1-9]/.test(digits.slice(point))) return `"${digits.slice(0, point)}"`
  if (!Number.isFinite(value))
    throw new NumberOutOfRange(
      `${token.slice(0, 40)} is too large for a number. Write it in quotes`,
    )
  return unwritten < 0 || isPrintedDouble(token, value) ? token : `"${digits.padEnd(point, '0')}"`
}

/** Whether a number in it may have been rounded. JSON nests deeper than calls can. */
function hasLargeNumber(parsed: unknown): boolean {
  for (const left = [parsed]; left.length > 0; ) {
    const value = left.pop()
    if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) return true
    if (Array.isArray(value)) for (const item of value) left.push(item)
    else if (typeof value === 'object')
      for (const name in value) left.push((value as Record<string, unknown>)[name])
  }
  return false
}

/** A number that is text in `quoted` becomes a bigint. */
function withBigints(value: unknown, quoted: unknown): unknown {
  if (typeof value === 'number' && typeof quoted === 'string') return BigInt(quoted)
  if (typeof value !== 'object' || value === null) return value
  const [target, twin] = [value, quoted] as [Record<string, unknown>, Record<string, unknown>]
  for (const name of Object.keys(target)) target[name] = withBigints(target[name], twin[name])
  return value
}

/**
 * As `JSON.parse`, but a whole number beyond 2^53 is a bigint with all its digits, unless it is a
 * float such as 6.02e23. Node 20 does not show a reviver the digits, so such a text is parsed a
 * second time with them in quotes.
 */
export function parseExactly(json: string): unknown {
  const value: unknown = JSON.parse(json)
  if (!hasLargeNumber(value) || !LONG_NUMBER.test(json)) return value
  const quoted = json.replace(STRING_OR_NUMBER, quotedIfUnsafe)
  return quoted === json ? value : withBigints(value, JSON.parse(quoted))
}
