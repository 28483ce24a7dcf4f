import { InvalidInputError } from './errors.js'

/** Parses `text` from `start` on. An error names `subject`, and the line and column at fault. */
export function parseJsonText(text: string, subject: string, start = 0): unknown {
  const json = text.slice(start)
  try {
    return JSON.parse(json)
  } catch (error) {
    const { problem, offset } = syntaxFault(json, (error as Error).message)
    throw new InvalidInputError(
      `${subject} is not valid JSON: ${problem} at ${lineAndColumn(text, start + offset)}.`,
    )
  }
}

const UTF_8 = new TextDecoder('utf-8', { fatal: true })

/** No other encoding is guessed: a uid read wrongly would quietly give another id. */
export function decodeJsonText(bytes: Uint8Array, subject: string, format = 'JSON'): string {
  try {
    // UTF-16 can pass for UTF-8 that is full of NUL.
    if (!bytes.includes(0)) return UTF_8.decode(bytes)
  } catch {}
  const text = new TextDecoder().decode(bytes)
  const place = lineAndColumn(text, text.search(/[\0\ufffd]/))
  throw new InvalidInputError(
    `${subject} is not valid ${format}: it is not UTF-8 text at ${place}. Save it as UTF-8.`,
  )
}

function syntaxFault(json: string, message: string): { problem: string; offset: number } {
  const [, problem, position] = /^([^"]*?)(?: in JSON)? at position (\d+)/.exec(message) ?? []
  if (problem && position) {
    return { problem: problem.charAt(0).toLowerCase() + problem.slice(1), offset: Number(position) }
  }
  const offset = message.startsWith('Unexpected end') ? json.length : misplacedToken(json)
  const found = /^\w{1,20}|^./su.exec(json.slice(offset, offset + 20))?.[0]
  return { problem: `unexpected ${found === undefined ? 'end' : JSON.stringify(found)}`, offset }
}

/** V8 gives no position when it wants a value and finds none. All before that place is valid. */
function misplacedToken(json: string): number {
  const token = /[ \t\r\n]+|"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*|true|false|null|[{}[\],:]/y
  let previous = ':'
  let offset = 0
  for (let match = token.exec(json); match; match = token.exec(json)) {
    const first = match[0].charAt(0)
    if (':,['.includes(previous) && ':,]}'.includes(first) && previous + first !== '[]') break
    if (first.trim()) previous = first
    offset = token.lastIndex
  }
  return offset
}

function lineAndColumn(text: string, offset: number): string {
  let line = 1
  let lineStart = 0
  for (let end = text.indexOf('\n'); end >= 0 && end < offset; end = text.indexOf('\n', end + 1)) {
    line++
    lineStart = end + 1
  }
  return `line ${line}, column ${offset - lineStart + 1} (position ${offset})`
}
