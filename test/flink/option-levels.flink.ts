import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { test } from 'node:test'
import { startCluster } from '../../src/cluster/cluster.js'
import { cancel } from './rest-scenario.js'
import { compare, type Scenario, Target } from './scenario.js'
import { flinkVersions, installFlink, scratchFolder, until } from './support.js'

/** Each option with the cluster's value and the job's. Where it can be, neither is the default. */
const options = (folder: string): Record<string, [string, string]> => ({
  'execution.checkpointing.interval': ['2h', '3h'],
  'execution.checkpointing.timeout': ['7min', '8min'],
  'execution.checkpointing.min-pause': ['11ms', '12ms'],
  'execution.checkpointing.max-concurrent-checkpoints': ['2', '3'],
  'execution.checkpointing.tolerable-failed-checkpoints': ['4', '5'],
  'execution.checkpointing.aligned-checkpoint-timeout': ['13s', '14s'],
  'execution.checkpointing.mode': ['AT_LEAST_ONCE', 'EXACTLY_ONCE'],
  'execution.checkpointing.checkpoints-after-tasks-finish': ['false', 'true'],
  'execution.checkpointing.externalized-checkpoint-retention': [
    'DELETE_ON_CANCELLATION',
    'RETAIN_ON_CANCELLATION',
  ],
  'execution.checkpointing.dir': [`file://${folder}/cluster`, `file://${folder}/job`],
  'execution.checkpointing.savepoint-dir': [`file://${folder}/cluster`, `file://${folder}/job`],
  'execution.checkpointing.storage': ['filesystem', 'jobmanager'],
  'execution.checkpointing.num-retained': ['2', '3'],
  'state.backend.type': ['rocksdb', 'hashmap'],
  'state.changelog.periodic-materialize.interval': ['15min', '16min'],
  'state.changelog.storage': ['filesystem', 'memory'],
  'web.checkpoints.history': ['3', '2'],
  'web.exception-history-size': ['1', '2'],
  'jobmanager.scheduler': ['Default', 'Adaptive'],
  'restart-strategy.type': ['fixed-delay', 'fixed-delay'],
  'restart-strategy.fixed-delay.attempts': ['2', '3'],
  'restart-strategy.fixed-delay.delay': ['10ms', '20ms'],
  'pipeline.object-reuse': ['true', 'false'],
})

const folder = scratchFolder()
const [OF_CLUSTER, OF_JOB] = [0, 1].map((side) =>
  Object.fromEntries(Object.entries(options(folder)).map(([key, pair]) => [key, pair[side]])),
) as [Record<string, string>, Record<string, string>]

let lastId = 0
const newJobId = () => String(++lastId).padEnd(32, 'a')

async function fromRemoteEnvironment(target: Target, job: string, own: Record<string, string>) {
  const jobId = newJobId()
  const pairs = Object.entries({ ...own, '$internal.pipeline.job-id': jobId })
  const args = [job, target.address, ...pairs.map((pair) => pair.join('='))]
  const client = target.flink.java(['Jobs', ...args], [target.jar])
  await until('the job', async () => (await target.get(`/jobs/${jobId}`)).state)
  client.kill()
  return jobId
}

async function operation(target: Target, jobId: string, route: string) {
  const { body } = await target.call('POST', `/jobs/${jobId}/${route}`, {})
  const path = `/jobs/${jobId}/${route}/${body['request-id']}`
  return until(route, async () => (await target.get(path)).operation)
}

const sideOf = (path: string) => /\/(cluster|job)\//.exec(path.replace(folder, ''))?.[1] ?? path

async function noteOptions(target: Target, label: string, jobId: string) {
  await target.reaches(jobId, 'RUNNING')
  target.note(`${label}: checkpoints`, await target.get(`/jobs/${jobId}/checkpoints/config`))
  const config = (await target.get(`/jobs/${jobId}/config`))['execution-config']
  target.note(`${label}: object reuse`, config['object-reuse-mode'])
  const requirements = await target.call('GET', `/jobs/${jobId}/resource-requirements`)
  target.note(`${label}: scheduler`, requirements.status)
  for (let n = 0; n < 4; n++) await operation(target, jobId, 'checkpoints')
  const { history, latest } = await until('the statistics', async () => {
    const statistics = await target.get(`/jobs/${jobId}/checkpoints`)
    return statistics.counts.completed >= 4 && statistics
  })
  target.note(`${label}: history`, history.length)
  const side = sideOf(latest.completed.external_path)
  target.note(`${label}: checkpoint directory`, side)
  target.note(
    `${label}: savepoint directory`,
    sideOf((await operation(target, jobId, 'savepoints')).location),
  )
  // Older checkpoints are deleted in the background.
  const kept = () => readdirSync(`${folder}/${side}/${jobId}`).filter((name) => /^chk-/.test(name))
  await until('two checkpoints to be retained', () => kept().length === 2)
  await cancel(target, jobId)
}

