import t from 'tap'
import { from, loadCluster, node, pipeline, restartAfter } from '../support/load.js'

const OVERLOAD = { 'Source: in': { rate: 5000 }, work: { capacity: 1000 } }
const STEADY = { 'Source: in': { rate: 1000 }, work: { capacity: 1000 } }
const DAILY_CHECKPOINTS = { 'execution.checkpointing.interval': '1 d' }

t.test('a job has its load while it is INITIALIZING, and none once it has ended', async (t) => {
  const { advance, call, get, submit, succeed } = await loadCluster(t)
  await succeed('POST', '/sim/faults', { effect: 'hold', state: 'INITIALIZING', times: 2 })
  const held = `/jobs/${await submit(pipeline(STEADY))}`
  const canceled = `/jobs/${await submit(pipeline(STEADY))}`
  const source = async () => Object.values((await get(`/sim${held}/load`)).vertices)[0]
  await advance(10_000)
  await succeed('PUT', `/sim${held}/load`, { vertices: OVERLOAD })
  await advance(10_000)
  t.has(await source(), { rate: 5000, backlog: 60_000 })

  await succeed('PATCH', canceled)
  t.match(await call('PUT', `/sim${canceled}/load`, {}), { status: 409, text: /is CANCELED/ })
  await succeed('DELETE', '/sim/faults')
  await advance(10_000)
  t.has(await source(), { backlog: 90_000 })
})

for (const [configuration, backlog] of [
  [{}, 160_000],
  // The checkpoint has none of the 20,000 records that were read.
  [DAILY_CHECKPOINTS, 180_000],
] as const) {
  t.test(`load and backlog outlast the JobManager: ${JSON.stringify(configuration)}`, async (t) => {
    const { advance, run, succeed } = await loadCluster(t)
    const job = await run(pipeline({}, { configuration }))
    if (configuration === DAILY_CHECKPOINTS) await succeed('POST', `${job.path}/checkpoints`, {})
    await job.setLoad(OVERLOAD)
    await advance(10_000)
    await succeed('POST', '/sim/faults', { effect: 'restart-jobmanager', downtime: '20 s' })
    await advance(10_000)
    t.equal(await job.backlog(), 80_000)
    await advance(20_000)
    t.equal(await job.backlog(), backlog)
    t.strictSame(await job.io('read-records'), [20_000, 20_000, 20_000])
  })
}

t.test('a JobManager that forgets its jobs forgets their loads', async (t) => {
  const { advance, call, run, succeed } = await loadCluster(t)
  const job = await run(pipeline(OVERLOAD))
  await advance(10_000)
  await succeed('POST', '/sim/faults', { effect: 'restart-jobmanager', keepJobs: false })
  t.equal((await call('GET', `/sim${job.path}/load`)).status, 404)
  const again = await run(pipeline({}, { jobId: job.id }))
  await advance(10_000)
  t.equal(await again.backlog(), 0)
})

t.test('no records pass a TaskManager that has died unnoticed', async (t) => {
  const { advance, run, succeed } = await loadCluster(t)
  const job = await run(pipeline(STEADY, { configuration: restartAfter('1 s') }))
  await advance(10_000)
  await succeed('POST', '/sim/faults', { effect: 'lose-taskmanager', detection: 'heartbeat' })
  await advance(40_000)
  t.strictSame([await job.status(), await job.backlog()], ['RUNNING', 40_000])
  t.strictSame(await job.io('read-records'), [10_000, 10_000, 10_000])
  await advance(11_000 + 50_000)
  t.equal(await job.backlog(), 1000)
})

t.test('regions that the dead TaskManager did not run go on once it is noticed', async (t) => {
  const { advance, run, succeed } = await loadCluster(t, { taskManagers: 3, slots: 1 })
  const job = await run({
    configuration: restartAfter('1 s'),
    nodes: [node(1, 'Source: in', 2)],
    load: { 'Source: in': { rate: 1000 } },
  })
  await succeed('POST', '/sim/faults', { effect: 'lose-taskmanager', detection: 'heartbeat' })
  await advance(60_000)
  t.strictSame(await job.each(0, 'Source__in.numRecordsIn'), [30_000, 30_000])
})

