import type { CsvOptions } from '../../../streaming/file-connectors.js'
import { isColumnName } from './column-words.js'
import { looksLikeRecord, looksLikeTitle } from './csv-doubts.js'
import { type Delimiters, fieldsOf, isBlank, rawRows, wholeRows } from './csv-rows.js'
import type { Block, TextFile } from './text-file.js'

const DELIMITERS = [',', ';', '\t', '|']
const SAMPLE_ROWS = 20
const TITLE_ADVICE = 'If a title comes before the header, set skipRows'
const COLUMNS_ADVICE = 'If the file has no header, name its columns with the option columns'
export const JOINED_ADVICE = 'Put the files that were joined into a folder, and read that'

export interface CsvLayout {
  readonly delimiters: Delimiters
  /** Null for a column that has no name, and so must be empty. */
  readonly columns: readonly (string | null)[]
  /** The rows above the first record, without line breaks. Files that were joined repeat them. */
  readonly top?: readonly string[]
}

interface TopRow extends Block {
  readonly text: string
}

const withSpace = (delimiter: string): Delimiters => [`${delimiter} `, delimiter]

/** The first rows that are not blank. */
function topRows(file: TextFile, size: number, delimiters: Delimiters, count: number): TopRow[] {
  const rows: TopRow[] = []
  for (const block of file.blocks(file.start, size, wholeRows(delimiters))) {
    for (const { start, end } of rawRows(file.units(block.bytes), delimiters)) {
      const bytes = block.bytes.subarray(start * file.unitBytes, end * file.unitBytes)
      const row = { offset: block.offset + start * file.unitBytes, bytes }
      const text = file.decode(row)
      if (!isBlank(text, delimiters) && rows.push({ ...row, text }) === count) return rows
    }
  }
  return rows
}

/** Undefined if the row cannot be read with that delimiter. */
function fieldsWith({ text }: TopRow, delimiter: string): string[] | undefined {
  const [row, another] = rawRows(text, withSpace(delimiter))
  return row?.fault || another ? undefined : fieldsOf([text], withSpace(delimiter))[0]
}

/** A file whose first row has a space after every delimiter, as people type, has it throughout. */
function delimitersOf({ text }: TopRow, delimiter: string): Delimiters {
  const [, ...rest] = text.replace(/"[^"]*"/g, '').split(delimiter)
  const spaced = rest.length > 0 && rest.every((field) => field.startsWith(' '))
  return spaced ? withSpace(delimiter) : [delimiter]
}

const shown = (delimiter: string): string => JSON.stringify(delimiter)

/** The one that splits the first row; among several, the one that splits the most rows alike. */
function findDelimiter(file: TextFile, first: TopRow, others: readonly TopRow[]): string {
  const widthOf = (row: TopRow, delimiter: string): number =>
    fieldsWith(row, delimiter)?.length ?? 0
  const candidates = DELIMITERS.map((delimiter) => {
    const width = widthOf(first, delimiter)
    const alike = others.filter((row) => widthOf(row, delimiter) === width).length
    return { delimiter, width, alike }
  })
    .filter(({ width }) => width > 1)
    .sort((a, b) => b.alike - a.alike)
  const [best, second] = candidates
  if (best && second?.alike === best.alike && others.length > 0) {
    const both = `${shown(best.delimiter)} or ${shown(second.delimiter)}`
    throw file.fault(first, '', `its delimiter could be ${both}. Set the option delimiter`)
  }
  if (best) return best.delimiter
  const below = DELIMITERS.find((delimiter) => {
    const split = others.filter((row) => widthOf(row, delimiter) > 1)
    return 2 * split.length > others.length
  })
  if (below === undefined) return ','
  throw file.fault(
    first,
    '',
    `it has one column, but the rows below have ${shown(below)} in them. ${TITLE_ADVICE}; if there is just one column, set the option delimiter`,
  )
}

function columnsOf(file: TextFile, header: TopRow, delimiter: string): CsvLayout['columns'] {
  const names = fieldsWith(header, delimiter)?.map((name) => name.trim())
  if (!names) throw file.fault(header, '', 'a quote in the header is not closed')
  const seen = new Set<string>()
  const repeated = names.find((name) => name !== '' && seen.size === seen.add(name).size)
  if (repeated !== undefined) {
    throw file.fault(
      header,
      '',
      `the header has two columns called "${repeated}". ${COLUMNS_ADVICE}`,
    )
  }
  // R and pandas leave the name of their index column empty.
  return names.map((name, index) => (name === '' && index > 0 ? null : name))
}

