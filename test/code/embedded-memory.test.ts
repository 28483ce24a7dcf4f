import t from 'tap'
import { flinklet, startFlinklet } from '../support/cli.js'
import { folderWith, isAlive, until } from './support.js'

const job = (body: string, setting = '') => `import { getHeapStatistics } from 'node:v8'
import { StreamExecutionEnvironment } from 'flinklet'
const env = StreamExecutionEnvironment.getExecutionEnvironment(${setting})
let kept = []
${body}
await env.execute()`

const LIST = 'new Array(10_000).fill(0.5)'
const cwd = folderWith(t, {
  'state.ts': job(`env.fromGenerator((n) => n).keyBy((n) => n).map((_, context) => {
    context.valueState('text').update(${LIST})
  }).addSink(() => {})`),
  'buffers.ts': job(
    'env.fromData(1).map(() => { for (;;) kept.push(Buffer.alloc(1e5, 1)) })',
    `{ 'sim.job.memory': '160 mb' }`,
  ),
  'garbage.ts': job(`env.fromSequence(0, 20_000).addSink((n) => { kept[n % 700] = ${LIST} })`),
  'heap.ts': job(`env.fromGenerator(() => process.pid + ' ' + getHeapStatistics().heap_size_limit,
    { recordsPerSecond: 10 }).print()`),
})
const run = (file: string, flags: string[] = [], env = {}) =>
  flinklet(['run', file, ...flags], { cwd, env })
const SMALL = ['-D', 'sim.job.memory=160mb']

t.test('an embedded job that outgrows its memory ends by that name', async (t) => {
  const ended = { code: 1, stderr: /OutOfMemoryError.* 160 mb\. sim\.job\.memory sets that\.\n$/ }
  t.match(await run('state.ts', SMALL), ended)
  t.match(await run('buffers.ts'), ended, 'in a function that never returns')
  t.match(await run('garbage.ts', SMALL), { code: 0 }, 'garbage does not count')
})

t.test("so does one that outgrows Node's heap", async (t) => {
  const ended = await run('state.ts', [], { NODE_OPTIONS: '--max-old-space-size=500' })
  t.match(ended, { code: 1, stderr: /OutOfMemoryError.*give sim\.job\.memory with -D\.\n$/ })
})

for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
  t.test(`-D gives a job more than Node's heap, and ${signal} still ends it`, async (t) => {
    const started = startFlinklet(['run', 'heap.ts', '-D', 'sim.job.memory=8gb'], { cwd })
    const [, pid, heap] = await started.printed(/^(\d+) (\d+)$/m)
    t.ok(Number(heap) > 8 * 2 ** 30)
    started.child.kill(signal)
    const ended = await started.ended
    if (signal === 'SIGTERM') t.match(ended, { code: 143, stderr: /is CANCELED/ })
    await until(() => !isAlive(Number(pid)))
  })
}
