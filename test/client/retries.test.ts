import { readdirSync, rmSync } from 'node:fs'
import t from 'tap'
import { clientSettings, isThisMachine } from '../../src/client/client-configuration.js'
import { tokenPath } from '../../src/core/token-file.js'
import { ClusterClient, ClusterUnreachableError } from '../../src/index.js'
import { writeToken } from '../../src/storage/token-file.js'
import { clusterFor, deadAddress, ENDLESS, failureOf, faultyWay, serverFor } from './support.js'

delete process.env.FLINKLET_TOKEN

const SUBMISSION = /^POST \/jobs$/
const jobId = 'ab'.repeat(16)

for (const mishaps of [['lose-reply'], ['drop'], [503, 'lose-reply', 502, 'lose-reply']] as const) {
  t.test(`a submission that meets ${mishaps.join(', ')} starts one job`, async (t) => {
    const { cluster, client } = await clusterFor(t)
    const way = await faultyWay(t, cluster.url, SUBMISSION, [...mishaps])
    const job = await way.client.submitJob(ENDLESS)
    t.equal(way.seen.length, mishaps.length + 1)
    t.strictSame(
      (await client.list()).map((listed) => listed.jobId),
      [job.jobId],
    )
  })
}

t.test('a reply that never comes is given up on, and the job is not started twice', async (t) => {
  const { cluster, client } = await clusterFor(t)
  const { url } = await faultyWay(t, cluster.url, SUBMISSION, ['hang'])
  await new ClusterClient({ url, submitTimeoutMs: 500 }).submitJob(ENDLESS)
  t.equal((await client.list()).length, 1)
})

t.test(
  'an id that was taken before the call is a refusal, whatever its attempts meet',
  async (t) => {
    const { cluster, client } = await clusterFor(t)
    const way = await faultyWay(t, cluster.url, SUBMISSION, ['lose-reply', 503])
    await way.client.submitJob(ENDLESS, { jobId })
    const busy = await faultyWay(t, cluster.url, SUBMISSION, [503, 429, 'lose-reply'])
    for (const caller of [client, way.client, busy.client]) {
      const error = await failureOf(caller.submitJob(ENDLESS, { jobId }))
      t.match(error, { code: 'JOB_REFUSED', jobId, message: /already been submitted/ })
    }
  },
)

for (const status of [503, 500, 429, 408]) {
  t.test(`a request that took effect is no refusal when its reply is a ${status}`, async (t) => {
    const { client } = await clusterFor(t)
    const lose = (method: any, path: string) =>
      client.sim.addFault({ effect: 'lose-reply', status, request: { method, path } })
    await lose('POST', '/jobs')
    const first = await client.submitJob(ENDLESS)
    await first.waitForTasks()
    await lose('POST', '/jobs/:jobid/stop')
    t.match(await first.stop({ targetDirectory: 's3://bucket' }), /savepoint-/)
    await lose('POST', '/jobs')
    const second = await client.submitJob(ENDLESS, { jobId })
    await lose('PATCH', '/jobs/:jobid')
    await second.cancel()
    await second.wait()

    const folder = t.testdir({ 'a.jar': 'bound' })
    await client.sim.bindJar({ jar: 'a.jar', plan: ENDLESS })
    const jarId = await client.uploadJar(`${folder}/a.jar`)
    await lose('POST', '/jars/*/run')
    await (await client.runJar(jarId)).waitForTasks()
    await lose('DELETE', '/jars/*')
    await client.deleteJar(jarId)
    t.same((await client.list()).map((job) => job.status).sort(), [
      'CANCELED',
      'FINISHED',
      'RUNNING',
    ])
    t.same(
      (await client.sim.faults()).map(({ fired }) => fired),
      [1, 1, 1, 1, 1, 1],
    )
  })
}

