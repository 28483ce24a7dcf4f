import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { flinklet } from '../support/cli.js'
import { repoPath } from '../support/recordings.js'
import { committedLines, folderWith } from './support.js'

const linesOf = (stdout: string) => stdout.split('\n').filter((line) => /^(?!Job )./.test(line))

t.test('word-count counts a file as Notepad saves it', async (t) => {
  const text = `\ufeff${'The cat, the CAFÉ.\r\n\r\n'.repeat(2000)}constructor cafe\u0301 हिन्दी`
  const cwd = folderWith(t, { 'in.txt': Buffer.from(text, 'utf16le') })
  const args = ['run', repoPath('examples/word-count.ts'), '-p', '3', '--', 'in.txt', 'utf-16']
  const { code, stdout } = await flinklet(args, { cwd })
  t.equal(code, 0)
  t.strictSame(linesOf(stdout), [
    'the\t4000',
    'café\t2001',
    'cat\t2000',
    'constructor\t1',
    'हिन्दी\t1',
  ])
})

t.test('revenue-windows gives what a plain loop gives', async (t) => {
  const [, ...rows] = readFileSync(repoPath('examples/data/orders.csv'), 'utf8').trim().split('\n')
  const clock = (time: number) => new Date(time).toISOString().slice(11, 16)
  const windows = new Map<string, number[]>()
  const expected: string[] = []
  let latest = 0
  for (const fields of rows.map((row) => row.split(','))) {
    const time = Date.parse(fields[1]!)
    const end = time - (time % 900_000) + 900_000
    const key = `${clock(end - 900_000)}-${clock(end)} ${fields[2]}`
    if (end <= latest - 120_000) expected.push(`late> order ${fields[0]}, placed at ${clock(time)}`)
    else windows.set(key, [...(windows.get(key) ?? []), Number(fields.at(-1))])
    latest = Math.max(latest, time)
  }
  t.equal(expected.length, 2, 'two orders are late')
  for (const [key, totals] of windows) {
    const revenue = totals.reduce((sum, total) => sum + total).toFixed(2)
    expected.push(`${key} orders=${totals.length} revenue=${revenue}`)
  }
  const { stdout } = await flinklet(['run', repoPath('examples/revenue-windows.ts')])
  t.strictSame(linesOf(stdout).sort(), expected.sort())
})

t.test("the manual's job runs as written", async (t) => {
  const page = readFileSync(repoPath('README.md'), 'utf8')
  const cwd = folderWith(t, { 'job.ts': /```ts\n(.*?)```/s.exec(page)![1]!, 'in.txt': 'b a\nB' })
  t.equal((await flinklet(['run', 'job.ts', '--', 'in.txt', 'out'], { cwd })).code, 0)
  t.strictSame(
    committedLines(join(cwd, 'out')).map((line) => Object.values(JSON.parse(line)).join()),
    ['b,1', 'a,1', 'b,2'],
  )
})
