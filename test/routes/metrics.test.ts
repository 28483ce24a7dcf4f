import { setTimeout } from 'node:timers/promises'
import t from 'tap'
import { clusterSettings } from '../../src/cluster/cluster-options.js'
import { javaDouble } from '../../src/core/java-numbers.js'
import { RemoteStreamEnvironment } from '../../src/index.js'
import { from, loadCluster, node, pipeline, restartAfter } from '../support/load.js'
import { readRecording } from '../support/recordings.js'

const SKEWED = { 'Source: in': { rate: 1000 }, work: { capacity: 1000, skew: 0.25 } }
const UNKNOWN = '0'.repeat(32)
const idsOf = (metrics: any[]): string[] => metrics.map(({ id }) => id)

t.test('every name that is listed is one that real Flink lists', async (t) => {
  const { run, get } = await loadCluster(t)
  const steps = ['2.2.0/cluster', '2.2.0/job-running', '1.20.1/autoscaler'].flatMap((name) =>
    Object.values(JSON.parse(readRecording(`rest/${name}.json`).toString())).flat(),
  )
  const recorded = (route: RegExp) =>
    new Set(steps.flatMap((step: any) => (route.test(step?.path) ? idsOf(step.response) : [])))
  const job = await run({
    nodes: [
      node(1, 'Source: arrivals', 1),
      node(2, 'work', 1, from(1)),
      node(3, 'discard: Writer', 1, from(2, 'FORWARD')),
    ],
  })
  const [{ id }] = (await get('/taskmanagers')).taskmanagers
  const routes: [string, RegExp][] = [
    ['/jobmanager/metrics', /jobmanager\/metrics$/],
    [`/taskmanagers/${id}/metrics`, /taskmanagers\/.*\/metrics$/],
    [`${job.path}/metrics`, /jobs\/\w+\/metrics$/],
    [`${job.vertex(0)}/subtasks/metrics`, /subtasks\/metrics$/],
    [`${job.vertex(1)}/subtasks/metrics`, /subtasks\/metrics$/],
  ]
  for (const [path, route] of routes) {
    const [names, known] = [idsOf(await get(path)), recorded(route)]
    t.ok(names.length > 10)
    t.strictSame(
      names.filter((name) => !known.has(name)),
      [],
      path,
    )
    t.equal(
      (await get(`${path}?get=${names}`)).length,
      names.length - Number(/subtasks/.test(path)),
    )
  }
})

t.test('get, agg and subtasks', async (t) => {
  const { run, advance, get, call } = await loadCluster(t)
  const job = await run(pipeline(SKEWED, { widths: [1, 3, 1] }))
  await advance(4000)
  const all = `${job.vertex(1)}/subtasks/metrics`
  t.strictSame(await get(`${all}?get=numRecordsIn`), [
    { id: 'numRecordsIn', min: 1000, max: 2000, avg: 4000 / 3, sum: 4000, skew: 33.33333333333333 },
  ])
  const sumOf = async (subtasks: string) =>
    (await get(`${all}?get=numRecordsIn&agg=SUM&subtasks=${subtasks}`)).map(({ sum }: any) => sum)
  t.strictSame(await sumOf('0,2'), [3000])
  t.strictSame(await sumOf('1-2000000000,x'), [2000])
  t.strictSame(await sumOf('7'), [])
  t.strictSame(await get(`${all}?get=numRecordsIn&get=work.numRecordsOut&agg=min&agg=max`), [
    { id: 'numRecordsIn', min: 1000, max: 2000 },
    { id: 'work.numRecordsOut', min: 1000, max: 2000 },
  ])
  t.strictSame(await get(`${all}?get=numRecordsIn,nope`), [], 'an unknown name empties the answer')
  t.strictSame(idsOf(await get(`${all}?get=isBackPressured,numBytesIn`)), ['numBytesIn'])
  t.match(await call('GET', `${all}?agg=constructor`), {
    status: 400,
    body: { errors: [/Cannot resolve query parameter \(agg\) from value "constructor"/] },
  })
  t.strictSame(await get(`${job.vertex(1)}/metrics?get=0.busyTimeMsPerSecond,9.x,nope,__proto__`), [
    { id: '0.busyTimeMsPerSecond', value: '500.0' },
  ])
  t.strictSame(await get(`${job.vertex(1)}/subtasks/2/metrics?get=idleTimeMsPerSecond`), [
    { id: 'idleTimeMsPerSecond', value: '750' },
  ])
})

