import { request } from 'node:http'
import t, { type Test } from 'tap'
import { twoVertexPlan } from '../support/rest.js'
import { jarOf, uploadJar } from '../support/uploads.js'
import { EVERY_SECOND, simCluster } from './support.js'

async function deployer(t: Test, configuration = {}) {
  const cluster = await simCluster(t, { slots: 20, configuration })
  const { sim, succeed, get } = cluster
  let seen = 0
  const snapshot = async (jobId: string, route: string, body: object): Promise<string> => {
    const trigger = (await succeed('POST', `/jobs/${jobId}/${route}`, body))['request-id']
    return (await get(`/jobs/${jobId}/savepoints/${trigger}`)).operation.location
  }
  return {
    ...cluster,
    save: (jobId: string, more = {}) =>
      snapshot(jobId, 'savepoints', { 'target-directory': 's3://b/s', ...more }),
    halt: (jobId: string, more = {}) =>
      snapshot(jobId, 'stop', { targetDirectory: 's3://b/s', ...more }),
    resume: (savepointPath: string, more = {}) =>
      cluster.start(EVERY_SECOND, { savepointPath, ...more }),
    dispose: (path: string) => succeed('POST', '/savepoint-disposal', { 'savepoint-path': path }),
    loseReply: (path: string) =>
      sim.addFault({ effect: 'lose-reply', status: 503, request: { method: 'POST', path } }),
    /** The kinds that were raised since the last call. */
    async raised() {
      const { entries } = await sim.journal({ flagged: true })
      const kinds = entries.flatMap(({ flags }) => flags.map(({ kind }) => kind))
      const fresh = kinds.slice(seen)
      seen = kinds.length
      return fresh
    },
  }
}

for (const scheduler of ['default', 'adaptive']) {
  t.test(`careful upgrades raise no flag: ${scheduler} scheduler`, async (t) => {
    const d = await deployer(t, { 'jobmanager.scheduler': scheduler })
    let jobId = await d.start(EVERY_SECOND)
    for (let n = 0; n < 3; n++) {
      await d.save(jobId)
      const path = await d.halt(jobId)
      jobId = await d.resume(path)
      await d.advance(2000)
      await d.dispose(path)
    }
    await d.halt(jobId, { drain: true })
    await d.start()
    await d.start()
    await t.resolves(d.sim.assertNoFlags())
  })

  t.test(`a restore from an older or a drained savepoint: ${scheduler} scheduler`, async (t) => {
    const d = await deployer(t, { 'jobmanager.scheduler': scheduler })
    const jobId = await d.start()
    const [old, drained] = [await d.save(jobId), await d.halt(jobId, { drain: true })]
    await d.resume(`${old.replace('s3:', 's3a:')}/_metadata`, { jobName: 'orders v2' })
    t.strictSame(await d.raised(), ['restore-from-older-savepoint'])
    await d.resume(drained)
    t.strictSame(await d.raised(), ['resume-after-drain'])
  })
}

t.test('the latest savepoint may be that of a later run, unless it is disposed of', async (t) => {
  const d = await deployer(t)
  const first = await d.halt(await d.start())
  const second = await d.halt(await d.resume(first))
  const hold = await d.sim.hold({ state: 'INITIALIZING' })
  await d.resume(first)
  await hold.release()
  await t.rejects(d.sim.assertNoFlags(), { message: new RegExp(`although ${second} is later`) })
  await d.raised()
  await d.dispose(second)
  await d.resume(first)
  t.strictSame(await d.raised(), [])
})

t.test('a second copy after a lost reply, of a plan and of a jar', async (t) => {
  const d = await deployer(t)
  await d.sim.bindJar({ jar: '*', plan: { ...twoVertexPlan(), jobName: 'payments' } })
  const run = `/jars/${await uploadJar(d, 'a.jar', jarOf('Main'))}/run`
  for (const [path, body] of [
    ['/jobs', twoVertexPlan()],
    [run, {}],
  ] as const) {
    await d.loseReply(path)
    t.equal((await d.call('POST', path, body)).status, 503)
    await d.start({}, { jobName: 'another' })
    t.strictSame(await d.raised(), [])
    await d.succeed('POST', path, body)
    t.strictSame(await d.raised(), ['second-copy-after-lost-reply'], path)
  }
})

t.test(
  'a retry is no second copy if it has an id, or the first was found or never ran',
  async (t) => {
    const d = await deployer(t)
    const jobId = 'a'.repeat(32)
    await d.loseReply('/jobs')
    for (const status of [503, 500])
      t.equal((await d.call('POST', '/jobs', { ...twoVertexPlan(), jobId })).status, status)
    await d.succeed('PATCH', `/jobs/${jobId}`)
    await d.sim.addFault({ effect: 'status', status: 503, request: { path: '/jobs' } })
    await d.call('POST', '/jobs', twoVertexPlan())
    await d.start()
    t.strictSame(await d.raised(), [])
  },
)

