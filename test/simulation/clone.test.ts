import { existsSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import t, { type Test } from 'tap'
import { cloneCluster } from '../../src/simulation/clone/clone-cluster.js'
import { flinklet } from '../support/cli.js'
import { recordedGraphs } from '../support/recordings.js'
import { twoVertexPlan } from '../support/rest.js'
import { simCluster } from './support.js'

type Cluster = Awaited<ReturnType<typeof simCluster>>

/** `edit` changes an answer into one that only real Flink gives. */
async function cloneOf(t: Test, original: Cluster, edit = (_path: string, body: any) => body) {
  const { scenario, notes } = await cloneCluster({
    get: async (path) => edit(path, await original.client.request('GET', path)),
    windowMs: 10_000,
    sleep: original.advance,
    refusal: async () => undefined,
  })
  const loadOf = (job: number) => Object.values(scenario.jobs![job]!.load!) as any[]
  return { scenario, notes, loadOf, copy: await simCluster(t, { scenario }) }
}

const graphOf = ({ jid, name, vertices, plan }: any) => ({
  jid,
  name,
  vertices: Object.fromEntries(
    vertices.map((vertex: any) => {
      const { description, inputs = [] } = plan.nodes.find(({ id }: any) => id === vertex.id)
      const sharing = vertices
        .filter((other: any) => other.slotSharingGroupId === vertex.slotSharingGroupId)
        .map(({ id }: any) => id)
      const edges = inputs.map((edge: any) => `${edge.id} ${edge.ship_strategy}`)
      const { name, parallelism, maxParallelism } = vertex
      return [
        vertex.id,
        [name, description, parallelism, maxParallelism, edges.sort(), sharing.sort()],
      ]
    }),
  ),
})

const loaded = (load: object, configuration = {}) => ({ ...twoVertexPlan(configuration), load })

t.test('every recorded streaming job keeps its ids, names, edges and groups', async (t) => {
  const original = await simCluster(t, { slots: 10_000 })
  for (const { plan, expected } of recordedGraphs('2.2.0')) {
    if (expected.job?.type !== 'STREAMING' || expected.job.savepoint) continue
    const configuration = { ...plan.configuration, 'sim.job.duration': '1 h' }
    delete configuration['pipeline.vertex-description-mode']
    await original.submit({ ...plan, configuration })
  }
  const running = (await original.get('/jobs')).jobs.filter((job: any) => job.status === 'RUNNING')
  const { copy } = await cloneOf(t, original)
  t.ok(running.length > 150)
  for (const { id } of running)
    t.strictSame(graphOf(await copy.details(id)), graphOf(await original.details(id)))
})

t.test('it finds the load that a job has, through stale metrics too', async (t) => {
  for (const lags of ['none', 'flink']) {
    const original = await simCluster(t, { configuration: { 'sim.lags': lags } })
    const orders = { rate: 5000, capacity: 8000, partitions: 6, recordBytes: 40 }
    const totals = { capacity: 1000, skew: 0.2 }
    await original.submit(loaded({ orders, totals }))
    await original.advance(60_000)
    const { loadOf, notes } = await cloneOf(t, original)
    // Times are counted in whole milliseconds.
    t.match(loadOf(0), [{ ...orders, capacity: /^(799\d|800\d)$/ }, totals], lags)
    t.ok(loadOf(0)[0].backlog > 60 * 3333)
    t.strictSame(notes, [])
  }
})

t.test(
  'a source that reports no lag is taken to have no end only if it is held back',
  async (t) => {
    const original = await simCluster(t)
    await original.submit(loaded({ orders: { rate: 5000 }, totals: { capacity: 1000 } }))
    await original.advance(1000)
    await original.submit(loaded({ orders: { rate: 500 }, totals: { capacity: 1000 } }))
    const { loadOf, notes } = await cloneOf(t, original, (path, body) =>
      path.includes('/metrics') ? body.filter(({ id }: any) => !id.includes('pending')) : body,
    )
    t.match(loadOf(0)[0], { rate: 2000, backlog: 1e12 })
    t.match(loadOf(1)[0], { rate: 500, backlog: undefined })
    t.match(notes, { length: 1, 0: /'Source: orders' .* endless backlog/ })
  },
)

t.test('settings are copied, but no folder of the original is written to', async (t) => {
  const original = await simCluster(t, {
    flinkVersion: '1.20',
    configuration: {
      'jobmanager.scheduler': 'adaptive',
      'taskmanager.memory.process.size': '4g',
      'web.access-control-allow-origin': '*',
      'sim.journal.size': 7,
    },
  })
  await original.sim.addTaskManager({ slots: 3 })
  const jobId = await original.start({
    'execution.checkpointing.interval': '2 s',
    'execution.checkpointing.timeout': '90 s',
    'execution.checkpointing.dir': `file://${original.dir}/checkpoints`,
    'execution.checkpointing.externalized-checkpoint-retention': 'RETAIN_ON_CANCELLATION',
    'state.backend.type': 'rocksdb',
    'pipeline.global-job-parameters': 'region:eu',
  })
  await original.advance(5000)
  const { copy, scenario } = await cloneOf(t, original)
  for (const path of [
    '/overview',
    '/config',
    `/jobs/${jobId}/config`,
    `/jobs/${jobId}/checkpoints/config`,
    `/jobs/${jobId}/resource-requirements`,
  ])
    t.strictSame(await copy.get(path), await original.get(path), path)
  const sizes = async ({ get }: Cluster) =>
    (await get('/taskmanagers')).taskmanagers.map((tm: any) => [
      tm.slotsNumber,
      tm.memoryConfiguration,
    ])
  t.strictSame(await sizes(copy), await sizes(original))
  t.notMatch(Object.keys(scenario.configuration!).join(), /sim\.|allow-origin|bind-address/)
  await copy.advance(5000)
  const { latest } = await copy.get(`/jobs/${jobId}/checkpoints`)
  t.match(latest.completed.external_path, /^s3:\/\/clone\//)
})

t.test('each restart strategy is read back from its description', async (t) => {
  const original = await simCluster(t, { slots: 8 })
  const strategies = {
    none: {},
    'fixed-delay': { attempts: '7', delay: '90500 ms' },
    'failure-rate': {
      'max-failures-per-interval': '3',
      'failure-rate-interval': '2 h',
      delay: '5 s',
    },
    'exponential-delay': {
      'initial-backoff': '2 s',
      'backoff-multiplier': '2.5',
      'jitter-factor': '0.3',
    },
  }
  const ids: string[] = []
  for (const [type, options] of Object.entries(strategies)) {
    const named = Object.entries(options).map(([k, v]) => [`restart-strategy.${type}.${k}`, v])
    ids.push(await original.start({ 'restart-strategy.type': type, ...Object.fromEntries(named) }))
  }
  const { copy } = await cloneOf(t, original)
  for (const id of ids)
    t.strictSame(await copy.get(`/jobs/${id}/config`), await original.get(`/jobs/${id}/config`))
})

t.test('what cannot be cloned or measured is named', async (t) => {
  const original = await simCluster(t, { taskManagers: 1, slots: 2 })
  await original.submit({
    ...loaded({ orders: { backlog: 1e12 } }),
    jobName: 'nightly',
    jobType: 'BATCH',
  })
  await original.start()
  const { notes, scenario } = await cloneOf(t, original)
  t.equal(scenario.jobs!.length, 1)
  t.match(notes, [
    /'nightly' is left out: .*BATCH/,
    /'Source: orders' is CREATED, so it gets no load/,
  ])
  const badId = (path: string, body: any) =>
    path === '/jobs/overview'
      ? { jobs: [{ ...body.jobs[0], jid: `${body.jobs[0].jid}/yarn-cancel?` }] }
      : body
  await t.rejects(cloneOf(t, original, badId), /an id that is none of Flink's/)
})

t.test("an answer that is not Flink's is named", async (t) => {
  const original = await simCluster(t)
  const jobId = 'a'.repeat(32)
  await original.submit({ ...loaded({}), jobId })
  await original.client.request('POST', `/jobs/${jobId}/checkpoints`, {})
  const paths = new Set<string>()
  await cloneOf(t, original, (path, body) => paths.add(path) && body)
  // It is asked only to make Flink fetch its metrics.
  paths.delete('/jobmanager/metrics')
  t.ok(paths.has(`/jobs/${jobId}/checkpoints/details/1`))
  for (const wrong of paths) {
    const message = `Its answer to GET ${wrong.split('?')[0]} is not Flink's: it must be`
    await t.rejects(
      cloneOf(t, original, (path, body) => (path === wrong ? null : body)),
      { name: 'InvalidInputError', message },
    )
  }
  const noJobs = (path: string, body: any) => (path === '/jobs/overview' ? {} : body)
  await t.rejects(cloneOf(t, original, noJobs), /GET \/jobs\/overview .*: jobs is missing\.$/)
})

t.test('the command only reads, hides secrets, and writes a file that serves', async (t) => {
  const configuration = {
    's3.secret-key': 'hunter1',
    'gs.auth.credentials': 'hunter2',
    'env.java.opts.all': '-Xss2m -Dssl.keyStorePassword=hunter3',
    'containerized.master.env.DB': 'hunter6',
    'app.db_pwd': 'hunter7',
    'app.db.pass': 'hunter8',
    'app.flags': '--db.passwd hunter9 -Dprivate_key=hunter10',
    'app.urls': 'amqp://app:a@hunter11@mq jdbc:sqlserver://db;user=app;pwd=hunter12',
    'app.more': 'https://store/a?sv=1&sig=hunter13 jdbc:oracle:thin:app/hunter14@db',
    'app.headers': 'Authorization: Bearer hunter15',
    'security.ssl.rest.enabled': true,
    'team.name': 'payments',
  }
  const original = await simCluster(t, { configuration })
  const plan = loaded(
    { orders: { rate: 100 } },
    { 'pipeline.global-job-parameters.db': 'jdbc:postgresql://app:hunter4@db/orders' },
  )
  Object.assign(plan.nodes[1]!, { contents: "Sink(options=['password' = 'hunter5'])" })
  const jobId = await original.submit({ ...plan, jobId: '1'.repeat(32) })
  const file = join(original.dir, 'scenario.yaml')
  const { code, stderr } = await flinklet([
    'clone',
    original.cluster.url,
    '-o',
    file,
    '--window',
    '1ms',
  ])
  t.match([code, stderr], [0, /Wrote .*scenario.yaml, with 1 job/])

  const text = readFileSync(file, 'utf8')
  t.notMatch(text, /hunter|security|env\.java/)
  t.match(text, /team.name: payments/)
  t.equal(statSync(file).mode & 0o077, 0)
  const { entries } = await original.sim.journal({ after: 1 })
  t.strictSame([...new Set(entries.map(({ method }) => method))], ['GET'])
  await original.sim.assertNoFlags()
  const copy = await simCluster(t, { scenario: file })
  t.match(Object.values(await copy.sim.load(jobId)), [{ rate: 100 }])

  const other = join(original.dir, 'other.yaml')
  const refused = await flinklet(['clone', `${original.cluster.url}/sim`, '-o', other])
  t.match(
    [refused.code, refused.stderr, existsSync(other)],
    [1, /GET \/config answered 404/, false],
  )
})