t.test('jobs and TaskManagers are aggregated, and what is unknown has no metrics', async (t) => {
  const { run, advance, get, call } = await loadCluster(t)
  const failing = await run(pipeline({}, { configuration: restartAfter('1 s') }))
  const other = await run(pipeline({}))
  await failing.fail()
  await advance(1000)
  const restarts = '/jobs/metrics?get=numRestarts&agg=avg'
  t.strictSame(await get(restarts), [{ id: 'numRestarts', avg: 0.5 }])
  t.match(await get(`${restarts}&jobs=${failing.id},${UNKNOWN}`), [{ avg: 1 }])
  t.equal((await call('GET', `${restarts}&jobs=nope`)).status, 400)
  t.strictSame(await get('/jobmanager/metrics?get=numRunningJobs,taskSlotsAvailable'), [
    { id: 'numRunningJobs', value: '2' },
    { id: 'taskSlotsAvailable', value: '28' },
  ])

  await call('PATCH', other.path)
  for (const path of [
    `${other.path}/metrics`,
    `${other.vertex(0)}/subtasks/metrics`,
    `/jobs/${UNKNOWN}/metrics`,
    `${failing.path}/vertices/${UNKNOWN}/metrics`,
    `${failing.vertex(0)}/subtasks/5/metrics`,
    '/taskmanagers/nope/metrics',
    '/taskmanagers/metrics?taskmanagers=nope',
  ])
    t.strictSame(await get(path), [], path)
  t.strictSame(await get(`${other.vertex(0)}/backpressure`), { status: 'deprecated' })
  t.equal((await call('GET', `${failing.path}/vertices/${UNKNOWN}/watermarks`)).status, 404)
})

t.test('keyed state takes heap, or managed memory with RocksDB', async (t) => {
  const { run, advance, get } = await loadCluster(t, { taskManagers: 1, slots: 4 })
  const memory = async (name: string) =>
    (await get(`/taskmanagers/metrics?get=Status.${name}`))[0].max
  const load = { 'Source: in': { rate: 1000 }, work: { bytesPerKey: 1000 } }
  await run(pipeline(load))
  await run(pipeline(load, { configuration: { 'state.backend.type': 'rocksdb' } }))
  const before = await memory('JVM.Memory.Heap.Used')
  await advance(10_000)
  t.equal((await memory('JVM.Memory.Heap.Used')) - before, 10_000_000)
  t.equal(
    await memory('Flink.Memory.Managed.Used'),
    (await memory('Flink.Memory.Managed.Total')) / 2,
  )
  const [{ id }] = (await get('/taskmanagers')).taskmanagers
  t.equal((await get(`/taskmanagers/${id}`)).metrics.heapUsed, before + 10_000_000)
  await advance(3_600_000)
  t.equal(await memory('JVM.Memory.Heap.Used'), await memory('JVM.Memory.Heap.Max'))
})

t.test('with an update interval, metrics stand still between fetches', async (t) => {
  const configuration = { 'metrics.fetcher.update-interval': '10 s' }
  const { run, advance, get, call } = await loadCluster(t, { configuration })
  await get('/jobmanager/metrics')
  const job = await run(pipeline(SKEWED, { configuration: restartAfter('1 s') }))
  t.strictSame(await get(`${job.vertex(2)}/subtasks/metrics`), [], 'none at first')
  await advance(10_000)
  t.equal(await job.sum(2, 'numRecordsIn'), 10_000)
  await advance(5000)
  t.equal(await job.sum(2, 'numRecordsIn'), 10_000)
  t.strictSame(await job.io('read-records'), [10_000, 10_000, 10_000])
  t.equal(await job.sum(2, 'numRecordsInPerSecond'), 1000, 'the other lag stays off')
  t.match((await call('GET', '/metrics')).text, /task_numRecordsIn\{.*"out".*\} 15000\n/)
  await job.fail()
  await advance(2000)
  t.equal(await job.sum(2, 'numRecordsIn'), 10_000, "the old attempt's")
  await advance(3000)
  t.equal(await job.sum(2, 'numRecordsIn'), 5000)
})

