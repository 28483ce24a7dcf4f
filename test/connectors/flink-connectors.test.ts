import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import {
  fileSink,
  flinkSink,
  flinkSource,
  LocalStreamEnvironment,
  type RowOf,
  TumblingEventTimeWindows,
} from '../../src/index.js'
import { flinklet } from '../support/cli.js'
import { temporaryFolder } from '../support/folders.js'
import { repoPath } from '../support/recordings.js'

const schema = { id: 'BIGINT NOT NULL', at: 'TIMESTAMP_LTZ(3) NOT NULL METADATA' } as const
const eventTime = { column: 'at', maxOutOfOrdernessMs: 90_061_000 } as const
const orders = flinkSource({ connector: 'kafka', schema, eventTime })

function job() {
  const env = new LocalStreamEnvironment()
  env
    .fromSource(orders)
    .uid('orders')
    .windowAll(TumblingEventTimeWindows.of(10))
    .process((rows) => [{ ids: rows.map(({ id }) => id) }])
    .sinkTo(flinkSink({ connector: 'jdbc', schema: { ids: 'ARRAY<BIGINT>' } }))
    .uid('totals')
  return env
}

t.test('a connector is a table, in which names and values stay text', async (t) => {
  const { options } = flinkSource({
    connector: 'kafka',
    options: { topic: "it's", retries: 3 },
    schema: { ...schema, 'a`b': { c: 'INT' } },
    primaryKey: ['id'],
    partitionBy: ['id'],
    eventTime,
  })
  t.equal(
    options.table,
    '(`id` BIGINT NOT NULL, `at` TIMESTAMP_LTZ(3) NOT NULL METADATA, `a``b` ROW<`c` INT>, PRIMARY KEY (`id`) NOT ENFORCED, ' +
      "WATERMARK FOR `at` AS `at` - INTERVAL '1 01:01:01.001' DAY(3) TO SECOND(3)) PARTITIONED BY (`id`) " +
      "WITH ('topic' = 'it''s', 'retries' = '3', 'connector' = 'kafka')",
  )
  const row: RowOf<{ a: 'ARRAY<INT NOT NULL>'; b: { c: 'DECIMAL(5, 2)' } }> = { a: [1], b: null }
  // @ts-expect-error A DECIMAL is text.
  row.b = { c: 1 }
})

t.test('a declaration that cannot work is refused', async (t) => {
  const cases: [object, RegExp][] = [
    [{ schema: {} }, /The schema must be an object such as/],
    [{ schema: { a: 'ARRAY<MULTISET<INT>>' } }, /column a has the type MULTISET/],
    [{ primaryKey: ['name'] }, /primaryKey must be a column of the schema, but is "name"/],
    [{ options: { topic: undefined } }, /The option topic must be text/],
    [{ topic: 'orders' }, /flinkSource has no option "topic"/],
  ]
  for (const [change, message] of cases)
    t.throws(() => flinkSource({ connector: 'kafka', schema, ...change }), message)
})

t.test('a replaced source keeps its event time, and a replaced sink fills an array', async (t) => {
  const rows = [3, 12, 5].map((time, id) => ({ id: BigInt(id), at: new Date(time) }))
  const env = job().replaceSource('orders', rows)
  const totals = env.replaceSink('totals')
  await env.execute()
  t.strictSame(totals, [{ ids: [0n, 2n] }, { ids: [1n] }])
})

t.test('any other source or sink can be replaced too, for one job', async (t) => {
  const out = join(temporaryFolder(t), 'out')
  const env = new LocalStreamEnvironment()
  env.readTextFile('absent.txt').uid('in').sinkTo(fileSink(out)).uid('out')
  const written = env.replaceSource('in', ['a']).replaceSink('out')
  await env.execute()
  env.fromData('b').addSink(() => {})
  await env.execute()
  t.strictSame([written, existsSync(out)], [['a'], false])
})

t.test('a connector that is left in place, or a uid that matches none, is refused', async (t) => {
  await t.rejects(job().execute(), /"kafka" runs only on Apache Flink.*replaceSource\("orders"/)
  await t.rejects(job().replaceSource('orders', []).execute(), /"jdbc".*replaceSink\("totals"\)/)
  await t.rejects(
    job().replaceSource('totals', []).execute(),
    /no source with the uid "totals". It has "orders"/,
  )
})

t.test("the manual's job and its test run as they are shown", async (t) => {
  const page = readFileSync(repoPath('docs/flink.md'), 'utf8')
  const [job = '', test = ''] = Array.from(page.matchAll(/```ts\n(.*?)```/gs), (match) => match[1])
  const cwd = temporaryFolder(t)
  const check = `assert.deepStrictEqual(totals, ${/totals is (.*)/.exec(test)![1]})`
  const imports = "import assert from 'node:assert'\n"
  writeFileSync(join(cwd, 'job.ts'), imports + job.replace('type Stream', 'Stream') + test + check)
  t.match(await flinklet(['run', 'job.ts'], { cwd }), { code: 0 })
})

t.test('package refuses by name what it cannot do, and writes nothing', async (t) => {
  const cwd = temporaryFolder(t)
  const cases: [string, RegExp][] = [
    [
      'const loop = numbers.iterate(); loop.closeWith(loop.filter(Boolean))',
      /iterate\(\) does not/,
    ],
    ['await numbers.executeAndCollect().next()', /executeAndCollect\(\) has nobody/],
    ['throw new RangeError("no job")', /RangeError: no job\s+at .*job\.ts:4/],
    ['numbers.print()', /Set FLINK_HOME/],
  ]
  for (const [body, message] of cases) {
    const start = `import { StreamExecutionEnvironment } from 'flinklet'
      const env = StreamExecutionEnvironment.getExecutionEnvironment()
      const numbers = env.fromSequence(1, 3)`
    writeFileSync(join(cwd, 'job.ts'), `${start}\n${body}\nawait env.execute()`)
    const env = { FLINK_HOME: '' }
    const { code, stderr } = await flinklet(['package', 'job.ts', '-o', 'job.jar'], { cwd, env })
    t.match(stderr, message)
    t.equal(code, 2)
  }
  t.notOk(existsSync(join(cwd, 'job.jar')))
})
