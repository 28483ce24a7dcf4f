import t, { type Test } from 'tap'
import { startEmbeddedCluster } from '../../src/environments/embedded-cluster.js'
import { parsePlan } from '../../src/graph/parse-plan.js'
import { StreamGraph } from '../../src/graph/stream-graph.js'
import { recordedGraphs } from '../support/recordings.js'
import { twoVertexPlan } from '../support/rest.js'
import { BRIEFLY } from './support.js'

const EVERY = 12

t.test('recorded plans finish on the cluster that is sized for them', async (t) => {
  const accepted = [...recordedGraphs('2.2.0'), ...recordedGraphs('1.20.1')].filter(
    ({ expected }) => expected.vertices && !expected.error,
  )
  const sample = accepted.filter((_, index) => index % EVERY === 0)
  t.ok(sample.some(({ plan }) => plan.jobType === 'BATCH'))
  for (const { name, plan } of sample) {
    // A recorded job may name a savepoint, which is not here.
    const configuration = { ...plan.configuration, 'execution.state-recovery.path': '' }
    const jobGraph = new StreamGraph(parsePlan({ ...plan, configuration })).getJobGraph()
    const cluster = await startEmbeddedCluster(jobGraph, { configuration: {} })
    await t.resolves(cluster.client.run(jobGraph, { ...BRIEFLY, timeoutMs: 30_000 }), name)
    await cluster.close()
  }
})

async function runningJob(t: Test) {
  const jobGraph = new StreamGraph(parsePlan(twoVertexPlan())).getJobGraph()
  const { client, close } = await startEmbeddedCluster(jobGraph, { configuration: {} })
  t.teardown(() => close())
  return { client, close, job: await client.submitJob(jobGraph) }
}

t.test('it serves every route, with one journal and one set of faults', async (t) => {
  const { client, job } = await runningJob(t)
  const call = async (path: string, init?: RequestInit) => {
    const answer = await fetch(client.url + path, init)
    return { status: answer.status, body: await answer.json() }
  }
  const path = `/jobs/${job.jobId}`
  const rule = { request: { path: `${path}/status` }, effect: 'status', status: 418, times: 1 }
  const [overview, unknown, foreign] = await Promise.all([
    call('/v1/jobs/overview/'),
    call('/nothing'),
    call('/overview', { headers: { origin: 'http://elsewhere.example' } }),
    call('/sim/faults', { method: 'POST', body: JSON.stringify(rule) }),
  ])
  t.match(overview, { status: 200, body: { jobs: [{ jid: job.jobId }] } })
  t.strictSame([unknown.status, foreign.status], [404, 403])
  t.equal((await call(`${path}/status`)).status, 418)
  const { entries } = await client.sim.journal()
  const timesOf = (wanted: string) => entries.filter(({ path }) => path === wanted).length
  t.strictSame(['/jobs', '/v1/jobs/overview/', '/nothing'].map(timesOf), [1, 1, 1])
})

t.test('a wait ends with its job, its deadline or its signal', async (t) => {
  const { job } = await runningJob(t)
  await t.rejects(job.wait({ timeoutMs: 5 }), { name: 'WaitTimeoutError' })
  const abort = new AbortController()
  const [aborted, ended] = [job.result({ signal: abort.signal }), job.wait()]
  abort.abort(new Error('enough'))
  await t.rejects(aborted, { message: 'enough' })
  await job.cancel()
  t.equal(await ended, 'CANCELED')
})

t.test('a handle outlives its cluster, also of a job that had not ended', async (t) => {
  for (const status of ['CANCELED', 'RUNNING']) {
    const { job, close } = await runningJob(t)
    await job.waitForTasks()
    if (status === 'CANCELED') await job.cancel().then(() => job.wait())
    await close({ remembering: job.jobId })
    t.strictSame([await job.status(), (await job.details()).status], [status, status])
    t.strictSame(await job.exceptions(), [])
    await t.rejects(job.result(), status === 'CANCELED' ? /cancel/i : /local cluster/)
  }
})

t.test('a bad option is refused at once', async (t) => {
  const jobGraph = new StreamGraph(parsePlan(twoVertexPlan())).getJobGraph()
  const configuration = { 'web.submit.enable': 'maybe' }
  await t.rejects(startEmbeddedCluster(jobGraph, { configuration }), /web\.submit\.enable/)
})
