import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { temporaryFolder } from '../support/folders.js'
import { twoVertexPlan } from '../support/rest.js'
import { fixedDelay } from '../support/scripted-cluster.js'
import { jarOf, postForm } from '../support/uploads.js'
import { EVERY_SECOND, simCluster } from './support.js'

/** Touches every source of ids and randomness, and returns all that came back. */
async function conversation(cluster: Awaited<ReturnType<typeof simCluster>>) {
  const heard: string[] = []
  const hear = ({ status, headers, text, body }: any) => {
    heard.push(`${status} ${JSON.stringify(headers)} ${text}`)
    return body
  }
  const ask = async (method: string, path: string, body?: unknown) =>
    hear(await cluster.call(method, path, body, { host: 'localhost' }))
  for (const path of ['/jobs', '/jars', '/sim/faults', '/sim/jar-bindings', '/sim/journal'])
    await ask('GET', path)
  const plan = { ...twoVertexPlan(EVERY_SECOND), load: { orders: { rate: 100 } } }
  await ask('POST', '/sim/jar-bindings', { jar: '*', plan })
  const { filename } = hear(await postForm(cluster, '/jars/upload', [['f', jarOf('A'), 'a.jar']]))
  const { jobid } = await ask('POST', `/jars/${filename.split('/').at(-1)}/run`)
  const job = `/jobs/${jobid}`
  await ask('POST', '/jobs', twoVertexPlan(fixedDelay(9)))
  await ask('POST', '/sim/taskmanagers')
  await ask('POST', '/sim/faults', {
    effect: 'fail-task',
    every: '9 s',
    probability: 0.5,
    times: 6,
  })
  await ask('POST', '/sim/faults', { effect: 'restart-jobmanager', after: '20 s' })
  await ask('POST', '/sim/clock/advance', { millis: 600_000 })
  const trigger = await ask('POST', `${job}/savepoints`, { 'target-directory': 's3://b/s' })
  const { vertices } = await ask('GET', job)
  for (const path of [
    ...[`${job}/savepoints/${trigger['request-id']}`, `${job}/checkpoints`, `${job}/exceptions`],
    `${job}/vertices/${vertices[1].id}/subtasks/metrics?get=numRecordsIn`,
    ...['/taskmanagers', '/jars', '/config', '/jobs/overview', '/jobmanager/logs', '/sim/journal'],
  ])
    await ask('GET', path)
  return heard
}

t.test(
  'the same seed and requests give the same bytes, on a new cluster or after a reset',
  async (t) => {
    const options = { seed: 7, configuration: { 'sim.lags': 'flink' } }
    const cluster = await simCluster(t, options)
    const first = await conversation(cluster)
    t.strictSame(
      first.filter((answer) => !answer.startsWith('20')),
      [],
    )
    t.strictSame(await conversation(await simCluster(t, options)), first)
    await cluster.sim.reset()
    t.strictSame(await conversation(cluster), first)
    t.notSame(await conversation(await simCluster(t, { ...options, seed: 8 })), first)
  },
)

t.test('a reset empties the data directory of jobs, and keeps savepoints', async (t) => {
  const [dataDir, targetDirectory] = [temporaryFolder(t), temporaryFolder(t)]
  const { client, sim, start, status } = await simCluster(t, { dataDir })
  const savepointPath = await client.savepoint(await start(EVERY_SECOND), { targetDirectory })
  await sim.addFault({ effect: 'restart-jobmanager', downtime: '1 h' })
  await sim.reset()
  t.strictSame([readdirSync(join(dataDir, 'jobs')), await client.list()], [[], []])
  t.equal(await status(await start({}, { savepointPath })), 'RUNNING')
})

t.test("a jar's run that waits for its job is cut off when the JobManager restarts", async (t) => {
  const cluster = await simCluster(t, { configuration: { 'sim.jars.stand-in': true } })
  const { body } = await postForm(cluster, '/jars/upload', [['f', jarOf('A'), 'a.jar']])
  const { id } = await cluster.sim.hold({ state: 'INITIALIZING' })
  const run = cluster.call('POST', `/jars/${body.filename.split('/').at(-1)}/run`)
  const cutOff = t.rejects(run, { code: 'ECONNRESET' })
  await cluster.untilHolding(id)
  await cluster.sim.addFault({ effect: 'restart-jobmanager' })
  await cutOff
  t.match(await cluster.client.list(), [{ status: 'RUNNING' }])
})

t.test('the SDK reaches load and TaskManagers', async (t) => {
  const { sim, start } = await simCluster(t, { taskManagers: 0 })
  const id = await sim.addTaskManager({ slots: 2 })
  t.strictSame(await sim.taskManagers(), [id])
  const jobId = await start()
  await sim.setLoad(jobId, { orders: { rate: 300 }, totals: { capacity: 100 } })
  await sim.advance(10_000)
  t.equal(Object.values(await sim.load(jobId))[0]?.backlog, 1000)
})