/** With their spaces, and without their quotes and the delimiters in those. */
function roughFields({ text }: TopRow, delimiter: string): string[] {
  const bare = text.replace(/"([^"]*)"/g, (_, inner: string) => inner.replaceAll(delimiter, ''))
  return bare.replace(/[\r\n]+$/, '').split(delimiter)
}

function refuseDoubtfulHeader(
  file: TextFile,
  [header, ...others]: readonly [TopRow, ...TopRow[]],
  layout: CsvLayout,
): void {
  const delimiter = layout.delimiters.at(-1) as string
  const rows = others.filter(({ text }) => text.trim() !== header.text.trim())
  const second = rows[0] && fieldsWith(rows[0], delimiter)
  const reason = second && misfit(second, layout, true)
  if (reason) throw file.fault(rows[0] as TopRow, '', reason)
  const first = roughFields(header, delimiter)
  const below = rows.map((row) => roughFields(row, delimiter))
  const isHeader = 'If it is the header, say so with skipRows: 0'
  if (looksLikeTitle(first, below)) {
    throw file.fault(
      header,
      '',
      `it looks like a title above the header. ${TITLE_ADVICE}. ${isHeader}`,
    )
  }
  if (looksLikeRecord(first, below)) {
    throw file.fault(header, '', `it looks like a record. ${COLUMNS_ADVICE}. ${isHeader}`)
  }
}

/** Reads what comes before a file's records: Excel's `sep=` line, a title, and the header. */
export function readHeader(
  file: TextFile,
  size: number,
  options: CsvOptions<unknown>,
): { offset: number; layout: CsvLayout } {
  const { skipRows = 0, columns } = options
  const possible = (options.delimiter ? [options.delimiter] : DELIMITERS).flatMap(withSpace)
  const top = topRows(file, size, possible, 1 + skipRows + SAMPLE_ROWS)
  const declared = /^"?sep=([^"\r\n])"?[,;\s]*$/i.exec(top[0]?.text ?? '')?.[1]
  const skipped = top.splice(0, skipRows + (declared ? 1 : 0))
  const [first, ...others] = top
  if (!first) return { offset: size, layout: { delimiters: [','], columns: [] } }
  const delimiter = options.delimiter ?? declared ?? findDelimiter(file, first, others)
  const delimiters = delimitersOf(first, delimiter)
  const texts = (rows: readonly TopRow[]): string[] => rows.map(({ text }) => text.trim())
  if (columns) return { offset: first.offset, layout: { delimiters, columns, top: texts(skipped) } }
  const names = columnsOf(file, first, delimiter)
  const layout = { delimiters, columns: names, top: texts([...skipped, first]) }
  if (options.skipRows === undefined) refuseDoubtfulHeader(file, [first, ...others], layout)
  return { offset: first.offset + first.bytes.length, layout }
}

const plain = (name: string | null | undefined): string => (name ?? '').trim().toLowerCase()

/**
 * Tells the header of a file that was joined to another, in whatever case and quoting. `doubt` says
 * why a row can neither be read nor passed over.
 */
export function headerFinder({
  columns,
}: CsvLayout): (fields: readonly string[]) => { doubt?: string } | undefined {
  const names = columns.map(plain).filter((name) => name !== '')
  const known = new Set(names)
  return (fields) => {
    if (!known.has(plain(fields[0] || fields[1]))) return undefined
    const given = fields.map(plain).filter((name) => name !== '')
    if (given.length !== names.length) return undefined
    if (given.every((name, index) => name === names[index])) return {}
    if (names.every((name) => given.includes(name)))
      return { doubt: `it repeats the header with the columns in another order. ${JOINED_ADVICE}` }
    const renamed = given.filter((name, index) => name !== names[index])
    // In a list of keys and values, `name,title` is a record.
    if (2 * renamed.length >= names.length || !renamed.every(isColumnName)) return undefined
    return { doubt: `it looks like the header with other names. ${JOINED_ADVICE}` }
  }
}

/** Why a row with these fields does not fit the columns, if it does not. */
export function misfit(
  fields: readonly string[],
  { columns }: CsvLayout,
  isFirst = false,
): string | undefined {
  for (let index = 0; index < Math.max(fields.length, columns.length); index++) {
    const named = typeof columns[index] === 'string'
    if (named ? fields[index] !== undefined : !fields[index]?.trim()) continue
    const advice =
      isFirst || columns.filter((name) => name !== null).length === 1 ? `. ${TITLE_ADVICE}` : ''
    return index < columns.length && !named
      ? `it has a value in column ${index + 1}, which has no name${advice}`
      : `it has ${fields.length} ${fields.length === 1 ? 'field' : 'fields'} instead of ${columns.length}${advice}`
  }
  return undefined
}
