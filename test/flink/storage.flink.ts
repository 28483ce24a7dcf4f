import assert from 'node:assert/strict'
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type TestContext, test } from 'node:test'
import { startCluster } from '../../src/cluster/cluster.js'
import { unwritableTarget } from '../support/folders.js'
import { cancel } from './rest-scenario.js'
import { compare, type Scenario, Target } from './scenario.js'
import {
  type Flink,
  flinkVersions,
  freePorts,
  installFlink,
  scratchFolder,
  until,
} from './support.js'

const PREFIX = 'execution.checkpointing'
const RESTARTS = {
  'restart-strategy.type': 'fixed-delay',
  'restart-strategy.fixed-delay.attempts': 2,
  'restart-strategy.fixed-delay.delay': '10ms',
}
const idOf = (digit: number) => String(digit).repeat(32)

async function start(target: Target, jobId: string, own: object, flags: string[] = []) {
  const options = {
    ...own,
    '$internal.pipeline.job-id': jobId,
    [`${PREFIX}.dir`]: `file://${target.folder}/${jobId[0]}`,
  }
  const pairs = Object.entries(options).map((pair) => pair.join('='))
  const run = ['run', '-m', target.address, '-d', ...flags, target.jar, 'endless', ...pairs]
  const { code, stderr } = await target.flink.cli(run)
  assert.equal(code, 0, stderr)
  await target.reaches(jobId, 'RUNNING')
}

async function operation(target: Target, jobId: string, route: string, body = {}) {
  const trigger = (await target.call('POST', `/jobs/${jobId}/${route}`, body)).body['request-id']
  const path = `/jobs/${jobId}/${route.replace('stop', 'savepoints')}/${trigger}`
  return { path, ...(await until(route, async () => (await target.get(path)).operation)) }
}

const failingStop = (target: Target, jobId: string) =>
  operation(target, jobId, 'stop', { targetDirectory: unwritableTarget(target.folder) })

const latest = async (target: Target, jobId: string) =>
  (await target.get(`/jobs/${jobId}/checkpoints`)).latest

async function noteCheckpointPath(target: Target, label: string, jobId: string) {
  await operation(target, jobId, 'checkpoints')
  const completed = await until(label, async () => (await latest(target, jobId)).completed)
  target.note(label, completed.external_path)
}

async function attempt(target: Target, jobId: string) {
  const { vertices } = await target.get(`/jobs/${jobId}`)
  return (await target.get(`/jobs/${jobId}/vertices/${vertices[0].id}`)).subtasks[0].attempt
}

async function lastFailure(target: Target, jobId: string): Promise<string> {
  const entries = async () =>
    (await target.get(`/jobs/${jobId}/exceptions`)).exceptionHistory.entries
  return (await until('an exception', async () => (await entries())[0])).stacktrace
}

/** Java names a file that cannot be opened with a subclass, and each side has its own words. */
const classesOf = ({ 'failure-cause': cause }: any) =>
  cause['stack-trace']
    .split('\n')[0]
    .replace('FileNotFoundException', 'IOException')
    .match(/(?:\w+\.)+\w+Exception/g)

const failedWrites: Scenario = async (target) => {
  const jobId = idOf(1)
  await start(target, jobId, {})
  await noteCheckpointPath(target, "a checkpoint under the cluster's create-subdir", jobId)

  const unwritable = { 'target-directory': unwritableTarget(target.folder) }
  const savepoint = await operation(target, jobId, 'savepoints', unwritable)
  target.note('a savepoint that cannot be written', classesOf(savepoint))
  writeFileSync(join(target.folder, 'file'), '')
  const targetDirectory = join(target.folder, 'file', 'below')
  const early = await operation(target, jobId, 'stop', { targetDirectory })
  target.note('a stop whose folder cannot be made', classesOf(early))
  await target.reaches(jobId, 'RUNNING')

  target.note('a stop that cannot be written', classesOf(await failingStop(target, jobId)))
  await target.reaches(jobId, 'FAILED')
  target.note("the job's failure", await lastFailure(target, jobId))
}

const deletedSavepoint: Scenario = async (target) => {
  const [first, second] = [idOf(2), idOf(3)]
  const own = {
    ...RESTARTS,
    [`${PREFIX}.data-inline-threshold`]: 0,
    [`${PREFIX}.create-subdir`]: true,
    [`${PREFIX}.storage`]: 'filesystem',
  }
  await start(target, first, own)
  await noteCheckpointPath(target, "a checkpoint under the job's create-subdir and storage", first)
  await failingStop(target, first)
  await until('a restart', async () => (await attempt(target, first)) > 0)
  await target.reaches(first, 'RUNNING')
  target.note('restarts after a stop that cannot be written', await attempt(target, first))
  const { location } = await operation(target, first, 'stop', { targetDirectory: target.folder })

  await start(target, second, own, ['-s', location])
  rmSync(location.replace(/^file:/, ''), { recursive: true })
  await failingStop(target, second)
  await target.reaches(second, 'FAILED')
  target.note('restarts without the savepoint', await attempt(target, second))
  const causes = (await lastFailure(target, second)).match(/(?<=^Caused by: )[\w.]+/gm)
  target.note('why they failed', [causes?.at(0), causes?.at(-1)])
}

