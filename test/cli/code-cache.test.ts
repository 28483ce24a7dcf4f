import { execFileSync } from 'node:child_process'
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { MAX_FILES } from '../../src/cli/code-cache.js'

const SCRIPT = `
import { compileCached } from ${JSON.stringify(new URL('../../src/cli/code-cache.js', import.meta.url))}
const options = { filename: 'answer.js', folder: process.argv[1], fills: true }
const script = compileCached('(function outer() { return () => 6 * 7 })', options)
const origin = { false: 'cached', true: 'rejected' }[script.cachedDataRejected] ?? 'compiled'
console.log(script.runInThisContext()()(), origin)
`

/** In a process of its own, as V8 remembers what it has compiled. */
const start = (folder: string, ...flags: string[]) =>
  execFileSync(process.execPath, [...flags, '--input-type=module', '--eval', SCRIPT, folder], {
    env: { ...process.env, NODE_OPTIONS: '' },
    encoding: 'utf8',
  }).trim()

t.test('the first start fills the cache, for its own V8 flags alone', async (t) => {
  const folder = join(t.testdir(), 'cache')
  const starts = [[], [], ['--no-opt'], ['--no-opt'], []]
  t.strictSame(
    starts.map((flags) => start(folder, ...flags)),
    ['42 compiled', '42 cached', '42 compiled', '42 cached', '42 cached'],
  )
  t.equal(readdirSync(folder).length, 2)
})

t.test('a damaged cache is replaced', async (t) => {
  const folder = t.testdir()
  start(folder)
  const file = join(folder, readdirSync(folder)[0]!)
  const whole = readFileSync(file)
  for (const damaged of [whole.subarray(0, -8), Buffer.alloc(whole.length)]) {
    writeFileSync(file, damaged)
    t.strictSame(
      [start(folder), start(folder), start(folder)],
      ['42 rejected', '42 compiled', '42 cached'],
    )
    t.equal(statSync(file).size, whole.length)
  }
})

t.test('where no cache can be written, the script runs without', async (t) => {
  const folder = join(t.testdir({ file: '' }), 'file', 'cache')
  t.strictSame([start(folder), start(folder)], ['42 compiled', '42 compiled'])
})

t.test('caches do not pile up', async (t) => {
  const folder = join(t.testdir(), 'cache')
  mkdirSync(folder)
  for (let n = 0; n < MAX_FILES; n++) writeFileSync(join(folder, `older.js.${n}`), '')
  start(folder)
  t.match(readdirSync(folder), [/^answer\.js\.\d+$/])
  t.equal(readdirSync(folder).length, 1)
})
