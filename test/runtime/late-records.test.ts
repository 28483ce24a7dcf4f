import { join } from 'node:path'
import t from 'tap'
import { Random } from '../../src/core/random.js'
import {
  type DataStream,
  EventTimeSessionWindows,
  ProcessingTimeSessionWindows,
  SlidingEventTimeWindows,
  TumblingEventTimeWindows,
  TumblingProcessingTimeWindows,
} from '../../src/index.js'
import { folderWith } from '../code/support.js'
import { flinklet, startFlinklet } from '../support/cli.js'
import { collect, failureOf, Log, localEnv, range, sorted, tap, until } from './support.js'

const HOUR = 3_600_000
const watermarks = { timestamp: (time: number) => time }
const total = (counts: number[]) => counts.reduce((sum, count) => sum + count, 0)

const counted = (times: DataStream<number>, assigner = TumblingEventTimeWindows.of(60)) =>
  times
    .keyBy((time) => time % 3)
    .window(assigner)
    .process((all) => [all.length])

t.test('every row of a file that is sorted newest first is counted', async (t) => {
  const folder = folderWith(t, { 'in.csv': `at\n${range(1, 6000).reverse().join('\n')}` })
  const read = (parallelism: number) =>
    localEnv(parallelism).readCsvFile<number>(join(folder, 'in.csv'), {
      parse: (row) => Number(row.at),
      watermarks,
    })
  t.equal(total(await collect(counted(read(1)))), 6000)
  t.equal(total(await collect(counted(read(4), SlidingEventTimeWindows.of(60, 20)))), 18_000)
  t.strictSame(
    await collect(counted(read(2), EventTimeSessionWindows.withGap(3))),
    [2000, 2000, 2000],
  )
})

t.test('so is every row of many files, with watermarks assigned after a rebalance', async (t) => {
  const day = (n: number) => [`day-${n}`, range(n * 600, n * 600 + 599).join('\n')]
  const times = localEnv(4)
    .readTextFile(folderWith(t, Object.fromEntries(range(1, 12).map(day))))
    .rebalance()
    .map(Number)
    .assignTimestampsAndWatermarks(watermarks)
  t.strictSame(await collect(counted(times)), Array(360).fill(20))
})

t.test('and every record that leaves a loop after its input has ended', async (t) => {
  const loop = localEnv().fromData(0).assignTimestampsAndWatermarks(watermarks).iterate()
  const next = loop.map((n) => n + 1)
  loop.closeWith(next.filter((n) => n < 90))
  t.strictSame(await collect(counted(next)), [30, 30, 30])
})

t.test('a window whose results would go round an ended loop fails the job', async (t) => {
  const loop = localEnv().fromData(1).iterate()
  const sums = loop.windowAll(TumblingProcessingTimeWindows.of(1000 * HOUR)).sum()
  loop.closeWith(sums)
  t.match(await failureOf(collect(sums)), { message: /after its loop had ended/ })
})

t.test('sessions in any order match those of the sorted input', async (t) => {
  const random = new Random(3)
  const times = range(1, 9000).map(() => random.between(0, 30_000))
  const expected: number[][] = []
  for (const time of times.toSorted((a, b) => a - b)) {
    const last = expected.at(-1)
    if (last && time <= last.at(-1)! + 4) last.push(time)
    else expected.push([time])
  }
  const sessions = localEnv()
    .fromCollection(times)
    .assignTimestampsAndWatermarks(watermarks)
    .windowAll(EventTimeSessionWindows.withGap(4))
    .process((all) => [all.sort((a, b) => a - b)])
  t.strictSame(await collect(sessions), expected)
})

