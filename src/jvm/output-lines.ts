import type { Readable } from 'node:stream'

export const MAX_LINE_CHARS = 2 ** 16

/** As `readline`, but a line that never ends comes in pieces, and cannot fill the memory. */
export function onLines(text: Readable, action: (line: string) => void): void {
  let open = ''
  text.on('data', (chunk: string) => {
    const [first = '', ...others] = chunk.split('\n')
    open += first
    for (const next of others) {
      action(open.replace(/\r$/, ''))
      open = next
    }
    if (open.length < MAX_LINE_CHARS) return
    action(open)
    open = ''
  })
  text.on('close', () => open && action(open))
}
