import { messageOf } from '../../../core/errors.js'
import type { FileSourceOptions, JsonLinesOptions } from '../../../streaming/file-connectors.js'
import type { Source } from '../../../streaming/source.js'
import { NumberOutOfRange, parseExactly } from './exact-json.js'
import { FileSource } from './file-source.js'
import type { RowFormat } from './file-splits.js'
import {
  type Block,
  detached,
  LINE_BREAK,
  type TextFile,
  wholeLines,
  withoutMarks,
} from './text-file.js'

function linesOf(file: TextFile, block: Block): string[] {
  const text = withoutMarks(file.decode(block))
  const lines = text.split(text.includes('\r') ? LINE_BREAK : '\n')
  if (lines.at(-1) === '') lines.pop()
  return lines
}

const LINES: RowFormat<null> = {
  seekable: true,
  begin: (file) => ({ offset: file.start, layout: null }),
  owns: (layout) => layout === null,
  cutter: () => wholeLines,
  records: (file, block) => detached(linesOf(file, block)),
}

export function textSource(options: FileSourceOptions): Source<unknown> {
  return new FileSource(options, LINES)
}

export function jsonLinesSource(options: FileSourceOptions): Source<unknown> {
  const { parse } = options as JsonLinesOptions<unknown>
  const records = (file: TextFile, block: Block): unknown[] => {
    const values: unknown[] = []
    for (const [index, line] of linesOf(file, block).entries()) {
      const json = line.trim()
      if (json === '') continue
      let valid = false
      try {
        const value: unknown = parseExactly(json)
        valid = true
        values.push(parse ? parse(value) : value)
      } catch (error) {
        const before = '\n'.repeat(index)
        if (error instanceof NumberOutOfRange) throw file.fault(block, before, error.message)
        if (valid) throw file.fault(block, before, messageOf(error), error)
        const reason = `it is not valid JSON (${messageOf(error)}). Each line must hold one whole value`
        throw file.fault(block, before, reason)
      }
    }
    return values
  }
  return new FileSource(options, { ...LINES, records })
}
