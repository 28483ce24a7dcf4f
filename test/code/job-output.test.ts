import t from 'tap'
import { FEED_LIMIT_BYTES, Feed } from '../../src/taskmanager/executed/job-outputs.js'
import { startFlinklet } from '../support/cli.js'
import { folderWith, PATIENCE, server, serverProcess, until } from './support.js'

const { client, env } = await server(t)

t.test('a feed holds what is unconfirmed, so that a lost reply loses nothing', async (t) => {
  const feed = new Feed<string>({ lossy: false })
  feed.push('big', FEED_LIMIT_BYTES)
  feed.push('small', 1)
  t.ok(feed.full)
  t.match(await feed.read(0, 0), { items: ['big'], next: 1 })
  t.match(await feed.read(0, 0), { items: ['big'], dropped: 0 })
  feed.end()
  t.match(await feed.read(1, 0), { items: ['small'], ended: true })
  t.match(await feed.read(0, 0), { items: ['small'], dropped: 1 })
})

t.test('a job waits for a slow reader of its records, who then gets them all', async (t) => {
  const rows = env()
    .fromSequence(1, 2000)
    .map((n, context) => {
      context.counter('made').add(1)
      return [n, 'x'.repeat(20_000)] as const
    })
    .executeAndCollect()
  const seen = [(await rows.next()).value?.[0]]
  const [{ jobId }] = (await client.list()) as [any]
  const made = async () => {
    const answer = await client.request<any>('GET', `/jobs/${jobId}/accumulators`)
    return Number(answer['user-task-accumulators'][0]?.value ?? 0)
  }
  t.ok((await until(made)) < 2000, 'it has not made them all')
  for await (const [n] of rows) seen.push(n)
  t.strictSame(
    seen,
    Array.from({ length: 2000 }, (_, index) => index + 1),
  )
})

t.test('a job that nobody reads prints on, and its latest output is held', async (t) => {
  const remote = env()
  remote
    .fromSequence(1, 40_000)
    .map((n) => `${n} ${'x'.repeat(500)}`)
    .print()
  const job = await remote.executeAsync()
  t.equal(await job.wait(PATIENCE), 'FINISHED')
  const read = (from: number) =>
    client.request<any>('GET', `/sim/jobs/${job.jobId}/output?wait=1000&from=${from}`)
  let page = await read(0)
  t.ok(page.dropped > 0)
  let text = ''
  for (; !page.ended; page = await read(page.next)) text = page.items.at(-1)?.text ?? text
  t.match((page.items.at(-1)?.text ?? text).slice(-507), /^40000 x/)

  const silent = (_: unknown, done?: any) => done?.()
  const shown = t.capture(process.stderr, 'write', silent)
  const { write } = process.stdout
  process.stdout.write = silent
  const error = await job.result().catch((thrown) => thrown)
  process.stdout.write = write
  t.match(
    error.message,
    /has finished, but records that it printed may be missing/,
    'which is no success',
  )
  t.match(shown()[0]?.args[0], /may be missing here/)
})

t.test('run goes on printing with the next server, and tells of the gap', async (t) => {
  const cwd = folderWith(t, {
    'job.ts': `import { StreamExecutionEnvironment } from 'flinklet'
const env = StreamExecutionEnvironment.getExecutionEnvironment().enableCheckpointing(50)
env.fromGenerator((n) => n, { count: 100, recordsPerSecond: 50 }).print()
await env.execute()`,
  })
  const flags = ['--data-dir', folderWith(t)]
  const first = await serverProcess(t, flags)
  const run = startFlinklet(['run', 'job.ts', ...first.flags], { cwd })
  await run.printed(/^0$/m)
  await first.kill()
  await run.printed(/Trying again/, 'stderr')
  await serverProcess(t, [...flags, '--port', new URL(first.url).port])
  const stderr = /error: Job \w+ has finished, but .* missing: the server/
  t.match(await run.ended, { code: 1, stdout: /^99$/m, stderr })
})

t.test('a simulated job has no output', async (t) => {
  const job = await client.submitJob({
    nodes: [{ id: 1, type: 'Source: a', parallelism: 1 }],
  } as any)
  await t.rejects(client.request('GET', `/sim/jobs/${job.jobId}/output`), /is simulated/)
})
