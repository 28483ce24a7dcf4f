import { randomUUID } from 'node:crypto'
import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { someText, wholeNumber } from '../core/arguments.js'
import { InvalidInputError } from '../core/errors.js'
import { nothingMore, userFunction } from './arguments.js'
import type { BuiltInSink } from './sink.js'
import type { BuiltInSource } from './source.js'

export interface TextFileOptions {
  /** Such as `utf-16le` or `windows-1252`. Default: UTF-8. */
  readonly encoding?: string
}

export interface JsonLinesOptions<T> extends TextFileOptions {
  /** Makes the record of each value. What it throws is reported with the file and line. */
  parse?(value: unknown): T
}

/** By column name. */
export type CsvRow = Record<string, string>

export interface CsvOptions<T> extends TextFileOptions {
  /** One character. Default: whichever of `,`, `;`, tab and `|` the file uses. */
  readonly delimiter?: string
  /** The names of the columns of a file that has no header. */
  readonly columns?: readonly string[]
  /**
   * How many rows to pass over at the top, such as a title. Blank ones do not count. With 0, the
   * first row is the header whatever it looks like.
   */
  readonly skipRows?: number
  /** Makes the record of each row. What it throws is reported with the file and line. */
  parse?(row: CsvRow): T
}

export interface FileSourceOptions extends CsvOptions<unknown> {
  /** Absolute: a file, or a folder of them. */
  readonly path: string
  readonly splitsPerSubtask: number
  /** Tells a job's own checkpoints from the snapshot of an earlier job. */
  readonly runId: string
}

export interface FileSinkOptions {
  /** Absolute. */
  readonly directory: string
  /** Tells this run's files from those of an earlier job that had the same id. */
  readonly runId: string
}

const SOURCE_NAMES = { text: 'Text File', jsonLines: 'JSON Lines File', csv: 'CSV File' }

function absolutePath(what: string, path: string | URL): string {
  const text = path instanceof URL ? path.href : someText(what, path)
  if (text.startsWith('file://')) return fileURLToPath(text)
  const scheme = /^[a-z][a-z\d+.-]+:\/\//i.exec(text)?.[0]
  if (scheme) throw new InvalidInputError(`${what} must be a local one: ${scheme} is unsupported.`)
  return resolve(text)
}

function checkedEncoding(label: string): string {
  try {
    return new TextDecoder(label).encoding
  } catch {
    throw new InvalidInputError(`There is no encoding "${label}". Try utf-8 or windows-1252.`)
  }
}

function checkedDelimiter(delimiter: string): string {
  if (
    typeof delimiter === 'string' &&
    /^[\p{ASCII}]$/u.test(delimiter) &&
    !/["\r\n]/.test(delimiter)
  ) {
    return delimiter
  }
  throw new InvalidInputError(
    'The delimiter must be one ASCII character, and not a quote or a line break.',
  )
}

function checkedColumns(columns: readonly string[]): string[] {
  if (!Array.isArray(columns) || columns.length === 0 || new Set(columns).size < columns.length) {
    throw new InvalidInputError('columns must be a list of different names.')
  }
  return columns.map((name) => someText("A column's name", name))
}

export function fileSource<T>(
  format: keyof typeof SOURCE_NAMES,
  path: string | URL,
  given: CsvOptions<T> & { readonly watermarks?: unknown },
): BuiltInSource<T, FileSourceOptions> {
  const { encoding, delimiter, columns, skipRows, parse, watermarks } = given
  const options: FileSourceOptions = {
    path: absolutePath('The path to read', path),
    // Spare splits give new subtasks work after a rescale, but one that waits holds back watermarks.
    splitsPerSubtask: watermarks ? 1 : 4,
    runId: randomUUID(),
    ...(encoding !== undefined && { encoding: checkedEncoding(encoding) }),
    ...(delimiter !== undefined && { delimiter: checkedDelimiter(delimiter) }),
    ...(columns !== undefined && { columns: checkedColumns(columns) }),
    ...(skipRows !== undefined && { skipRows: wholeNumber('skipRows', skipRows, 0) }),
    ...(parse !== undefined && { parse: userFunction<typeof parse>('parse', parse) }),
  }
  return { builtIn: format, name: SOURCE_NAMES[format], bounded: true, options }
}

/**
 * Writes JSON Lines into a folder, exactly once. A file gets its name `part-*` when a checkpoint
 * covers it or the job ends; until then its name starts with a dot.
 */
export function fileSink<T = unknown>(directory: string | URL, ...none: []): BuiltInSink<T> {
  nothingMore(none, 'fileSink takes a folder and no options. It always writes JSON Lines.')
  const options: FileSinkOptions = {
    directory: absolutePath('The folder to write to', directory),
    runId: randomUUID(),
  }
  return { builtIn: 'files', commits: true, options }
}