t.test('a 500 is a refusal only once the cluster is known not to have the job', async (t) => {
  const { client } = await clusterFor(t)
  const answer500 = (path: string) =>
    client.sim.addFault({ effect: 'status', status: 500, request: { path } })
  await answer500('/jobs')
  await t.rejects(client.submitJob(ENDLESS), { code: 'JOB_REFUSED', httpStatus: 500 })
  await answer500('/jobs')
  await answer500('/jobs/:jobid/status')
  await t.rejects(client.submitJob(ENDLESS), { code: 'CLUSTER_UNREACHABLE', mayHaveArrived: true })
})

t.test('a disposal whose reply is a 503 is not repeated, to fail on what it deleted', async (t) => {
  const { client } = await clusterFor(t)
  const job = await client.submitJob(ENDLESS)
  await job.waitForTasks()
  const path = await job.savepoint({ targetDirectory: 's3://bucket' })
  await client.sim.addFault({
    effect: 'lose-reply',
    status: 503,
    request: { path: '/savepoint-disposal' },
  })
  await t.rejects(client.disposeSavepoint(path), {
    code: 'CLUSTER_UNREACHABLE',
    mayHaveArrived: true,
  })
})

t.test('no retry comes before the time that Retry-After asks for', async (t) => {
  let requests = 0
  const { url } = await serverFor(t, (_, response) => {
    requests++
    response.writeHead(429, { 'retry-after': '30' }).end()
  })
  const client = new ClusterClient({ url, retryDelayMs: 0 })
  await t.rejects(client.list({ timeoutMs: 300 }), { code: 'WAIT_TIMEOUT' })
  t.ok(requests <= 1)
})

t.test('when every reply is lost, the error names the job that may run', async (t) => {
  const { cluster, client } = await clusterFor(t)
  const way = await faultyWay(t, cluster.url, SUBMISSION, Array(6).fill('lose-reply'))
  const error = await failureOf(way.client.submitJob(ENDLESS))
  t.match(error, { code: 'CLUSTER_UNREACHABLE', mayHaveArrived: true, message: /may have started/ })
  t.equal(await client.job(error.jobId).wait({ until: 'RUNNING' }), 'RUNNING')
})

t.test('lost replies make no second savepoint, and do not lose a stop', async (t) => {
  const { cluster } = await clusterFor(t)
  const targetDirectory = t.testdir()
  const mishaps = ['lose-reply', 'lose-reply', 503] as const
  const saving = await faultyWay(t, cluster.url, /\/savepoints/, [...mishaps])
  const job = await saving.client.submitJob(ENDLESS)
  await job.waitForTasks()
  await job.savepoint({ targetDirectory })
  t.equal(readdirSync(targetDirectory).length, 1)
  const stopping = await faultyWay(t, cluster.url, /\/stop/, [...mishaps])
  t.match(await stopping.client.stop(job.jobId, { targetDirectory }), /savepoint-/)
  t.equal(readdirSync(targetDirectory).length, 2)
})

t.test('a POST that is not safe to repeat is sent again only if it did not arrive', async (t) => {
  const { cluster, client } = await clusterFor(t)
  const way = await faultyWay(t, cluster.url, /taskmanagers/, [429, 'lose-reply'])
  const error = await failureOf(way.client.request('POST', '/sim/taskmanagers'))
  t.match(error, { code: 'CLUSTER_UNREACHABLE', mayHaveArrived: true })
  t.equal((await client.overview()).taskManagers, 3)
})

t.test('an unreachable server is neither a refusal nor a failure', async (t) => {
  const url = await deadAddress()
  const error = await failureOf(new ClusterClient({ url, retryDelayMs: 1 }).run(ENDLESS))
  t.type(error, ClusterUnreachableError)
  t.match(error, { mayHaveArrived: false, message: `${url}: nothing is listening there` })
  const patient = new ClusterClient({ url, retries: Number.POSITIVE_INFINITY })
  t.match(await failureOf(patient.list({ timeoutMs: 20 })), { code: 'WAIT_TIMEOUT' })
})

