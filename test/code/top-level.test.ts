import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { flinklet } from '../support/cli.js'
import {
  committedLines,
  folderWith,
  jobIdIn,
  PATIENCE,
  server,
  serverProcess,
  until,
} from './support.js'

const moduleWith = (topLevel: string) => `import fs, { existsSync, rmSync } from 'node:fs'
import { appendFile, open } from 'node:fs/promises'
import { execFile, execSync } from 'node:child_process'
import { promisify } from 'node:util'
import { fileSink, StreamExecutionEnvironment } from 'flinklet'
${topLevel}
const env = StreamExecutionEnvironment.getExecutionEnvironment().enableCheckpointing(30)
env.fromSequence(1, 2000).map((n) => {
  if (!existsSync('go')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10)
  if (n === 2000) fs.writeFileSync('done', '')
  return n
}).sinkTo(fileSink('out'))
await env.execute()`

t.test('a module that empties its output folder loses nothing to a crash', async (t) => {
  const cwd = folderWith(t, {
    'job.ts': moduleWith(`if (existsSync('out')) rmSync('out', { recursive: true })
fs.mkdirSync('out')
await appendFile('log', 'promise ')
await promisify(fs.appendFile)('log', 'callback')
await (await open('log')).close()`),
  })
  const out = join(cwd, 'out')
  const start = () => serverProcess(t, ['--data-dir', join(cwd, 'data')])
  const first = await start()
  const { stdout } = await flinklet(['run', 'job.ts', '-d', ...first.flags], { cwd })
  await until(() => committedLines(out).length > 0)
  t.match(await flinklet(['plan', 'job.ts'], { cwd }), { code: 0 }, 'nor to a plan')
  await first.kill()
  writeFileSync(join(cwd, 'go'), '')
  await (await start()).client.job(jobIdIn(stdout)).result(PATIENCE)
  t.strictSame(
    committedLines(out).map(Number),
    Array.from({ length: 2000 }, (_, index) => index + 1),
  )
  t.equal(readFileSync(join(cwd, 'log'), 'utf8'), 'promise callback')
  t.ok(existsSync(join(cwd, 'done')), "the job's functions change files")
})

t.test('nor do its callbacks and exit hooks delete anything in the job process', async (t) => {
  const { flags } = await server(t)
  const cwd = folderWith(t, {
    'job.ts': moduleWith(`if (existsSync('seen')) {
  const later = (n) => (n ? fs.readdir('.', () => later(n - 1)) : rmSync('by-callback'))
  later(50)
  process.on('exit', () => {
    rmSync('by-hook')
    fs.writeFileSync('flushed', '')
  })
}
fs.writeFileSync('seen', '')`),
    go: '',
    'by-callback': '',
    'by-hook': '',
  })
  t.match(await flinklet(['run', 'job.ts', ...flags], { cwd }), { code: 0 })
  await until(() => existsSync(join(cwd, 'flushed')))
  t.ok(existsSync(join(cwd, 'by-callback')))
  t.ok(existsSync(join(cwd, 'by-hook')))
})

t.test('what cannot be left out is refused by name before the job is submitted', async (t) => {
  const { flags, client } = await server(t)
  const calls = {
    execSync: `execSync('exit 0')`,
    spawn: `await promisify(execFile)(process.execPath, ['-v'])`,
    createWriteStream: `fs.createWriteStream('log')`,
    open: `await (await open('log', 'a')).close()`,
  }
  for (const [name, call] of Object.entries(calls)) {
    const cwd = folderWith(t, { 'job.ts': moduleWith(call), go: '' })
    const refused = { code: 2, stderr: new RegExp(`calls ${name}\\(\\).*\\n.*job\\.ts:6:`) }
    t.match(await flinklet(['run', 'job.ts', ...flags], { cwd }), refused, name)
  }
  t.strictSame(await client.request('GET', '/jobs'), { jobs: [] })

  const cwd = folderWith(t, { 'job.ts': moduleWith(`execSync('echo > ran')`), go: '' })
  t.match(await flinklet(['plan', 'job.ts'], { cwd }), { code: 2, stderr: /calls execSync/ })
  t.notOk(readdirSync(cwd).includes('ran'))
  t.match(await flinklet(['run', 'job.ts'], { cwd }), { code: 0 }, 'an embedded run has one run')
})

t.test('a second run that goes another way fails, and changes nothing', async (t) => {
  const { flags } = await server(t)
  const modules = {
    'calls execSync': `if (existsSync('seen')) execSync('echo > ran'); fs.writeFileSync('seen', '')`,
    'left out writeFileSync': `fs.writeFileSync('a', ''); fs.readFileSync('a'); rmSync('a')`,
  }
  for (const [message, topLevel] of Object.entries(modules)) {
    const cwd = folderWith(t, { 'job.ts': moduleWith(topLevel), go: '' })
    const failed = { code: 1, stderr: new RegExp(message) }
    t.match(await flinklet(['run', 'job.ts', ...flags], { cwd }), failed)
    t.notOk(readdirSync(cwd).includes('ran'))
  }
})
