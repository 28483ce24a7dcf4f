import { join } from 'node:path'
import t from 'tap'
import { startCluster } from '../../src/cluster/cluster.js'
import { ignoredFields } from '../../src/routes/flink/flink-routes.js'
import { restCluster, twoVertexPlan } from '../support/rest.js'

const ID = 'ABCDEF0123456789abcdef0123456789'
const RESTARTS = {
  'restart-strategy.type': 'fixed-delay',
  'restart-strategy.fixed-delay.attempts': '9',
  'restart-strategy.fixed-delay.delay': '90500 ms',
}

t.test('a plan is accepted under its own id, once', async (t) => {
  const { call, get } = await restCluster(t)
  const plan = { ...twoVertexPlan(), jobId: ID, code: null }
  t.match(await call('POST', '/jobs', plan), {
    status: 202,
    body: { jobUrl: `/jobs/${ID.toLowerCase()}` },
  })
  t.strictSame(await get(`//v1/jobs/${ID}/status/`), { status: 'RUNNING' })
  t.match(await call('POST', '/jobs', plan), {
    status: 500,
    text: 'Job has already been submitted.',
  })
})

t.test('a plan reads the same however it is saved or labelled', async (t) => {
  const { call, get } = await restCluster(t)
  const text = JSON.stringify({ ...twoVertexPlan(), jobName: 'größe' }, null, 2).replaceAll(
    '\n',
    '\r\n',
  )
  const bodies = [Buffer.from(`\ufeff${text}`), Buffer.from(text)]
  for (const type of ['application/x-www-form-urlencoded', 'text/plain; charset=x', 'nonsense']) {
    for (const body of bodies) {
      const { jobUrl } = (await call('POST', '/jobs', body, { 'content-type': type })).body
      t.equal((await get(jobUrl)).name, 'größe', type)
    }
  }
})

t.test('a bad plan gets a 400 that names the cause, and leaves no job', async (t) => {
  const { call, get } = await restCluster(t)
  const [source, totals] = twoVertexPlan().nodes
  const cases: [unknown, RegExp][] = [
    ['{"nodes": [', /not valid JSON.*line 1/],
    [Buffer.from('{}', 'utf16le'), /not UTF-8 text at line 1/],
    ['[]', /plan/i],
    ['{}', /nodes is missing/],
    ['7', /plan/i],
    [{ nodes: [totals] }, /\b1\b/],
    [{ nodes: [source, { ...totals, uid: 'orders' }] }, /orders/],
    [{ ...twoVertexPlan(), jobId: 'x' }, /jobId/],
    [
      twoVertexPlan({ 'execution.checkpointing.interval': 'soon' }),
      /execution.checkpointing.interval/,
    ],
    [twoVertexPlan({ 'sim.lags': 'flink' }), /sim.lags/],
  ]
  for (const [body, cause] of cases) {
    const answer = await call('POST', '/jobs', body)
    t.match(answer, { status: 400, body: { errors: [cause] } }, JSON.stringify(body).slice(0, 60))
  }
  t.strictSame(await get('/jobs'), { jobs: [] })
})

t.test('a seeded server that restarts gives new ids', async (t) => {
  const options = { dataDir: t.testdir(), seed: 1, clock: 'manual', token: 'x' } as const
  const urls = new Set()
  for (let run = 0; run < 2; run++) {
    const { url, close } = await startCluster(options)
    const answer = await fetch(`${url}/jobs`, {
      method: 'POST',
      body: JSON.stringify(twoVertexPlan()),
    })
    urls.add(((await answer.json()) as any).jobUrl)
    await close()
    t.equal(answer.status, 202)
  }
  t.equal(urls.size, 2)
})

t.test('running jobs are listed first, then the latest to end', async (t) => {
  const { submit, succeed, get, advance } = await restCluster(t)
  const ids = [
    await submit(twoVertexPlan()),
    await submit(twoVertexPlan()),
    await submit(twoVertexPlan()),
  ]
  await get('/jobs/overview')
  for (const id of ids.slice(0, 2)) {
    await advance(1000)
    await succeed('PATCH', `/jobs/${id}`)
  }
  await advance(1000)
  const { jobs } = await get('/jobs/overview')
  t.strictSame(
    jobs.map(({ jid, state, duration }: any) => [jid, state, duration]),
    [
      [ids[2], 'RUNNING', 3000],
      [ids[1], 'CANCELED', 2000],
      [ids[0], 'CANCELED', 1000],
    ],
  )
})

