import t from 'tap'
import { Random } from '../../src/core/random.js'
import { type DataStream, outputTag, TumblingEventTimeWindows } from '../../src/index.js'
import { createTestHarness } from '../../src/testing.js'
import { temporaryFolder } from '../support/folders.js'
import {
  collect,
  failureOf,
  Log,
  localEnv,
  nextCheckpoint,
  range,
  resilientEnv,
  sorted,
  transactionalSink,
  until,
} from './support.js'

interface Row {
  id: number
  key: number
  at: number
}
type Rows = DataStream<Row>

const random = new Random(15)
const below = (limit: number) => Math.floor(random.next() * limit)
const rows = () => range(1, 200).map((id) => ({ id, key: below(6), at: below(400) }))
const [lefts, rights] = [rows(), rows()]
const watermarks = { timestamp: (row: Row) => row.at }
const label = (left: Row, right: Row) => `${left.id}-${right.id}`
const pairs = (near: (left: number, right: number) => boolean) =>
  lefts.flatMap((left) =>
    rights
      .filter((right) => left.key === right.key && near(left.at, right.at))
      .map((right) => label(left, right)),
  )
const between = (a: Rows, b: Rows, lower: number, upper: number) =>
  a.keyBy('key').intervalJoin(b.keyBy('key')).between(lower, upper)

const JOINS: [string, (a: Rows, b: Rows) => { uid(uid: string): DataStream<string> }, string[]][] =
  [
    [
      'a window join',
      (a, b) =>
        a
          .join(b)
          .where('key')
          .equalTo((row) => row.key)
          .window(TumblingEventTimeWindows.of(50))
          .apply(label),
      pairs((left, right) => Math.floor(left / 50) === Math.floor(right / 50)),
    ],
    [
      'an interval join',
      (a, b) => between(a, b, -10, 25).process((left, right) => [label(left, right)]),
      pairs((left, right) => right >= left - 10 && right <= left + 25),
    ],
    [
      'an exclusive interval in the past',
      (a, b) =>
        between(a, b, -30, -5)
          .lowerBoundExclusive()
          .upperBoundExclusive()
          .process((left, right) => [label(left, right)]),
      pairs((left, right) => right > left - 30 && right < left - 5),
    ],
  ]

for (const [name, join, expected] of JOINS) {
  t.test(`${name} makes every pair of unsorted, bounded input`, async (t) => {
    for (const mode of ['STREAMING', 'BATCH'] as const) {
      const env = localEnv(3).setRuntimeMode(mode)
      const read = (all: Row[]) => env.fromCollection(all).assignTimestampsAndWatermarks(watermarks)
      t.strictSame(
        sorted(await collect(join(read(lefts), read(rights)).uid('j'))),
        sorted(expected),
      )
    }
  })

  t.test(`${name} makes each pair once through a failure, a stop and a rescale`, async (t) => {
    const logs = [new Log<Row>(), new Log<Row>()] as const
    const { sink, committed } = transactionalSink<string>()
    let seen = 0
    const start = (env: ReturnType<typeof localEnv>) => {
      const read = (index: 0 | 1) =>
        env.fromSource(logs[index].source, { watermarks }).uid(`${index}`)
      join(read(0), read(1))
        .uid('j')
        .filter(() => ++seen !== 60 || JSON.parse(''))
        .sinkTo(sink)
        .uid('out')
      return env.executeAsync()
    }
    const append = (from: number, to: number) => {
      for (const [index, all] of [lefts, rights].entries()) {
        logs[index]!.append(all.toSorted((a, b) => a.at - b.at).slice(from, to))
      }
    }
    const job = await start(resilientEnv(2))
    append(0, 20)
    await nextCheckpoint(job)
    append(20, 110)
    await until(() => committed().length > 60)
    await nextCheckpoint(job)
    const path = await job.stop({ targetDirectory: temporaryFolder(t) })
    append(110, 200)
    for (const log of logs) log.end()
    await (await start(resilientEnv(3).setSavepointRestoreSettings({ path }))).result()
    t.strictSame(sorted(committed()), sorted(expected))
  })
}

t.test('an interval join stamps its pairs, sets late records aside and forgets', async (t) => {
  const late = outputTag<Row>('late')
  const harness = await createTestHarness((a: Rows, b: Rows) =>
    between(a, b, 0, 10)
      .sideOutputRightLateData(late)
      .process((_left, _right, { leftTimestamp, rightTimestamp }) => [
        [leftTimestamp, rightTimestamp],
      ]),
  )
  const row = (at: number) => [{ id: 0, key: 0, at }, at] as const
  const size = async () => [...(await harness.snapshot()).operators.values()][0]![0]!.size
  await harness.processWatermark(-1)
  const empty = await size()
  await harness.processElement(...row(0))
  await harness.processWatermark(10)
  for (const at of [9, 10, 11]) await harness.processElement2(...row(at))
  t.strictSame(harness.takeRecords(), [{ value: [0, 10], timestamp: 10 }])
  t.strictSame(harness.takeSideOutput(late), [row(9)[0]])
  await harness.processWatermark(12)
  t.equal(await size(), empty)
})

t.test('coGroup also gets the records that have no partner', async (t) => {
  const env = localEnv()
  const read = (...all: number[]) =>
    env.fromCollection(all).assignTimestampsAndWatermarks({ timestamp: () => 0 })
  const groups = read(1, 2, 2)
    .coGroup(read(2, 3))
    .where((n) => n)
    .equalTo((n) => n)
    .window(TumblingEventTimeWindows.of(10))
    .apply((a, b, { key }) => [`${key}: ${a.length} ${b.length}`])
  t.strictSame((await collect(groups)).sort(), ['1: 1 0', '2: 2 1', '3: 0 1'])
})

t.test('mistakes are named', async (t) => {
  const env = localEnv()
  const unstamped = env.fromCollection(lefts)
  t.throws(() => between(unstamped, unstamped, 2, 1).process(() => []), /lowerBound <= upperBound/)
  t.throws(() => unstamped.keyBy('key').intervalJoin(unstamped as never), /keyBy on both/)
  t.match(await failureOf(collect(between(unstamped, unstamped, 0, 1).process(() => []))), {
    message: /record without a timestamp/,
  })
  const stamped = env.fromCollection(range(1, 9999).map((id) => ({ id, key: id, at: -id })))
  const both = stamped.assignTimestampsAndWatermarks(watermarks)
  const oneSided = between(both, both, 0, 0).sideOutputLeftLateData(outputTag<Row>('late'))
  t.match(await failureOf(collect(oneSided.process(() => []))), { message: /Call both/ })
})
