import t from 'tap'
import { Random } from '../../src/core/random.js'
import {
  ContinuousEventTimeTrigger,
  ContinuousProcessingTimeTrigger,
  CountTrigger,
  type DataStream,
  EventTimeSessionWindows,
  EventTimeTrigger,
  GlobalWindows,
  ProcessingTimeTrigger,
  PurgingTrigger,
  SlidingEventTimeWindows,
  type Trigger,
  TumblingEventTimeWindows,
  TumblingProcessingTimeWindows,
  type WindowAssigner,
} from '../../src/index.js'
import type { AnyTrigger } from '../../src/streaming/triggers.js'
import { createTestHarness } from '../../src/testing.js'
import {
  collect,
  failureOf,
  localEnv,
  range,
  resilientEnv,
  sorted,
  transactionalSink,
} from './support.js'

const texts = (all: number[]) => [all.toSorted((a, b) => a - b).join(' ')]
const windowing = (assigner: WindowAssigner, trigger: AnyTrigger<number>) =>
  createTestHarness((numbers: DataStream<number>) =>
    numbers.windowAll(assigner).trigger(trigger).process(texts),
  )

t.test('count windows fire as in Flink, and once more for what is left at the end', async (t) => {
  for (const mode of ['STREAMING', 'BATCH'] as const) {
    const keyed = () =>
      localEnv()
        .setRuntimeMode(mode)
        .fromSequence(1, 7)
        .keyBy(() => 0)
    t.strictSame(await collect(keyed().countWindow(3).process(texts)), ['1 2 3', '4 5 6', '7'])
    t.strictSame(await collect(keyed().countWindow(7).sum()), [28])
    t.strictSame(await collect(keyed().countWindow(3, 2).sum()), [3, 9, 15, 18])
    t.strictSame(await collect(keyed().countWindowAll(2, 3).process(texts)), ['2 3', '5 6', '6 7'])
    t.strictSame(await collect(keyed().window(GlobalWindows.create()).sum()), [28])
  }
})

t.test('count windows count each record once through failures', async (t) => {
  const { sink, committed } = transactionalSink<number>()
  const poison = new Set([40, 130, 200])
  const env = resilientEnv(3)
  env
    .fromGenerator((n) => n, { count: 250, recordsPerSecond: 3000 })
    .map((n) => ({ key: n % 5, ones: poison.delete(n) ? JSON.parse('') : 1 }))
    .keyBy('key')
    .countWindow(7)
    .sum('ones')
    .map(({ ones }) => ones)
    .sinkTo(sink)
  await env.execute()
  t.strictSame(sorted(committed()), sorted([...Array(5).fill(1), ...Array(35).fill(7)]))
})

t.test('a key whose count window has fired leaves no state', async (t) => {
  const harness = await createTestHarness((numbers: DataStream<number>) =>
    numbers
      .keyBy((n) => n)
      .countWindow(2)
      .sum(),
  )
  const size = async () => [...(await harness.snapshot()).operators.values()][0]![0]!.size
  const empty = await size()
  for (const n of [1, 2, 1, 2]) await harness.processElement(n)
  t.strictSame([harness.takeOutput(), await size()], [[2, 4], empty])
})

t.test('EventTimeTrigger gives what no trigger gives, wherever a restore falls', async (t) => {
  const assigners = [SlidingEventTimeWindows.of(9, 3), EventTimeSessionWindows.withGap(3)]
  for (const [seed, assigner] of [...assigners, ...assigners, ...assigners].entries()) {
    const outputs = [undefined, EventTimeTrigger.create()].map(async (trigger) => {
      const random = new Random(seed)
      const harness = await createTestHarness((numbers: DataStream<number>) => {
        const windows = numbers.keyBy((n) => n % 2).window(assigner)
        windows.allowedLateness(3 * (seed >> 1))
        return (trigger ? windows.trigger(trigger) : windows).process(texts)
      })
      for (const n of range(0, 150)) {
        await harness.processElement(n, n + Math.floor(random.next() * 16))
        if (random.next() < 0.3) await harness.processWatermark(n + 6)
        if (random.next() < 0.1 && trigger) await harness.restore(await harness.snapshot())
      }
      await harness.endInput()
      return sorted(harness.takeRecords())
    })
    const [plain, triggered] = await Promise.all(outputs)
    t.ok(plain!.length > 20)
    t.strictSame(triggered, plain)
  }
})

