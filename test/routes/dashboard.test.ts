import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t, { type Test } from 'tap'
import { ClusterClient } from '../../src/client/cluster-client.js'
import { startFlinklet } from '../support/cli.js'
import { restCluster, twoVertexPlan } from '../support/rest.js'
import { zipOf } from '../support/uploads.js'

const RESTARTS = {
  'restart-strategy.type': 'fixed-delay',
  'restart-strategy.fixed-delay.delay': '5 s',
}

function setFlinkHome(t: Test, home: string) {
  const before = process.env.FLINK_HOME ?? ''
  process.env.FLINK_HOME = home
  t.teardown(() => {
    process.env.FLINK_HOME = before
  })
}

t.test("a page that outlives its server can tell the next one's graph by its key", async (t) => {
  const jobId = 'ab'.repeat(16)
  const keyOnNewServer = async (parallelism: number) => {
    const server = startFlinklet(['serve', '--port', '0'])
    t.teardown(() => void server.child.kill())
    const client = new ClusterClient(JSON.parse((await server.printed(/^.*\n/))[0]).url)
    await (await client.submitJob({ ...twoVertexPlan({}, parallelism), jobId })).waitForTasks()
    return (await client.request<any>('GET', `/sim/dashboard/jobs/${jobId}`)).view.graphKey
  }
  t.not(await keyOnNewServer(1), await keyOnNewServer(2))
})

t.test('the page and all that it loads are served under a strict policy', async (t) => {
  const { call } = await restCluster(t)
  const page = await call('GET', '/')
  t.match(page.headers['content-security-policy'], /^default-src 'none'; script-src 'self';/)
  t.notMatch(page.headers['content-security-policy'], /unsafe|\*|http/)
  const types = []
  for (const [, link] of page.text.matchAll(/(?:src|href)="([^"]+)"/g))
    types.push((await call('GET', `/${link}`)).headers['content-type'])
  t.match(types, [/svg/, /css/, /javascript/])
  t.equal((await call('GET', '/sim/dashboard/..%2Findex.js')).status, 404)
})

t.test('jobs come in pages, and are found by name, id, status and TaskManager', async (t) => {
  const { get, submit, succeed } = await restCluster(t, () => ({ slots: 20 }))
  const ids = []
  for (let n = 0; n < 25; n++)
    ids.push(await submit({ ...twoVertexPlan({}, 1), jobName: `Job ${n}` }))
  await succeed('PATCH', `/jobs/${ids[24]}`)
  const view = async (query = '') => (await get(`/sim/dashboard/cluster?${query}`)).view
  const names = async (query: string) => (await view(query)).jobs.items.map((job: any) => job.name)

  const { jobs, taskManagers } = await view()
  t.match(jobs, { total: 25, items: { length: 20, 0: { name: 'Job 23', tasks: { RUNNING: 2 } } } })
  t.match(taskManagers.items[0], { used: 20, holders: { length: 5 }, otherHolders: 15 })
  t.same(await names('jobs=9999'), ['Job 3', 'Job 2', 'Job 1', 'Job 0', 'Job 24'])
  t.same(await names('search=OB%2017'), ['Job 17'])
  t.same(await names(`search=${ids[7]!.slice(0, 8)}`), ['Job 7'])
  t.same(await names('search=Canceled'), ['Job 24'])
  t.same(await names(`search=${taskManagers.items[1].id}`), [
    'Job 23',
    'Job 22',
    'Job 21',
    'Job 20',
  ])
})

t.test('an edge names the operator that it leaves, and why it is not chained', async (t) => {
  const { get, submit } = await restCluster(t)
  const node = (id: number, ...from: [number, string][]) => ({
    id,
    type: `n${id}`,
    parallelism: 1,
    predecessors: from.map(([id, ship_strategy]) => ({ id, ship_strategy })),
  })
  const nodes = [node(1), node(2, [1, 'FORWARD']), node(3, [2, 'HASH'], [1, 'HASH'])]
  t.match(await get(`/sim/dashboard/jobs/${await submit({ nodes })}/graph`), [
    {
      operators: [
        { name: 'n1', stateful: true },
        { name: 'n2', chainedTo: [1] },
      ],
    },
    { headNode: 3, inputs: [{ producer: 0, fromNode: 2, reason: /HASH/ }, { fromNode: 1 }] },
  ])
})

