// OUT. Keeps 100 MB in each kind of state, and reads it all back at the end.
import { createHash } from 'node:crypto'
import {
  fileSink,
  StreamExecutionEnvironment,
  TumblingEventTimeWindows,
} from '../../../src/index.js'

const COUNT = 2500
const blob = (number: number) =>
  createHash('sha512').update(String(number)).digest('hex').repeat(320)
const env = StreamExecutionEnvironment.getExecutionEnvironment()
const numbers = env.fromSequence(0, COUNT - 1).assignTimestampsAndWatermarks({ timestamp: () => 0 })

const values = numbers.keyBy(Number).process<[string, number]>({
  processElement(number, context) {
    context.valueState('blob').update(blob(number))
    context.registerEventTimeTimer(1 + (number % 3))
  },
  onTimer: (_, { key, valueState }) => [
    ['value', Number(valueState('blob').value() === blob(key))],
  ],
})

const collections = numbers
  .keyBy((number) => (number % 2 === 0 ? 'one large map' : number % 100))
  .process<[string, number]>({
    processElement(number, context) {
      if (number % 2 === 1) context.listState('list').add([number, blob(number).repeat(2)])
      else context.mapState('map').put(number, blob(number).repeat(2))
      context.registerEventTimeTimer(1)
    },
    *onTimer(_, { listState, mapState }) {
      for (const [number, text] of listState<[number, string]>('list').get())
        yield ['list', Number(text === blob(number).repeat(2))]
      const map = mapState('map')
      if (map.isEmpty()) return
      yield ['map size', map.size]
      for (let number = 0; number < COUNT; number += 2) {
        yield ['map', Number(map.get(number) === blob(number).repeat(2))]
        map.remove(number)
      }
      yield ['map emptied', Number(map.isEmpty())]
    },
  })

const windows = numbers
  .map((number) => ({ number, text: blob(number) }))
  .keyBy(({ number }) => number % 100)
  .window(TumblingEventTimeWindows.of(10))
  .process<[string, number]>((all) => [
    ['window', all.filter(({ number, text }) => text === blob(number)).length],
  ])

values
  .union(collections, windows)
  .process<object>({
    totals: {} as Record<string, number>,
    processElement([kind, count]: [string, number]) {
      this.totals[kind] = (this.totals[kind] ?? 0) + count
    },
    finish() {
      return [this.totals]
    },
  } as any)
  .sinkTo(fileSink(process.argv[2]!))
await env.execute('large state')
