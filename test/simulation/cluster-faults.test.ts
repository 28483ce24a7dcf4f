import t from 'tap'
import { temporaryFolder } from '../support/folders.js'
import { fixedDelay } from '../support/scripted-cluster.js'
import { causeOf, EVERY_SECOND, simCluster } from './support.js'

t.test('a task fails with the given exception, again at each start', async (t) => {
  const { advance, failures, restarts, sim, start, status } = await simCluster(t)
  const jobId = await start(fixedDelay(5))
  const other = await start(fixedDelay(5), { jobName: 'other' })
  const failure = { exception: 'java.io.IOException', message: 'disk full' }
  const match = { jobName: 'ord*', vertex: 'totals', subtask: 1 }
  await sim.addFault({ effect: 'fail-task', ...match, ...failure, times: 3 })
  t.equal(await status(jobId), 'RESTARTING')
  await advance(60_000)

  t.strictSame(
    [await status(jobId), await restarts(jobId), await restarts(other)],
    ['RUNNING', 3, 0],
  )
  t.match((await failures(jobId))[0], {
    exceptionName: 'java.io.IOException',
    stacktrace: /disk full/,
    taskName: 'totals (2/2) - execution #2',
  })
})

t.test('a rule waits for its job, however short, and for its time', async (t) => {
  const { advance, failures, sim, start, status } = await simCluster(t)
  await sim.addFault({ effect: 'fail-task' })
  t.equal(await status(await start({}, { jobType: 'BATCH' })), 'FAILED')

  const now = await advance(0)
  await sim.addFault({ effect: 'fail-task', after: '10 s', every: '1 min', times: 2 })
  const jobId = await start(fixedDelay(5))
  await advance(600_000)
  t.strictSame(
    (await failures(jobId)).map(({ timestamp }) => timestamp - now),
    [70_000, 10_000],
  )
})

t.test('a job that fails for ever and restarts without delay still lets time pass', async (t) => {
  const { advance, restarts, sim, start } = await simCluster(t)
  const jobId = await start(fixedDelay(2 ** 31 - 1, '0 s'))
  await sim.addFault({ effect: 'fail-task', times: 'always' })
  const before = await restarts(jobId)
  await advance(1000)
  t.ok((await restarts(jobId)) > before)
})

t.test('an initialization fails', async (t) => {
  const { failures, sim, start, status } = await simCluster(t)
  await sim.addFault({ effect: 'fail-initialization', message: 'no such topic' })
  const jobId = await start(fixedDelay(5))
  t.equal(await status(jobId), 'FAILED')
  t.match((await failures(jobId))[0].stacktrace, /JobInitializationException.*no such topic/s)
  t.equal(await status(await start()), 'RUNNING')
})

for (const [effect, words] of [
  ['decline-checkpoint', /Checkpoint was declined/],
  ['time-out-checkpoint', /Checkpoint expired/],
  ['fail-checkpoint', /IO-problem/],
] as const) {
  t.test(`${effect} counts against the tolerated failures`, async (t) => {
    const { advance, counts, failures, restarts, sim, start } = await simCluster(t)
    const jobId = await start({
      ...EVERY_SECOND,
      'execution.checkpointing.timeout': '5 s',
      'execution.checkpointing.tolerable-failed-checkpoints': '2',
    })
    await sim.addFault({ effect, times: 2 })
    await advance(60_000)
    t.strictSame([(await counts(jobId)).failed, await restarts(jobId)], [2, 0])

    await sim.addFault({ effect, times: 3 })
    await advance(60_000)
    t.strictSame([(await counts(jobId)).failed, await restarts(jobId)], [5, 1])
    t.match((await failures(jobId))[0].stacktrace, words)
  })
}

t.test('a savepoint that cannot be written leaves the job running; a stop fails it', async (t) => {
  const { advance, counts, restarts, savepoint, sim, start, status, stop } = await simCluster(t)
  const jobId = await start(fixedDelay(1))
  await sim.addFault({ effect: 'fail-savepoint', message: 'Access Denied', times: 3 })
  t.match(causeOf(await (await savepoint(jobId))()), /IOException: Access Denied/)
  t.strictSame([await status(jobId), await restarts(jobId)], ['RUNNING', 0])

  t.match(causeOf(await (await stop(jobId))()), /IOException: Access Denied/)
  t.equal(await status(jobId), 'RESTARTING')
  await advance(60_000)
  t.strictSame([await status(jobId), (await counts(jobId)).failed], ['RUNNING', 2])

  await stop(jobId)
  t.equal(await status(jobId), 'FAILED')
})

