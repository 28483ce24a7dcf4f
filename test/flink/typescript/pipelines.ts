// A job for `flinklet run` and `flinklet package`: OUT NAME... Each pipeline writes to OUT/NAME.
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { inspect } from 'node:util'
import { Random } from '../../../src/core/random.js'
import {
  AsyncDataStream,
  CountTrigger,
  type DataStream,
  EventTimeSessionWindows,
  fileSink,
  type Key,
  outputTag,
  SlidingEventTimeWindows,
  StreamExecutionEnvironment,
  TumblingEventTimeWindows,
  TumblingProcessingTimeWindows,
} from '../../../src/index.js'
import { type Row, randomStages } from '../../runtime/random-topology.js'

const [out = '', ...names] = process.argv.slice(2)
const env = StreamExecutionEnvironment.getExecutionEnvironment()
env.enableCheckpointing(100)
env.setRestartStrategy({ type: 'none' })

/** From one subtask, so that which records are late does not depend on timing. */
function rows(seed: number, { disorder = 0, lag = disorder, count = 600 } = {} as any) {
  const random = new Random(seed)
  const all = Array.from({ length: count }, (_, index) => ({
    key: random.between(0, 6),
    value: random.between(0, 99),
    time: 3 * index - random.between(0, disorder),
  }))
  const watermarks = { timestamp: (row: Row) => row.time, maxOutOfOrdernessMs: lag }
  return env.fromCollection(all).assignTimestampsAndWatermarks(watermarks)
}

const KEYS: Key[] = ['', 'é\ud800', '\0i1', '1', 1, -1, 0.5, NaN, 2 ** 40, 1n, true, null, [1, 'a']]
const values = (all: Row[]) => all.map(({ value }) => value)

