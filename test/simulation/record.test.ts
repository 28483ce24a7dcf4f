import t from 'tap'
import { Random } from '../../src/core/random.js'
import { ClusterClient } from '../../src/index.js'
import { MAX_STRETCHES } from '../../src/taskmanager/flow-series.js'
import { repoPath } from '../support/recordings.js'
import { restCluster, twoVertexPlan } from '../support/rest.js'

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000]
const START = Date.UTC(2026, 0, 1)
const RESTARTS = {
  'restart-strategy.type': 'fixed-delay',
  'restart-strategy.fixed-delay.attempts': '100000',
  'restart-strategy.fixed-delay.delay': '5 s',
}

async function recorded(...given: Parameters<typeof restCluster>) {
  const cluster = await restCluster(...given)
  const { sim } = new ClusterClient({ url: cluster.cluster.url })
  const ofKind = async (id: string, kind: string) =>
    (await sim.history(id)).events.filter((event) => event.kind === kind)
  return { ...cluster, sim, ofKind }
}

t.test('a bad night is told in order, with its causes, an hour later', async (t) => {
  const scenario = repoPath('examples/scenarios/bad-night.yaml')
  const { sim, get, advance } = await recorded(t, () => ({ scenario }))
  await advance(HOUR)
  const [{ id }] = (await get('/jobs')).jobs
  const { events, restarts, phases, attempts } = await sim.history(id)
  const story = events
    .filter(({ kind }) => kind !== 'checkpoint')
    .map(({ time, message }) => `${Math.round((time - START) / SECOND)} ${message}`)
  t.match(
    story,
    [
      '0 The job was submitted',
      '60 Fault 1 fired: fail-task',
      /^60 .*Connection reset/,
      '61 Restored from checkpoint',
      '120 Fault 2 fired: lose-taskmanager',
      /^120 TaskManager \S+ was lost/,
      /^120 .*no longer reachable/,
      '121 Restored from checkpoint',
      /^180 TaskManager \S+ joined with 2 slots/,
      '300 Fault 3 fired: restart-jobmanager',
      '300 The JobManager went down for 20 s',
      '320 A new JobManager took over',
      '320 Restored from checkpoint',
    ].map((each) => (typeof each === 'string' ? new RegExp(`^${each}`) : each)),
  )
  t.equal(story.length, 13)
  t.equal(restarts, 2)
  const outage = { from: START + 300 * SECOND, to: START + 320 * SECOND }
  t.match(
    phases.find(({ status }) => status === 'SUSPENDED'),
    outage,
  )
  t.match(Object.values(attempts)[1], [
    { attempt: 0, ended: { FAILED: 1, CANCELED: 1 }, failedAt: [START + MINUTE] },
    { attempt: 1 },
    { attempt: 2, ended: { SUSPENDED: 2 }, to: outage.from },
    { attempt: 0, from: outage.to, to: undefined },
  ])
  t.match(
    (await sim.series(id)).find(({ from }) => from === outage.from),
    { ...outage, read: 0, backlog: [0, 30_000] },
  )
  t.ok((await sim.events()).events.some(({ kind, job }) => kind === 'failure' && job?.id === id))
})

t.test('a restart loop keeps its first cause and folds repeats, within bounds', async (t) => {
  const { sim, submit, advance, ofKind } = await recorded(t)
  const id = await submit(twoVertexPlan(RESTARTS))
  await sim.failTask(id, { message: 'first' })
  await sim.addFault({ effect: 'fail-task', every: '10 s', times: 1000, message: 'again' })
  await advance(4 * HOUR)
  t.match(await ofKind(id, 'failure'), {
    length: 2,
    0: { message: /first/, count: 1 },
    1: { message: /again/, count: 1000, times: { length: 100 } },
  })
  for (let n = 0; n < 210; n++) {
    await sim.failTask(id, { message: `cause ${n}` })
    await advance(5 * SECOND)
  }
  const { dropped, phases, attempts, restarts } = await sim.history(id)
  t.match(await ofKind(id, 'failure'), {
    length: 200,
    0: { message: /first/ },
    199: { message: /cause 209/ },
  })
  t.same(
    [dropped, phases.length, Object.values(attempts)[0]!.length, restarts],
    [12, 500, 100, 1211],
  )
})

