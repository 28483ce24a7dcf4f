import t from 'tap'
import { AsyncDataStream, type DataStream, outputTag } from '../../src/index.js'
import { createTestHarness } from '../../src/testing.js'

const ticks = outputTag<number>('ticks')
const counting =
  (name: string, story: string[] = []) =>
  (words: DataStream<string>) =>
    words
      .keyBy((word) => word)
      .process<string>({
        open: ({ attemptNumber }) => story.push(`open ${attemptNumber}`),
        processElement(word, context) {
          if (word === 'poison') throw new Error('bad word')
          const count = context.valueState<number>('count')
          count.update((count.value() ?? 0) + 1)
          context.registerEventTimeTimer(100)
          context.registerProcessingTimeTimer(context.currentProcessingTime + 10)
        },
        *onTimer(time, context) {
          if (context.timeDomain === 'EVENT_TIME') {
            yield `${context.key} ${context.valueState('count').value()}`
          } else {
            context.output(ticks, context.currentProcessingTime)
            context.registerProcessingTimeTimer(time + 10)
          }
        },
        finish: () => ['finished'],
        close: () => story.push('close'),
      })
      .uid(name)

t.test('a function gets records, both kinds of time, a restore and an end', async (t) => {
  const story: string[] = []
  const harness = await createTestHarness(counting('count', story))
  await harness.processElement('a', 1)
  await harness.setProcessingTime(9)
  t.strictSame(harness.takeSideOutput(ticks), [])
  await harness.advanceProcessingTime(21)
  t.strictSame(harness.takeSideOutput(ticks), [10, 20, 30])

  const snapshot = await harness.snapshot()
  await harness.processElement('a', 2)
  await t.rejects(harness.processElement('poison'), /bad word/)
  await t.rejects(harness.processElement('a'), /an earlier call has failed/)
  await harness.restore(snapshot)
  await harness.processWatermark(100)
  t.strictSame(harness.takeRecords(), [{ value: 'a 1', timestamp: 100 }])
  t.equal(harness.watermark, 100)
  await harness.endInput()
  t.strictSame(harness.takeOutput(), ['finished'])
  await t.rejects(harness.processElement('a'), /its input has ended/)
  await harness.close()
  t.strictSame(story, ['open 0', 'close', 'open 1', 'close'])

  const other = await createTestHarness(counting('count'))
  await other.restore(snapshot)
  await other.advanceProcessingTime(10)
  t.strictSame(other.takeSideOutput(ticks), [40])
  const renamed = await createTestHarness(counting('other'))
  await t.rejects(renamed.restore(snapshot), /same uid/)
})

t.test('of two inputs, the lower watermark counts', async (t) => {
  const harness = await createTestHarness((a: DataStream<number>, b: DataStream<string>) =>
    a.connect(b).map(String, (text) => text.toUpperCase()),
  )
  await Promise.all([harness.processElement(1), harness.processElement2('b')])
  await harness.processWatermark(9, 1)
  await harness.processWatermark(5, 2)
  t.strictSame([harness.takeOutput(), harness.watermark], [['1', 'B'], 5])
})

t.test('async calls time out by its clock, and a late record keeps its place', async (t) => {
  const harness = await createTestHarness((words: DataStream<string>) =>
    AsyncDataStream.unorderedWait<string, string>(
      words,
      {
        asyncInvoke: (word) => (word === 'slow' ? new Promise(() => {}) : Promise.resolve([word])),
        timeout: () => ['gave up'],
      },
      60_000,
    ),
  )
  await harness.processElement('slow', 5)
  await harness.processWatermark(10)
  await harness.processElement('late', 7)
  await harness.processElement('quick', 11)
  await harness.setProcessingTime(59_999)
  t.strictSame([harness.takeOutput(), harness.watermark], [['quick'], -Infinity])
  await harness.setProcessingTime(60_000)
  t.strictSame([harness.takeOutput(), harness.watermark], [['gave up', 'late'], 10])
})

t.test('mistakes are named', async (t) => {
  await t.rejects(createTestHarness((() => {}) as never), /must be a stream/)
  const printing = (input: DataStream<number>) => input.print() && input
  await t.rejects(createTestHarness(printing), /no source, sink or loop, such as "Sink: Print/)
  const harness = await createTestHarness((input: DataStream<number>) => input)
  await t.rejects(harness.processElement2(1 as never), /does not read an input 2/)
})
