import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { type ClusterClient, fileSink, RemoteStreamEnvironment } from '../../src/index.js'
import { tree } from '../storage/fixtures.js'
import { unwritableTarget } from '../support/folders.js'
import { committedLines, folderWith, PATIENCE, server, serverProcess, until } from './support.js'

const KEYS = 200
const EACH_ONCE = [...Array(KEYS).fill('1'), ...Array(KEYS).fill('2')]

/** Each key holds 10 KB and comes twice. The job writes how often it has seen the key. */
function hoard(client: ClusterClient, folder: string, configuration = {}) {
  const env = new RemoteStreamEnvironment(client, configuration).enableCheckpointing(50)
  env
    .fromGenerator((n) => n, { recordsPerSecond: 400 })
    .filter((n) => n < 400)
    .map((n) => ({ key: n % 200, seen: 1, text: String(n).padEnd(10_000) }))
    .keyBy((row) => row.key)
    .sum('seen')
    .map((row) => row.seen)
    .sinkTo(fileSink(folder))
  return env.executeAsync()
}

async function allLines(folder: string) {
  await until(() => committedLines(folder).length >= 2 * KEYS)
  return committedLines(folder)
}

const stateSize = async (client: ClusterClient, jobId: string) =>
  (await client.request<any>('GET', `/jobs/${jobId}/checkpoints`).catch(() => undefined))?.latest
    .completed?.state_size ?? 0

t.test(
  'large state without a checkpoint directory lies in files, and survives a kill',
  async (t) => {
    const [dataDir, out] = [folderWith(t), folderWith(t)]
    const first = await serverProcess(t, ['--data-dir', dataDir])
    const { jobId } = await hoard(first.client, out)
    await until(async () => (await stateSize(first.client, jobId)) > 1e6)
    await first.kill()
    t.ok(statSync(join(dataDir, 'jobs', `${jobId}.checkpoints.json`)).size < 1000)
    t.match(tree(join(dataDir, 'state', jobId)).join(), /chk-\d+\/state-[1-9]/)

    const { client } = await serverProcess(t, ['--data-dir', dataDir])
    t.strictSame(await allLines(out), EACH_ONCE)
    await client.waitForTasks(jobId, PATIENCE)
    t.ok((await client.checkpoints(jobId)).restored)
    await client.cancel(jobId)
    await until(() => readdirSync(join(dataDir, 'state')).length === 0)
  },
)

const skip = process.platform !== 'linux'

t.test(
  'a task that cannot write its state fails the stop, and loses nothing',
  { skip },
  async (t) => {
    const [{ client }, out] = [await server(t), folderWith(t)]
    const job = await hoard(client, out)
    await until(async () => (await stateSize(client, job.jobId)) > 300_000)
    await t.rejects(job.stop({ targetDirectory: unwritableTarget(folderWith(t)) }), {
      message: /ENAMETOOLONG/,
      jobStatus: /RESTARTING|RUNNING/,
    })
    await client.waitForTasks(job.jobId, PATIENCE)
    t.match((await job.exceptions())[0]?.stackTrace, 'Asynchronous task checkpoint failed')
    t.strictSame(await allLines(out), EACH_ONCE)
  },
)
