import { execFileSync } from 'node:child_process'
import * as fs from 'node:fs'
import { join } from 'node:path'
import t, { type Test } from 'tap'
import { MAX_FILES } from '../../src/cli/code-cache.js'
import { temporaryFolder } from '../support/folders.js'

const SCRIPT = `
import { compileCached } from ${JSON.stringify(new URL('../../src/cli/code-cache.js', import.meta.url))}
const script = compileCached(process.argv[1], { folder: process.argv[2], fills: true })
const origin = { false: 'cached', true: 'rejected' }[script.cachedDataRejected] ?? 'compiled'
console.log(script.runInThisContext()()(), origin)
`

function installation(t: Test, expression = '6 * 7') {
  const root = temporaryFolder(t)
  const [file, folder] = [join(root, 'answer.js'), join(root, 'cache')]
  const write = (text: string) => fs.writeFileSync(file, `(function () { return () => ${text} })`)
  // In a process of its own, as V8 remembers what it has compiled.
  const start = (...flags: string[]) =>
    execFileSync(process.execPath, [...flags, '--input-type=module', '-e', SCRIPT, file, folder], {
      env: { ...process.env, NODE_OPTIONS: '' },
      encoding: 'utf8',
    }).trim()
  write(expression)
  return { root, folder, write, start }
}

t.test('the first start fills the cache, for its own V8 flags alone', async (t) => {
  const { start, folder } = installation(t)
  t.strictSame(
    [start(), start(), start('--no-opt'), start('--no-opt'), start()],
    ['42 compiled', '42 cached', '42 compiled', '42 cached', '42 cached'],
  )
  t.equal(fs.readdirSync(folder).length, 2)
})

t.test('a damaged cache is replaced', async (t) => {
  const { start, folder } = installation(t)
  start()
  const file = join(folder, fs.readdirSync(folder)[0]!)
  const whole = fs.readFileSync(file)
  const holed = Buffer.from(whole).fill(0, 100, 200)
  for (const damaged of [whole.subarray(0, -8), Buffer.alloc(0), holed]) {
    fs.writeFileSync(file, damaged)
    t.strictSame([start(), start()], ['42 compiled', '42 cached'])
  }
})

t.test('a script that has changed does not run its old bytecode', async (t) => {
  const { start, write } = installation(t)
  start()
  write('6 * 8')
  t.strictSame([start(), start()], ['48 compiled', '48 cached'])
})

t.test('a script that has moved with its cache knows its new place', async (t) => {
  const [old, moved] = [installation(t, 'new Error().stack'), installation(t)]
  old.start()
  fs.cpSync(old.root, moved.root, { recursive: true })
  t.match(moved.start().split('\n')[1], join(moved.root, 'answer.js'))
})

t.test('where no cache can be written, the script runs without', async (t) => {
  const { start, folder } = installation(t)
  fs.writeFileSync(folder, '')
  t.strictSame([start(), start()], ['42 compiled', '42 compiled'])
})

t.test('caches do not pile up', async (t) => {
  const { start, folder } = installation(t)
  fs.mkdirSync(folder)
  for (let n = 0; n < MAX_FILES; n++) fs.writeFileSync(join(folder, `older-${n}`), '')
  t.strictSame([start(), start(), fs.readdirSync(folder).length], ['42 compiled', '42 cached', 1])
})
