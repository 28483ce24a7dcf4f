import t from 'tap'
import { type DataStream, TumblingEventTimeWindows } from '../../src/index.js'
import { temporaryFolder } from '../support/folders.js'
import { collect, failureOf, Log, localEnv, range, resilientEnv, tap, until } from './support.js'

t.test('value, list and map state belong to the current key', async (t) => {
  const stream = localEnv()
    .fromData('a1', 'b2', 'a3', 'a-', 'a4')
    .keyBy((text) => text.charAt(0))
    .map((text, context) => {
      const last = context.valueState<string>('last')
      const all = context.listState<string>('all')
      const byPair = context.mapState<[string, number], number>('pairs')
      const before = last.value()
      last.update(text)
      all.add(text)
      byPair.put([context.key, all.length], 0)
      byPair.remove([context.key, all.length - 1])
      if (text.endsWith('-')) for (const state of [last, all, byPair]) state.clear()
      return [before, all.get().join(), byPair.keys()]
    })
  t.strictSame(await collect(stream), [
    [undefined, 'a1', [['a', 1]]],
    [undefined, 'b2', [['b', 1]]],
    ['a1', 'a1,a3', [['a', 2]]],
    ['a3', '', []],
    [undefined, 'a4', [['a', 1]]],
  ])
})

t.test('every kind of plain data comes back from a savepoint as it was', async (t) => {
  const value = {
    collections: [new Map([[{ k: 1 }, new Set([2n])]]), Object.create(null)],
    scalars: [new Date(7), -0, Number.NaN, undefined, '\ud800'],
    bytes: [new Float32Array([1.5]), Buffer.from('x')],
    own: JSON.parse('{"__proto__": 1}'),
  }
  const log = new Log<string>()
  const define = (env = localEnv()) => {
    const keyed = env.fromSource(log.source).keyBy(() => ['k', 1n])
    const seen = tap(
      keyed.map((action, { valueState }) => {
        if (action === 'write') valueState('kept').update(value)
        return valueState('kept').value()
      }),
    )
    return { env, seen }
  }
  const first = define()
  log.append(['write'])
  const job = await first.env.executeAsync()
  await until(() => first.seen.length > 0)
  const path = await job.stop({ targetDirectory: temporaryFolder(t) })
  log.append(['read'])
  log.end()
  const second = define(localEnv().setSavepointRestoreSettings({ path }))
  await second.env.execute()
  t.strictSame(second.seen, [value])
})

t.test('changing a record or a value afterwards alters no state and no other branch', async (t) => {
  const env = localEnv()
  const reused = { key: 'k', total: 0, tags: ['t'] }
  const rows = env.fromSequence(1, 200).process<typeof reused>((n, _, out) => {
    out.collect(Object.assign(reused, { total: n }))
    reused.total = -1
  })
  const vandal = (row: typeof reused) => {
    row.total = row.tags.length = 0
  }
  rows.addSink(vandal)
  const branch = tap(rows)
  rows.addSink(vandal)
  rows.broadcast().addSink(vandal).setParallelism(2)
  const sums = rows.keyBy('key').sum('total')
  const totals = tap(sums)
  sums.addSink(vandal)
  const stored = tap(
    rows.keyBy('key').map((row, { valueState }) => {
      const state = valueState<typeof reused>('row')
      state.update(row)
      vandal(row)
      vandal(state.value()!)
      return state.value()
    }),
  )
  await env.execute()
  const expected = range(1, 200).map((total) => ({ key: 'k', total, tags: ['t'] }))
  t.strictSame(branch, expected)
  t.strictSame(stored, expected)
  t.strictSame(totals.at(-1), { key: 'k', total: 20_100, tags: ['t'] })
})

class Money {
  cents = 1
}

t.test('what cannot work fails the job at once, by name, despite a restart strategy', async (t) => {
  const keyed = (numbers: DataStream<number>) => numbers.keyBy(() => 0)
  const window = TumblingEventTimeWindows.of(10)
  const timed = (numbers: DataStream<number>) =>
    keyed(numbers.assignTimestampsAndWatermarks({ timestamp: (n) => n })).window(window)
  const cases: [RegExp, (numbers: DataStream<number>) => { name(name: string): unknown }][] = [
    [
      /state "due" of operator "op" cannot hold .*value\.sum is an instance of class Money/,
      (s) => keyed(s).map((_, c) => c.valueState('due').update({ sum: new Money() })),
    ],
    [
      /state "calls" of operator "op".* a function/,
      (s) => s.map((_, c) => c.operatorListState('calls').add(() => 1)),
    ],
    [
      /state "_op_state" of operator "op".*Money/,
      (s) => keyed(s).reduce(() => new Money() as never),
    ],
    [
      /state "window-contents" of operator "op".*Money/,
      (s) =>
        timed(s).aggregate({
          createAccumulator: (): unknown[] => [],
          add(n, all) {
            all.push(n > 1 ? new Money() : n)
            return all
          },
          getResult: (all) => all.length,
        }),
    ],
    [
      /state "x" of operator "op" is VALUE state, and cannot be used as LIST/,
      (s) => keyed(s).map((_, c) => [c.valueState('x').value(), c.listState('x').length]),
    ],
    [/Operator "op" cannot emit .*Money/, (s) => s.map(() => new Money())],
    [/Operator "op" cannot emit .*Promise/, (s) => s.map(() => Promise.reject(new Error()))],
    [/"op" has an async function/, (s) => s.filter(() => Promise.resolve(false))],
    [/"op" returned the string "ab"/, (s) => s.flatMap(() => 'ab')],
    [/A key of operator "op" is undefined/, (s) => s.keyBy(() => undefined as never).sum()],
    [
      /"op" cannot take the sum of a record that is the string "1"/,
      (s) => keyed(s.map(String) as never).sum(),
    ],
    [/"op" has no current key/, (s) => s.map((_, c: any) => c.valueState('x').value())],
    [/"op" .* without a timestamp/, (s) => keyed(s).window(window).sum()],
    [
      /"op" got NaN as a timestamp/,
      (s) => s.assignTimestampsAndWatermarks({ timestamp: () => NaN }),
    ],
  ]
  for (const [message, define] of cases) {
    const env = resilientEnv().setRestartStrategy({ type: 'fixed-delay', delayMs: 3_600_000 })
    const stream = define(env.fromData(1, 2)).name('op') as DataStream<unknown>
    stream.addSink(() => {})
    t.match(await failureOf(env.execute()), { className: 'UnrecoverableError', message })
  }
})

t.test("a function's error fails the job with the user's own frame", async (t) => {
  const stream = localEnv()
    .fromData(1)
    .map(function mine() {
      throw new RangeError('too big')
    })
  const { className, message, frames } = await failureOf(collect(stream))
  t.strictSame([className, message], ['RangeError', 'too big'])
  t.match(frames?.[0], /mine .*state\.test\.[jt]s:\d+/)
})
