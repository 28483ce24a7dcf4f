import { messageOf } from '../../../core/errors.js'
import { setProperty } from '../../../streaming/data/format.js'
import type { CsvRow, FileSourceOptions } from '../../../streaming/file-connectors.js'
import type { Source } from '../../../streaming/source.js'
import { type CsvLayout, headerFinder, JOINED_ADVICE, misfit, readHeader } from './csv-header.js'
import { fieldsOf, isBlank, rawRows, wholeRows } from './csv-rows.js'
import { lineBefore, titleLikeRecord } from './csv-titles.js'
import { FileSource } from './file-source.js'
import { NO_RECORD } from './file-splits.js'
import { type Block, detached, type TextFile, withoutMarks } from './text-file.js'

const HEADER_OR_RECORD =
  'it may be a record, or the header of a file that was joined to this one. Delete it, or keep it as a record with the options columns and skipRows: 1'
const OTHER_TITLE = `it repeats the header, and the row above it may be a record or another title. ${JOINED_ADVICE}`

function toRow(fields: readonly string[], { columns }: CsvLayout): CsvRow {
  const row: CsvRow = {}
  for (let index = 0; index < columns.length; index++) {
    const name = columns[index]
    if (typeof name === 'string') setProperty(row, name, fields[index])
  }
  return row
}

/** Tells the rows that a file which was joined to this one had above its records. */
function repeatFinder(
  layout: CsvLayout,
  { columns }: FileSourceOptions,
): (row: string, fields: readonly string[]) => { doubt?: string } | undefined {
  if (layout.columns.length === 1) {
    // With one column, a title or a header cannot be told from a record.
    return (_, [field]) =>
      !columns && field?.trim() === layout.columns[0] ? { doubt: HEADER_OR_RECORD } : undefined
  }
  const findHeader = headerFinder(layout)
  return (row, fields) => (layout.top?.includes(row.trim()) ? {} : findHeader(fields))
}

export function csvSource(options: FileSourceOptions): Source<unknown> {
  const { parse } = options
  const records = (file: TextFile, block: Block, layout: CsvLayout): unknown[] => {
    const text = withoutMarks(file.decode(block))
    const findRepeat = repeatFinder(layout, options)
    const rows: string[] = []
    const starts: number[] = []
    let badQuote: Error | undefined
    for (const { start, end, fault } of rawRows(text, layout.delimiters)) {
      badQuote = fault ? file.fault(block, text.slice(0, start), fault) : undefined
      if (badQuote) break
      const row = text.slice(start, end)
      if (isBlank(row, layout.delimiters)) continue
      rows.push(row)
      starts.push(start)
    }
    const title = titleLikeRecord(layout, options)
    const followsOtherTitle = (index: number): boolean => {
      if (title === undefined) return false
      const row = (rows[index] as string).trim()
      if (layout.top?.slice(0, -1).includes(row)) return false
      return !(rows[index - 1] ?? lineBefore(file, block.offset, layout)).trim().endsWith(title)
    }
    const made = fieldsOf(detached(rows), layout.delimiters).map((fields, index) => {
      const fault = (reason: string, cause?: unknown): Error =>
        file.fault(block, text.slice(0, starts[index]), reason, cause)
      const repeat = findRepeat(rows[index] as string, fields)
      const reason = repeat ? repeat.doubt : misfit(fields, layout)
      if (reason) throw fault(reason)
      if (repeat && followsOtherTitle(index)) throw fault(OTHER_TITLE)
      if (repeat) return NO_RECORD
      try {
        return parse ? parse(toRow(fields, layout)) : toRow(fields, layout)
      } catch (error) {
        throw fault(messageOf(error), error)
      }
    })
    if (badQuote) throw badQuote
    return made
  }
  return new FileSource<CsvLayout>(options, {
    // A line break may lie within quotes, which only all that comes before it can tell.
    seekable: false,
    begin: (file, size) => readHeader(file, size, options),
    owns: (layout) => layout !== null,
    cutter: ({ delimiters }) => wholeRows(delimiters),
    records,
  })
}
