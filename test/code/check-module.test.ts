import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { checkSavepoint } from '../../src/index.js'
import { flinklet, startFlinklet } from '../support/cli.js'
import { folderWith, server, until } from './support.js'

const cwd = folderWith(t, {
  'job.ts': `import { StreamExecutionEnvironment } from 'flinklet'
const env = StreamExecutionEnvironment.getExecutionEnvironment()
env.fromGenerator((n) => n, { recordsPerSecond: 100 }).uid('numbers')
  .keyBy((n) => n % 2).sum().uid(process.argv[2]).addSink(() => {})
const job = await env.executeAsync()
await job.waitForTasks()
console.log(await job.stop({ targetDirectory: 'savepoints' }))`,
})

t.test('check takes a module, with its arguments and flags', async (t) => {
  const first = await flinklet(['run', 'job.ts', '--', 'sums'], { cwd })
  const savepoint = /^file:.*/m.exec(first.stdout)![0]
  const cases = [
    [0, /Proven/, ['-p', '3', '--', 'sums']],
    [1, /sums/, ['--', 'renamed']],
    [1, /128/, ['-D', 'pipeline.max-parallelism=7', '--', 'sums']],
  ] as const
  const checks = cases.map(async ([code, stdout, args]) => {
    const check = await flinklet(['check', '--savepoint', savepoint, 'job.ts', ...args], { cwd })
    t.match(check, { code, stdout }, args.join(' '))
  })
  await Promise.all(checks)
})

const LARGE = `import { existsSync, writeFileSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { StreamExecutionEnvironment } from 'flinklet'
const env = StreamExecutionEnvironment.getExecutionEnvironment()
env.fromGenerator(() => 'x'.repeat(2 ** 21), { recordsPerSecond: 10 }).uid('texts')
  .keyBy(() => 1).reduce((first) => first).uid('first').addSink(() => writeFileSync('kept', ''))
const job = await env.executeAsync()
while (!existsSync('kept')) await setTimeout(10)
await job.stop({ targetDirectory: 'savepoints' })`

t.test('a large state file, which only the module reads, is held to its checksum', async (t) => {
  const cwd = folderWith(t, { 'job.mjs': LARGE })
  await flinklet(['run', 'job.mjs', '-p', '1'], { cwd })
  const savepoint = join(cwd, 'savepoints', readdirSync(join(cwd, 'savepoints'))[0]!)
  const check = () => checkSavepoint({ savepoint, job: join(cwd, 'job.mjs') })
  t.has(await check(), { verdict: 'restored' })

  const files = readdirSync(savepoint).map((name) => join(savepoint, name))
  const large = files.find((file) => statSync(file).size > 2 ** 21)!
  writeFileSync(large, readFileSync(large).fill('y', 2 ** 20, 2 ** 20 + 1))
  const { verdict, faults } = await check()
  t.strictSame([verdict, faults.length], ['failed', 1])
  t.match(faults[0], { kind: 'state-file-unreadable', uid: 'first', message: /checksum does not/ })
})

const COUNTS = `import { fileSink, StreamExecutionEnvironment, TumblingProcessingTimeWindows } from 'flinklet'
const [change] = process.argv.slice(2)
const name = change === 'renamed' ? 'total' : 'count'
const states = {
  renamed: { total: 'value', seen: 'operatorList' },
  list: { count: 'list', seen: 'operatorList' },
  text: { count: { kind: 'value', accepts: (n) => typeof n === 'string' }, seen: 'operatorList' },
  incomplete: { seen: 'operatorList' },
  misspelt: { count: 'value', seen: 'operator' },
}[change] ?? { count: { kind: 'value', accepts: Number.isInteger }, seen: 'operatorList' }
const env = StreamExecutionEnvironment.getExecutionEnvironment()
const source = change === 'source' ? env.fromSequence(1, 9) : env.fromGenerator((n) => n, { recordsPerSecond: 1000 })
const counted = source.uid('numbers').keyBy((n) => n % 2).process({
  ...(change !== 'undeclared' && { states }),
  *processElement(n, context) {
    context.valueState(name).update(n)
    context.operatorListState('seen').update([n])
    context.registerEventTimeTimer(1e15)
    yield n
  },
  ...(change !== 'timerless' && { onTimer() {} }),
}).uid('counts')
const windows = counted.keyBy((n) => n % 2).window(TumblingProcessingTimeWindows.of(1e14))
;(change === 'window' ? windows.process(() => []) : windows.reduce((a) => a)).uid('windows')
  .sinkTo(fileSink('out')).uid('files')
await env.execute()`

t.test('a module is proven from the states that its functions declare', async (t) => {
  const cwd = folderWith(t, { 'job.mjs': COUNTS })
  const { flags, client } = await server(t)
  const running = startFlinklet(['run', 'job.mjs', ...flags], { cwd })
  const [jobId] = await running.printed(/[0-9a-f]{32}/)
  const read = async () => (await client.details(jobId)).vertices.at(-1)?.recordsIn ?? 0
  await until(async () => (await read()) > 1)
  const savepoint = await client.stop(jobId, { targetDirectory: cwd })
  await running.ended

  const job = join(cwd, 'job.mjs')
  const check = async (change: string, allowNonRestoredState = false) => {
    const report = await checkSavepoint({
      savepoint,
      job,
      args: [change],
      parallelism: 3,
      allowNonRestoredState,
    })
    const found = [...report.faults, ...report.unproven]
    return [report.verdict, ...found.map(({ kind, uid, state = '' }) => `${kind} ${uid} ${state}`)]
  }
  t.strictSame(await check('none'), ['restored'])
  t.strictSame(await check('renamed'), ['failed', 'state-lost counts count'])
  t.strictSame(await check('renamed', true), ['restored'])
  t.strictSame(await check('list', true), ['failed', 'state-type-changed counts count'])
  t.strictSame(await check('text'), ['failed', 'state-unreadable counts count'])
  t.strictSame(await check('timerless'), ['failed', 'state-lost counts _timer_state/event_timers'])
  t.strictSame(await check('window'), ['failed', 'state-type-changed windows window-contents'])
  t.strictSame(await check('source'), ['failed', 'operator-fails numbers '])
  t.strictSame(await check('undeclared'), [
    'unproven',
    'state-unclaimed counts count',
    'state-unclaimed counts seen',
  ])
  await t.rejects(check('misspelt'), /kind of the state "seen" must be value or list/)
  t.match(await flinklet(['run', 'job.mjs', '--', 'incomplete'], { cwd }), {
    code: 1,
    stderr: 'asked for the value state "count", which it does not declare',
  })
})
