import { join } from 'node:path'
import t, { type Test } from 'tap'
import { ClusterClient, fileSink, RemoteStreamEnvironment } from '../../src/index.js'
import {
  committedLines,
  folderWith,
  PATIENCE,
  server,
  serverProcess,
  TOKEN,
  until,
} from './support.js'

const RESTARTS = { type: 'fixed-delay', attempts: 3, delayMs: 0 } as const
const upTo = (count: number) => Array.from({ length: count }, (_, index) => index)
const byValue = (a: number, b: number) => a - b

/** A reader that has one record, and a way to kill its server and start the next. */
async function stalledReader(t: Test, options: { count?: number; otherBranch?: boolean }) {
  const flags = ['--data-dir', folderWith(t)]
  let running = await serverProcess(t, flags)
  const port = new URL(running.url).port
  const client = new ClusterClient({ url: running.url, token: TOKEN })
  t.teardown(() => client.close())
  const env = new RemoteStreamEnvironment(client).enableCheckpointing(20)
  const paced = (count?: number) => env.fromGenerator((n) => n, { count, recordsPerSecond: 200 })
  if (options.otherBranch) paced(100).addSink(() => {})
  const records = paced(options.count).executeAndCollect()
  const first = (await records.next()).value
  const job = client.job((await client.list())[0]!.jobId)
  return {
    job,
    async readOn(limit = Infinity) {
      const seen = [first]
      for await (const record of records) if (seen.push(record) === limit) break
      return seen
    },
    async afterCheckpoints(count: number) {
      const completed = async () =>
        (await client.request<any>('GET', `/jobs/${job.jobId}/checkpoints`)).counts.completed
      const wanted = (await completed()) + count
      await until(async () => (await completed()) >= wanted)
    },
    async restart() {
      await running.kill()
      running = await serverProcess(t, [...flags, '--port', port])
    },
  }
}

t.test('collected records that checkpoints cover and nobody has read survive a kill', async (t) => {
  const { afterCheckpoints, job, readOn, restart } = await stalledReader(t, {})
  await afterCheckpoints(3)
  await restart()
  t.strictSame(await readOn(200), upTo(200))
  t.ok((await job.checkpoints()).restored)
})

t.test('so do those of a job that has ended', async (t) => {
  const { job, readOn, restart } = await stalledReader(t, { count: 60 })
  await job.result(PATIENCE)
  await restart()
  t.strictSame(await readOn(), upTo(60))
})

t.test('so do those of a branch that has ended while another goes on', async (t) => {
  const reader = await stalledReader(t, { count: 30, otherBranch: true })
  await reader.afterCheckpoints(15)
  await reader.restart()
  t.strictSame(await reader.readOn(), upTo(30))
})

t.test('a BATCH job whose process dies in its last stage writes each row once', async (t) => {
  const folder = folderWith(t)
  const env = (await server(t)).env().setRuntimeMode('BATCH').setRestartStrategy(RESTARTS)
  const rows = env
    .setParallelism(2)
    .fromSequence(0, 99)
    .keyBy((n) => n)
    .reduce((a) => a)
  rows.sinkTo(fileSink(folder))
  rows.rebalance().map((n, { attemptNumber }) => (attemptNumber === 0 ? process.exit(1) : n))
  const job = await env.executeAsync()
  await job.result(PATIENCE)
  t.equal((await job.exceptions()).length, 1)
  t.strictSame(committedLines(folder).map(Number).sort(byValue), upTo(100))
})

t.test('the adaptive scheduler moves splits when it rescales', async (t) => {
  const { env, client } = await server(t)
  const folder = folderWith(t, { input: upTo(5000).join('\n') })
  const adaptive = env({
    'jobmanager.scheduler': 'adaptive',
    'jobmanager.adaptive-scheduler.executing.cooldown-after-rescaling': 0,
  })
  adaptive
    .enableCheckpointing(50)
    .readTextFile(join(folder, 'input'))
    .map((line, { parallelism, subtaskIndex }) => {
      if (parallelism === 1) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10)
      return [Number(line), subtaskIndex]
    })
    .sinkTo(fileSink(join(folder, 'out')))
  const job = await adaptive.executeAsync()
  const rows = () => committedLines(join(folder, 'out')).map((line) => JSON.parse(line))
  await until(() => rows().length > 0)
  const wanted = { parallelism: { lowerBound: 1, upperBound: 3 } }
  const body = Object.fromEntries((await job.details()).vertices.map(({ id }) => [id, wanted]))
  await client.request('PUT', `/jobs/${job.jobId}/resource-requirements`, { body })
  await job.result(PATIENCE)
  t.strictSame(
    rows()
      .map(([n]) => n)
      .sort(byValue),
    upTo(5000),
  )
  t.strictSame(new Set(rows().map(([, subtask]) => subtask)).size, 3)
})
