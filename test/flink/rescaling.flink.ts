import assert from 'node:assert/strict'
import { test } from 'node:test'
import { startCluster } from '../../src/cluster/cluster.js'
import { cancel } from './rest-scenario.js'
import { compare, type Scenario, Target } from './scenario.js'
import { flinkVersions, installFlink, until } from './support.js'

const COOLDOWN_MS = 12_000
/** Long enough for a rescale that was due to have shown. */
const GRACE_MS = 2000

const configuration = {
  'jobmanager.scheduler': 'adaptive',
  'jobmanager.adaptive-scheduler.scaling-interval.min': COOLDOWN_MS,
  'jobmanager.adaptive-scheduler.resource-stabilization-timeout': '1s',
  'jobmanager.adaptive-scheduler.min-parallelism-increase': 2,
  // Neither release knows this one, which would otherwise set off every rescale at once.
  'jobmanager.adaptive-scheduler.max-delay-for-scale-trigger': '1ms',
  'web.refresh-interval': 10,
}

/** A job of parallelism 1, whose min pause keeps its first checkpoint an hour away. */
async function start(target: Target, interval: string) {
  const options = [
    `execution.checkpointing.interval=${interval}`,
    'execution.checkpointing.min-pause=1h',
  ]
  const { stdout, stderr } = await target.flink.cli([
    'run',
    '-m',
    target.address,
    '-d',
    target.jar,
    'endless',
    ...options,
  ])
  const jobId = /JobID (\w{32})/.exec(stdout)?.[1] ?? assert.fail(stderr)
  const first = await target.reaches(jobId, 'RUNNING')
  const details = () => target.get(`/jobs/${jobId}`)
  const widthOf = (job: any) => job.vertices[0]?.parallelism
  return {
    jobId,
    startedAt: first.timestamps.RUNNING,
    ask(upperBound: number) {
      const bounds = { parallelism: { lowerBound: 1, upperBound } }
      const body = Object.fromEntries(first.vertices.map(({ id }: any) => [id, bounds]))
      return target.call('PUT', `/jobs/${jobId}/resource-requirements`, body)
    },
    async widthAt(time: number) {
      await until('the time to pass', () => Date.now() >= time)
      return widthOf(await details())
    },
    async runsAt(width: number) {
      await until(
        `parallelism ${width} on ${target.url}`,
        async () => widthOf(await details()) === width,
      )
      return target.reaches(jobId, 'RUNNING')
    },
  }
}

const savepointScenario: Scenario = async (target) => {
  const job = await start(target, '1h')
  await job.ask(2)
  target.note('after the cooldown', await job.widthAt(job.startedAt + COOLDOWN_MS + GRACE_MS))
  await target.call('POST', `/jobs/${job.jobId}/savepoints`, { 'target-directory': target.folder })
  await job.runsAt(2)
  await cancel(target, job.jobId)
}

const maxDelayScenario: Scenario = async (target) => {
  const job = await start(target, '4s')
  await job.ask(2)
  const waitedMs = (await job.runsAt(2)).timestamps.RUNNING - job.startedAt
  target.note('waits for the cooldown', waitedMs >= COOLDOWN_MS)
  target.note('and then not for three intervals more', waitedMs < COOLDOWN_MS + 12_000)
  await cancel(target, job.jobId)
}

const minimalIncreaseScenario: Scenario = async (target) => {
  const job = await start(target, '1h')
  await job.ask(2)
  target.note('one more', await job.widthAt(job.startedAt + COOLDOWN_MS + GRACE_MS))
  await job.ask(3)
  await job.runsAt(3)
  await job.ask(2)
  await job.runsAt(2)
  target.note('checkpoints', (await target.get(`/jobs/${job.jobId}/checkpoints`)).counts.total)
  await cancel(target, job.jobId)
}

const SCENARIOS = {
  '2.2': {
    'a savepoint sets off a pending rescale': savepointScenario,
    'the max delay counts from the change': maxDelayScenario,
  },
  '1.20': { 'the minimal increase, and no wait for a checkpoint': minimalIncreaseScenario },
}

for (const flinkVersion of flinkVersions()) {
  test(`jobs rescale when they do on Flink ${flinkVersion}`, async (t) => {
    const flink = await installFlink(flinkVersion)
    const jar = await flink.jar()
    const real = await flink.startCluster({ configuration })
    t.after(() => real.close())
    const ours = await startCluster({ flinkVersion, configuration })
    t.after(() => ours.close())
    for (const [name, scenario] of Object.entries(SCENARIOS[flinkVersion])) {
      const targets = [
        new Target(flink, jar, real.url, false),
        new Target(flink, jar, ours.url, true),
      ] as const
      await t.test(name, (t) => compare(t, scenario, ...targets))
    }
  })
}
