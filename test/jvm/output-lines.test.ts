import { once } from 'node:events'
import { Readable } from 'node:stream'
import t from 'tap'
import { MAX_LINE_CHARS, onLines } from '../../src/jvm/output-lines.js'

async function linesOf(chunks: string[]) {
  const lines: string[] = []
  const stream = Readable.from(chunks)
  onLines(stream, (line) => lines.push(line))
  await once(stream, 'close')
  return lines
}

t.test('lines are joined across chunks, and the last needs no end', async (t) => {
  t.strictSame(await linesOf(['a', 'b\r', '\n\nc\nd']), ['ab', '', 'c', 'd'])
})

t.test('a line that never ends comes in pieces', async (t) => {
  const lines = await linesOf(Array(6).fill('x'.repeat(MAX_LINE_CHARS / 2)))
  t.strictSame(
    lines.map(({ length }) => length),
    Array(3).fill(MAX_LINE_CHARS),
  )
})
