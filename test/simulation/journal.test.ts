import t from 'tap'
import { TOKEN, twoVertexPlan } from '../support/rest.js'
import { jarOf, uploadJar } from '../support/uploads.js'
import { simCluster } from './support.js'

const flagsOf = async ({ sim }: Awaited<ReturnType<typeof simCluster>>) =>
  (await sim.journal({ flagged: true })).entries.flatMap(({ flags }) => flags)

t.test("the journal lists the requests to Flink's routes, with their answers", async (t) => {
  const { call, sim, start, advance } = await simCluster(t)
  const jobId = await start()
  const time = await advance(1000)
  await call('GET', `/v1/jobs/${jobId}/status`, {})
  await call('POST', `/jobs/${jobId}/stop`, '{')
  await call('GET', '/metrics')
  await call('GET', '/overview', undefined, { 'sec-fetch-site': 'same-origin' })

  const { entries } = await sim.journal()
  t.equal(entries.length, 3)
  t.match(entries[0], { status: 202, body: { jobName: 'orders' }, flags: { length: 0 } })
  t.strictSame(entries[1], {
    sequence: 2,
    time,
    method: 'GET',
    path: `/v1/jobs/${jobId}/status`,
    body: {},
    status: 200,
    response: { status: 'RUNNING' },
    flags: [],
  })
  t.match(await sim.journal({ after: 1, limit: 1 }), { entries: [{ sequence: 3, status: 400 }] })
})

t.test('it is bounded, and polling pushes no flag out', async (t) => {
  const cluster = await simCluster(t, { configuration: { 'sim.journal.size': 5 } })
  const { call, sim, submit } = cluster
  await call('GET', '/jobmanager/stderr')
  for (let n = 0; n < 10; n++) await call('GET', '/overview')
  await submit(twoVertexPlan({ note: 'x'.repeat(1_000_000) }))

  const { entries, dropped } = await sim.journal()
  t.strictSame([entries.map(({ sequence }) => sequence), dropped], [[8, 9, 10, 11, 12], 7])
  t.strictSame(entries[4]?.body, { jobName: 'orders', configuration: '...', nodes: '...' })
  t.match(await flagsOf(cluster), [{ kind: 'unknown-route' }])
})

t.test('what this Flink lacks or ignores is flagged, and nothing else', async (t) => {
  for (const flinkVersion of ['2.2', '1.20'] as const) {
    const cluster = await simCluster(t, { flinkVersion })
    const { call, start } = cluster
    const jobId = await start()
    const jar = await uploadJar(cluster, 'a.jar', jarOf('Main'))
    await call('GET', '/jobmanager/profiler')
    await call('GET', `/jobs/${jobId}/savepoints`)
    await call('GET', '/overview?verbose=1')
    await call('POST', `/jobs/${jobId}/savepoints`, { targetDirectory: 's3://b' })
    await call('POST', `/jars/${jar}/run`, { programArgs: '--a 1', parallelism: 1 })

    const only2 =
      'Flink 2.2 ignores the field programArgs of POST /jars/:jarid/run. Flink 1.20 reads it.'
    t.strictSame(
      (await flagsOf(cluster)).map(({ message }) => message),
      [
        `Flink ${flinkVersion} has no route GET /jobs/${jobId}/savepoints. It has POST /jobs/:jobid/savepoints.`,
        `Flink ${flinkVersion} ignores the query parameter verbose of GET /overview.`,
        `Flink ${flinkVersion} ignores the field targetDirectory of POST /jobs/:jobid/savepoints.`,
        ...(flinkVersion === '2.2' ? [only2] : []),
      ],
    )
  }
})

t.test('a cancel is flagged when the latest savepoint did not succeed', async (t) => {
  const cluster = await simCluster(t)
  const { advance, call, client, savepoint, sim, start, stop } = cluster
  const cancelAfter = async (prepare: (jobId: string) => Promise<unknown>) => {
    await sim.reset()
    const jobId = await start()
    await prepare(jobId)
    await client.cancel(jobId)
    await call('GET', `/jobs/${jobId}/yarn-cancel`)
    return (await flagsOf(cluster)).map(({ kind }) => kind)
  }
  const fail = (jobId: string) =>
    sim.addFault({ effect: 'fail-savepoint' }).then(() => savepoint(jobId))
  const refuse = (jobId: string) => call('POST', `/jobs/${jobId}/savepoints`, {})
  const failed = ['cancel-after-failed-savepoint']

  t.strictSame(await cancelAfter(savepoint), [])
  t.strictSame(await cancelAfter(fail), failed)
  t.strictSame(await cancelAfter(refuse), failed)
  const drop = { effect: 'drop', request: { path: '/jobs/*/stop' } } as const
  t.strictSame(
    await cancelAfter((id) => sim.addFault(drop).then(() => stop(id).catch(String))),
    failed,
  )
  t.strictSame(await cancelAfter((id) => fail(id).then(() => advance(3_600_000))), failed)
  for (const first of [fail, refuse])
    t.strictSame(await cancelAfter((id) => first(id).then(() => savepoint(id))), [])
  t.strictSame(await cancelAfter(async () => fail(await start())), [])
  t.strictSame(
    await cancelAfter((id) => sim.hold({ state: 'SAVEPOINT' }).then(() => savepoint(id))),
    ['cancel-during-savepoint'],
  )
})

t.test('no token, secret or code is in it', async (t) => {
  const cluster = await simCluster(t)
  const { call, start } = cluster
  const jar = await uploadJar(cluster, 'a.jar', jarOf('Main'))
  const jobId = await start({
    's3.secret-key': 'hunter01',
    'pipeline.global-job-parameters': 'user:ann,db.password:hunter02',
    'jdbc.url': 'postgres://ann:hunter03@db/orders?password=hunter04',
  })
  const code = { kind: 'x', content: 'hunter05' }
  await call('POST', '/jobs', { ...twoVertexPlan(), code }, { authorization: `Bearer ${TOKEN}` })
  await call('POST', `/jars/${jar}/run`, { programArgsList: ['--api-key', 'hunter06', '--n', '7'] })
  await call('POST', `/jars/${jar}/run`, { programArgs: '--password "hunter07 hunter08"' })
  await call('POST', `/jars/${jar}/run?programArg=--password%2Chunter09`)
  await call('POST', `/jars/${jar}/run?programArg=--password&programArg=hunter10`)
  await call('POST', `/jars/${jar}/run?program-args=--secret+hunter11`)
  await call('GET', `/nothing?x=${TOKEN}&access_token=hunter12`)
  await call('POST', `/jobs/${jobId}/savepoints`, { 'target-directory': 's3://k:hunter13@b/s' })
  await call('GET', `/jobs/${jobId}/config`)

  const { text } = await call('GET', '/sim/journal')
  t.strictSame(text.match(new RegExp(`hunter\\d+|${TOKEN}`, 'g')), null)
  t.match(text, '["--api-key","******","--n","7"]')
})
