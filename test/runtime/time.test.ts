import t from 'tap'
import { Random } from '../../src/core/random.js'
import {
  EventTimeSessionWindows,
  outputTag,
  ProcessingTimeSessionWindows,
  SlidingEventTimeWindows,
  TumblingEventTimeWindows,
  type WindowAssigner,
} from '../../src/index.js'
import { collect, Log, localEnv, range, sorted, tap, until } from './support.js'

const timestamp = (time: number) => time

/** What the windows emit for one key's event times, and what came too late. */
async function windowsOf(
  times: number[],
  assigner: WindowAssigner,
  { maxOutOfOrdernessMs = 0, latenessMs = 0, env = localEnv() } = {},
) {
  const tag = outputTag<number>('late')
  const results = env
    .fromCollection(times)
    .assignTimestampsAndWatermarks({ timestamp, maxOutOfOrdernessMs })
    .keyBy(() => 'key')
    .window(assigner)
    .allowedLateness(latenessMs)
    .sideOutputLateData(tag)
    .process((all, { window }) => [`${window.start}..${window.end}: ${all.sort((a, b) => a - b)}`])
  const seen = { fired: tap(results), late: tap(results.getSideOutput(tag)) }
  await env.execute()
  return seen
}

t.test('tumbling windows, with an offset and before 1970', async (t) => {
  t.strictSame(await windowsOf([-9, -8, 1, 2, 11, 12, 5], TumblingEventTimeWindows.of(10, 2)), {
    fired: ['-18..-8: -9', '-8..2: -8,1', '2..12: 2,11', '12..22: 12'],
    late: [5],
  })
})

t.test('a record within the out-of-orderness is on time, and one beyond it is late', async (t) => {
  const options = { maxOutOfOrdernessMs: 5 }
  t.strictSame(await windowsOf([1, 14, 9, 15, 8], TumblingEventTimeWindows.of(10), options), {
    fired: ['0..10: 1,9', '10..20: 14,15'],
    late: [8],
  })
})

t.test('within the allowed lateness a window fires again', async (t) => {
  const options = { latenessMs: 10 }
  t.strictSame(await windowsOf([1, 12, 2, 20, 3], TumblingEventTimeWindows.of(10), options), {
    fired: ['0..10: 1', '0..10: 1,2', '10..20: 12', '20..30: 20'],
    late: [3],
  })
})

t.test('a record is in each sliding window that is still open', async (t) => {
  t.strictSame(await windowsOf([1, 6, 4, 10, 3], SlidingEventTimeWindows.of(10, 5)), {
    fired: ['-5..5: 1', '0..10: 1,4,6', '5..15: 6,10', '10..20: 10'],
    late: [3],
  })
  t.strictSame(await windowsOf([1, 7, 11], SlidingEventTimeWindows.of(2, 10)), {
    fired: ['0..2: 1', '10..12: 11'],
    late: [],
  })
})

t.test('a late record fires its sliding windows from the latest to the earliest', async (t) => {
  const { fired } = await windowsOf([30, 12], SlidingEventTimeWindows.of(15, 5), { latenessMs: 99 })
  t.strictSame(fired.slice(0, 3), ['10..25: 12', '5..20: 12', '0..15: 12'])
})

t.test('a record between two sessions joins them', async (t) => {
  const options = { maxOutOfOrdernessMs: 15 }
  t.strictSame(
    await windowsOf([0, 20, 10, 31, 70, 2], EventTimeSessionWindows.withGap(10), options),
    {
      fired: ['0..30: 0,10,20', '31..41: 31', '70..80: 70'],
      late: [2],
    },
  )
})

t.test('in BATCH no record is late', async (t) => {
  const env = localEnv().setRuntimeMode('BATCH')
  t.strictSame(await windowsOf([50, 1], TumblingEventTimeWindows.of(10), { env }), {
    fired: ['0..10: 1', '50..60: 50'],
    late: [],
  })
})