t.test('details are fresh, unless a lag is asked for', async (t) => {
  const cases = [
    [{}, 0],
    [{ 'sim.lags': 'flink' }, 3000],
    [{ 'web.refresh-interval': '500 ms' }, 500],
  ] as const
  for (const [configuration, lagMs] of cases) {
    const { submit, succeed, get, advance } = await restCluster(t, () => ({ configuration }))
    const job = `/jobs/${await submit(twoVertexPlan())}`
    const vertex = `${job}/vertices/${(await get(job)).vertices[0].id}`
    const states = async () => [
      (await get(`${job}/status`)).status,
      (await get(job)).state,
      (await get(vertex)).subtasks[0].status,
    ]
    await succeed('PATCH', job)
    if (lagMs > 0) {
      await advance(lagMs - 1)
      t.strictSame(await states(), ['CANCELED', 'RUNNING', 'RUNNING'])
      await advance(1)
    }
    t.strictSame(await states(), ['CANCELED', 'CANCELED', 'CANCELED'])
  }
})

t.test('times follow the clock through a restart', async (t) => {
  const { submit, succeed, get, call, advance } = await restCluster(t, () => ({
    configuration: { 'jobmanager.execution.attempts-history-size': 1 },
  }))
  const id = await submit(twoVertexPlan(RESTARTS))
  const { vertices, 'start-time': start } = await get(`/jobs/${id}`)
  const subtask = `/jobs/${id}/vertices/${vertices[1].id}/subtasks/1`
  await advance(5000)
  await succeed('POST', `/sim/jobs/${id}/fail`, {
    vertexId: vertices[1].id,
    subtask: 1,
    message: 'disk full',
  })
  await advance(90_500 + 700)

  t.has(await get(`${subtask}/attempts/0`), {
    status: 'FAILED',
    'start-time': start,
    'end-time': start + 5000,
    duration: 5000,
    'status-duration': { RUNNING: 5000 },
  })
  t.has(await get(subtask), {
    attempt: 1,
    'start-time': start + 95_500,
    'end-time': -1,
    duration: 700,
  })
  t.has((await get(`/jobs/${id}/exceptions`)).exceptionHistory.entries, [
    {
      stacktrace: 'java.lang.RuntimeException: disk full',
      taskName: 'totals (2/2) - execution #0',
      timestamp: start + 5000,
    },
  ])
  t.equal(
    (await get(`/jobs/${id}/config`))['execution-config']['restart-strategy'],
    'Restart with fixed delay (PT1M30.5S). #9 restart attempts.',
  )

  await succeed('POST', `/sim/jobs/${id}/fail`)
  await advance(90_500)
  t.match(await call('GET', `${subtask}/attempts/0`), { status: 404, text: 'Attempt 0 not found' })
})

t.test("without checkpoints, the interval is Java's largest long to the digit", async (t) => {
  const { submit, call } = await restCluster(t)
  const id = await submit(twoVertexPlan({ 'state.backend.type': 'RocksDB' }))
  const { text, body } = await call('GET', `/jobs/${id}/checkpoints/config`)
  t.match(text, '"interval":9223372036854775807,')
  t.equal(body.state_backend, 'EmbeddedRocksDBStateBackend')
})

t.test('/sim/jobs says why a job waits, and what it was restored from', async (t) => {
  const { submit, succeed, get, dir } = await restCluster(t)
  const id = await submit(twoVertexPlan({}, 9))
  t.has(await get(`/sim/jobs/${id}`), {
    waitingReason: 'needs 9 slots, has 8',
    executed: false,
    restoredFrom: null,
  })

  const added = await succeed('POST', '/sim/taskmanagers', { slots: 1 })
  t.has(await get(`/taskmanagers/${added.id}`), { slotsNumber: 1, allocatedSlots: [{ jobId: id }] })
  const trigger = await succeed('POST', `/jobs/${id}/stop`, {
    targetDirectory: join(dir, 'savepoints'),
  })
  const { location } = (await get(`/jobs/${id}/savepoints/${trigger['request-id']}`)).operation
  t.strictSame(
    (await get(`/sim/jobs/${id}`)).statusHistory.map(({ status }: any) => status),
    ['INITIALIZING', 'CREATED', 'RUNNING', 'FINISHED'],
  )

  const exported = await get(`/sim/jobs/${id}/plan`)
  const restored = await submit({ ...exported, savepointPath: location })
  t.has((await get(`/sim/jobs/${restored}`)).restoredFrom, {
    externalPath: location,
    operators: [{ outcome: 'restored' }, { outcome: 'restored' }],
  })
  t.strictSame(await get(`/sim/jobs/${restored}/plan`), exported, 'with no id and no savepoint')
})

