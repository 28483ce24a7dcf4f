import { cpSync, existsSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t, { type Test } from 'tap'
import { readFlinkMetadata } from '../../src/java/read-metadata.js'
import { localPath, tree } from '../storage/fixtures.js'
import { flinklet } from '../support/cli.js'
import { temporaryFolder, unwritableTarget } from '../support/folders.js'
import { readRecording, recordingPath } from '../support/recordings.js'
import { fixedDelay } from '../support/scripted-cluster.js'
import { EVERY_SECOND, simCluster } from './support.js'

type Cluster = Awaited<ReturnType<typeof simCluster>>

async function failAndWait({ advance, sim, status }: Cluster, jobId: string) {
  await sim.failTask(jobId)
  await advance(60_000)
  return status(jobId)
}

async function restored(t: Test, configuration = {}, options = {}) {
  const cluster = await simCluster(t, options)
  const { client, dir, start } = cluster
  const savepointPath = await client.stop(await start(), { targetDirectory: dir })
  const jobId = await start({ ...fixedDelay(3), ...configuration }, { savepointPath })
  return { ...cluster, jobId, savepointPath }
}

for (const scheduler of ['Default', 'Adaptive']) {
  t.test(`a restart needs the savepoint's files, under the ${scheduler} scheduler`, async (t) => {
    const cluster = await restored(t, { 'jobmanager.scheduler': scheduler })
    const { client, failures, jobId, savepointPath } = cluster
    await cluster.advance(60_000)
    t.equal(await failAndWait(cluster, jobId), 'RUNNING')
    await client.disposeSavepoint(savepointPath)
    t.equal(await cluster.status(jobId), 'RUNNING', 'tasks that run have read it')
    t.equal(await failAndWait(cluster, jobId), 'FAILED')
    t.match((await failures(jobId))[0].stacktrace, /FileNotFoundException: .*state-0/)
  })
}

t.test('after its first checkpoint, a job needs its savepoint no more', async (t) => {
  const cluster = await restored(t, EVERY_SECOND)
  await cluster.advance(5_000)
  await cluster.client.disposeSavepoint(cluster.savepointPath)
  t.equal(await failAndWait(cluster, cluster.jobId), 'RUNNING')
})

t.test("a restart needs the files of the job's own checkpoint", async (t) => {
  const folder = temporaryFolder(t)
  const cluster = await simCluster(t)
  const options = { ...fixedDelay(3), ...EVERY_SECOND, 'execution.checkpointing.dir': folder }
  const jobId = await cluster.start(options)
  await cluster.advance(5_000)
  rmSync(join(folder, jobId), { recursive: true })
  await cluster.sim.addFault({ effect: 'hold', state: 'CHECKPOINT', times: 'always' })
  t.equal(await failAndWait(cluster, jobId), 'FAILED')
})

for (const stored of [false, true]) {
  t.test(`a new JobManager needs them too, with${stored ? '' : 'out'} --data-dir`, async (t) => {
    const cluster = await restored(t, {}, stored ? { dataDir: temporaryFolder(t) } : {})
    await cluster.client.disposeSavepoint(cluster.savepointPath)
    await cluster.sim.addFault({ effect: 'restart-jobmanager' })
    await cluster.advance(60_000)
    t.equal(await cluster.status(cluster.jobId), 'FAILED')
  })
}

/** A copy of a savepoint of Flink's, and a job for it. */
async function fromFlink(t: Test, name: string, { withFiles }: { withFiles: boolean }) {
  const cluster = await simCluster(t, { slots: 16 })
  const savepointPath = join(cluster.dir, 'savepoint')
  cpSync(recordingPath(`savepoints/snapshots/${name}`), savepointPath, { recursive: true })
  const { operators } = readFlinkMetadata(readRecording(`savepoints/snapshots/${name}/_metadata`))
  const handles = operators.flatMap(({ subtasks }) => subtasks.flatMap((one) => one.handles))
  const files = handles
    .flatMap((one) => one.files ?? [])
    .map(({ path }) => join(savepointPath, path))
  if (withFiles) for (const file of files) writeFileSync(file, '')
  const nodes = operators.map(({ operatorId, parallelism, maxParallelism }, index) => ({
    id: index + 1,
    type: `Source: ${index}`,
    uidHash: operatorId,
    parallelism,
    maxParallelism,
  }))
  const start = () => cluster.submit({ nodes, configuration: fixedDelay(3), savepointPath })
  return { ...cluster, files, savepointPath, start, jobId: await start() }
}

t.test("Flink's savepoint needs each file that it names", async (t) => {
  const cluster = await fromFlink(t, 'orders-native-files', { withFiles: true })
  const { advance, files, jobId, start, status } = cluster
  t.equal(await failAndWait(cluster, jobId), 'RUNNING')
  rmSync(files[0]!)
  const second = await start()
  await advance(60_000)
  t.equal(await status(second), 'FAILED')
  t.match((await cluster.failures(second))[0].stacktrace, `${files[0]} (No such file`)
})

t.test('a _metadata that was copied alone stands for its files', async (t) => {
  const cluster = await fromFlink(t, 'orders-native-files', { withFiles: false })
  t.equal(await failAndWait(cluster, cluster.jobId), 'RUNNING')
  rmSync(cluster.savepointPath, { recursive: true })
  await cluster.sim.addFault({ effect: 'lose-taskmanager', replaceAfter: 0 })
  await cluster.advance(60_000)
  t.equal(await cluster.status(cluster.jobId), 'FAILED')
})

t.test("state that is inline in Flink's _metadata outlasts the file", async (t) => {
  const cluster = await fromFlink(t, 'plain-canonical', { withFiles: false })
  t.strictSame(cluster.files, [])
  rmSync(cluster.savepointPath, { recursive: true })
  t.equal(await failAndWait(cluster, cluster.jobId), 'RUNNING')
})

t.test('without create-subdir, checkpoints lie in the directory itself', async (t) => {
  const folder = temporaryFolder(t)
  const { advance, client, get, start } = await simCluster(t)
  const jobId = await start({
    'execution.checkpointing.dir': folder,
    'execution.checkpointing.create-subdir': 'false',
  })
  await client.checkpoint(jobId)
  const { external_path } = (await get(`/jobs/${jobId}/checkpoints`)).latest.completed
  t.equal(localPath(external_path), join(folder, 'chk-1'))
  await client.cancel(jobId)
  await advance(1)
  t.strictSame([existsSync(folder), tree(folder)], [true, []])
})

for (const [kind, restarts, status] of [
  ['disk', {}, 'FAILED'],
  ['disk', fixedDelay(1), 'RESTARTING'],
  ['fault', {}, 'FAILED'],
  ['fault', fixedDelay(1), 'RESTARTING'],
] as const) {
  const skip = kind === 'disk' && process.platform !== 'linux'
  t.test(`a stop that the ${kind} fails says that the job is ${status}`, { skip }, async (t) => {
    const { cluster, dir, sim, start } = await simCluster(t)
    const jobId = await start(restarts)
    if (kind === 'fault') await sim.addFault({ effect: 'fail-savepoint' })
    const target = kind === 'disk' ? unwritableTarget(dir) : dir
    const { code, stderr } = await flinklet(['stop', '-m', cluster.url, '-p', target, jobId])
    t.equal(code, 1)
    t.match(
      stderr,
      `The stop of job ${jobId} failed, and the job is ${status}: java.io.IOException`,
    )
  })
}