async function noteRestarts(target: Target, label: string, jobId: string) {
  const job = await until('the job to fail', async () => {
    const details = await target.get(`/jobs/${jobId}`)
    if (details.state === 'RUNNING' && target.simulated)
      await target.call('POST', `/sim/jobs/${jobId}/fail`, {})
    return details.state === 'FAILED' && details
  })
  const { subtasks } = await target.get(`/jobs/${jobId}/vertices/${job.vertices[0].id}`)
  target.note(`${label}: restarts`, subtasks[0].attempt)
  const { exceptionHistory } = await target.get(`/jobs/${jobId}/exceptions`)
  target.note(`${label}: exceptions kept`, exceptionHistory.entries.length)
}

const ONLY_TYPE = { 'restart-strategy.type': 'fixed-delay' }

const remoteScenario: Scenario = async (target) => {
  await noteOptions(target, 'none of its own', await fromRemoteEnvironment(target, 'endless', {}))
  await noteOptions(target, 'its own', await fromRemoteEnvironment(target, 'endless', OF_JOB))
  for (const [label, own] of Object.entries({ none: {}, all: OF_JOB, type: ONLY_TYPE }))
    await noteRestarts(target, label, await fromRemoteEnvironment(target, 'fail', own))
}

/** Flinklet knows the jar's two graphs from submissions that set no option. */
const jarScenario: Scenario = async (target) => {
  const form = new FormData()
  form.append('jarfile', new Blob([new Uint8Array(readFileSync(target.jar))]), 'jobs.jar')
  const jar = (await target.call('POST', '/jars/upload', form)).body.filename.split('/').at(-1)
  const teach = async (job: string) => {
    if (!target.simulated) return
    const { stdout } = await target.flink.cli(['run', '-m', target.address, '-d', target.jar, job])
    await cancel(target, /JobID (\w{32})/.exec(stdout)?.[1] ?? assert.fail(stdout))
  }
  const run = async (job: string, flinkConfiguration: object) => {
    // The graph that was taught last serves a run without arguments.
    const programArgsList = target.simulated ? [] : [job]
    const body = { jobId: newJobId(), programArgsList, flinkConfiguration }
    const answer = await target.call('POST', `/jars/${jar}/run`, body)
    return answer.body.jobid ?? assert.fail(answer.body.errors[0])
  }
  await teach('endless')
  await noteOptions(target, 'none of its own', await run('endless', {}))
  await noteOptions(target, 'its own', await run('endless', OF_JOB))
  await teach('fail')
  for (const [label, own] of Object.entries({ none: {}, all: OF_JOB, type: ONLY_TYPE }))
    await noteRestarts(target, label, await run('fail', own))
}

for (const flinkVersion of flinkVersions()) {
  test(`an option is set at the level where Flink ${flinkVersion} reads it`, async (t) => {
    const flink = await installFlink(flinkVersion)
    const jar = await flink.jar()
    const configuration = {
      ...OF_CLUSTER,
      'state.changelog.dstl.dfs.base-path': `file://${folder}/changelog`,
      'web.refresh-interval': 10,
    }
    const real = await flink.startCluster({ configuration })
    t.after(() => real.close())
    const ours = await startCluster({ flinkVersion, configuration })
    t.after(() => ours.close())
    for (const [name, scenario] of Object.entries({
      createRemoteEnvironment: remoteScenario,
      'a run of a jar': jarScenario,
    })) {
      const targets = [
        new Target(flink, jar, real.url, false),
        new Target(flink, jar, ours.url, true),
      ] as const
      await t.test(name, (t) => compare(t, scenario, ...targets))
    }
  })
}
