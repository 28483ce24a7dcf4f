import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { at } from '../src/core/errors.js'
import { ClusterClient, type JobHandle, RemoteStreamEnvironment } from '../src/index.js'
import { scratchFolder } from '../test/flink/support.js'
import { type Server, serveFlinklet, using } from './lab.js'
import { peakResidentBytes, timed } from './measure.js'
import { growth } from './report.js'
import { type Rest, until } from './rest.js'
import type { Bound, Scenario } from './scenario.js'

const TOKEN = 'a-token-for-the-benchmark'
const STATE_BYTES = 500e6

/** Puts 100 KB under each of 5,000 keys, and then idles. */
async function startHoarding(client: ClusterClient, configuration: object): Promise<JobHandle> {
  const env = new RemoteStreamEnvironment(client, { 'sim.job.memory': '4g', ...configuration })
  env
    .fromSequence(1, 5000)
    .union(env.fromGenerator(() => 1, { recordsPerSecond: 1 }))
    .map((key) => ({ key, text: String(key).padEnd(100_000) }))
    .keyBy((row) => row.key)
    .reduce((first) => first)
    .map((row, context) => {
      if (row.key === 5000) context.counter('filled').add(1)
      return row.key
    })
    .addSink(() => {})
  const job = await env.enableCheckpointing(3_600_000).executeAsync()
  type Accumulators = { 'user-task-accumulators': { value: string }[] }
  await until(async () => {
    if ((await job.status()) !== 'RUNNING') return false
    const answer = await client.request<Accumulators>('GET', `/jobs/${job.jobId}/accumulators`)
    return Number(answer['user-task-accumulators'][0]?.value) > 0
  })
  return job
}

/** Requests go out on time whether or not earlier ones are answered, so a pause counts in full. */
async function slowestStatus(rest: Rest, jobId: string, work: Promise<unknown>): Promise<number> {
  const latencies: Promise<number>[] = []
  const ended = work.then(() => true)
  do latencies.push(timed(async () => assert.equal(await rest.status(jobId), 'RUNNING')))
  while (!(await Promise.race([ended, sleep(10, false)])))
  return Math.max(...(await Promise.all(latencies)))
}

async function measure(
  { rest, pids }: Server,
  where: string,
  configuration: object,
): Promise<Bound[]> {
  const client = new ClusterClient({ url: rest.url.origin, token: TOKEN })
  const { jobId } = await startHoarding(client, configuration)
  // The first requests of a server compile their route and grow its heap.
  await slowestStatus(rest, jobId, sleep(3000))
  const before = peakResidentBytes(at(pids, 0))
  const slowest = await slowestStatus(rest, jobId, client.checkpoint(jobId))
  const after = peakResidentBytes(at(pids, 0))
  type Statistics = { latest: { completed: { state_size: number } } }
  const { latest } = await rest.get<Statistics>(`/jobs/${jobId}/checkpoints`)
  assert.ok(latest.completed.state_size >= STATE_BYTES)
  await rest.cancelAndWait(jobId)
  await client.close()
  const work = `A 500 MB checkpoint ${where}`
  return [
    { work: `${work}: slowest status`, unit: 'ms', value: slowest, limit: 100 },
    { work: `${work}: server memory`, limit: 1.2, ...growth(before, after, 'bytes') },
  ]
}

export const checkpoint: Scenario = {
  name: 'checkpoint',
  method:
    "A TypeScript job holds 100 KB under each of 5,000 keys, on a server with `--data-dir`. While it takes one checkpoint, a status request goes out every 10 ms. Memory is the server's peak after against that before.",
  async run() {
    const results: Bound[] = []
    for (const [where, configuration] of Object.entries({
      'with a directory': { 'execution.checkpointing.dir': scratchFolder() },
      'without one': {},
    })) {
      const server = serveFlinklet(['--data-dir', scratchFolder(), '--token', TOKEN])
      results.push(...(await using(server, (started) => measure(started, where, configuration))))
    }
    return results
  },
}
