// A CSV file does not say which row is its header. These rules do not guess it either: they only
// notice when the first row looks unlike one, so that the user is asked.
import { isColumnName } from './column-words.js'

const MAX_TITLE_ROWS = 3

type Row = readonly string[]
type Kind = 'blank' | 'year' | 'number' | 'date' | 'text'

const KINDS: readonly (readonly [Kind, RegExp])[] = [
  ['blank', /^(|-+|\?|n\/?a|nan|null|nil|none|unknown|tbd)$/i],
  ['year', /^(19|20)\d\d$/],
  ['date', /^(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d\d?:\d\d)(?!\d)/],
  ['number', /^[-+(\p{Sc}\s]*[.,]?\d[\d.,'\s]*(e[-+]?\d+)?[%)\p{Sc}\s]*$/iu],
]

function kindOf(field = ''): Kind {
  return KINDS.find(([, pattern]) => pattern.test(field.trim()))?.[0] ?? 'text'
}

/** What all its values are. A column without any is `blank`. */
function kindOfColumn(rows: readonly Row[], column: number): Kind {
  const kinds = new Set(rows.map((row) => kindOf(row[column])))
  kinds.delete('blank')
  if (kinds.has('number')) kinds.delete('year')
  const [only = 'blank', another] = kinds
  return another ? 'text' : only
}

const isValue = (kind: Kind): boolean => kind !== 'text' && kind !== 'blank'

/** The columns of numbers or dates. */
function valueColumns(rows: readonly Row[]): { column: number; kind: Kind }[] {
  const columns = (rows[0] ?? []).map((_, column) => ({ column, kind: kindOfColumn(rows, column) }))
  return columns.filter(({ kind }) => isValue(kind))
}

/** Wherever the rows below have numbers or dates, it has one too. A year may name a column. */
export function looksLikeRecord(first: Row, below: readonly Row[]): boolean {
  const columns = valueColumns(below)
  if (columns.length === 0 || first.some((field) => field.trim() === '')) return false
  return columns.every(({ column, kind }) => kindOf(first[column]) === kind)
}

/** Whether each field is a name of its own. R and pandas leave the first one empty. */
function couldBeHeader(row: Row, kinds: readonly Kind[]): boolean {
  const named = row.every(
    (field, column) => kinds.includes(kindOf(field)) || (column === 0 && field === ''),
  )
  return named && row.length > 1 && new Set(row).size === row.length
}

const columnNamesIn = (row: Row): number => row.filter(isColumnName).length
const isSpaced = (row: Row): boolean => row.slice(1).some((field) => field.startsWith(' '))
const isLowerCase = (row: Row): boolean => row.every((field) => /^[a-z_]+$/.test(field))

/** Whether `row` has more of the words of a header than `first`, and enough to ask. */
function hasBetterNames(row: Row, first: Row, second: Row): boolean {
  if (!couldBeHeader(row, ['text', 'year'])) return false
  const names = columnNamesIn(row)
  const isProse = first.some((field) => /\S\s+\S/.test(field)) || isSpaced(first)
  return (
    names > columnNamesIn(first) &&
    (names === row.length || (isProse && row === second && 2 * names >= row.length))
  )
}

/** A row below could be the header, and something speaks against the first. */
export function looksLikeTitle(first: Row, rows: readonly Row[]): boolean {
  const [second, ...below] = rows
  if (!second) return false
  if (rows.slice(0, MAX_TITLE_ROWS).some((row) => hasBetterNames(row, first, second))) return true
  if (!couldBeHeader(second, ['text'])) return false
  if (valueColumns(below).length > 0) return true
  // Spacing and letter case say less than the words do.
  if (first.every(isColumnName) && columnNamesIn(second) === 0) return false
  return (
    first.some((field) => isValue(kindOf(field))) ||
    (isSpaced(first) && !isSpaced(second) && !below.every(isSpaced)) ||
    (isLowerCase(second) &&
      below.length > 0 &&
      /\p{Lu}/u.test(first.join()) &&
      !below.some(isLowerCase))
  )
}
