import type { FileSourceOptions } from '../../../streaming/file-connectors.js'
import { type CsvLayout, misfit } from './csv-header.js'
import { fieldsOf, isBlank } from './csv-rows.js'
import type { TextFile } from './text-file.js'

/** Far more than a title and the blank rows below it. */
const LOOK_BACK_BYTES = 2 ** 16

/**
 * The last line of the file's title, if it has as many fields as a record. A file that was joined
 * to this one may have another title, such as next month's, and that would pass for a record.
 */
export function titleLikeRecord(
  layout: CsvLayout,
  { skipRows = 0, columns }: FileSourceOptions,
): string | undefined {
  const title = skipRows > (columns ? 1 : 0) ? layout.top?.at(-2) : undefined
  if (title === undefined || misfit(fieldsOf([title], layout.delimiters)[0] ?? [], layout))
    return undefined
  return title.split(/[\r\n]/).at(-1)
}

/** The last line before `offset` that is not blank. */
export function lineBefore(file: TextFile, offset: number, { delimiters }: CsvLayout): string {
  const from = Math.max(file.start, offset - LOOK_BACK_BYTES)
  const bytes = file.read(from, offset - from)
  const lines = [...file.units(bytes).matchAll(/[^\r\n]+/g)]
  const line = lines.findLast(([text]) => !isBlank(text, delimiters))
  if (!line || (line.index === 0 && from > file.start)) return ''
  const start = line.index * file.unitBytes
  const end = start + line[0].length * file.unitBytes
  return file.decode({ offset: from + start, bytes: bytes.subarray(start, end) })
}