t.test('a declined savepoint is a checkpoint failure, and one that expires is not', async (t) => {
  const { advance, savepoint, sim, start, status } = await simCluster(t)
  const jobId = await start({ 'execution.checkpointing.timeout': '1 min' })
  await sim.addFault({ effect: 'time-out-savepoint', vertex: 'totals' })
  const slow = await savepoint(jobId)
  await advance(59_999)
  t.equal((await slow()).status.id, 'IN_PROGRESS')
  await advance(1)
  t.match(causeOf(await slow()), /expired before completing/)
  t.equal(await status(jobId), 'RUNNING')

  await sim.addFault({ effect: 'decline-savepoint' })
  t.match(causeOf(await (await savepoint(jobId))()), /declined/)
  t.equal(await status(jobId), 'FAILED')
})

t.test('a disposal fails, and the savepoint is still there', async (t) => {
  const { client, sim, start } = await simCluster(t)
  const path = await client.savepoint(await start(), { targetDirectory: 's3://b/s' })
  await sim.addFault({ effect: 'fail-disposal' })
  await t.rejects(client.disposeSavepoint(path), /Could not delete/)
  await t.resolves(client.disposeSavepoint(path))
})

t.test('a job fails after its stop savepoint, which restores', async (t) => {
  const { sim, start, status, stop } = await simCluster(t)
  const jobId = await start(fixedDelay(5))
  await sim.addFault({ effect: 'fail-after-stop', jobId })
  const cause = causeOf(await (await stop(jobId))())
  t.match(cause, /StopWithSavepointStoppingException/)
  t.equal(await status(jobId), 'FAILED')
  const savepointPath = /created at: (\S+),/.exec(cause)?.[1]
  t.equal(await status(await start({}, { savepointPath })), 'RUNNING')
})

t.test('a TaskManager is lost at once, or by heartbeat timeout', async (t) => {
  const { advance, failures, sim, start, status } = await simCluster(t, { taskManagers: 1 })
  const jobId = await start(fixedDelay(5))
  await sim.addFault({ effect: 'lose-taskmanager', jobId, replaceAfter: '10 s' })
  t.strictSame([await status(jobId), await sim.taskManagers()], ['RESTARTING', []])
  t.match((await failures(jobId))[0].stacktrace, /is no longer reachable/)
  await advance(10_000)

  const [id] = await sim.taskManagers()
  await sim.addFault({ effect: 'lose-taskmanager', detection: 'heartbeat' })
  await advance(49_999)
  t.strictSame([await status(jobId), await sim.taskManagers()], ['RUNNING', [id]])
  await advance(1)
  t.match(
    (await failures(jobId))[0].stacktrace,
    `Heartbeat of TaskManager with id ${id} timed out.`,
  )
})

for (const stored of [false, true]) {
  t.test(`the JobManager restarts, ${stored ? 'with' : 'without'} a data directory`, async (t) => {
    const cluster = await simCluster(t, stored ? { dataDir: temporaryFolder(t) } : {})
    const { advance, call, client, get, savepoint, sim, start, status } = cluster
    const jobId = await start(EVERY_SECOND)
    const poll = await savepoint(jobId)
    const savepointPath = (await poll()).operation.location
    await advance(10_000)
    const { id } = (await get(`/jobs/${jobId}/checkpoints`)).latest.completed

    await sim.addFault({ effect: 'restart-jobmanager', downtime: '20 s' })
    t.match(await call('GET', '/overview'), { status: 503, text: /leader election/ })
    await advance(20_000)
    t.equal(await status(jobId), 'RUNNING')
    t.equal((await get(`/jobs/${jobId}/checkpoints`)).latest.restored.id, id)
    await t.rejects(poll(), /404/)

    await sim.addFault({ effect: 'restart-jobmanager', keepJobs: false })
    t.strictSame(await client.list(), [])
    t.equal((await get('/overview'))['slots-available'], 8)
    t.equal(await status(await start({}, { jobId, savepointPath })), 'RUNNING')
  })
}
