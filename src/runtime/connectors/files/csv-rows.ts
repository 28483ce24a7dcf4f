import { parse } from 'csv-parse/sync'
import type { RowCutter } from './text-file.js'

/** What may stand between two fields. Of two that start alike, the longer comes first. */
export type Delimiters = readonly string[]

interface RawRow {
  /** Indexes into the text. The row's line break is within them. */
  readonly start: number
  readonly end: number
  /** Whether it ends in a line break that cannot go on. */
  readonly complete: boolean
  readonly fault: string | undefined
}

/** The index after the quote that closes the one at `opening`, or -1. */
function afterClosingQuote(text: string, opening: number): number {
  let at = text.indexOf('"', opening + 1)
  while (at >= 0 && text[at + 1] === '"') at = text.indexOf('"', at + 2)
  return at < 0 ? -1 : at + 1
}

/**
 * Finds the rows, which the parser cannot do by offset. A quote opens a field only at its start, so
 * `5" nails` is plain text. Text after a closing quote is a fault: it is how a quote that was left
 * open shows, and passing over it would join two rows.
 */
export function* rawRows(text: string, delimiters: Delimiters): Generator<RawRow> {
  const special = /"|\r\n?|\n/g
  let start = 0
  let fault: string | undefined
  for (let match = special.exec(text); match; match = special.exec(text)) {
    const { index } = match
    if (match[0] !== '"') {
      const end = special.lastIndex
      yield { start, end, complete: match[0] !== '\r' || end < text.length, fault }
      start = end
      fault = undefined
    } else if (index === start || delimiters.some((each) => text.endsWith(each, index))) {
      const after = afterClosingQuote(text, index)
      if (after < 0) {
        fault = 'a quote is not closed'
        break
      }
      if (!'\r\n'.includes(text.charAt(after)) && !delimiters.includes(text.charAt(after))) {
        fault = 'a quote is not closed, or one inside a quoted field is not doubled'
      }
      special.lastIndex = after
    }
  }
  if (start < text.length) yield { start, end: text.length, complete: false, fault }
}

export function wholeRows(delimiters: Delimiters): RowCutter {
  return (units) => {
    let length = 0
    for (const { end, complete } of rawRows(units, delimiters)) if (complete) length = end
    return length
  }
}

/** A spreadsheet saves an empty row as delimiters alone. */
export function isBlank(row: string, delimiters: Delimiters): boolean {
  for (const character of row) {
    if (character.trim() !== '' && !delimiters.includes(character)) return false
  }
  return true
}

function withoutLineBreak(row: string): string {
  if (row.endsWith('\r\n')) return row.slice(0, -2)
  return row.endsWith('\n') || row.endsWith('\r') ? row.slice(0, -1) : row
}

/** The fields of rows that have no fault and are not blank. */
export function fieldsOf(rows: readonly string[], delimiters: Delimiters): string[][] {
  const [delimiter = ',', another] = delimiters
  // Splitting a row takes about 0.4 times as long as parsing it.
  const isSimple = (row: string): boolean => another === undefined && !row.includes('"')
  const bare = rows.map(withoutLineBreak)
  const parsed = parse(bare.filter((row) => !isSimple(row)).join('\n'), {
    delimiter: [...delimiters],
    record_delimiter: '\n',
    relax_quotes: true,
    relax_column_count: true,
  })
  let next = 0
  return bare.map((row) => (isSimple(row) ? row.split(delimiter) : (parsed[next++] ?? [])))
}
