// OUT RATE [VARIANT]. Every number goes into a keyed count and a window, so one lost or doubled shows.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import {
  fileSink,
  StreamExecutionEnvironment,
  TumblingEventTimeWindows,
} from '../../../src/index.js'

const [out = '', rate = 'Infinity', variant] = process.argv.slice(2)
if (variant?.startsWith('http:')) await fetch(variant).catch(() => {})
const env = StreamExecutionEnvironment.getExecutionEnvironment()
env.enableCheckpointing(300)
env.setRestartStrategy({ type: 'fixed-delay', attempts: 100, delayMs: 200 })

const watermarks = { timestamp: (number: number) => number }
const numbers = env
  .fromGenerator((index) => index, { count: 60_000, recordsPerSecond: Number(rate), watermarks })
  .uid('numbers')
const name = variant === 'renamed' ? 'total' : 'count'

numbers
  .keyBy((number) => number % 50)
  .process<string>({
    states: { [name]: variant === 'list' ? 'list' : 'value' },
    open() {
      mkdirSync(join(out, 'workers'), { recursive: true })
      writeFileSync(join(out, 'workers', `${process.pid} ${process.ppid}`), '')
    },
    processElement(_, context) {
      const count = context.valueState<number>(name)
      count.update((count.value() ?? 0) + 1)
      return [`${context.key} ${count.value()}`]
    },
  })
  .name('Count')
  .uid('counts')
  .sinkTo(fileSink(join(out, 'counts')))
  .uid('count files')
  .disableChaining()

const windows = numbers.keyBy((number) => number % 3).window(TumblingEventTimeWindows.of(3000))
const sums =
  variant === 'reduced'
    ? windows.reduce((a, b) => a + b, String)
    : windows.process((all, { window }) => [`${window.end} ${all.reduce((a, b) => a + b)}`])
sums
  .uid('windows')
  .sinkTo(fileSink(join(out, 'windows')))
  .uid('window files')

await env.execute('counting')
