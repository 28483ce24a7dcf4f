import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import t from 'tap'
import { causeChain, rootCause } from '../../src/core/errors.js'
import { temporaryFolder } from '../support/folders.js'
import { BOOM, fixedDelay, pipeline, scriptedCluster } from '../support/scripted-cluster.js'

const DIR = 's3://bucket/savepoints'
const periodic = { 'execution.checkpointing.interval': '1 s' }

t.test('stop ends FINISHED, cancel with savepoint CANCELED, and the file says which', async (t) => {
  const { submit, load } = scriptedCluster(t)
  const outcome = (end: (job: ReturnType<typeof submit>) => () => any) => {
    const job = submit(pipeline([1, 1]))
    const { type } = load(end(job)().value)
    return [job.status, (type as any).postCheckpointAction]
  }
  t.same(
    outcome((job) => job.stop(DIR)),
    ['FINISHED', 'SUSPEND'],
  )
  t.same(
    outcome((job) => job.stop(DIR, { drain: true })),
    ['FINISHED', 'TERMINATE'],
  )
  t.same(
    outcome((job) => job.savepoint(DIR, { cancelJob: true })),
    ['CANCELED', 'NONE'],
  )
  t.same(
    outcome((job) => job.savepoint(DIR)),
    ['RUNNING', 'NONE'],
  )
})

t.test('a stop that cannot write leaves the job running and checkpointing', async (t) => {
  const file = join(temporaryFolder(t), 'file')
  writeFileSync(file, '')
  const { submit, clock } = scriptedCluster(t)
  const job = submit(pipeline([1], { configuration: periodic }))
  t.match(job.stop(file)().failure.cause.message, /IO-problem detected/)
  t.match(job.savepoint(file, { cancelJob: true })().failure.cause.message, /IO-problem detected/)
  clock.advance(1000)
  t.match(job.view, {
    status: 'RUNNING',
    numRestarts: 0,
    checkpointStats: { latestCompleted: { id: 3 } },
  })
})

t.test(
  'a failure after the savepoint of a stop fails the job, whatever its strategy',
  async (t) => {
    const { submit } = scriptedCluster(t, { tasks: { finishesOnStop: false } })
    const job = submit(pipeline([1], { configuration: fixedDelay(9) }))
    const stop = job.stop(DIR)
    t.equal(stop().status, 'IN_PROGRESS')
    t.match(job.stop(DIR)().failure.message, /currently not executing/, 'a second stop is refused')
    job.fail()
    t.equal(job.status, 'FAILED')
    t.match(stop().failure.cause, {
      className: /StopWithSavepointStoppingException$/,
      savepointPath: job.stats.latestSavepoint!.externalPath,
    })
  },
)

t.test('a failure before it, a decline or a timeout restarts the job instead', async (t) => {
  const { submit, clock } = scriptedCluster(t, { tasks: { acknowledges: false } })
  for (const spoil of [
    (job: any) => job.fail(),
    (job: any) => job.tasks.master.declineCheckpoint(job.tasks.task(0), 1, BOOM),
    () => clock.advance(600_000),
  ]) {
    const job = submit(pipeline([1], { configuration: fixedDelay(1) }))
    const stop = job.stop(DIR)
    spoil(job)
    clock.advance(1000)
    t.same([stop().status, ...job.states], ['FAILED', 'RUNNING#1'])
    job.tasks.acknowledges = true
    t.equal(job.stop(DIR)().status, 'COMPLETED')
  }
})

t.test('a cancel aborts the savepoint in progress', async (t) => {
  const job = scriptedCluster(t, { tasks: { acknowledges: false } }).submit(pipeline([1]))
  const savepoint = job.savepoint(DIR)
  job.cancel()
  t.equal(savepoint().failure.cause.message, 'Checkpoint Coordinator is suspending.')
  t.match(job.stats.counts, { inProgress: 0, failed: 1 })
})

t.test('a savepoint overtakes a checkpoint in progress, unless those are unaligned', async (t) => {
  const { submit } = scriptedCluster(t, { tasks: { acknowledges: false } })
  const inProgress = (unaligned: string) => {
    const configuration = { ...periodic, 'execution.checkpointing.unaligned.enabled': unaligned }
    const job = submit(pipeline([1], { configuration }))
    job.checkpoint()
    job.savepoint(DIR)
    return job.stats.counts.inProgress
  }
  t.same([inProgress('false'), inProgress('true')], [2, 1])
})

t.test(
  'a restored job goes on from the id, keeps the max parallelism, and returns there',
  async (t) => {
    const { submit, clock } = scriptedCluster(t)
    const first = submit(pipeline([2, 2], { configuration: { 'pipeline.max-parallelism': '6' } }))
    first.checkpoint()
    const savepointPath = first.stop(DIR)().value
    const job = submit(pipeline([3, 3, 1], { savepointPath, configuration: fixedDelay(1) }))
    t.same(
      job.view.vertices.map(({ maxParallelism }) => maxParallelism),
      [6, 6, 128],
    )
    t.match(job.view.restoredFrom?.operators, [
      { uid: 'op0', outcome: 'restored', stateSize: 20 },
      { uid: 'op1', outcome: 'restored' },
      { uid: 'op2', outcome: 'new' },
    ])
    job.fail()
    clock.advance(1000)
    t.same(
      job.tasks.deployments.map(({ restored }) => restored?.checkpointId),
      [2, 2],
    )
    t.equal(job.stats.counts.restored, 2)
    t.equal(job.checkpoint()().value, 3)
  },
)

t.test('state without an owner fails the start, unless that is allowed', async (t) => {
  const { submit, clock, resources } = scriptedCluster(t)
  const savepointPath = submit(pipeline([1, 1])).stop(DIR)().value
  const refused = submit(pipeline([1], { savepointPath }))
  t.same([refused.statuses, refused.states, resources.freeSlots], ['INITIALIZING FAILED', [], 8])
  t.same(
    causeChain(refused.view.failure!).map(({ className }) => className.split('.').at(-1)),
    ['JobInitializationException', 'CompletionException', 'IllegalStateException'],
  )
  t.match(rootCause(refused.view.failure!).message, /Cannot map checkpoint\/savepoint state/)

  const job = submit(
    pipeline([1], { savepointPath, allowNonRestoredState: true, configuration: fixedDelay(1) }),
  )
  t.match(job.view.restoredFrom?.operators[1], { uid: 'op1', outcome: 'dropped' })
  job.fail()
  clock.advance(1000)
  t.equal(job.status, 'RUNNING')
})

t.test('only a claimed savepoint is deleted when a checkpoint replaces it', async (t) => {
  const { submit } = scriptedCluster(t)
  const savepointPath = submit(pipeline([1])).stop(temporaryFolder(t))().value
  const survives = (mode: string) => {
    const configuration = { 'execution.state-recovery.claim-mode': mode }
    const job = submit(pipeline([1], { savepointPath, configuration }))
    job.checkpoint()
    job.cancel()
    return existsSync(join(fileURLToPath(savepointPath), '_metadata'))
  }
  t.same([survives('NO_CLAIM'), survives('CLAIM')], [true, false])
})

t.test('a BATCH job takes no savepoint', async (t) => {
  const job = scriptedCluster(t).submit(pipeline([1], { jobType: 'BATCH' }))
  t.equal(job.savepoint(DIR)().failure.cause.message, `Job ${job.id} is not a streaming job.`)
})