const replacement =
  (replace: (target: Target) => Promise<unknown>): Scenario =>
  async (target) => {
    const [ended, running] = [idOf(1), idOf(4)]
    await Promise.all([
      start(target, ended, {}),
      start(target, running, { [`${PREFIX}.create-subdir`]: true }),
    ])
    await cancel(target, ended)
    await noteCheckpointPath(target, "a checkpoint under the job's create-subdir", running)
    const savepoint = await operation(target, running, 'savepoints', {
      'target-directory': target.folder,
    })
    const form = new FormData()
    form.append('jarfile', new Blob([new Uint8Array(readFileSync(target.jar))]), 'jobs.jar')
    assert.equal((await target.call('POST', '/jars/upload', form)).status, 200)

    await replace(target)
    await until('a leader', () =>
      target.get(`/jobs/${running}`).then(
        ({ state }) => state,
        () => false,
      ),
    )
    await target.reaches(running, 'RUNNING')
    target.note('jobs', await target.get('/jobs'))
    target.note('jars', (await target.get('/jars')).files)
    target.note('an ended job', (await target.call('GET', `/jobs/${ended}`)).status)
    target.note('a trigger id', (await target.call('GET', savepoint.path)).status)
    target.note('restored from', (await latest(target, running)).restored.external_path)
    await start(target, ended, {})
    target.note("an ended job's id, used again", (await target.get(`/jobs/${ended}`)).state)
  }

/** The ZooKeeper that Flink's jar contains. Returns the options of a cluster that uses it. */
async function highAvailability(t: TestContext, flink: Flink) {
  const folder = scratchFolder()
  const [port] = await freePorts(1)
  const lines = [`dataDir=${folder}`, `clientPort=${port}`, 'clientPortAddress=127.0.0.1']
  writeFileSync(join(folder, 'zoo.cfg'), [...lines, 'admin.enableServer=false'].join('\n'))
  const server =
    'org.apache.flink.shaded.zookeeper3.org.apache.zookeeper.server.ZooKeeperServerMain'
  const zooKeeper = flink.java([server, join(folder, 'zoo.cfg')])
  t.after(() => zooKeeper.kill())
  return {
    'high-availability.type': 'zookeeper',
    'high-availability.zookeeper.quorum': `127.0.0.1:${port}`,
    'high-availability.storageDir': `file://${folder}/ha`,
  }
}

const skip = process.platform !== 'linux' && "it counts on Linux's longest path and its /proc"

/** A real cluster, and the way to run a scenario on it and on one of Flinklet's. */
async function clusters(t: TestContext, flink: Flink, ofReal = {}) {
  const jar = await flink.jar()
  const configuration = { [`${PREFIX}.create-subdir`]: false, 'web.refresh-interval': 10 }
  const real = await flink.startCluster({ configuration: { ...configuration, ...ofReal } })
  t.after(() => real.close())
  const ours = await startCluster({ flinkVersion: flink.version, configuration })
  t.after(() => ours.close())
  const onBoth = (t: TestContext, scenario: Scenario) =>
    compare(
      t,
      scenario,
      new Target(flink, jar, real.url, false),
      new Target(flink, jar, ours.url, true),
    )
  return { real, onBoth }
}

for (const version of flinkVersions()) {
  test(`snapshots fail as in Flink ${version}`, { skip }, async (t) => {
    const { onBoth } = await clusters(t, await installFlink(version))
    await t.test('failed writes', (t) => onBoth(t, failedWrites))
    await t.test('a deleted savepoint', (t) => onBoth(t, deletedSavepoint))
  })

  test(`a replaced JobManager keeps what that of Flink ${version} does`, { skip }, async (t) => {
    const flink = await installFlink(version)
    const { real, onBoth } = await clusters(t, flink, await highAvailability(t, flink))
    const replace = async (target: Target) => {
      if (target.simulated)
        return target.call('POST', '/sim/faults', { effect: 'restart-jobmanager' })
      // As when its pod is deleted.
      const pid = real.pids[0] as number
      process.kill(pid, 'SIGTERM')
      await until('the JobManager to end', () => !existsSync(`/proc/${pid}`))
      const main = 'org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint'
      const successor = flink.java([main, '--configDir', real.folder])
      return t.after(() => successor.kill())
    }
    await onBoth(t, replacement(replace))
  })
}
