import t from 'tap'
import { temporaryFolder } from '../support/folders.js'
import { BOOM, fixedDelay, pipeline, scriptedCluster } from '../support/scripted-cluster.js'

const jobId = 'a'.repeat(32)
const DIR = 's3://bucket/savepoints'

t.test('an id stays taken until its ended job expires', async (t) => {
  const { submit, clock, dispatcher } = scriptedCluster(t)
  const again = () => submit(pipeline([1], { jobId }))
  const job = again()
  t.throws(again, { code: 'DUPLICATE_JOB' })
  job.cancel()
  clock.advance(3_599_999)
  t.throws(again, { code: 'DUPLICATE_JOB' })
  t.same(dispatcher.countJobs(), { running: 0, finished: 0, canceled: 1, failed: 0 })
  clock.advance(1)
  t.throws(() => job.view, { code: 'JOB_NOT_FOUND' })
  t.equal(dispatcher.countJobs().canceled, 0)
  t.equal(again().status, 'RUNNING')
})

t.test('a job with a bad option is refused, and leaves nothing', async (t) => {
  const { submit, dispatcher, storage } = scriptedCluster(t)
  t.throws(
    () => submit(pipeline([1], { configuration: fixedDelay(1, 'a while') })),
    /fixed-delay\.delay/,
  )
  t.same([dispatcher.listJobs(), storage.jobs.recover().jobs], [[], []])
})

t.test('running jobs are listed first, then the latest to end, up to the capacity', async (t) => {
  const { submit, dispatcher } = scriptedCluster(t, {
    configuration: { 'jobstore.max-capacity': '2' },
  })
  const jobs = ['a', 'b', 'c', 'd'].map((jobName) => submit(pipeline([1], { jobName })))
  for (const index of [1, 0, 2]) jobs[index]!.cancel()
  t.same(
    dispatcher.listJobs().map(({ name }) => name),
    ['d', 'c', 'a'],
  )
})

t.test('a cancel may be repeated, but comes too late for a job that finished', async (t) => {
  const { submit } = scriptedCluster(t)
  const [canceled, finished] = [submit(pipeline([1])), submit(pipeline([2]))]
  canceled.cancel()
  canceled.cancel()
  t.equal(canceled.statuses, 'INITIALIZING CREATED RUNNING CANCELLING CANCELED')
  finished.finish(0, 0, 1)
  t.throws(finished.cancel, { code: 'JOB_TERMINATED', status: 'FINISHED' })
  t.same(
    [finished.view.accumulators()[0]?.value, finished.view.accumulators(0, 1)[0]?.value],
    [2, 1],
  )
})

t.test('a reused trigger id gives the first result, until that expires', async (t) => {
  const { submit, clock } = scriptedCluster(t)
  const job = submit(pipeline([1]))
  const triggerId = 'b'.repeat(32)
  const first = job.savepoint(DIR, { triggerId })
  const { value } = first()
  t.same([job.stop(DIR, { triggerId })().value, job.status], [value, 'RUNNING'])
  clock.advance(300_000)
  t.equal(first(), undefined)
})

t.test('an operation on an ended job, or the disposal of nothing, fails when polled', async (t) => {
  const { submit, dispatcher } = scriptedCluster(t)
  const job = submit(pipeline([1]))
  const path = job.stop(DIR)().value
  t.equal(job.checkpoint()().failure.cause.message, `Could not find Flink job (${job.id})`)
  const dispose = () =>
    dispatcher.disposalStatus(dispatcher.disposeSavepoint({ path, trusted: true }))
  t.match(dispose(), { status: 'COMPLETED' })
  t.match(dispose(), { failure: { message: `Could not dispose savepoint ${path}.` } })
})

t.test('holds keep a job in each status that would pass at once', async (t) => {
  const held: (() => void)[] = []
  const holds = {
    pass: (_status: string, _job: unknown, proceed: () => void) => held.push(proceed),
  }
  const { submit, clock } = scriptedCluster(t, { holds })
  const release = () => {
    held.shift()!()
    clock.settle()
  }
  const job = submit(pipeline([1], { configuration: fixedDelay(1) }))
  t.match(job.savepoint(DIR)().failure.message, /initializing job/)
  release()
  job.fail()
  clock.advance(60_000)
  t.equal(job.status, 'RESTARTING')
  release()
  job.cancel()
  t.equal(job.status, 'CANCELLING')
  release()
  t.equal(job.statuses, 'INITIALIZING CREATED RUNNING RESTARTING RUNNING CANCELLING CANCELED')

  const early = submit(pipeline([1]))
  early.cancel()
  release()
  release()
  t.same([early.statuses, early.tasks], ['INITIALIZING CANCELLING CANCELED', undefined])
})

t.test('a job whose client stops sending heartbeats is cancelled', async (t) => {
  const { submit, clock, dispatcher } = scriptedCluster(t)
  const job = submit(pipeline([1], { configuration: { initialClientHeartbeatTimeout: '1000' } }))
  dispatcher.reportClientHeartbeat(job.id, clock.now() + 5000)
  clock.advance(4999)
  t.equal(job.status, 'RUNNING')
  clock.advance(1)
  t.equal(job.status, 'CANCELED')
})

t.test('failTask names what it cannot find', async (t) => {
  const { submit, dispatcher } = scriptedCluster(t)
  const job = submit(pipeline([1, 2], { configuration: fixedDelay(1) }))
  const fail = (target: object) => () => dispatcher.failTask(job.id, target, BOOM)
  t.throws(fail({ vertexId: jobId }), /has no vertex a+/)
  t.throws(fail({ subtask: 2 }), /has no subtask 2/)
  fail({ subtask: 1 })()
  t.match(job.states[1], / FAILED#0$/)
  t.throws(fail({}), { code: 'NO_TASK_TO_FAIL' })
})

t.test('a new Dispatcher resumes running jobs and shows ended ones as they were', async (t) => {
  const dataDir = temporaryFolder(t)
  const configuration = { 'jobmanager.scheduler': 'adaptive' }
  const before = scriptedCluster(t, { dataDir, configuration })
  const ended = before.submit(pipeline([2]))
  const savepointPath = ended.stop(DIR)().value
  const running = before.submit(pipeline([2], { savepointPath }))
  running.checkpoint()
  running.savepoint(DIR)
  const vertexId = running.view.vertices[0]!.id
  before.dispatcher.updateJobResourceRequirements(running.id, {
    [vertexId]: { lowerBound: 1, upperBound: 3 },
  })
  const archived = JSON.stringify(ended.view)
  const { tasks } = running
  before.close()
  t.equal(tasks.closedAs, 'SUSPENDED')

  const after = scriptedCluster(t, { dataDir, configuration, seed: 2 })
  t.equal(JSON.stringify(after.job(ended.id).view), archived)
  const resumed = after.job(running.id)
  t.same(resumed.states, ['RUNNING#0 RUNNING#0 RUNNING#0'])
  t.match(resumed.stats.latestRestored, { id: 2, isSavepoint: false })
  t.equal(resumed.checkpoint()().value, 4, 'no id is used twice')
})

t.test(
  'a job that was stopping when the JobManager died resumes from that savepoint',
  async (t) => {
    const dataDir = temporaryFolder(t)
    const before = scriptedCluster(t, { dataDir, tasks: { finishesOnStop: false } })
    const job = before.submit(pipeline([1]))
    job.checkpoint()
    job.stop(DIR)
    before.close()
    const { stats } = scriptedCluster(t, { dataDir }).job(job.id)
    t.match(stats.latestRestored, { id: 2, isSavepoint: true })
  },
)