t.test('continuous triggers give early results', async (t) => {
  const events = await windowing(TumblingEventTimeWindows.of(30), ContinuousEventTimeTrigger.of(10))
  await events.processElement(1, 1)
  await events.processWatermark(10)
  await events.processElement(2, 12)
  await events.processWatermark(99)
  t.strictSame(events.takeOutput(), ['1', '1 2', '1 2'])

  const every10 = PurgingTrigger.of(ContinuousProcessingTimeTrigger.of(10))
  for (const [assigner, trigger] of [
    [GlobalWindows.create(), every10],
    [TumblingProcessingTimeWindows.of(10), ProcessingTimeTrigger.create()],
  ] as const) {
    const clock = await windowing(assigner, trigger)
    for (const n of [1, 2, 11, 45]) {
      await clock.setProcessingTime(n)
      await clock.processElement(n)
    }
    t.strictSame(clock.takeOutput(), ['1 2', '11'])
    await clock.endInput()
    t.strictSame(clock.takeOutput(), ['45'])
  }

  const endless = await windowing(GlobalWindows.create(), ContinuousEventTimeTrigger.of(10))
  await endless.processElement(1, 1)
  await endless.endInput()
  t.strictSame(endless.takeOutput(), ['1', '1'], 'for the timer that was set, and at the end')
})

t.test("sessions merge their triggers' state", async (t) => {
  const harness = await windowing(EventTimeSessionWindows.withGap(10), CountTrigger.of(4))
  for (const n of [0, 1, 20]) await harness.processElement(n, n)
  t.strictSame(harness.takeOutput(), [])
  await harness.processElement(10, 10)
  t.strictSame(harness.takeOutput(), ['0 1 10 20'])
})

t.test("a custom trigger's timers and state belong to one window", async (t) => {
  const quiet: Trigger<number> = {
    onElement(n, _timestamp, _window, context) {
      const deadline = context.valueState<number>('deadline')
      context.deleteProcessingTimeTimer(deadline.value() ?? 0)
      deadline.update(context.currentProcessingTime + 10)
      context.registerProcessingTimeTimer(context.currentProcessingTime + 10)
      return n < 0 ? 'PURGE' : 'CONTINUE'
    },
    onProcessingTime: () => 'FIRE_AND_PURGE',
  }
  const harness = await windowing(TumblingEventTimeWindows.of(100), quiet)
  await harness.processElement(1, 0)
  await harness.processElement(2, 100)
  await harness.processElement(3, 200)
  await harness.processElement(-1, 200)
  await harness.setProcessingTime(5)
  await harness.processElement(4, 0)
  await harness.restore(await harness.snapshot())
  await harness.setProcessingTime(14)
  t.strictSame(harness.takeOutput(), ['2'])
  await harness.setProcessingTime(15)
  t.strictSame(harness.takeOutput(), ['1 4'])
})

t.test('what a trigger never showed is dropped on endless input only', async (t) => {
  const harness = await windowing(TumblingEventTimeWindows.of(10), CountTrigger.of(2))
  await harness.processElement(1, 1)
  await harness.processWatermark(50)
  await harness.endInput()
  t.strictSame(harness.takeOutput(), [])

  const bounded = (trigger: AnyTrigger<number>) =>
    collect(
      localEnv()
        .fromData(1, 11, 12, 21)
        .assignTimestampsAndWatermarks({ timestamp: (n) => n })
        .windowAll(TumblingEventTimeWindows.of(10))
        .allowedLateness(0)
        .trigger(trigger)
        .process(texts),
    )
  t.strictSame(await bounded(CountTrigger.of(2)), ['1', '11 12', '21'])
  t.strictSame(await bounded({ onElement: () => 'CONTINUE', onEventTime: () => 'PURGE' }), [])
  t.match(await failureOf(bounded({ onElement: () => 'fire' as never })), {
    message: /got the string "fire" from its trigger, not one of CONTINUE, FIRE/,
  })
})

t.test('sessions refuse a trigger that cannot merge', async (t) => {
  const trigger = PurgingTrigger.of<number>({ onElement: () => 'FIRE' })
  await t.rejects(
    windowing(EventTimeSessionWindows.withGap(1), trigger),
    /Give the trigger onMerge/,
  )
})
