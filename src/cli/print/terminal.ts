import { styleText } from 'node:util'

/** Control characters but for tab and newline, and those that reorder a line or break it. */
const UNSAFE = /(?![\t\n])[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
}

/** Text that cannot move the cursor or change the terminal's settings. */
export function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(UNSAFE, escaped)
}

/** For a name within a line: it cannot start a line of its own either. */
export function oneLine(text: string): string {
  return printable(text).replaceAll('\n', '\\n').replaceAll('\t', '\\t')
}

/** Writes a line to stdout. */
export function print(text = ''): void {
  process.stdout.write(`${printable(text)}\n`)
}

/** Writes a line to stderr. */
export function printError(text: string): void {
  process.stderr.write(`${printable(text)}\n`)
}

/** `printable` escapes as JSON does, so the value reads back unchanged. */
export function printJson(value: unknown): void {
  print(JSON.stringify(value, (_, item) => (typeof item === 'bigint' ? String(item) : item), 2))
}

/** Writes a line to stdout, in colour where the terminal has it. */
export function printStyled(style: Parameters<typeof styleText>[0], text: string): void {
  const safe = printable(text)
  const coloured = process.stdout.isTTY && process.stdout.hasColors()
  process.stdout.write(`${coloured ? styleText(style, safe) : safe}\n`)
}

/** A reader that leaves early, as `head` does, changes neither the work nor the exit code. */
export function surviveClosedPipes(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE') throw error
    })
  }
}
