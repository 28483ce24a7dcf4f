/** Only then can a number be one that a double cannot hold. */
const LARGE_NUMBER = /(?:^|[\s,:[-])\d{16}|\d[eE]\+?\d{3}/
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g
const WHOLE = /^(-?\d+)(?:\.0+)?$/

export class NumberOutOfRange extends Error {}

function quotedIfUnsafe(token: string): string {
  if (token.startsWith('"') || Number.isSafeInteger(Number(token))) return token
  const digits = WHOLE.exec(token)?.[1]
  if (digits !== undefined) return `"${digits}"`
  if (Number.isFinite(Number(token))) return token
  throw new NumberOutOfRange(`${token.slice(0, 40)} is too large for a number. Write it in quotes`)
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
 * As `JSON.parse`, but a whole number beyond 2^53 is a bigint with all its digits. Node 20 does not
 * show a reviver the digits, so such a text is parsed a second time with them in quotes.
 */
export function parseExactly(json: string): unknown {
  const value: unknown = JSON.parse(json)
  if (!LARGE_NUMBER.test(json)) return value
  const quoted = json.replace(STRING_OR_NUMBER, quotedIfUnsafe)
  return quoted === json ? value : withBigints(value, JSON.parse(quoted))
}