t.test('regions that the dead TaskManager does not run go on meanwhile', async (t) => {
  const { advance, get, run, succeed } = await loadCluster(t, { taskManagers: 3, slots: 1 })
  const job = await run({
    configuration: restartAfter('1 s'),
    nodes: [
      node(1, 'Source: in', 2),
      node(2, 'out', 2, { ...from(1, 'FORWARD'), chainingStrategy: 'HEAD' }),
    ],
    load: { 'Source: in': { rate: 1000, watermarkDelay: 0 } },
  })
  const { now } = await get(job.path)
  await advance(10_000)
  await succeed('POST', '/sim/faults', { effect: 'lose-taskmanager', detection: 'heartbeat' })
  await advance(40_000)
  t.strictSame(await job.each(1, 'numRecordsIn'), [5000, 25_000])
  t.strictSame(await job.each(1, 'numRecordsInPerSecond'), [0, 500])
  t.strictSame(await job.each(1, 'currentInputWatermark'), [now + 10_000, now + 50_000])
  t.strictSame(await job.each(0, 'Source__in.pendingRecords'), [20_000, 0])
  const { stretches } = await get(`/sim${job.path}/series`)
  t.has(stretches.at(-1), { read: 500, written: 500, backlog: [0, 20_000] })
  await advance(20_000)
  t.strictSame(await job.each(0, 'Source__in.numRecordsIn'), [30_000, 35_000])
})

t.test('a region stops whole with one of its tasks, and averaged rates fall', async (t) => {
  const configuration = { 'sim.metrics.rate-window': '20 s' }
  const cluster = await loadCluster(t, { taskManagers: 2, slots: 1, configuration })
  const { advance, get, run, succeed } = cluster
  const job = await run(pipeline(STEADY))
  await advance(30_000)
  await succeed('POST', '/sim/faults', { effect: 'lose-taskmanager', detection: 'heartbeat' })
  await advance(10_000)
  t.strictSame(await job.each(1, 'numRecordsInPerSecond'), [250, 250])
  await advance(20_000)
  t.strictSame(await job.each(1, 'numRecordsInPerSecond'), [0, 0])
  const { stretches } = await get(`/sim${job.path}/series`)
  t.has(stretches.at(-1), { read: 0, written: 0, backlog: [0, 30_000] })
})

t.test('hundreds of backlogs drain through one bottleneck, and no record is lost', async (t) => {
  const { advance, get, run } = await loadCluster(t)
  const ids = Array.from({ length: 400 }, (_, index) => index + 1)
  const predecessors = ids.map((id) => ({ id, ship_strategy: 'REBALANCE' }))
  const job = await run({
    nodes: [...ids.map((id) => node(id, `s${id}`, 1)), node(0, 'work', 1, { predecessors })],
    load: {
      ...Object.fromEntries(ids.map((id) => [`s${id}`, { rate: 1, backlog: 100 * id }])),
      work: { capacity: 10_400 },
    },
  })
  // 8,020,000 records wait, and the bottleneck has 10,000 a second to spare.
  for (let seconds = 100; seconds <= 900; seconds += 100) {
    await advance(100_000)
    const waiting = Object.values<any>((await get(`/sim${job.path}/load`)).vertices)
      .map(({ backlog = 0 }) => backlog)
      .reduce((a, b) => a + b)
    const expected = Math.max(0, 8_020_000 - 10_000 * seconds)
    t.ok(waiting <= expected && waiting >= expected - ids.length, `${waiting} wait`)
    t.equal((await job.io('read-records')).at(-1), 8_020_000 + 400 * seconds - expected)
  }
})