t.test('a job outlasts its expiry and a JobManager that does not keep it', async (t) => {
  const { sim, submit, succeed, call, advance } = await recorded(t)
  const plan = { ...twoVertexPlan(), load: { orders: { rate: 100 } } }
  const [old, lost] = [await submit(plan), await submit(plan)]
  await advance(MINUTE)
  await succeed('PATCH', `/jobs/${old}`)
  await advance(HOUR)
  await sim.addFault({ effect: 'restart-jobmanager', keepJobs: false })
  await advance(MINUTE)
  for (const id of [old, lost]) t.equal((await call('GET', `/jobs/${id}`)).status, 404)
  t.match(await sim.history(old), { status: 'CANCELED', forgotten: { reason: 'expired' } })
  t.match(await sim.history(lost), { status: 'SUSPENDED', forgotten: { reason: 'lost' } })
  t.same(await sim.series(old), [
    { from: START, to: START + MINUTE, read: 100, written: 100, backlog: [0, 0] },
  ])
  t.equal((await sim.series(lost)).at(-1)!.to, START + MINUTE + HOUR)

  await submit({ ...plan, jobId: lost })
  t.match(await sim.history(lost), { status: 'RUNNING', forgotten: undefined })
  await sim.reset()
  t.same(await sim.events(), { events: [], dropped: 0 })
  t.equal((await call('GET', `/sim/jobs/${old}/history`)).status, 404)
})

t.test('of forgotten jobs, the latest thousand stay', async (t) => {
  const configuration = { 'jobstore.max-capacity': '0' }
  const { submit, call } = await recorded(t, () => ({ configuration }))
  const nodes = [{ id: 1, type: 'once', parallelism: 1, bounded: true }]
  const ids = []
  for (let n = 0; n < 1001; n++) ids.push(await submit({ nodes }))
  t.equal((await call('GET', `/sim/jobs/${ids[0]}/history`)).status, 404)
  t.match((await call('GET', `/sim/jobs/${ids[1]}/history`)).body, {
    status: 'FINISHED',
    forgotten: { reason: 'expired' },
  })
})

for (const scheduler of ['default', 'adaptive']) {
  for (const ageMs of [0, HOUR]) {
    t.test(`too few slots stay the cause: ${scheduler} scheduler, ${ageMs} ms old`, async (t) => {
      const { submit, advance, ofKind } = await recorded(t, () => ({
        taskManagers: scheduler === 'default' ? 2 : 0,
      }))
      await advance(ageMs)
      const id = await submit(twoVertexPlan({ 'jobmanager.scheduler': scheduler }, 20))
      await advance(10 * MINUTE)
      const message = scheduler === 'default' ? /needs 20 slots, has 8/ : /needs 1 slots, has 0/
      for (const kind of ['waiting', 'failure', 'job-ended'])
        t.match(await ofKind(id, kind), { length: 1, 0: { message } }, kind)
    })
  }
}

t.test("a fault stands in its own job's history, and in no other", async (t) => {
  const { sim, submit, advance, ofKind } = await recorded(t)
  const [hit, spared] = [await submit(twoVertexPlan(RESTARTS)), await submit(twoVertexPlan())]
  await sim.addFault({ effect: 'fail-task', jobId: hit })
  await advance(SECOND)
  t.equal((await ofKind(hit, 'fault')).length, 1)
  t.same(await ofKind(spared, 'fault'), [])
})

t.test('a job that ended in an earlier process is known by its archive', async (t) => {
  const first = await recorded(t, (dir) => ({ dataDir: dir }))
  const id = await first.submit(twoVertexPlan())
  await first.advance(MINUTE)
  await first.sim.failTask(id, { message: 'boom' })
  await first.cluster.close()
  const { sim } = await recorded(t, () => ({ dataDir: first.dir }))
  const { status, events, attempts } = await sim.history(id)
  t.match(
    [status, events],
    ['FAILED', [{ kind: 'failure', message: /boom/, time: START + MINUTE }]],
  )
  t.match(Object.values(attempts)[0], [{ from: START, to: START + MINUTE, ended: { FAILED: 1 } }])
})

