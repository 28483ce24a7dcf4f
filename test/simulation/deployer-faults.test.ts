import { join } from 'node:path'
import t from 'tap'
import { matchesBody } from '../../src/api/body-pattern.js'
import { MANUAL_CLOCK_START } from '../../src/core/clock.js'
import { startCluster } from '../../src/testing.js'
import { twoVertexPlan } from '../support/rest.js'
import { jarOf, uploadJar } from '../support/uploads.js'
import { causeOf, EVERY_SECOND, simCluster } from './support.js'

const SUBMIT = { method: 'POST', path: '/jobs' } as const
const OVERVIEW = { path: '/overview' } as const

t.test('the JobManager restarts when a stop completes, and forgets its result', async (t) => {
  const { advance, call, savepoint, sim, start, succeed } = await simCluster(t)
  await sim.addFault({ when: 'stop-completed', effect: 'restart-jobmanager', downtime: '20 s' })
  const jobId = await start()
  t.match(await (await savepoint(jobId))(), { operation: { location: /^s3:/ } })
  const hold = await sim.hold({ state: 'SAVEPOINT' })
  const stop = await succeed('POST', `/jobs/${jobId}/stop`, { targetDirectory: 's3://b/sp' })
  const poll = () => call('GET', `/jobs/${jobId}/savepoints/${stop['request-id']}`)
  t.match(await poll(), { body: { status: { id: 'IN_PROGRESS' } } })
  await hold.release()

  t.equal((await poll()).status, 503)
  await advance(20_000)
  t.equal((await poll()).status, 404)
})

t.test('each event sets off its rule, once and in order', async (t) => {
  const { advance, client, savepoint, sim, start, stop } = await simCluster(t)
  const cause = async (event: any, action: () => Promise<unknown>) => {
    await sim.addFault({ when: event, request: OVERVIEW, effect: 'status', status: 418 })
    await client.request('GET', '/overview')
    await action()
    await t.rejects(client.request('GET', '/overview'), /answered 418/, String(event))
  }
  const failing = async (action: () => Promise<unknown>) => {
    await sim.addFault({ effect: 'fail-savepoint' })
    await action()
    await advance(5000)
  }
  let jobId = ''
  await cause('job-submitted', async () => (jobId = await start(EVERY_SECOND)))
  await cause('checkpoint-completed', () => advance(2000))
  await cause('job-restarting', () => sim.failTask(jobId))
  await cause('job-running', () => advance(5000))
  await cause('savepoint-triggered', () => savepoint(jobId))
  await cause('savepoint-completed', () => savepoint(jobId))
  await cause('savepoint-failed', () => failing(() => savepoint(jobId)))
  await cause('stop-failed', () => failing(() => stop(jobId)))
  await cause('jobmanager-restarted', () => sim.addFault({ effect: 'restart-jobmanager' }))
  await cause('stop-triggered', () => stop(jobId))
  await cause('job-finished', async () => stop(await start()))
  await cause('job-cancelling', async () => client.cancel(await start()))
  await cause('job-canceled', async () => client.cancel(await start()))
  await cause('job-failed', async () => sim.failTask(await start()))
})

t.test('a recovered job is not submitted anew', async (t) => {
  const { sim, start } = await simCluster(t)
  await start()
  await sim.addFault({ when: 'job-submitted', effect: 'restart-jobmanager', times: 'always' })
  await sim.addFault({ effect: 'restart-jobmanager' })
  t.match(await sim.faults(), [{ fired: 0 }, { fired: 1 }])
})

t.test("an event fails one task of the event's job, or of the rule's", async (t) => {
  const { advance, restarts, savepoint, sim, start } = await simCluster(t)
  const [a, b] = [await start(EVERY_SECOND), await start(EVERY_SECOND)]
  await sim.addFault({ when: 'savepoint-completed', effect: 'fail-task', times: 'always' })
  await savepoint(b)
  await advance(60_000)
  t.strictSame([await restarts(a), await restarts(b)], [0, 1])

  await sim.clearFaults()
  const when = { event: 'savepoint-completed', jobId: b } as const
  await sim.addFault({ when, after: '10 s', effect: 'fail-task', jobId: a })
  await savepoint(a)
  await advance(60_000)
  await savepoint(b)
  await advance(9999)
  t.equal(await restarts(a), 0)
  await advance(5000)
  t.strictSame([await restarts(a), await restarts(b)], [1, 1])
})

