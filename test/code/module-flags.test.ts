import t from 'tap'
import { flinklet, startFlinklet } from '../support/cli.js'
import { folderWith, jobIdIn, server } from './support.js'

const START = `import { StreamExecutionEnvironment } from 'flinklet'
const env = StreamExecutionEnvironment.getExecutionEnvironment()
`
const SHORT = `${START}env.fromData(1).print()\nawait env.execute()\n`
const cwd = folderWith(t, {
  'endless.ts': `${START}console.log('top level')
env.enableCheckpointing(5000).fromGenerator((n) => n, { recordsPerSecond: 50 }).keyBy((n) => n).print()
await env.execute('endless')`,
  'broken.ts': `${START}const a: = 1`,
  'idle.ts': START,
  'late-handler.ts': `${SHORT}process.once('beforeExit', () =>
    setImmediate(() => process.on('exit', () => console.log('farewell'))))`,
  'wrapped-emit.js': `${SHORT}const { emit } = process
process.emit = (...event) => [emit.apply(process, event), event[0] === 'exit' && console.log('farewell')][0]`,
  'kinds.ts': `import * as api from 'flinklet'
const { StreamExecutionEnvironment: Any, LocalStreamEnvironment: Local, RemoteStreamEnvironment: Remote } = api
const { createLocalEnvironment } = Any
const made = [
  Any.getExecutionEnvironment(), Local.getExecutionEnvironment(),
  createLocalEnvironment(2), new Local(), new (class extends Local {})(),
  Any.createRemoteEnvironment('127.0.0.1', 1), new Remote('http://127.0.0.1:1'),
]
console.log(made.map((env) => [Any, Local, Remote].map((kind) => +(env instanceof kind)).join('')).join())
made[process.argv[2]].fromSequence(1, 2).print()
await made[process.argv[2]].execute()`,
  'throws.ts': `${START}setInterval(() => {}, 1000)\nthrow new TypeError('early')`,
  'unawaited.ts': `${START}env.fromData(1).map(() => { throw new Error('late') })\nenv.executeAsync()`,
})

t.test("plan prints a module's first job, and nothing else on stdout", async (t) => {
  const { code, stdout, stderr } = await flinklet(['plan', 'endless.ts', '-p', '3', '--json'], {
    cwd,
  })
  t.strictSame({ code, stderr }, { code: 0, stderr: 'top level\n' })
  t.match(JSON.parse(stdout), { vertices: [{ parallelism: 3 }, { parallelism: 3 }] })
})

t.test('plan is given the job of an environment however that was made', async (t) => {
  for (const [index, parallelism] of [3, 3, 2, 1, 1, 1, 1].entries()) {
    const args = ['plan', 'kinds.ts', '-p', '3', '--json', '--', String(index)]
    const { stdout, stderr } = await flinklet(args, { cwd })
    t.equal(stderr, '100,100,110,110,110,101,101\n')
    t.match(JSON.parse(stdout), { vertices: [{ parallelism }] })
  }
})

t.test('what a module does at the exit is done', async (t) => {
  for (const file of ['late-handler.ts', 'wrapped-emit.js'])
    t.match(await flinklet(['run', file], { cwd }), { code: 0, stdout: /farewell\n$/ }, file)
})

t.test('a module that gives no job says why', async (t) => {
  const cases = [
    ['run', 'broken.ts', 2, /does not compile\.\nbroken\.ts:3:10: Unexpected "="/],
    ['run', 'idle.ts', 2, /idle\.ts ended without calling execute/],
    ['plan', 'idle.ts', 2, /idle\.ts: The module ended without calling execute/],
    ['run', 'throws.ts', 1, /TypeError: early\n +at .*throws\.ts:4:7/],
    ['plan', 'throws.ts', 2, /TypeError: early\n +at .*throws\.ts:4:7/],
    ['run', 'unawaited.ts', 1, /Job failed.*Error: late/],
  ] as const
  for (const [command, file, code, stderr] of cases) {
    t.match(await flinklet([command, file], { cwd }), { code, stderr }, `${command} ${file}`)
  }
})

t.test(
  '-d returns while the job runs, with -p and -D as defaults beneath its own settings',
  async (t) => {
    const { client, flags } = await server(t)
    const options = ['-d', '-p', '2', '-D', 'execution.checkpointing.interval=1h']
    options.push('-D', 'execution.checkpointing.timeout=1h')
    const { code, stdout } = await flinklet(['run', 'endless.ts', ...flags, ...options], { cwd })
    t.equal(code, 0)
    const job = client.job(jobIdIn(stdout))
    t.match(await job.waitForTasks(), { tasks: { running: 4 } })
    const config = await client.request('GET', `/jobs/${job.jobId}/checkpoints/config`)
    t.match(config, { interval: 5000, timeout: 3_600_000 })
  },
)

t.test('an interrupt cancels the job', async (t) => {
  const run = startFlinklet(['run', 'endless.ts'], { cwd })
  await run.printed(/^1$/m)
  run.child.kill('SIGINT')
  t.match(await run.ended, { code: 130, stderr: /is CANCELED\.\n$/ })
})
