import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { startCluster } from '../../src/testing.js'
import { flinklet } from '../support/cli.js'
import { Target } from './scenario.js'
import { flinkVersions, installFlink, until } from './support.js'

const TOLERANCE = 0.15
/** The real job's buffers fill within the first span, and its pace is taken over the second. */
const [SETTLE_MS, SPAN_MS] = [6000, 8000]

/** The records that "enrich" has taken in, and for how long it has run, from one set of metrics. */
async function progress(target: Target, jobId: string) {
  const { metrics, parallelism } = (await target.get(`/jobs/${jobId}`)).vertices[1]
  const times = ['busy', 'idle', 'backpressured'].map((name) => metrics[`accumulated-${name}-time`])
  return { records: metrics['read-records'], ms: times.reduce((a, b) => a + b) / parallelism }
}

async function throughput(target: Target, jobId: string) {
  const at = async (ms: number) => {
    if (target.simulated) await target.call('POST', '/sim/clock/advance', { millis: ms })
    return until(`${ms} ms of work`, async () => {
      const reading = await progress(target, jobId)
      return reading.ms >= ms && reading
    }) as ReturnType<typeof progress>
  }
  const first = await at(SETTLE_MS)
  const last = await at(first.ms + SPAN_MS)
  return ((last.records - first.records) / (last.ms - first.ms)) * 1000
}

async function rescale(target: Target, jobId: string, upperBound: number) {
  const path = `/jobs/${jobId}/resource-requirements`
  const { id } = (await target.get(`/jobs/${jobId}`)).vertices[1]
  const parallelism = { lowerBound: 1, upperBound }
  await target.call('PUT', path, { ...(await target.get(path)), [id]: { parallelism } })
  await until(`parallelism ${upperBound}`, async () => {
    if (target.simulated) await target.call('POST', '/sim/clock/advance', { millis: 1000 })
    const { state, vertices } = await target.get(`/jobs/${jobId}`)
    // Until then the metrics may be those of the run before.
    const isFresh = state === 'RUNNING' && (await progress(target, jobId)).ms < SETTLE_MS
    return (
      isFresh && vertices[1].tasks.RUNNING === upperBound && vertices[1].parallelism === upperBound
    )
  })
}

for (const flinkVersion of flinkVersions()) {
  test(`a clone of Flink ${flinkVersion} predicts a back-pressured job's throughput`, async (t) => {
    const flink = await installFlink(flinkVersion)
    const cluster = await flink.startCluster({
      slots: 6,
      configuration: {
        'jobmanager.scheduler': 'adaptive',
        'jobmanager.adaptive-scheduler.scaling-interval.min': '0s',
        'metrics.fetcher.update-interval': '500ms',
        'web.refresh-interval': 100,
        's3.secret-key': 'hunter2',
      },
    })
    t.after(() => cluster.close())
    const real = new Target(flink, await flink.jar('test/flink/Pipelines.java'), cluster.url, false)
    const args = ['run', '-m', real.address, '-d', '-p', '2', real.jar, 'pressed']
    const { stdout } = await flink.cli(args)
    const jobId = /JobID (\w{32})/.exec(stdout)?.[1] ?? assert.fail(stdout)
    const job = await real.reaches(jobId, 'RUNNING')
    await until('the buffers to fill', async () => (await progress(real, jobId)).ms > SETTLE_MS)

    const scenario = join(real.folder, 'scenario.yaml')
    const { code, stderr } = await flinklet(['clone', cluster.url, '-o', scenario])
    assert.equal(code, 0, stderr)
    assert.doesNotMatch(readFileSync(scenario, 'utf8'), /hunter2/)
    const served = await startCluster({ scenario, clock: 'manual' })
    t.after(() => served.close())
    const copy = new Target(flink, real.jar, served.url, true)
    assert.deepEqual((await copy.reaches(jobId, 'RUNNING')).plan, job.plan)
    for (const path of ['/overview', `/jobs/${jobId}/config`, `/jobs/${jobId}/checkpoints/config`])
      assert.deepEqual(await copy.get(path), await real.get(path))

    // At 1 "enrich" still sets the pace. At 5 "store" does, which the clone saw with time to spare.
    for (const parallelism of [1, 5]) {
      await rescale(copy, jobId, parallelism)
      const predicted = await throughput(copy, jobId)
      await rescale(real, jobId, parallelism)
      const measured = await throughput(real, jobId)
      const outcome = `at ${parallelism}: ${Math.round(predicted)} a second predicted, ${Math.round(measured)} measured`
      t.diagnostic(outcome)
      assert.ok(Math.abs(predicted / measured - 1) <= TOLERANCE, outcome)
    }
  })
}
