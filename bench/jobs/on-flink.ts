// count|windows RECORDS. Both count the records that reach their total, as OnFlink.java and on_flink.py do.
import { StreamExecutionEnvironment, TumblingEventTimeWindows } from 'flinklet'

const KEYS = 1000
/** Ten records to a millisecond, so a window holds a hundred of each key. */
const WINDOW_MS = 10_000

const [work, records] = [process.argv[2], Number(process.argv[3])]
const env = StreamExecutionEnvironment.getExecutionEnvironment()
env.enableCheckpointing(1000)
const numbers = env.fromSequence(0, records - 1)
const timed = (): typeof numbers =>
  numbers.assignTimestampsAndWatermarks({ timestamp: (n) => Math.floor(n / 10) })
const keyed = (work === 'count' ? numbers : timed())
  .map((n): [number, number] => [n % KEYS, 1])
  .keyBy(0)
// Told what to do with late records, a window on bounded input fires as it would on an endless one.
const sums =
  work === 'count'
    ? keyed.sum(1)
    : keyed.window(TumblingEventTimeWindows.of(WINDOW_MS)).allowedLateness(0).sum(1)
const total = work === 'count' ? records / KEYS : 100
sums.filter(([, sum]) => sum === total).addSink((_, context) => context.counter('complete').add(1))
await env.execute(work)