t.test('sessions of many keys, in any order, match a plain loop', async (t) => {
  const random = new Random(7)
  const events = range(1, 3000).map((n) => ({ key: n % 7, time: n * 3 + random.between(0, 200) }))
  const expected = range(0, 6).flatMap((key) => {
    const sessions: [number, number, number, number][] = []
    for (const { time } of events.filter((e) => e.key === key).sort((a, b) => a.time - b.time)) {
      const last = sessions.at(-1)
      if (last && time <= last[2]) last.splice(2, 2, time + 25, last[3] + 1)
      else sessions.push([key, time, time + 25, 1])
    }
    return sessions
  })
  const counts = localEnv(3)
    .fromCollection(events)
    .assignTimestampsAndWatermarks({ timestamp: (event) => event.time, maxOutOfOrdernessMs: 201 })
    .keyBy('key')
    .window(EventTimeSessionWindows.withGap(25))
    .aggregate(
      {
        createAccumulator: () => 0,
        add: (_, n) => n + 1,
        getResult: (n) => n,
        merge: (a, b) => a + b,
      },
      (count, { key, window }) => [key, window.start, window.end, count],
    )
  t.strictSame(sorted(await collect(counts)), sorted(expected))
})

t.test("a window's result has its last millisecond, so windows can follow windows", async (t) => {
  const sums = localEnv(2)
    .fromGenerator((n) => n, { count: 40, watermarks: { timestamp } })
    .keyBy((n) => n % 3)
    .window(TumblingEventTimeWindows.of(10))
    .sum()
    .windowAll(TumblingEventTimeWindows.of(20))
    .reduce(
      (a, b) => a + b,
      (sum, context) => [context.timestamp, sum],
    )
  t.strictSame(await collect(sums), [
    [19, 190],
    [39, 590],
  ])
})

t.test('event-time timers fire in order, once, with their key, unless deleted', async (t) => {
  const fired = localEnv()
    .fromData(1, 2, 3, 4, 50)
    .assignTimestampsAndWatermarks({ timestamp })
    .keyBy((n) => n % 2)
    .process<string>({
      processElement(n, context) {
        context.registerEventTimeTimer(20 - context.key)
        context.registerEventTimeTimer(100 + n)
        context.deleteEventTimeTimer(98 + n)
      },
      onTimer: (time, { key, currentWatermark }) => [`${key} at ${time} by ${currentWatermark}`],
    })
  t.strictSame(await collect(fired), [
    '1 at 19 by 49',
    '0 at 20 by 49',
    '1 at 103 by Infinity',
    '0 at 104 by Infinity',
    '0 at 150 by Infinity',
  ])
})

t.test('processing-time timers and windows fire while no record comes', async (t) => {
  const log = new Log<number>()
  const env = localEnv()
  const keyed = env.fromSource(log.source).keyBy(() => 'key')
  const timers = tap(
    keyed.process<unknown>({
      processElement: (_, context) => context.registerProcessingTimeTimer(Date.now() + 20),
      onTimer: (time, { key, timeDomain }) => [[key, timeDomain, Date.now() > time]],
    }),
  )
  const sessions = tap(keyed.window(ProcessingTimeSessionWindows.withGap(20)).sum())
  const job = await env.executeAsync()
  log.append([5])
  await until(() => timers.length > 0 && sessions.length > 0)
  await job.cancel()
  t.strictSame([timers, sessions], [[['key', 'PROCESSING_TIME', true]], [5]])
})

for (const parallelism of [1, 2]) {
  t.test(`a silent split holds time back until it is idle (${parallelism})`, async (t) => {
    const log = new Log<number>(2)
    const env = localEnv(parallelism)
    const sums = (idleTimeoutMs?: number) =>
      tap(
        env
          .fromSource(log.source, { watermarks: { timestamp, idleTimeoutMs } })
          .windowAll(TumblingEventTimeWindows.of(10))
          .sum(),
      )
    const [patient, impatient] = [sums(), sums(30)]
    log.append([1, 2, 15])
    const job = await env.executeAsync()
    await until(() => impatient.length > 0)
    t.strictSame([patient, impatient], [[], [3]])
    log.append([4, 16], 1)
    log.end()
    await job.result()
    t.strictSame(patient, [7, 31])
    t.strictSame(impatient, [3, 31])
  })
}
