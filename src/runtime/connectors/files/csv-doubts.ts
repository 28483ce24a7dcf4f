// A CSV file does not say which row is its header. These rules do not guess it either: they only
// notice when the first row looks unlike one, so that the user is asked.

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

/** The second row could be the header, and something speaks against the first. */
export function looksLikeTitle(first: Row, [second, ...below]: readonly Row[]): boolean {
  const named = second?.every(
    (field, column) => kindOf(field) === 'text' || (column === 0 && field === ''),
  )
  if (!second || !named || second.length < 2 || new Set(second).size < second.length) return false
  const spaced = (row: Row): boolean => row.slice(1).some((field) => field.startsWith(' '))
  const lowerCase = (row: Row): boolean => row.every((field) => /^[a-z_]+$/.test(field))
  return (
    valueColumns(below).length > 0 ||
    first.some((field) => isValue(kindOf(field))) ||
    (spaced(first) && !spaced(second) && !below.every(spaced)) ||
    (lowerCase(second) &&
      below.length > 0 &&
      /\p{Lu}/u.test(first.join()) &&
      !below.some(lowerCase))
  )
}