const PIPELINES: Record<string, () => DataStream<any>> = {
  keys: () =>
    env
      .fromCollection([...KEYS, ...KEYS])
      .map((key) => ({
        key,
        data: [new Date(5), new Map([[1n, new Set([undefined])]]), Buffer.of(1)],
      }))
      .setParallelism(1)
      .keyBy(({ key }) => key)
      .process<string>({
        processElement({ key, data }, context) {
          context.listState('data').add(data)
          context.mapState('seen').put(key, context.listState('data').length)
          context.registerEventTimeTimer(0.5)
        },
        onTimer: (time, { key, listState, mapState }) => [
          inspect([time, key, listState('data').get(), mapState('seen').entries()], { depth: 9 }),
        ],
      }),

  timers: () =>
    rows(1, { disorder: 20 })
      .keyBy('key')
      .process<unknown>({
        states: { since: 'map', last: { kind: 'value', ttlMs: 3_600_000 } },
        processElement({ value, time }, context) {
          const last = context.valueState<number>('last')
          if (value % 3 === 0) context.deleteEventTimeTimer(last.value() ?? 0)
          context.mapState('since').put(value, context.currentWatermark)
          context.registerEventTimeTimer(time + 40)
          last.update(time + 40)
        },
        *onTimer(time, { key, mapState }) {
          yield [key, time, mapState('since').entries().map(String)]
          mapState('since').clear()
        },
      }),

  sessions() {
    const late = outputTag<Row>('late')
    const windows = rows(2, { disorder: 90, lag: 10 })
      .keyBy('key')
      .window(EventTimeSessionWindows.withGap(30))
      .allowedLateness(20)
      .sideOutputLateData(late)
      .process<unknown>((all, { key, window }) => [[key, window, values(all)]])
    return windows.union(windows.getSideOutput(late))
  },

  lateness: () =>
    rows(3, { disorder: 90, lag: 10 })
      .keyBy('key')
      .window(SlidingEventTimeWindows.of(60, 20))
      .allowedLateness(15)
      .sum('value'),

  long: () =>
    rows(4, { disorder: 900 })
      .windowAll(EventTimeSessionWindows.withGap(12))
      .process((all, { window }) => [[window, values(all)]]),

  counts: () =>
    rows(5)
      .keyBy('key')
      .countWindow(5, 3)
      .process((all) => [values(all)])
      .union(
        rows(5)
          .keyBy('key')
          .window(TumblingEventTimeWindows.of(500))
          .trigger(CountTrigger.of(4))
          .process((all) => [values(all)]),
      ),

  joins() {
    const [left, right] = [rows(6, { disorder: 9 }), rows(7, { disorder: 9 })]
    return left
      .join(right)
      .where('key')
      .equalTo('key')
      .window(TumblingEventTimeWindows.of(30))
      .apply((a, b) => ['window', a, b])
      .union(
        left
          .keyBy('key')
          .intervalJoin(right.keyBy('key'))
          .between(-10, 5)
          .process((a, b) => [['interval', a, b]]),
      )
  },

  groups: () =>
    rows(11, { count: 40 })
      .coGroup(rows(12, { count: 40 }))
      .where('key')
      .equalTo('key')
      .window(TumblingEventTimeWindows.of(30))
      .apply((lefts, rights) => [[values(lefts), values(rights)]]),

  /** Each record waits for longer than the brief states live. */
  expiry: () =>
    rows(13, { count: 30 })
      .keyBy('key')
      .process<unknown>({
        states: {
          value: { kind: 'value', ttlMs: 5 },
          list: { kind: 'list', ttlMs: 5 },
          map: { kind: 'map', ttlMs: 5 },
          lasting: { kind: 'list', ttlMs: 3_600_000 },
        },
        *processElement({ value }, { valueState, listState, mapState }) {
          Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10)
          const brief = [valueState('value').value(), listState('list').get(), mapState('map').size]
          yield [...brief, listState('lasting').get()]
          valueState('value').update(value)
          for (const name of ['list', 'lasting']) listState(name).add(value)
          mapState('map').put(value, true)
        },
      }),

  gzip: () => env.readTextFile(join(out, 'input.gz')),

  async() {
    const slow = async (row: Row) => sleep(row.value % 5, [row, row])
    const ordered = AsyncDataStream.orderedWait(rows(8), slow, 60_000, 16).setParallelism(1)
    return AsyncDataStream.unorderedWait(ordered, slow, 60_000)
      .keyBy('key')
      .window(TumblingEventTimeWindows.of(100))
      .aggregate({
        createAccumulator: () => 0,
        add: (row, sum) => sum + row.value,
        getResult: Number,
      })
  },

  /** A record that comes before its rule waits for the end. */
  broadcast: () =>
    rows(9)
      .keyBy('key')
      .connect(env.fromData(2, 3).broadcast('factors'))
      .process<number[]>({
        processBroadcastElement: (factor, { broadcastState }) =>
          broadcastState('factors').put(factor, true),
        processElement({ value }, context) {
          context.listState('waiting').add(value)
          context.registerEventTimeTimer(Number.MAX_SAFE_INTEGER)
        },
        onTimer: (_, { listState, broadcastState }) => [
          [
            ...listState<number>('waiting').get(),
            ...broadcastState<number, true>('factors').keys(),
          ],
        ],
      }),

  /** Only in BATCH does every record see every rule. */
  rules: () =>
    rows(9)
      .connect(env.fromSequence(1, 5000).broadcast('rules'))
      .process<number>({
        processBroadcastElement: (rule, { broadcastState }) => broadcastState('rules').put(rule, 0),
        processElement: (_, { broadcastState }) => [broadcastState('rules').size],
      }),

  sums: () => rows(10).keyBy('key').sum('value'),

  finish: () =>
    env
      .fromSource({
        bounded: true,
        createSplits: () => [0, 100, 200],
        async *read(split: number) {
          for (let next = split; next % 100 < 20; next++)
            yield sleep(10, { records: [next], rest: next + 1 })
        },
      })
      .keyBy((number) => number % 2)
      .window(TumblingProcessingTimeWindows.of(30))
      .reduce((a, b) => a + b)
      .process<number>({
        processElement(sum, context) {
          context.operatorListState('sums').add(sum)
          context.counter('sum').add(sum)
        },
        finish: (context) => [
          context
            .operatorListState<number>('sums')
            .get()
            .reduce((a, b) => a + b),
        ],
      })
      .setParallelism(1),
}

function random(seed: number): DataStream<any> {
  let stream: DataStream<Row> = rows(seed, { disorder: 20 })
  for (const [index, stage] of randomStages(new Random(seed)).entries())
    stream = stage.build(stream, `${seed} ${index} ${stage.name}`)
  return stream
}

for (const name of names)
  (PIPELINES[name]?.() ?? random(Number(name))).sinkTo(fileSink(join(out, name)))
await env.execute(names.join(' '))
