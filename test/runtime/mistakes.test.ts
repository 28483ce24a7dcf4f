import t from 'tap'
import { fileSink, TumblingEventTimeWindows } from '../../src/index.js'
import { collect, failureOf, localEnv } from './support.js'

// As under `flinklet run`, where no compiler stands between a guess and the job.
const from = (...records: unknown[]): any => localEnv().fromElements(...records)
const keyed = (...records: unknown[]) => from(...records).keyBy(() => 0)
const windowed = (...records: unknown[]) =>
  from(...records)
    .assignTimestampsAndWatermarks({ timestamp: () => 0 })
    .windowAll(TumblingEventTimeWindows.of(10))

t.test('an argument that would be ignored is refused where it is written', async (t) => {
  const env: any = localEnv()
  const timestamp = () => 0
  const cases: [RegExp, () => unknown][] = [
    [/keyBy takes one key/, () => from().keyBy('a', 'b')],
    [/but is an array/, () => from().keyBy(['a', 'b'])],
    [/sum takes one field/, () => keyed().sum('a', 'b')],
    [/max takes one field/, () => windowed().max('a', 'b')],
    [/no option "rate".*recordsPerSecond/, () => env.fromGenerator(Number, { rate: 5 })],
    [/options of fromGenerator must be an object/, () => env.fromGenerator(Number, 5)],
    [/options of readTextFile must be an object/, () => env.readTextFile('a', 'latin1')],
    [/no option "parse"/, () => env.readTextFile('a', { parse: Number })],
    [/no option "schema"/, () => env.readJsonLines('a', { schema: {} })],
    [/no option "separator"/, () => env.readCsvFile('a', { separator: ';' })],
    [/no option "timestamp"/, () => env.fromSource({}, { timestamp })],
    [/no option "lagMs"/, () => from().assignTimestampsAndWatermarks({ timestamp, lagMs: 1 })],
    [/no option "skip"/, () => env.setSavepointRestoreSettings({ path: 'a', skip: true })],
    [/always writes JSON Lines/, () => (fileSink as any)('a', { format: 'csv' })],
  ]
  for (const [message, call] of cases) t.throws(call, { name: 'InvalidInputError', message })
})

t.test('an async function is refused wherever its result is needed at once', async (t) => {
  const wait: any = async () => 0
  const calls = [
    () => from().map(wait),
    () => from().keyBy(wait),
    () => from().process({ processElement: wait }),
    () => from().assignTimestampsAndWatermarks({ timestamp: wait }),
    () => keyed().reduce(wait),
    () => windowed().aggregate({ createAccumulator: Number, add: wait, getResult: Number }),
    () => localEnv().fromGenerator(wait),
    () => localEnv().readCsvFile('a', { parse: wait }),
  ]
  for (const call of calls) t.throws(call, /cannot be an async function/)
})

t.test('a value that would spoil a result fails the job by name', async (t) => {
  const forget = (total: { n: number }) => void total.n++
  const add = (_: unknown, total: { n: number }) => forget(total)
  const aggregate = { createAccumulator: () => ({ n: 0 }), add, getResult: String }
  const cases = [
    [/must return the new value/, keyed({ n: 1 }, { n: 2 }).reduce(forget)],
    [/must return the new value/, windowed({ n: 1 }, { n: 2 }).reduce(forget)],
    [/must return the new value/, windowed(1).aggregate(aggregate)],
    [/is a number here and a bigint there/, keyed(1, 2n).sum()],
    [/is a number here and a string there/, keyed('a', 2).min()],
    [/"9" and "10" are in another order than as numbers/, keyed('9', '10').max()],
    [/in another order than as numbers/, windowed({ n: '-1' }, { n: '-2' }).minBy('n')],
    [/is a Promise/, keyed(1, 2).reduce(() => Promise.reject(new Error()))],
  ]
  for (const [message, stream] of cases) t.match(await failureOf(collect(stream)), { message })
})

t.test('aggregates take position 0 of a plain value, and order NaN last', async (t) => {
  const numbers = localEnv().fromData(1, 2)
  t.strictSame(await collect(numbers.keyBy(() => 0).sum(0)), [1, 3])
  t.strictSame(await collect(keyed(Number.NaN, 2, Number.NaN).min()), [Number.NaN, 2, 2])
  t.strictSame(await collect(keyed(2, Number.NaN, 3).max()), [2, Number.NaN, Number.NaN])
  t.strictSame(await collect(keyed('09', '10', 'a').max()), ['09', '10', 'a'])
})

t.test('whatever a function throws fails its job', async (t) => {
  const circular = Object.create(null)
  circular.self = circular
  const cases = [
    [{ status: 404 }, '{"status":404}'],
    [Object.create(null), '{}'],
    [circular, 'an object that cannot be shown as text'],
    [Object.assign(new Error(), { message: { status: 404 }, stack: 1 }), '{"status":404}'],
  ]
  for (const [thrown, message] of cases) {
    const stream = from(1).map(() => {
      throw thrown
    })
    t.equal((await failureOf(collect(stream))).message, message)
  }
})