t.test('the control routes refuse in plain words', async (t) => {
  const { submit, succeed, call } = await restCluster(t)
  const id = await submit(twoVertexPlan())
  const cases: [string, string, unknown, number, RegExp][] = [
    ['POST', '/sim/clock/advance', {}, 400, /^The field millis is required/],
    ['POST', '/sim/clock/advance', { millis: '5' }, 400, /^The field millis must be integer/],
    ['POST', '/sim/clock/advance', { millis: -1 }, 400, /millis must be >= 0/],
    ['POST', '/sim/taskmanagers', { slot: 2 }, 400, /^Unknown field slot. Expected one of: slots/],
    ['DELETE', '/sim/taskmanagers/nope', undefined, 404, /no TaskManager nope/],
    ['POST', `/sim/jobs/${ID}/fail`, {}, 404, /^Could not find Flink job/],
    ['POST', '/sim/jobs/x/fail', {}, 400, /jobid must be 32 hexadecimal digits/],
    ['POST', `/sim/jobs/${id}/fail`, { vertexId: ID }, 400, /abcdef01/],
    ['POST', `/sim/jobs/${id}/fail`, { subtask: 2 }, 400, /subtask/],
  ]
  for (const [method, path, body, status, words] of cases) {
    t.match(await call(method, path, body), { status, body: { errors: [words] } }, `${words}`)
  }
  await succeed('PATCH', `/jobs/${id}`)
  t.equal((await call('POST', `/sim/jobs/${id}/fail`)).status, 409)

  const real = await restCluster(t, () => ({ clock: 'real' }))
  t.match(await real.call('POST', '/sim/clock/advance', { millis: 1 }), {
    status: 409,
    text: '--clock manual',
  })
})

t.test('a killed TaskManager is gone at once', async (t) => {
  const { submit, succeed, get } = await restCluster(t)
  const id = await submit(twoVertexPlan(RESTARTS))
  const [first, second] = (await get('/taskmanagers')).taskmanagers
  await succeed('DELETE', `/sim/taskmanagers/${encodeURIComponent(first.id)}`)
  t.strictSame((await get('/taskmanagers')).taskmanagers, [second])
  t.strictSame(await get(`/jobs/${id}/status`), { status: 'RESTARTING' })
})

t.test('logs are served once they have a path', async (t) => {
  const { submit, call, get } = await restCluster(t, () => ({
    configuration: { 'web.log.path': '/logs/jm.log', 'taskmanager.log.path': 'tm.log' },
  }))
  const id = await submit(twoVertexPlan())
  const log = await call('GET', '/jobmanager/log')
  t.match(log, { status: 200, text: id, headers: { 'content-type': 'text/plain' } })
  t.has((await get('/jobmanager/logs')).logs, [
    { name: 'jm.log', size: Buffer.byteLength(log.text) },
    { name: 'jm.out' },
  ])
  t.equal(await get('/jobmanager/logs/jm.log'), log.text)
  t.equal((await call('GET', '/jobmanager/logs/..%2Fjm.log')).status, 404)
  const taskManager = `/taskmanagers/${(await get('/taskmanagers')).taskmanagers[0].id}`
  t.equal(await get(`${taskManager}/stdout`), '')
  t.equal(await get(`${taskManager}/logs/tm.log`), await get(`${taskManager}/log`))
})

t.test('DELETE /cluster answers, then shuts down', async (t) => {
  const { succeed, cluster } = await restCluster(t)
  t.strictSame(await succeed('DELETE', '/cluster'), {})
  await cluster.closed
  await t.rejects(fetch(`${cluster.url}/overview`))
})

t.test('each version of Flink ignores its own set of fields', async (t) => {
  const request = {
    query: { 'program-args': 'a', parallelism: '2' },
    body: { programArgs: 'a', jobId: ID },
  }
  t.strictSame(ignoredFields('2.2', 'POST', '/jars/:jarid/run', request), {
    query: ['program-args'],
    body: ['programArgs'],
  })
  t.strictSame(ignoredFields('1.20', 'POST', '/jars/:jarid/run', request), { query: [], body: [] })
  t.strictSame(
    ignoredFields('2.2', 'PUT', '/jobs/:jobid/resource-requirements', { body: { [ID]: {} } }),
    { query: [], body: [] },
  )
  t.equal(ignoredFields('2.2', 'GET', '/jobs/:jobid/savepoints', {}), undefined)
})