t.test('with a rate window, rates climb after a start and busy time is true at once', async (t) => {
  const configuration = { 'sim.metrics.rate-window': '60 s' }
  const { run, advance } = await loadCluster(t, { configuration })
  const job = await run(pipeline({ 'Source: in': { rate: 600 }, out: { capacity: 2000 } }))
  await advance(15_000)
  t.equal(await job.sum(2, 'numRecordsInPerSecond'), 150)
  t.equal(await job.sum(2, 'busyTimeMsPerSecond'), 300)
  await advance(100_000)
  t.equal(await job.sum(2, 'numRecordsInPerSecond'), 600)
  await job.setLoad({ 'Source: in': { rate: 1200 } })
  await advance(30_000)
  t.equal(await job.sum(0, 'Source__in.numRecordsInPerSecond'), 900)
})

t.test("Prometheus text has the names and labels of Flink's reporter", async (t) => {
  const jobName = 'a "b"\n\\c'
  const scrape = async (configuration: Record<string, string>) => {
    const { run, advance, call } = await loadCluster(t, { configuration })
    await run(pipeline({ 'Source: in': { rate: 30, capacity: 10 } }, { jobName }))
    await advance(1000)
    return call('GET', '/metrics')
  }
  const { text, headers } = await scrape({})
  t.match(headers['content-type'], /^text\/plain; version=0\.0\.4/)
  t.match(text, /^flink_jobmanager_numRunningJobs\{host="localhost"\} 1$/m)
  t.match(text, /^flink_jobmanager_job_uptime\{.*job_name="a__b___c"\} 1000$/m)
  t.match(text, /^flink_taskmanager_Status_JVM_Memory_Heap_Max\{.*tm_id="127_0_0_1:\w+"\} \d+$/m)
  t.match(text, /^flink_taskmanager_job_task_isBackPressured\{.*subtask_index="1".*\} 0$/m)
  t.match(text, /^flink_taskmanager_job_task_operator_pendingRecords\{.*"Source:_in"\} 20$/m)
  const samples = text.split('\n').filter((line) => line && !line.startsWith('#'))
  t.strictSame(
    samples.filter((line) => !/^flink_\w+\{(\w+="[\w:]*",?)+\} -?[\d.e+-]+$/.test(line)),
    [],
  )
  const exact = await scrape({ 'metrics.reporter.prom.filterLabelValueCharacters': 'false' })
  t.match(exact.text, String.raw`job_name="a \"b\"\n\\c"`)
})

t.test('a bad value for an option of the metrics is refused at the start', async (t) => {
  for (const key of ['metrics.fetcher.update-interval', 'jobmanager.memory.heap.size'])
    t.throws(() => clusterSettings({ configuration: { [key]: 'lots' } }), new RegExp(key))
})

t.test("an executed job's metrics are its true counts", async (t) => {
  const { cluster, get, call } = await loadCluster(t, { clock: 'real' })
  const env = new RemoteStreamEnvironment({ url: cluster.url, token: cluster.token })
  env
    .fromGenerator((index) => index, { recordsPerSecond: 1000 })
    .filter((index) => index < 100)
    .keyBy((index) => index)
    .filter(() => false)
    .print()
  const { jobId } = await env.executeAsync('hundred')
  let vertices: any[] = []
  const read = (index: number, names: string) =>
    get(`/jobs/${jobId}/vertices/${vertices[index]?.id}/subtasks/metrics?get=${names}`)
  while (vertices.length === 0 || (await read(1, 'numRecordsIn'))[0]?.sum !== 100) {
    await setTimeout(20)
    vertices = (await get(`/jobs/${jobId}`)).vertices
  }
  const source = 'Source__Generator_Source.numRecordsIn'
  const [out, made, rate, ...times] = await read(
    0,
    `numRecordsOut,${source},${source}PerSecond,busyTimeMsPerSecond,idleTimeMsPerSecond,backPressuredTimeMsPerSecond`,
  )
  t.equal(out.sum, 100)
  t.ok(made.sum >= 100 && rate.sum > 0)
  t.equal(Math.round(times.reduce((sum: number, { avg }: any) => sum + avg, 0)), 1000)
  t.match(await call('PUT', `/sim/jobs/${jobId}/load`, {}), { status: 409, text: /its own code/ })
})

t.test('doubles are written as Java writes them', async (t) => {
  const values = [0, 1000, 95.05, 0.001, 0.00025, 9_999_999, 1e7, 1.25e21]
  const java = '0.0 1000.0 95.05 0.001 2.5E-4 9999999.0 1.0E7 1.25E21'
  t.equal(values.map(javaDouble).join(' '), java)
})
