import { oneLine } from './terminal.js'

export type Cell = string | number

/** One long name must not push every row's later columns off the screen. */
const MAX_PADDED_WIDTH = 60

const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}]/gu

/** Columns on a terminal: combining marks take none, East Asian letters and emoji two. */
function displayWidth(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length
  return [...text.replace(/\p{M}/gu, '').replace(WIDE, '  ')].length
}

/** Padded columns, without a final newline. A column that holds a number is aligned right. */
export function formatTable(header: readonly string[], rows: readonly (readonly Cell[])[]): string {
  const lines = [header, ...rows].map((row) => row.map((cell) => oneLine(String(cell))))
  const columns = header.map((_, column) => ({
    right: rows.some((row) => typeof row[column] === 'number'),
    width: Math.min(
      MAX_PADDED_WIDTH,
      lines.reduce((widest, line) => Math.max(widest, displayWidth(line[column] ?? '')), 0),
    ),
  }))
  const format = (line: readonly string[]): string[] =>
    columns.map(({ right, width }, column) => {
      const text = line[column] ?? ''
      const padding = ' '.repeat(Math.max(0, width - displayWidth(text)))
      return right ? padding + text : text + padding
    })
  return lines.map((line) => format(line).join('  ').trimEnd()).join('\n')
}

export function formatDuration(millis: number): string {
  if (millis < 1000) return `${Math.max(0, Math.round(millis))} ms`
  if (millis < 59_950) return `${(millis / 1000).toFixed(1)} s`
  const seconds = Math.round(millis / 1000)
  const minutes = Math.floor(seconds / 60)
  const hours = Math.floor(minutes / 60)
  if (hours === 0) return `${minutes} min ${seconds % 60} s`
  if (hours < 24) return `${hours} h ${minutes % 60} min`
  return `${Math.floor(hours / 24)} d ${hours % 24} h`
}

/** In UTC, as a manual clock's time belongs to no zone. */
export function formatTime(epochMs: number): string {
  return new Date(epochMs).toISOString().replace(/\.\d+Z$/, 'Z')
}