t.test(
  'the series has each change of a jump, and an outage outlasts a month of merging',
  async (t) => {
    const { sim, submit, advance } = await recorded(t)
    const steps = [{ rate: 1000 }, { after: '1 min', rate: 3000 }, { after: '2 min', rate: 1000 }]
    const id = await submit({
      ...twoVertexPlan(),
      load: { orders: { rate: { steps } }, totals: { capacity: 1000 } },
    })
    await advance(HOUR)
    t.same(
      (await sim.series(id)).map(({ to, read, backlog }) => [(to - START) / MINUTE, read, backlog]),
      [
        [1, 1000, [0, 0]],
        [2, 2000, [0, 60_000]],
        [3, 2000, [60_000, 0]],
        [60, 1000, [0, 0]],
      ],
    )
    await sim.setLoad(id, { orders: { rate: { daily: { min: 100, max: 1500 } } } })
    await sim.addFault({ effect: 'restart-jobmanager', after: '1 h', downtime: '20 s' })
    await advance(30 * DAY)
    const series = await sim.series(id)
    t.ok(series.length <= MAX_STRETCHES && series.some(({ merged }) => merged))
    t.same(
      series.filter(({ read }) => read === 0).map(({ from, to }) => [from - START, to - from]),
      [[2 * HOUR, 20 * SECOND]],
    )
  },
)

t.test('whatever happens, the series is whole and ends at the true backlog', async (t) => {
  for (let seed = 1; seed <= 6; seed++) {
    const random = new Random(seed)
    const below = (limit: number) => Math.floor(random.next() * limit)
    const { sim, submit, advance, call } = await recorded(t)
    const configuration = {
      ...RESTARTS,
      ...(seed % 3 > 0 && { 'execution.checkpointing.interval': '20 s' }),
    }
    // Without the shuffle, each subtask restarts by itself.
    const { nodes } = twoVertexPlan({}, 3)
    const rate = { daily: { min: 100, max: 5000, peakAt: '03:00' } }
    const id = await submit({
      configuration,
      nodes: nodes.slice(0, 1 + (seed % 2)),
      load: { orders: { rate, capacity: 1700 } },
    })
    const moves = [
      () => call('POST', `/sim/jobs/${id}/fail`, { subtask: below(3) }),
      () => sim.setLoad(id, { orders: { capacity: 500 + below(3000) } }),
      () => sim.setLoad(id, { orders: { backlog: below(1e5) } }),
      () => sim.addFault({ effect: 'restart-jobmanager', downtime: below(30_000) }),
    ]
    for (let move = 0; move < 12; move++) {
      await moves[below(moves.length)]!()
      const now = await advance(1 + below(move % 2 ? 8 * SECOND : 10 * MINUTE))
      const series = await sim.series(id)
      const waiting = Object.values(await sim.load(id))[0]!.backlog as number
      const isWhole = series.every(({ from }, index) => from === (series[index - 1]?.to ?? START))
      const { to, backlog } = series.at(-1)!
      t.ok(
        isWhole && to === now && Math.abs(backlog![1] - waiting) <= 1,
        `seed ${seed}, move ${move}: ${backlog} and ${waiting}`,
      )
    }
  }
})

t.test('the journal is searched in what it shows, and keeps a body that is no JSON', async (t) => {
  const { sim, call } = await recorded(t)
  await call('POST', '/jobs', 'name: Orders\npassword: hunter22\n"code": "x()"')
  await call('GET', '/overview')
  await sim.addFault({ request: { path: '/config' }, effect: 'status', status: 502, html: true })
  await call('GET', '/config')
  const paths = async (query: object) => (await sim.journal(query)).entries.map(({ path }) => path)
  t.match((await sim.journal()).entries, [
    { bodyText: /^name: Orders\npassword: \*+\n"code": \.\.\.$/ },
    { bodyText: undefined },
    { responseText: /Bad Gateway/ },
  ])
  t.same(await paths({ search: 'ORDERS' }), ['/jobs'])
  t.same(await paths({ search: 'hunter' }), [])
  t.same(await paths({ search: 'get /', limit: 1 }), ['/config'])
  t.same(await paths({ status: '2xx' }), ['/overview'])
  t.same(await paths({ status: '502' }), ['/config'])
  t.equal((await call('GET', '/sim/journal?status=bad')).status, 400)
})
