import t from 'tap'
import {
  AsyncDataStream,
  PurgingTrigger,
  StreamExecutionEnvironment,
  TumblingEventTimeWindows,
} from '../../src/index.js'
import { flinklet } from '../support/cli.js'
import { all, folderWith, server } from './support.js'

function define(env: StreamExecutionEnvironment) {
  const numbers = env.fromSequence(1, 6).assignTimestampsAndWatermarks({ timestamp: (n) => n })
  const keyed = numbers.keyBy((n) => n % 2)
  const tens = TumblingEventTimeWindows.of(10)
  return AsyncDataStream.orderedWait(numbers, async (n) => [n * 100], 10_000).union(
    numbers
      .join(numbers)
      .where((n) => n)
      .equalTo((n) => n + 5)
      .window(tens)
      .apply((a, b) => a + b),
    keyed
      .intervalJoin(keyed)
      .between(4, 4)
      .process((a, b) => [a * b]),
    keyed.countWindow(3, 3).sum(),
    keyed
      .window(tens)
      .trigger(PurgingTrigger.of<number>({ onElement: (n) => (n > 2 ? 'FIRE' : 'CONTINUE') }))
      .sum(),
    keyed.connect(numbers.broadcast('seen')).process<number>({
      processElement() {},
      processBroadcastElement(n, context) {
        context.broadcastState('seen').put(n, n)
        return n === 6 ? [-context.broadcastState('seen').size] : []
      },
    }),
  )
}

t.test('joins, triggers, async I/O and broadcast state travel to a server', async (t) => {
  const { env } = await server(t)
  t.strictSame(
    (await all(define(env()).executeAndCollect())).sort((a, b) => a - b),
    [-6, 4, 5, 5, 6, 6, 7, 9, 12, 12, 100, 200, 300, 400, 500, 600],
  )
})

t.test("their plan has Flink's names and edges", async (t) => {
  const env = StreamExecutionEnvironment.createLocalEnvironment()
  define(env)
  const shown = env
    .getStreamGraph()
    .plan.nodes.slice(2)
    .map(({ contents, predecessors = [] }) => {
      const edges = predecessors.map((edge) => `${edge.ship_strategy}${edge.input ?? ''}`)
      return `${edges.join(' ')}: ${contents}`
    })
  t.strictSame(shown, [
    'FORWARD: async wait operator',
    'FORWARD: Map',
    'FORWARD: Map',
    'HASH HASH: Window(TumblingEventTimeWindows(10), EventTimeTrigger, CoGroupWindowFunction)',
    'HASH1 HASH2: Interval Join',
    'HASH: Window(GlobalWindows(trigger=NeverTrigger), CountTrigger, CountEvictor, SumAggregator, PassThroughWindowFunction)',
    'HASH: Window(TumblingEventTimeWindows(10), PurgingTrigger, SumAggregator, PassThroughWindowFunction)',
    'HASH1 BROADCAST2: Co-Process-Broadcast-Keyed',
  ])
})

const JOB = `import { AsyncDataStream, StreamExecutionEnvironment, TumblingEventTimeWindows } from 'flinklet'
const [change] = process.argv.slice(2)
const env = StreamExecutionEnvironment.getExecutionEnvironment()
const source = env.fromGenerator((n) => n, { recordsPerSecond: 1000, watermarks: { timestamp: (n) => n } }).uid('numbers')
const numbers = AsyncDataStream.orderedWait(source, async (n) => [n], 10_000).uid('async')
const keyed = numbers.keyBy((n) => n % 2)
const name = change === 'broadcast' ? 'other' : 'rules'
const seen = keyed.connect(numbers.broadcast(name)).process({
  states: { last: { kind: 'value', ttlMs: 1e9, accepts: Number.isInteger } },
  processElement(n, context) { context.valueState('last').update(n); return [n] },
  processBroadcastElement: (n, context) => context.broadcastState(name).put(0, n),
}).uid('rules')
keyed.intervalJoin(keyed).between(0, 1e9).process(() => []).states({}).uid('interval')
numbers.join(numbers).where((n) => n).equalTo((n) => n).window(TumblingEventTimeWindows.of(1e9)).apply(() => 0).states({}).uid('join')
;(change === 'count' ? keyed.countWindow(1e9, 1e9) : keyed.countWindow(1e9)).sum().uid('count')
if (change !== 'save') await env.execute()
const first = new Promise((resolve) => seen.addSink((n) => n === 9 && resolve()).states({}))
const job = await env.executeAsync()
await first
console.log(await job.stop({ targetDirectory: 'savepoints' }))`

t.test('check proves their states, and finds those that have changed', async (t) => {
  const cwd = folderWith(t, { 'job.mjs': JOB })
  const saved = await flinklet(['run', 'job.mjs', '--', 'save'], { cwd })
  const savepoint = /^file:.*/m.exec(saved.stdout)![0]
  for (const [change, code, stdout] of [
    ['same', 0, /Proven/],
    ['broadcast', 1, /"rules"/],
    ['count', 1, /TRIGGERED_REDUCING/],
  ] as const) {
    const args = ['check', '--savepoint', savepoint, 'job.mjs', '-p', '2', '--', change]
    t.match(await flinklet(args, { cwd }), { code, stdout }, change)
  }
})