t.test('one failed subtask of 10,000 shows, in an answer that stays small', async (t) => {
  const { call, submit, succeed, get } = await restCluster(t, () => ({ slots: 5000 }))
  const nodes = [{ id: 1, type: 'wide', parallelism: 10_000 }]
  const id = await submit({ configuration: RESTARTS, nodes, load: { wide: { rate: 20_000 } } })
  const vertexId = (await get(`/jobs/${id}`)).vertices[0].id
  await succeed('POST', `/sim/jobs/${id}/fail`, { vertexId, subtask: 4321 })
  const { text, body } = await call('GET', `/sim/dashboard/jobs/${id}?subtasks=4321`)
  const [{ cells }] = body.view.vertices
  t.ok(text.length < 16_000)
  t.match(
    cells.filter(({ state }: any) => state !== 'RUNNING'),
    { length: 1, 0: { start: 4300, state: 'FAILED' } },
  )
  t.match(body.view.lanes.items[0].attempts, [{ subtasks: 10_000, ended: { FAILED: 1 } }])
  t.match(body.view.subtasks.items[1], { index: 4321, state: 'FAILED', recordsIn: 0 })
  t.equal(Math.round(body.view.flow.sources), 19_998)
})

for (const flinkVersion of ['2.2', '1.20'] as const) {
  t.test(
    `as ${flinkVersion}, rates are the load model's and a backlog outlasts its tasks`,
    async (t) => {
      const { get, submit, advance, succeed } = await restCluster(t, () => ({ flinkVersion }))
      const load = { orders: { rate: 5000 }, totals: { capacity: 1000 } }
      const id = await submit({ ...twoVertexPlan(RESTARTS), load })
      const view = async () => (await get(`/sim/dashboard/jobs/${id}`)).view
      await advance(10_000)
      t.match(await view(), {
        flow: { sources: 2000, sinks: 2000, backlog: 30_000 },
        vertices: [{ recordsIn: 2000, backPressured: 0.999 }, { busy: 1 }],
      })
      await succeed('POST', `/sim/jobs/${id}/fail`)
      await advance(2000)
      t.same((await view()).flow, { sources: 0, sinks: 0, backlog: 40_000 })
    },
  )
}

t.test("Flink's web UI is read from the jar, under a prefix that answers the API", async (t) => {
  const { call, dir, get, submit } = await restCluster(t)
  setFlinkHome(t, '')
  t.match(await call('GET', '/sim/flink/'), { status: 404, text: /FLINK_HOME/ })
  process.env.FLINK_HOME = dir
  t.match(await call('GET', '/sim/flink/'), { status: 400, text: /has no lib\/flink-dist/ })
  const jar = join(dir, 'lib', 'flink-dist-2.2.0.jar')
  mkdirSync(join(dir, 'lib'))
  writeFileSync(jar, 'cut short')
  t.match(await call('GET', '/sim/flink/'), { status: 400, text: /Cannot read Flink's web UI/ })

  writeFileSync(jar, zipOf({ 'web/index.html': 'page', 'web/assets/a.js': 'code', 'b.txt': '' }))
  t.match(await call('GET', '/sim/flink'), { status: 302, headers: { location: 'flink/' } })
  t.match(await call('GET', '/sim/flink/?a=b'), { text: 'page' })
  t.match(await call('GET', '/sim/flink/assets/a.js'), {
    text: 'code',
    headers: { 'content-type': /javascript/ },
  })
  for (const path of ['b.txt', '..%2Fb.txt', 'assets/../../b.txt'])
    t.equal((await call('GET', `/sim/flink/${path}`)).status, 404, path)

  const id = await submit(twoVertexPlan())
  t.match(await get(`/sim/flink/jobs/${id}`), { state: 'RUNNING' })
  await get(`/sim/flink/jobs/${id}/yarn-cancel`)
  const { entries } = await get('/sim/journal')
  t.same(
    entries.map(({ path }: any) => path),
    ['/jobs', `/sim/flink/jobs/${id}/yarn-cancel`],
    'its actions are journaled, and its polling is not',
  )
})