t.test('a rule lasts for a time, and again after each event', async (t) => {
  const { advance, call, sim, start } = await simCluster(t)
  const statusAfter = async (millis: number) => {
    await advance(millis)
    return (await call('GET', '/overview')).status
  }
  const outage = { request: OVERVIEW, effect: 'status', status: 503, for: '10 s' } as const
  await sim.addFault({ ...outage, after: '5 s' })
  const seen = []
  for (const millis of [4999, 1, 9999, 1]) seen.push(await statusAfter(millis))
  t.strictSame(seen, [200, 503, 503, 200])

  await sim.addFault({ ...outage, when: 'job-submitted' })
  for (const round of ['first', 'second']) {
    t.equal(await statusAfter(60_000), 200)
    await start()
    t.strictSame([await statusAfter(9999), await statusAfter(1)], [503, 200], round)
  }
})

t.test('a rule matches on the body', async (t) => {
  const cases = [
    [{ drain: true }, { drain: 'true', other: 1 }, true],
    [{ drain: true }, undefined, false],
    [{ savepointPath: null }, undefined, true],
    [{ savepointPath: null }, { savepointPath: 's3://b' }, false],
    [{ args: ['--topic', 'a*'] }, { args: ['-v', '--topic', 'ab'] }, true],
    [{ args: ['--topic'] }, { args: '--topic' }, false],
    [{ a: { b: '*' } }, { a: { c: 1 } }, false],
    [{ constructor: '*' }, {}, false],
  ] as const
  for (const [pattern, body, fits] of cases)
    t.equal(matchesBody(pattern, body), fits, JSON.stringify([pattern, body]))

  const { call, sim, start } = await simCluster(t)
  const request = { path: '/jobs/:jobid/stop', body: { drain: true } }
  await sim.addFault({ request, effect: 'status', status: 500, times: 'always' })
  const path = `/jobs/${await start()}/stop`
  const stop = async (drain: boolean) =>
    (await call('POST', path, { drain, targetDirectory: 's3://b/sp' })).status
  t.strictSame([await stop(true), await stop(false)], [500, 202])
})

