import t from 'tap'
import { parsePlan } from '../../src/graph/parse-plan.js'
import { StreamGraph } from '../../src/graph/stream-graph.js'
import { checkClusterOptions, jobSettings } from '../../src/jobmaster/job-settings.js'
import { restartStrategy } from '../../src/scheduler/restart-strategy.js'
import { recordedGraphs } from '../support/recordings.js'
import { fixedDelay, pipeline } from '../support/scripted-cluster.js'

const settingsOf = (plan: any, cluster = {}, trusted = true) =>
  jobSettings({ jobGraph: new StreamGraph(parsePlan(plan)).getJobGraph(), trusted }, cluster)

for (const version of ['2.2.0', '1.20.1'] as const) {
  t.test(
    `every job recorded on ${version} gets Flink's checkpoint and restart settings`,
    async (t) => {
      const jobs = recordedGraphs(version).filter(({ expected }) => expected.job)
      const actual = jobs.map(({ name, plan }) => {
        const { checkpoints: c, restartStrategy } = settingsOf(plan)
        const checkpointing = c?.intervalMs && {
          interval: c.intervalMs,
          timeout: c.timeoutMs,
          minPause: c.minPauseMs,
          maxConcurrent: c.maxConcurrent,
          tolerableFailures: c.tolerableFailures,
          exactlyOnce: c.exactlyOnce,
          unaligned: c.unaligned,
          retention: c.retention,
        }
        return { name, checkpointing: checkpointing ?? null, restartStrategy }
      })
      t.ok(jobs.length > 40)
      t.same(
        actual,
        jobs.map(({ name, expected: { job } }) => {
          return { name, checkpointing: job.checkpointing, restartStrategy: job.restartStrategy }
        }),
      )
    },
  )
}

t.test('the level that names a restart strategy supplies all of its settings', async (t) => {
  const cluster = fixedDelay(7, '9 s')
  t.match(restartStrategy({ job: {}, cluster, checkpointing: false }), { backoffTimeMS: 9000 })
  t.same(
    restartStrategy({ job: { 'restart-strategy': 'FixedDelay' }, cluster, checkpointing: true }),
    {
      type: 'fixed-delay',
      maxNumberRestartAttempts: 1,
      backoffTimeMS: 1000,
    },
  )
})

t.test('a bad option is refused by its key', async (t) => {
  const exponential = { 'restart-strategy.type': 'exponential-delay' }
  for (const [key, value, more] of [
    ['execution.checkpointing.interval', 'soon'],
    ['execution.checkpointing.interval', '5 ms'],
    ['execution.checkpointing.max-concurrent-checkpoints', '0'],
    ['restart-strategy.type', 'sometimes'],
    ['restart-strategy.exponential-delay.initial-backoff', '2 min', exponential],
    ['restart-strategy.exponential-delay.backoff-multiplier', '1', exponential],
    ['jobmanager.execution.failover-strategy', 'some'],
  ] as const) {
    const configuration = { ...more, [key]: value }
    t.throws(() => settingsOf(pipeline([1], { configuration })), new RegExp(key), `${key}=${value}`)
  }
})

t.test("an untrusted job's own directory is untrusted, and the cluster's is not", async (t) => {
  const configuration = { 'state.checkpoints.dir': '/job' }
  const cluster = { 'execution.checkpointing.dir': '/c', 'state.savepoints.dir': '/s' }
  t.match(settingsOf(pipeline([1], { configuration }), cluster, false), {
    checkpointDirectory: { path: '/job', trusted: false },
    savepointDirectory: { path: '/s', trusted: true },
  })
})

const INTERVAL = 'execution.checkpointing.interval'
const graphOf = (configuration: object) =>
  new StreamGraph(parsePlan(pipeline([1], { configuration }))).getJobGraph()

t.test('an option counts at its level, for each way of submitting', async (t) => {
  const cluster = { [INTERVAL]: '1 min', 'state.checkpoints.dir': '/c', ...fixedDelay(7) }
  const own = {
    'jobmanager.scheduler': 'adaptive',
    'state.checkpoints.num-retained': '3',
    'restart-strategy.type': 'fixed-delay',
  }
  const seen = (submitted: object, uploadedAs?: 'StreamGraph', more = {}) => {
    const jobGraph = { ...graphOf({ ...own, ...more }), uploadedAs }
    const settings: any = jobSettings({ jobGraph, trusted: false, ...submitted }, cluster)
    t.same(settings.checkpointDirectory, { path: '/c', trusted: true })
    const { checkpoints, scheduler, restartStrategy } = settings
    return [
      checkpoints.intervalMs,
      checkpoints.numRetained,
      !!scheduler.adaptive,
      restartStrategy.maxNumberRestartAttempts,
    ]
  }
  t.same(seen({}, 'StreamGraph'), [undefined, 1, false, 1], 'an upload')
  t.same(seen({ graphOrigin: 'binding' }, 'StreamGraph'), [60_000, 1, false, 7], "a jar's run")
  t.same(seen({}), [60_000, 3, true, 1], 'a plan')
  t.same(seen({}, undefined, { 'sim.job.option-levels': 'flink' }), [undefined, 1, false, 1])
})

t.test("a plan may use either release's names, and -1; a cluster may not", async (t) => {
  const configuration = {
    'jobmanager.scheduler': 'adaptive',
    'jobmanager.adaptive-scheduler.executing.cooldown-after-rescaling': '2 s',
    'jobmanager.adaptive-scheduler.resource-wait-timeout': '-1',
  }
  const { adaptive } = jobSettings(
    { jobGraph: graphOf(configuration), trusted: true },
    {},
    '1.20',
  ).scheduler
  t.equal(adaptive?.cooldownMs, 2000)
  t.ok(adaptive!.resourceWaitMs > 50 * 365 * 86_400_000)
  for (const flinkVersion of ['2.2', '1.20'] as const)
    t.throws(
      () => checkClusterOptions({ configuration, flinkVersion }),
      /Could not parse value '-1'/,
    )
})
