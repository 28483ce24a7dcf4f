import { existsSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { temporaryFolder } from '../support/folders.js'
import { BOOM, fixedDelay, pipeline, scriptedCluster } from '../support/scripted-cluster.js'

function start(t: any, settings: Record<string, string>, more: any = {}) {
  const entries = Object.entries(settings).map(([k, v]) => [`execution.checkpointing.${k}`, v])
  const configuration = { ...Object.fromEntries(entries), ...more.configuration }
  const cluster = scriptedCluster(t, { tasks: more.tasks })
  return {
    ...cluster,
    job: cluster.submit(more.plan?.(configuration) ?? pipeline([2, 1], { configuration })),
  }
}

const slow = { tasks: { acknowledges: false } }

t.test('checkpoints come every interval, and the history holds ten', async (t) => {
  const { job, clock } = start(t, { interval: '1 s' })
  clock.advance(25_000)
  const { counts, history, latestCompleted, stateSize } = job.stats
  t.same(counts, { restored: 0, total: 25, inProgress: 0, completed: 25, failed: 0 })
  t.same(
    history.map(({ id }) => id),
    [25, 24, 23, 22, 21, 20, 19, 18, 17, 16],
  )
  t.same(
    history.map(({ discarded }) => discarded),
    [false, ...Array(9).fill(true)],
  )
  t.equal(history[0]!.triggerTimestamp - history[1]!.triggerTimestamp, 1000)
  t.match(latestCompleted, { stateSize: 30, numSubtasks: 3, numAcknowledged: 3 })
  t.match(stateSize, { count: 25, min: 30, max: 30, sum: 750 })
  t.equal(job.tasks.completed.length, 25)
  t.match(job.view.metrics, { numberOfCompletedCheckpoints: '25', uptime: '25000', downtime: '0' })
})

t.test('the minimum pause counts from the end of the last checkpoint', async (t) => {
  const { job, clock } = start(t, { interval: '1 s', 'min-pause': '2 s' }, slow)
  clock.advance(7000)
  t.equal(job.tasks.triggered.length, 1)
  job.tasks.acknowledge(job.tasks.triggered[0]!)
  clock.advance(1999)
  t.equal(job.tasks.triggered.length, 1)
  clock.advance(1)
  t.equal(job.tasks.triggered.length, 2)
})

t.test('concurrent checkpoints are limited, and a later one subsumes an earlier', async (t) => {
  const { job, clock } = start(t, { interval: '1 s', 'max-concurrent-checkpoints': '2' }, slow)
  clock.advance(9000)
  t.equal(job.stats.counts.inProgress, 2)
  job.tasks.acknowledge(job.tasks.triggered[1]!)
  clock.settle()
  t.match(job.stats.latestFailed, { id: 1, failureMessage: 'Checkpoint has been subsumed.' })
  t.same([job.status, job.tasks.aborted], ['RUNNING', [1]])
})

t.test('one timeout more than is tolerated restarts the job', async (t) => {
  const settings = { interval: '10 s', timeout: '1 s', 'tolerable-failed-checkpoints': '2' }
  const { job, clock } = start(t, settings, slow)
  while (job.stats.counts.failed < 2) clock.advance(100)
  t.equal(job.stats.latestFailed?.failureMessage, 'Checkpoint expired before completing.')
  t.equal(job.status, 'RUNNING')
  while (job.stats.counts.failed < 3) clock.advance(100)
  t.equal(job.status, 'RESTARTING')
  t.match(
    job.view.exceptionHistory[0]?.failure.message,
    /^Exceeded checkpoint tolerable failure threshold/,
  )
})

t.test('declines count only in a row, and the last fails the task that declined', async (t) => {
  const { job, clock } = start(t, { 'tolerable-failed-checkpoints': '1' }, slow)
  const checkpoint = (declined: boolean) => {
    job.checkpoint()
    const request = job.tasks.triggered.at(-1)!
    if (declined) job.tasks.master.declineCheckpoint(job.tasks.task(1), request.checkpointId, BOOM)
    else job.tasks.acknowledge(request)
    clock.settle()
    return job.status
  }
  t.same([true, false, true, true].map(checkpoint), ['RUNNING', 'RUNNING', 'RUNNING', 'FAILED'])
  t.equal(job.states[1], 'FAILED#0')
})

t.test('a restart goes back to the latest checkpoint, never to a savepoint', async (t) => {
  const { job, clock } = start(t, {}, { configuration: fixedDelay(1) })
  t.equal(job.checkpoint()().value, 1)
  t.equal(job.savepoint('s3://b/s')().status, 'COMPLETED')
  job.fail()
  clock.advance(1000)
  t.equal(job.tasks.deployments[1]!.restored?.checkpointId, 1)
  t.match(job.stats, {
    latestCompleted: { id: 1 },
    latestSavepoint: { id: 2 },
    latestRestored: { id: 1 },
  })
  t.same(job.tasks.completed, [1], 'and a savepoint commits nothing')
})

t.test('a checkpoint of a job that is not all running is counted, and takes no id', async (t) => {
  const { job, clock } = start(t, {}, { configuration: fixedDelay(1) })
  job.fail()
  t.equal(
    job.checkpoint()().failure.cause.message,
    `Checkpoint triggering task op0 (1/2) of job ${job.id} is not being executed at the moment. Aborting checkpoint. Failure reason: Not all required tasks are currently running.`,
  )
  t.match(job.stats, { counts: { total: 1, failed: 1 }, history: { length: 0 } })
  clock.advance(1000)
  t.equal(job.checkpoint()().value, 1)
})

t.test('what an ended job keeps follows its retention', async (t) => {
  const ends = {
    FINISHED: (job: any) => job.stop('s3://b/s'),
    CANCELED: (job: any) => job.cancel(),
    FAILED: (job: any) => job.fail(),
  }
  const keptAfter = (retention: string) =>
    Object.entries(ends).flatMap(([status, end]) => {
      const dir = temporaryFolder(t)
      const { job } = start(t, { dir, 'externalized-checkpoint-retention': retention })
      job.checkpoint()
      end(job)
      const kept = existsSync(join(dir, job.id, 'chk-1', '_metadata'))
      t.same([job.status, job.stats.latestCompleted?.discarded], [status, !kept])
      return kept ? status : []
    })
  t.same(keptAfter('NO_EXTERNALIZED_CHECKPOINTS'), [])
  t.same(keptAfter('DELETE_ON_CANCELLATION'), ['FAILED'])
  t.same(keptAfter('RETAIN_ON_CANCELLATION'), ['CANCELED', 'FAILED'])
})

t.test('only the newest checkpoints are retained', async (t) => {
  const dir = temporaryFolder(t)
  const { job, clock, storage } = start(t, { dir, interval: '1 s', 'num-retained': '2' })
  clock.advance(5000)
  storage.whenIdle(() => {})
  t.same(
    readdirSync(join(dir, job.id)).filter((name) => name.startsWith('chk')),
    ['chk-4', 'chk-5'],
  )
})

t.test('a checkpoint directory that cannot be written counts as a failure', async (t) => {
  const dir = join(temporaryFolder(t), 'file')
  writeFileSync(dir, '')
  const { job } = start(t, { dir })
  t.match(job.checkpoint()().failure.message, /IO-problem detected|Failure to finalize/)
  t.equal(job.status, 'FAILED')
})

t.test('finished tasks are recorded as such, and do not hold a checkpoint up', async (t) => {
  const { job, load } = start(t, {})
  const operators = () =>
    load(job.savepoint('s3://b/s')().value).operators.map((op) => [
      op.uid,
      op.fullyFinished,
      op.subtasks.map((s) => s.finished),
    ])
  job.finish(0, 0)
  t.same(operators(), [
    ['op0', false, [true, false]],
    ['op1', false, [false]],
  ])
  job.finish(0, 1)
  t.same(operators(), [
    ['op0', true, []],
    ['op1', false, [false]],
  ])
})

t.test('a task that finishes without answering aborts the checkpoint, at no cost', async (t) => {
  const { job } = start(t, {}, slow)
  const checkpoint = job.checkpoint()
  job.finish(0, 0)
  t.match(checkpoint().failure.message, /task is closing/)
  t.equal(job.status, 'RUNNING')
})

t.test('when all data has ended, one last checkpoint comes at once', async (t) => {
  const { job, clock } = start(t, { interval: '1 h', 'min-pause': '1 h' })
  for (const task of job.tasks.deployments[0]!.tasks) {
    t.same(job.tasks.completed, [])
    job.tasks.master.endOfData(task)
    clock.settle()
  }
  t.same(job.tasks.completed, [1])
})

t.test('a checkpoint directory that is of no use fails the start, as in Flink', async (t) => {
  const file = join(temporaryFolder(t), 'file')
  writeFileSync(file, '')
  const unusable = /Failed to create checkpoint storage at checkpoint coordinator side/
  const cases: [Record<string, string>, RegExp][] = [
    [{ interval: '1 s', dir: `file://${file}/below` }, unusable],
    [{ interval: '1 s', dir: 'file://forgot/a/slash' }, unusable],
    [{ dir: 'nonesuch://bucket/x' }, unusable],
    [{ interval: '1 s', storage: 'filesystem' }, /does not specify the checkpoint directory/],
  ]
  for (const [settings, words] of cases) {
    const { job } = start(t, settings)
    t.equal(job.statuses, 'INITIALIZING FAILED')
    t.match(JSON.stringify(job.view.failure), words)
  }
  t.equal(start(t, { dir: `${file}/below` }).job.status, 'RUNNING', 'not made until it is needed')
  const plan = (configuration: object) => pipeline([1], { jobType: 'BATCH', configuration })
  t.equal(start(t, { dir: 'nonesuch://bucket/x' }, { plan }).job.status, 'RUNNING')
})

t.test('unaligned checkpoints cannot be concurrent', async (t) => {
  const settings = {
    interval: '1 s',
    'unaligned.enabled': 'true',
    'max-concurrent-checkpoints': '2',
  }
  t.throws(() => start(t, settings), /maxConcurrentCheckpoints can't be > 1/)
})
