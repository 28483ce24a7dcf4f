import t from 'tap'
import { collect, failureOf, localEnv, range } from './support.js'

/** Well past the point at which an operator has learned its records' shape. */
const LAST = 20_000
const numbers = () => localEnv().fromSequence(1, LAST)

t.test('a busy operator copies records of every shape before its function goes on', async (t) => {
  const shaped = (n: number) =>
    n % 1000 === 0
      ? [n, null, undefined, { n, more: [n] }, [n]][(n / 1000) % 5]
      : { n, inner: { n } }
  const reused = { n: 0, inner: { n: 0 } }
  let seen: any
  const records = numbers()
    .map((n) => {
      reused.n = reused.inner.n = n
      return n % 1000 === 0 ? shaped(n) : reused
    })
    .filter((record) => {
      if (seen?.inner) seen.inner.n = -1
      seen = record
      return true
    })
    .rebalance()
  t.equal(JSON.stringify(await collect(records)), JSON.stringify(range(1, LAST).map(shaped)))
})

t.test('a busy keyed operator sees the key of each record', async (t) => {
  const counts = numbers()
    .keyBy((n) => n % 7)
    .filter((n, context: any) => context.key === n % 7)
    .keyBy((n) => [n % 2])
    .map((_, context: any) => ({ key: context.key[0], count: 1 }))
    .keyBy((row) => row.key)
    .sum('count')
    .filter((row) => row.count >= LAST / 2)
  t.strictSame(await collect(counts), [
    { key: 1, count: LAST / 2 },
    { key: 0, count: LAST / 2 },
  ])
})

t.test('a busy operator names a mistake as any other does', async (t) => {
  const notData = numbers().map((n) => ({ inner: { n: n < LAST ? n : new URL('a:b') } }))
  t.match(
    (await failureOf(collect(notData))).message,
    /value\.inner\.n is an instance of class URL/,
  )
  const waits = numbers().filter((n) => n < LAST || (Promise.resolve(true) as never))
  t.match((await failureOf(collect(waits))).message, /has an async function/)
})
