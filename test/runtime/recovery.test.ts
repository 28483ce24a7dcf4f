import t from 'tap'
import {
  outputTag,
  type StreamExecutionEnvironment,
  TumblingEventTimeWindows,
} from '../../src/index.js'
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
  tap,
  transactionalSink,
  until,
} from './support.js'

/** Passes records on, and throws the first time it sees each of these. */
function failingAt(...records: number[]) {
  const pending = new Set(records)
  return (n: number) => {
    if (pending.delete(n)) throw new Error(`failure at ${n}`)
    return n
  }
}

t.test('collect gives each record once across restarts', async (t) => {
  const numbers = resilientEnv(2).fromGenerator((n) => n, { count: 600, recordsPerSecond: 2000 })
  t.strictSame(sorted(await collect(numbers.map(failingAt(200, 400)))), sorted(range(0, 599)))
})

t.test('without checkpoints, collect says so rather than repeat records', async (t) => {
  const env = localEnv().setRestartStrategy({ type: 'fixed-delay', delayMs: 1 })
  const numbers = env.fromSequence(1, 5000).map(failingAt(5000))
  await t.rejects(collect(numbers), { message: /started over .* Enable checkpointing/ })
})

t.test('a failure restarts its own region only, from the checkpoint', async (t) => {
  const log = new Log<number>(2)
  const env = resilientEnv(2)
  const seen = tap(
    env
      .fromSource(log.source)
      .map(failingAt(2))
      .map((n, { attemptNumber }) => [n, attemptNumber]),
  )
  log.append([1], 0)
  log.append([10], 1)
  const job = await env.executeAsync()
  await until(() => seen.length === 2)
  await nextCheckpoint(job)
  log.append([2], 0)
  await until(() => seen.length === 3)
  log.append([20], 1)
  log.end()
  await job.result()
  t.strictSame(sorted(seen), ['[1,0]', '[10,0]', '[2,1]', '[20,0]'])
})

t.test('a BATCH stage that fails reads its input again, unchanged', async (t) => {
  const env = resilientEnv().setRuntimeMode('BATCH')
  const { sink, committed } = transactionalSink<{ n: number }>()
  const fail = failingAt(90)
  let reads = 0
  env
    .fromGenerator(() => ({ n: ++reads }), { count: 100 })
    .rebalance()
    .map((row) => Object.assign(row, { n: 2 * fail(row.n) }))
    .keyBy(() => 0)
    .sum('n')
    .sinkTo(sink)
  await env.execute()
  t.strictSame([reads, committed()], [100, [{ n: 10_100 }]])
})

t.test('a commit that fails at the very end is repeated, and finish is not', async (t) => {
  const env = resilientEnv()
  const { sink, committed } = transactionalSink<number>()
  const fail = failingAt(0)
  env
    .fromSequence(1, 10)
    .process<number>({
      processElement: (n, context) => context.operatorListState('all').add(n),
      finish: (context) => [context.operatorListState('all').length],
    })
    .sinkTo({ ...sink, commit: (items, context) => sink.commit?.(items.slice(fail(0)), context) })
  const job = await env.executeAsync()
  await job.result()
  t.strictSame([committed(), (await job.exceptions()).length], [[10], 1])
})

function windowJob(env: StreamExecutionEnvironment, log: Log<number>) {
  const { sink, committed } = transactionalSink<number>()
  const tag = outputTag<number>('late')
  const times = env.fromSource(log.source, { watermarks: { timestamp: (n) => n } }).uid('log')
  const read = tap(times)
  const windows = times.keyBy(() => 0).window(TumblingEventTimeWindows.of(10))
  const sums = windows.sideOutputLateData(tag).sum().uid('sums')
  sums.sinkTo(sink).uid('out')
  return { env, read, committed, late: tap(sums.getSideOutput(tag)) }
}

