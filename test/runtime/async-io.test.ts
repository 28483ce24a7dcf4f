import { setTimeout as sleep, setImmediate as turn } from 'node:timers/promises'
import t from 'tap'
import { AsyncDataStream, TumblingEventTimeWindows } from '../../src/index.js'
import { temporaryFolder } from '../support/folders.js'
import {
  collect,
  failureOf,
  Log,
  localEnv,
  nextCheckpoint,
  range,
  resilientEnv,
  tap,
  transactionalSink,
  until,
} from './support.js'

const { orderedWait, unorderedWait } = AsyncDataStream
const ascending = (numbers: number[]) => numbers.toSorted((a, b) => a - b)
const never = () => new Promise<never>(() => {})

/** Answers after a number of turns that differs from record to record. */
async function uneven(n: number) {
  for (let left = (n * 7) % 5; left > 0; left--) await turn()
  return [n]
}

t.test('the capacity is used and never passed, and only orderedWait keeps the order', async (t) => {
  for (const wait of [orderedWait, unorderedWait]) {
    let [running, most] = [0, 0]
    // One call makes all the records, so only back pressure within the chain holds them.
    const numbers = localEnv()
      .fromData(1)
      .flatMap(() => range(1, 500))
    const call = (n: number) => {
      most = Math.max(most, ++running)
      return uneven(n).finally(() => running--)
    }
    const results = await collect(wait(numbers, call, 10_000, 7))
    t.equal(most, 7)
    t.strictSame(ascending(results), range(1, 500))
    t.equal(String(results) === String(range(1, 500)), wait === orderedWait)
  }
})

t.test('unordered results keep their timestamps, and no watermark passes one', async (t) => {
  const stamped = localEnv()
    .fromSequence(0, 299)
    .assignTimestampsAndWatermarks({ timestamp: (n) => n })
  const results = unorderedWait(stamped, uneven, 10_000)
  const order = tap(results)
  const windows = results.windowAll(TumblingEventTimeWindows.of(10)).allowedLateness(0)
  t.strictSame(await collect(windows.process((all) => [all.length])), Array(30).fill(10))
  t.notSame(order, range(0, 299))
})

t.test('a call that times out is aborted, and fails the task unless timeout answers', async (t) => {
  const aborted: number[] = []
  const results = orderedWait<number, string>(
    localEnv().fromSequence(1, 3),
    {
      asyncInvoke(n, { signal }) {
        signal.addEventListener('abort', () => aborted.push(n))
        return n === 2 ? sleep(60_000, ['late'], { signal }) : [`${n}`, `${n}!`]
      },
      timeout: (n) => [`no ${n}`],
    },
    20,
  )
  t.strictSame(await collect(results), ['1', '1!', 'no 2', '3', '3!'])
  t.strictSame(aborted, [2])
  t.has(await failureOf(collect(orderedWait(localEnv().fromData(1), never, 1))), {
    className: 'java.util.concurrent.TimeoutException',
    message: 'Async function call has timed out.',
  })
})

t.test('mistakes are named', async (t) => {
  const numbers = () => localEnv().fromData(1)
  const bare = orderedWait(numbers(), (async (n: number) => n) as never, 1000)
  t.match(await failureOf(collect(bare)), { message: /got 1 from its async function.*array/ })
  t.throws(() => orderedWait(numbers(), never, undefined as never), /timeout in milliseconds/)
  t.throws(() => orderedWait(numbers(), never, 1, 0), /capacity/)
})

t.test('cancelling aborts the calls that a full operator waits for', async (t) => {
  const env = localEnv()
  const signals: AbortSignal[] = []
  const call = (_: number, { signal }: { signal: AbortSignal }) => {
    signals.push(signal)
    return never()
  }
  orderedWait(env.fromSequence(1, 99), call, 600_000, 3).print()
  const job = await env.executeAsync()
  await until(() => signals.length === 3)
  await job.cancel()
  await until(() => signals.every(({ aborted }) => aborted))
  t.equal(signals.length, 3)
})

t.test('a loop does not end while a call is under way', async (t) => {
  const loop = localEnv().fromData(5).iterate()
  const less = unorderedWait(loop, (n) => sleep(3, [n - 1]), 10_000)
  loop.closeWith(less.filter((n) => n > 0))
  t.strictSame(await collect(less), [4, 3, 2, 1, 0])
})

t.test('each result counts once through rejections, a stop and a rescale', async (t) => {
  const log = new Log<number>()
  const { sink, committed } = transactionalSink<number>()
  const rejected = new Set([150, 450])
  const start = (env: ReturnType<typeof localEnv>) => {
    const call = (n: number) => (rejected.delete(n) ? Promise.reject(new Error('busy')) : uneven(n))
    const first = unorderedWait(env.fromSource(log.source).uid('log').rebalance(), call, 10_000, 9)
    orderedWait(first, uneven, 10_000, 4).sinkTo(sink).uid('out')
    return env.executeAsync()
  }
  const job = await start(resilientEnv(2))
  log.append(range(1, 100))
  await nextCheckpoint(job)
  log.append(range(101, 400))
  await until(() => committed().length >= 160)
  const path = await job.stop({ targetDirectory: temporaryFolder(t) })
  log.append(range(401, 600))
  log.end()
  await (await start(resilientEnv(3).setSavepointRestoreSettings({ path }))).result()
  t.equal(rejected.size, 0)
  t.strictSame(ascending(committed()), range(1, 600))
})