t.test('windows that outgrow their share of the memory', async (t) => {
  const COUNT = 100_000
  let read = 0
  const windows = (timeOf: (index: number) => number) =>
    localEnv()
      .configure({ 'sim.job.memory': '128 mb' })
      .fromGenerator(
        (index) => {
          read = index
          return timeOf(index)
        },
        { count: COUNT, watermarks },
      )
      .windowAll(TumblingEventTimeWindows.of(1000))
      .process((all) => [{ count: all.length, read }])

  const inOrder = await collect(windows((index) => index))
  t.equal(total(inOrder.map(({ count }) => count)), COUNT)
  t.ok(inOrder[0]!.read < COUNT - 1, 'fire early if the input has been in order')

  const reversed = await collect(windows((index) => COUNT - index))
  t.equal(total(reversed.map(({ count }) => count)), COUNT, 'are kept if it has not')

  const straggler = collect(windows((index) => (index === COUNT - 1 ? 5 : index)))
  t.match(await failureOf(straggler), { message: /timestamp 5 after its window.*BATCH.*allowedL/ })
})

t.test('processing-time windows and timers fire when the input ends', async (t) => {
  const env = localEnv(2)
  const keyed = env.fromSequence(1, 100).keyBy((n) => n % 2)
  const sums = keyed.window(ProcessingTimeSessionWindows.withGap(HOUR)).sum()
  const results = [sums, sums.windowAll(ProcessingTimeSessionWindows.withGap(HOUR)).sum()].map(tap)
  const timers = tap(
    keyed.process<number>({
      processElement: (_, context) => context.registerProcessingTimeTimer(2 ** 50),
      onTimer(time, context) {
        context.registerProcessingTimeTimer(time + 1)
        return [context.key]
      },
    }),
  )
  await env.execute()
  t.strictSame([...results, timers].map(sorted), [['2500', '2550'], ['5050'], ['0', '1']])
})

t.test('on bounded input, allowedLateness(0) drops late records and counts them', async (t) => {
  const cwd = folderWith(t, {
    'job.ts': `import { StreamExecutionEnvironment, TumblingEventTimeWindows } from 'flinklet'
const env = StreamExecutionEnvironment.getExecutionEnvironment()
env.fromData(50, 1, 2).assignTimestampsAndWatermarks({ timestamp: (n) => n })
  .windowAll(TumblingEventTimeWindows.of(10)).allowedLateness(0).sum().print()
await env.execute()`,
  })
  const { stdout } = await flinklet(['run', 'job.ts'], { cwd })
  t.strictSame(stdout.match(/^(\d+|- .*)$/gm), ['50', '- numLateRecordsDropped: 2'])
})

t.test('endless input drops late records, and counts them in a metric', async (t) => {
  const log = new Log<number>()
  const env = localEnv()
  const fired = tap(counted(env.fromSource(log.source, { watermarks })).name('counts'))
  const job = await env.executeAsync()
  const { vertices } = await job.waitForTasks()
  const path = `/jobs/${job.jobId}/vertices/${vertices[1]!.id}/metrics?get=0.counts.numLateRecordsDropped`
  const dropped = async () => (await job.client.request<any[]>('GET', path))[0]?.value
  await until(async () => (await dropped()) === '0')
  log.append([3, 300, 6, 9])
  await until(async () => (await dropped()) === '2')
  await job.cancel()
  t.strictSame(fired, [1])
})

t.test('run tells of them while the job runs, and when it is interrupted', async (t) => {
  const cwd = folderWith(t, {
    'job.ts': `import { StreamExecutionEnvironment, TumblingEventTimeWindows } from 'flinklet'
const env = StreamExecutionEnvironment.getExecutionEnvironment()
env.fromGenerator((n) => (n === 1 ? 0 : 50), { recordsPerSecond: 50, watermarks: { timestamp: (n) => n } })
  .windowAll(TumblingEventTimeWindows.of(10)).sum()
await env.execute()`,
  })
  const run = startFlinklet(['run', 'job.ts'], { cwd })
  await run.printed(/numLateRecordsDropped: 1\n/, 'stderr')
  run.child.kill('SIGINT')
  t.match((await run.ended).stderr, /numLateRecordsDropped: 1\n.*is CANCELED/)
})