t.test('a request takes effect while its reply hangs', async (t) => {
  const { advance, call, client, sim, untilHolding } = await simCluster(t)
  const timed = await sim.addFault({ request: SUBMIT, effect: 'delay-reply', duration: '5 s' })
  const answer = call('POST', '/jobs', twoVertexPlan())
  await untilHolding(timed.id)
  t.match(await client.list(), [{ status: 'RUNNING' }])
  await advance(4999)
  t.match(await sim.faults(), [{ holding: 1 }])
  await advance(1)
  t.match(await answer, { status: 202, body: { jobUrl: /^\/jobs\// } })

  const open = await sim.addFault({ request: OVERVIEW, effect: 'delay-reply' })
  const cutOff = t.rejects(call('GET', '/overview'), { code: 'ECONNRESET' })
  await untilHolding(open.id)
  await sim.addFault({ effect: 'restart-jobmanager' })
  await cutOff
})

t.test("a proxy's page and Retry-After, with the request applied or not", async (t) => {
  const { client, cluster, sim } = await simCluster(t)
  const page = { request: SUBMIT, status: 502, html: true, message: '<b>', retryAfter: 1500 }
  for (const [jobs, effect] of (['status', 'lose-reply'] as const).entries()) {
    await sim.addFault({ ...page, effect })
    const headers = { 'content-type': 'application/json' }
    const body = JSON.stringify(twoVertexPlan())
    const answer = await fetch(`${cluster.url}/jobs`, { method: 'POST', headers, body })
    t.strictSame(
      [answer.status, answer.headers.get('content-type'), answer.headers.get('retry-after')],
      [502, 'text/html; charset=utf-8', '2'],
    )
    t.match(await answer.text(), /<h1>502 Bad Gateway<\/h1>\n<p>&lt;b&gt;<\/p>/)
    t.equal((await client.list()).length, jobs)
  }
})

t.test('tasks are held in INITIALIZING, as in a slow restore', async (t) => {
  const { advance, client, details, savepoint, sim, start, status } = await simCluster(t)
  const states = async (jobId: string) => (await details(jobId)).vertices.map((v: any) => v.status)
  await sim.hold({ state: 'TASK_INITIALIZING', duration: '1 min', times: 2 })
  const [jobId, doomed] = [await start(), await start()]
  t.strictSame(await states(jobId), ['INITIALIZING', 'INITIALIZING'])
  t.equal(await status(jobId), 'RUNNING')
  t.match(causeOf(await (await savepoint(jobId))()), /Not all required tasks are currently running/)
  await client.cancel(doomed)
  t.equal(await status(doomed), 'CANCELED')
  await advance(60_000)
  t.strictSame(await states(jobId), ['RUNNING', 'RUNNING'])
})

t.test('rules that would not do what they say are refused', async (t) => {
  const { call } = await simCluster(t)
  const cases = [
    [{ effect: 'fail-task', when: 'stopped' }, /when.*stop-completed/],
    [{ effect: 'restart-jobmanager', for: 1000 }, /for.*needs every/],
    [{ effect: 'restart-jobmanager', when: 'job-running', times: 2 }, /needs after or downtime/],
    [{ effect: 'lose-reply', request: SUBMIT, html: true }, /html.*needs a status/],
    [{ effect: 'drop', request: { ...SUBMIT, body: 'x' } }, /body.*an object/],
    [{ effect: 'hold', state: 'INITIALIZING', vertex: 'a' }, /TASK_INITIALIZING holds tasks/],
  ] as const
  for (const [rule, message] of cases)
    t.match(await call('POST', '/sim/faults', rule), { status: 400, body: { errors: [message] } })
})

t.test('a manual clock can be read, and a wait that times out on it says so', async (t) => {
  const { advance, client, sim, start } = await simCluster(t)
  await advance(5)
  t.strictSame(await sim.clock(), { now: MANUAL_CLOCK_START + 5, kind: 'manual', speed: 0 })
  const jobId = await start()
  await sim.hold({ state: 'SAVEPOINT' })
  const options = { timeoutMs: 30, targetDirectory: 's3://b/sp' }
  await t.rejects(client.wait(jobId, options), /clock is manual/)
  await t.rejects(client.savepoint(jobId, options), /clock is manual/)
})

t.test('a fast clock passes ten minutes in a moment', async (t) => {
  const configuration = { 'sim.clock.speed': 10_000 }
  const { client, sim, start } = await simCluster(t, { clock: 'real', configuration })
  const before = await sim.clock()
  await sim.hold({ state: 'INITIALIZING', duration: '10 min' })
  await client.wait(await start(), { until: 'RUNNING' })
  t.match(before, { kind: 'real', speed: 10_000 })
  t.ok((await sim.clock()).now - before.now >= 600_000)
  await t.rejects(client.wait(await start(), { timeoutMs: 5 }), { message: /^(?!.*manual)/ })
  await t.rejects(startCluster({ clock: 'manual', configuration }), /manual clock has no speed/)
})

t.test('two clusters share their remote files, which a reset leaves alone', async (t) => {
  const folder = t.testdir({ file: '' })
  const configuration = { 'sim.files.dir': join(folder, 'store') }
  const old = await simCluster(t, { flinkVersion: '1.20', configuration })
  const fresh = await simCluster(t, { configuration })
  const savepointPath = (await (await old.stop(await old.start()))()).operation.location
  await old.sim.reset()
  const { restoredFrom } = await fresh.sim.job(await fresh.start({}, { savepointPath }))
  t.equal(restoredFrom?.externalPath, savepointPath)

  const notFolder = { configuration: { 'sim.files.dir': join(folder, 'file') } }
  await t.rejects(startCluster(notFolder), /Cannot use .*file for remote files/)
})

t.test('a job that was run from a jar shows its parsed arguments', async (t) => {
  const configuration = { 'sim.jars.stand-in': true }
  const rest = await simCluster(t, { flinkVersion: '1.20', configuration })
  const jarId = await uploadJar(rest, 'a.jar', jarOf('Orders'))
  const body = { programArgs: '--name "a b" --password hunter2' }
  const { jobid } = await rest.succeed('POST', `/jars/${jarId}/run`, body)
  const { entryClass, args } = await rest.sim.job(jobid)
  t.strictSame([entryClass, args], ['Orders', ['--name', 'a b', '--password', '******']])
})
