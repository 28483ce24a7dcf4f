import { once } from 'node:events'
import t from 'tap'
import { encodeValue } from '../../src/streaming/data/encoder.js'
import { temporaryFolder } from '../support/folders.js'
import {
  collect,
  failureOf,
  localEnv,
  nextCheckpoint,
  range,
  resilientEnv,
  sorted,
  until,
} from './support.js'

/** A sink that takes nothing more after its first call, until it is opened. */
function stuckSink() {
  const state = { taken: 0, open: () => {} }
  const opened = new Promise<void>((resolve) => {
    state.open = resolve
  })
  const write = (records: unknown[]) => {
    state.taken += records.length
    return opened
  }
  return { state, sink: { createWriter: () => ({ write }) } }
}

const vertexMetrics = async (job: any) =>
  ((await job.client.request('GET', `/jobs/${job.jobId}`)) as any).vertices.map(
    (v: any) => v.metrics,
  )

for (const [name, width] of [
  ['source', 1],
  ['generator function', 50_000],
] as const) {
  t.test(`a stuck sink stops the ${name}, and the wait counts as back pressure`, async (t) => {
    const env = localEnv()
    const { state, sink } = stuckSink()
    let made = 0
    env
      .fromSequence(1, 100_000 / width)
      .flatMap(function* () {
        for (let left = width; left > 0; left--) yield ++made
      })
      .rebalance()
      .sinkTo(sink)
    const job = await env.executeAsync()
    await until(async () => (await vertexMetrics(job))[0]['accumulated-backpressured-time'] > 200)
    t.ok(made < 1000, `${made} records were made`)
    state.open()
    await job.result()
    t.equal(state.taken, 100_000)
  })
}

t.test('counts and sizes are those of the records that cross between vertices', async (t) => {
  const env = localEnv(2)
  const row = (n: number) => ({ n, text: 'é'.repeat(n % 9) })
  env
    .fromSequence(1, 1000)
    .map(row)
    .filter(({ n }) => n > 100)
    .keyBy('n')
    .addSink(() => {})
  const job = await env.executeAsync()
  await job.result()
  const bytes = range(101, 1000).reduce((sum, n) => sum + encodeValue(row(n)).length, 0)
  t.has(await vertexMetrics(job), [
    { 'write-records': 900, 'write-bytes': bytes },
    { 'read-records': 900, 'read-bytes': bytes, 'write-records': 0 },
  ])
})

t.test('a job that never waits still takes checkpoints and can be cancelled', async (t) => {
  const env = resilientEnv(2)
  env
    .fromGenerator((n) => n)
    .keyBy((n) => n % 10)
    .sum()
    .addSink(() => {})
  const job = await env.executeAsync()
  await nextCheckpoint(job)
  await job.cancel()
  t.equal(await job.wait(), 'CANCELED')
})

t.test('leaving the loop cancels the job, even inside an endless generator', async (t) => {
  let closed = false
  const endless = localEnv()
    .fromData(0)
    .process({
      *processElement() {
        for (let n = 0; ; n++) yield n
      },
      close() {
        closed = true
      },
    })
  for await (const n of endless.executeAndCollect()) if (n === 5000) break
  await until(() => closed)
  t.pass('the function was closed')
})

t.test('an async addSink is called for one record at a time', async (t) => {
  const env = localEnv()
  const story: number[] = []
  env.fromSequence(1, 50).addSink(async (n) => {
    story.push(n)
    await new Promise(setImmediate)
    story.push(-n)
  })
  await env.execute()
  t.strictSame(
    story,
    range(1, 50).flatMap((n) => [n, -n]),
  )
})

t.test('a limited generator gives each index once, and none early', async (t) => {
  const start = performance.now()
  const limits = { count: 41, recordsPerSecond: 200 }
  const made = await collect(
    localEnv(3).fromGenerator((n) => ({ n, at: performance.now() - start }), limits),
  )
  t.strictSame(sorted(made.map(({ n }) => n)), sorted(range(0, 40)))
  t.ok(made.every(({ n, at }) => at >= (n - 2) * 5))
})

t.test('sources with no records, or fewer than subtasks, end', async (t) => {
  const env = resilientEnv(4)
  const all = env.fromCollection<number>([]).union(env.fromSequence(-1, 0))
  t.strictSame((await collect(all)).sort(), [-1, 0])
})

t.test("a function that catches errors cannot hide a later operator's", async (t) => {
  const stream = localEnv()
    .fromData(1)
    .process<number>((_, __, out) => {
      for (const n of range(1, 5000)) {
        try {
          out.collect(n)
        } catch {}
      }
    })
    .map((n) => {
      if (n === 1) throw new Error('downstream')
      return n
    })
  t.equal((await failureOf(collect(stream))).message, 'downstream')
})

t.test('a stop ends a waiting source, and closes a sink before aborting its signal', async (t) => {
  const story: string[] = []
  const env = localEnv()
  env
    .fromSource({
      bounded: false,
      createSplits: () => [0],
      async *read(_, { signal }) {
        try {
          yield { records: ['record'], rest: 1 }
          story.push('waiting')
          await once(signal, 'abort')
        } finally {
          story.push('source closed')
        }
      },
    })
    .sinkTo({
      createWriter: ({ signal }) => ({
        write: (records) => void story.push(...records),
        close: () => void story.push(`sink closed, aborted: ${signal.aborted}`),
      }),
    })
  const job = await env.executeAsync()
  await until(() => story.includes('waiting'))
  await job.stop({ targetDirectory: temporaryFolder(t) })
  t.strictSame(story, ['record', 'waiting', 'source closed', 'sink closed, aborted: false'])
})

t.test('busy time goes to the task that does the work', async (t) => {
  const env = localEnv()
  const spin = (n: number) => {
    for (const end = performance.now() + 0.2; performance.now() < end; );
    return n
  }
  env
    .fromSequence(1, 2000)
    .rebalance()
    .map(spin)
    .rebalance()
    .addSink(() => {})
  const job = await env.executeAsync()
  await job.result()
  const [before, slow, after] = (await vertexMetrics(job)).map(
    (m: any) => m['accumulated-busy-time'],
  )
  t.ok(slow >= 400 && before + after < slow, `busy for ${before}, ${slow} and ${after} ms`)
})