t.test('a run that is cut off, or given up on, has lost its reply', async (t) => {
  const d = await deployer(t, { 'web.upload.dir': '/uploads' })
  const runOf = async (jobName: string) => {
    await d.sim.bindJar({ jar: `${jobName}.jar`, plan: { ...twoVertexPlan(), jobName } })
    return `/jars/${await uploadJar(d, `${jobName}.jar`, jarOf(jobName))}/run`
  }
  const giveUp = async (path: string, body: object, rule: { id: number }) => {
    const sent = request(d.cluster.url + path, { method: 'POST' }).on('error', () => {})
    sent.setHeader('content-type', 'application/json').end(JSON.stringify(body))
    await d.untilHolding(rule.id)
    await new Promise((resolve) => sent.destroy().on('close', resolve))
    await d.get('/overview')
  }

  const cut = await runOf('cut')
  const hold = await d.sim.hold({ state: 'INITIALIZING' })
  const cutOff = t.rejects(d.call('POST', cut, {}), { code: 'ECONNRESET' })
  await d.untilHolding(hold.id)
  await d.sim.addFault({ effect: 'restart-jobmanager' })
  await cutOff
  // The jar is still there, because of web.upload.dir.
  await d.succeed('POST', cut, {})
  t.strictSame(await d.raised(), ['second-copy-after-lost-reply'], 'a new JobManager')

  const slow = await runOf('slow')
  await giveUp(slow, {}, await d.sim.hold({ state: 'INITIALIZING' }))
  await d.succeed('POST', slow, {})
  t.strictSame(await d.raised(), ['second-copy-after-lost-reply'], 'a slow start')

  const delay = { effect: 'delay', duration: '1 min', request: { path: '/jobs' } } as const
  await giveUp('/jobs', twoVertexPlan(), await d.sim.addFault(delay))
  await d.start()
  await d.advance(60_000)
  t.strictSame(await d.raised(), ['second-copy-after-lost-reply'], 'a request that arrives last')
})

t.test('a reply that is only late is not lost', async (t) => {
  const d = await deployer(t)
  const rule = await d.sim.addFault({ effect: 'delay-reply', request: { path: '/jobs' } })
  const first = d.start()
  await d.untilHolding(rule.id)
  await d.sim.removeFault(rule.id)
  await first
  await d.start()
  t.strictSame(await d.raised(), [])
})

t.test('a job is the same under the name of a new release', async (t) => {
  const d = await deployer(t)
  const renames = [
    ['a', 'a-v2', true],
    ['b 1.4.0', 'b 1.5.0', true],
    ['c-blue', 'c-green', true],
    ['d-3f2a9c1-20260101', 'd-b7e0d44-20260102', true],
    ['e-1', 'e-2', false],
    ['f-eu', 'f-us', false],
  ] as const
  for (const [before, jobName, same] of renames) {
    await d.halt(await d.start({}, { jobName: before }))
    await d.succeed('PATCH', `/jobs/${await d.start({}, { jobName })}`)
    t.strictSame(await d.raised(), same ? ['no-savepoint-after-stop'] : [], jobName)
  }
  await d.halt(await d.start({}, { jobName: 'g-v1' }))
  await d.start({}, { jobName: 'g-v2', nodes: [{ id: 1, type: 'Source: other', parallelism: 1 }] })
  t.strictSame(await d.raised(), [], 'another graph')
})

t.test('a start with no savepoint after a stop', async (t) => {
  const d = await deployer(t)
  await d.halt(await d.start())
  await d.start({}, { jobName: 'another' })
  // Neither a restore that fails, nor a new JobManager, nor time makes it right.
  await d.resume('s3://b/mistyped')
  await d.sim.addFault({ effect: 'restart-jobmanager' })
  await d.advance(86_400_000)
  t.strictSame(await d.raised(), [])
  const fresh = await d.start()
  t.strictSame(await d.raised(), ['no-savepoint-after-stop'])

  await d.save(fresh, { 'cancel-job': true })
  const next = await d.start()
  t.strictSame(await d.raised(), ['no-savepoint-after-stop'])
  await d.succeed('PATCH', `/jobs/${next}`)
  await d.start()
  t.strictSame(await d.raised(), [])
})

t.test('checkpoints between a savepoint and its cancel do not hide the stop', async (t) => {
  const d = await deployer(t)
  for (const [jobName, pauseMs, flags] of [
    ['soon', 5000, ['no-savepoint-after-stop']],
    ['later', 120_000, []],
  ] as const) {
    const jobId = await d.start(EVERY_SECOND, { jobName })
    await d.save(jobId)
    await d.advance(pauseMs)
    await d.succeed('PATCH', `/jobs/${jobId}`)
    await d.start({}, { jobName })
    t.strictSame(await d.raised(), flags, jobName)
  }
})

t.test('the disposal of a savepoint that a job needs', async (t) => {
  const d = await deployer(t)
  const saved = (jobName: string) =>
    d.start({}, { jobName }).then((jobId) => d.halt(jobId, { targetDirectory: d.dir }))
  const early = await saved('early')
  await d.resume(early, { jobName: 'early' })
  await d.dispose(`${early.replace('file:', '')}/`)
  t.strictSame(await d.raised(), ['dispose-of-needed-savepoint'])

  const claimed = await saved('claimed')
  const claim = { ...EVERY_SECOND, 'execution.state-recovery.claim-mode': 'CLAIM' }
  await d.resume(claimed, { jobName: 'claimed', configuration: claim })
  await d.advance(5000)
  await d.dispose(claimed)
  t.strictSame(await d.raised(), ['dispose-of-needed-savepoint'])
})

t.test('one call fails on any flag, even one that the journal has dropped', async (t) => {
  const { sim, call } = await deployer(t, { 'sim.journal.size': 1 })
  await call('GET', '/nowhere')
  await call('GET', '/overview?verbose=1')
  await t.rejects(sim.assertNoFlags(), /ignored-field at GET \/overview: .*\nunknown-route: 1 in/)
  await t.rejects(sim.assertNoFlags({ allow: ['ignored-field'] }), /unknown-route/)
  await t.resolves(sim.assertNoFlags({ allow: ['ignored-field', 'unknown-route'] }))
  t.match(await call('GET', '/sim/journal/check?allow=typo'), {
    status: 400,
    text: /Unknown flag typo/,
  })
  await sim.reset()
  await t.resolves(sim.assertNoFlags())
})