for (const drain of [false, true]) {
  t.test(`a stop ${drain ? 'with drain fires' : 'keeps'} the open windows`, async (t) => {
    const log = new Log<number>()
    const first = windowJob(localEnv(), log)
    log.append([1, 2, 11])
    const job = await first.env.executeAsync()
    await until(() => first.read.length === 3)
    t.strictSame(first.committed(), [], 'nothing is committed before a snapshot')
    const path = await job.stop({ targetDirectory: temporaryFolder(t), drain })
    await job.result()
    t.strictSame(first.committed(), drain ? [3, 11] : [3])

    log.append([4, 12])
    log.end()
    const second = windowJob(localEnv(3).setSavepointRestoreSettings({ path }), log)
    await second.env.execute()
    // The savepoint's own output is committed again, which a real sink would recognise.
    t.strictSame(second.committed(), drain ? [3, 11, 4, 12] : [3, 23])
    t.strictSame(second.late, drain ? [] : [4], 'event time goes on, unless it was drained')
  })
}

t.test('operator list state is dealt out on a rescale', async (t) => {
  const log = new Log<number>()
  const build = (env: StreamExecutionEnvironment) => {
    const source = env.fromSource(log.source).uid('log').setParallelism(1)
    const kept = source.process<number[]>({
      processElement(n, context) {
        context.operatorListState('kept').add(n)
        return [[]]
      },
      finish: (context) => [context.operatorListState<number>('kept').get()],
    })
    return { env, seen: tap(kept.uid('kept')) }
  }
  const first = build(localEnv(2))
  log.append(range(1, 6))
  const job = await first.env.executeAsync()
  await until(() => first.seen.length === 6)
  const path = await job.stop({ targetDirectory: temporaryFolder(t) })
  log.end()
  const second = build(localEnv(3).setSavepointRestoreSettings({ path }))
  await second.env.execute()
  t.strictSame(sorted(second.seen), ['[1,3]', '[4,6]', '[5,2]'])
})

t.test("a simulated job's savepoint is refused by name", async (t) => {
  const define = (env: StreamExecutionEnvironment) => {
    env.fromGenerator((n) => n).print()
    return env
  }
  const job = await define(localEnv().configure({ 'sim.job.mode': 'simulated' })).executeAsync()
  await job.waitForTasks()
  const path = await job.stop({ targetDirectory: temporaryFolder(t) })
  const failure = await failureOf(
    define(localEnv().setSavepointRestoreSettings({ path })).execute(),
  )
  t.match(failure.message, /"Source: Generator Source" .* written by a simulated job/)
})

t.test('a loop with forced checkpoints takes them, and a drain lets it run empty', async (t) => {
  const log = new Log<number>()
  const env = localEnv(2).enableCheckpointing(10, { force: true })
  const read = env
    .fromSource(log.source)
    .rebalance()
    .map((n) => n)
  const entered = tap(read)
  const loop = read.iterate()
  const step = loop.map((n) => n - 1)
  loop.closeWith(step.filter((n) => n > 0))
  const { sink, committed } = transactionalSink<number>()
  step.filter((n) => n === 0).sinkTo(sink)
  const job = await env.executeAsync()
  log.append([3, 5])
  await until(() => committed().length === 2)
  log.append([3000])
  await until(() => entered.length === 3)
  await job.stop({ targetDirectory: temporaryFolder(t), drain: true })
  t.strictSame(committed(), [0, 0, 0])
})

t.test('the records in a loop survive a stop and failures', async (t) => {
  const { sink, committed } = transactionalSink<number>()
  let steps = 0
  const build = (env: ReturnType<typeof localEnv>, failEvery: number) => {
    const loop = env
      .fromSequence(1, 300)
      .uid('in')
      .map((id) => ({ id, left: 3 * id }))
      .iterate()
    const step = loop.rebalance().map((row) => {
      if (++steps % failEvery === 0 && steps < 100_000) throw new Error('again')
      row.left--
      return row
    })
    loop.closeWith(step.filter(({ left }) => left > 0))
    step
      .flatMap(({ id, left }) => (left === 0 ? [id] : []))
      .sinkTo(sink)
      .uid('out')
    return env
  }
  const job = await build(localEnv(2), Infinity).executeAsync()
  await until(() => steps > 1000)
  const path = await job.stop({ targetDirectory: temporaryFolder(t) })
  t.ok(committed().length < 300, 'it was stopped midway')
  const restored = resilientEnv(2).enableCheckpointing(10, { force: true })
  await build(restored.setSavepointRestoreSettings({ path }), 15_000).execute()
  t.strictSame(
    committed().sort((a, b) => a - b),
    range(1, 300),
  )
})