t.test('a server that is no cluster is named as such', async (t) => {
  for (const body of ['<html>Welcome</html>', '{}', 'null']) {
    const { url } = await serverFor(t, (_, response) => response.end(body))
    const client = new ClusterClient(url)
    const job = client.job(jobId)
    const calls = [client.list(), client.overview(), client.submitJob(ENDLESS), job.status()]
    const more = [job.wait(), job.result(), job.details(), job.savepoint()]
    for (const error of await Promise.all([...calls, ...more].map(failureOf))) {
      t.match(error, { code: 'CLUSTER_UNREACHABLE', message: /no Flink cluster/ }, body)
    }
  }
})

t.test('the token is the given one, else FLINKLET_TOKEN, else the one found by port', async (t) => {
  const { url, port } = await serverFor(t, ({ headers }, response) =>
    response.end(JSON.stringify(headers.authorization ?? 'none')),
  )
  const sent = (token?: string) => new ClusterClient({ url, token }).request('GET', '/')
  // A server that was killed may have left a token for this port.
  rmSync(tokenPath(port), { force: true })
  t.equal(await sent(), 'none')
  t.teardown(writeToken(port, 'from-file'))
  t.equal(await sent(), 'Bearer from-file')
  process.env.FLINKLET_TOKEN = 'from-environment'
  t.equal(await sent(), 'Bearer from-environment')
  t.equal(await sent('given'), 'Bearer given')
  delete process.env.FLINKLET_TOKEN

  const local = (url: string) => isThisMachine(clientSettings({ url }).address)
  t.ok(['localhost', '127.0.0.1', '127.1', '[::1]'].every(local))
  t.notOk(['flink.test', '127.0.0.1.flink.test', 'localhost.flink.test', '192.0.2.1'].some(local))
})

t.test('a submission that runs out of time names the job that may run', async (t) => {
  const { cluster } = await clusterFor(t)
  const way = await faultyWay(t, cluster.url, SUBMISSION, ['hang'])
  const error = await failureOf(way.client.submitJob(ENDLESS, { jobId, timeoutMs: 50 }))
  t.match(error, {
    code: 'WAIT_TIMEOUT',
    jobId,
    message: /accept the job. Job \w+ may have started/,
  })
})

t.test('a misplaced address or option is refused, and not read as the default', async (t) => {
  const { cluster, client } = await clusterFor(t)
  t.equal(new ClusterClient(new URL(cluster.url)).url, cluster.url)
  t.equal(new ClusterClient(cluster).url, cluster.url)
  t.throws(() => new ClusterClient({ baseUrl: cluster.url } as any), /no option "baseUrl"/)
  for (const wrong of [cluster.port, null, { host: null }, { url: new URL(cluster.url) }])
    t.throws(() => new ClusterClient(wrong as any), { name: 'InvalidInputError' })
  const configuration: any = { 'execution.checkpointing.timeout': undefined }
  const job = await client.submitJob(ENDLESS, { configuration })
  await t.rejects(job.wait('RUNNING' as any), /Options must be an object, not the string RUNNING/)
  await t.rejects(job.stop('/savepoints' as any), /Options must be an object/)
})

t.test("Flink's option for a fixed job id is honoured, however it is given", async (t) => {
  const { client } = await clusterFor(t)
  const fixed = (digit: string) => ({ '$internal.pipeline.job-id': digit.repeat(32) })
  const plan = (digit: string) => ({ ...ENDLESS, configuration: fixed(digit) })
  await client.request('POST', '/jobs', { body: plan('1') })
  await client.submitJob(plan('2'))
  await client.submitJob(plan('f'), { configuration: fixed('3') })
  await client.submitJob(plan('f'), { jobId: '4'.repeat(32) })
  const ids = (await client.list()).map(({ jobId }) => jobId[0])
  t.strictSame(ids.sort(), ['1', '2', '3', '4'])
  await t.rejects(client.submitJob(plan('z')), { code: 'JOB_REFUSED', message: /pipeline.job-id/ })
})
