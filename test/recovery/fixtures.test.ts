import { cpSync, writeFileSync } from 'node:fs'
import t, { type Test } from 'tap'
import { type ClusterOptions, startCluster } from '../../src/cluster/cluster.js'
import { SILENT_LOGGER } from '../../src/core/logger.js'
import { flinklet } from '../support/cli.js'
import { repoPath } from '../support/recordings.js'
import { caller, jobId, planOf } from './server.js'

/** Written once, by the first release. Never write them again: add a folder for a new version. */
const VERSION_1 = repoPath('test/fixtures/files/version-1')

async function start(t: Test, options: Partial<ClusterOptions> = {}) {
  const errors: string[] = []
  const logger = { ...SILENT_LOGGER, error: (_: object, message: string) => errors.push(message) }
  const cluster = await startCluster({ port: 0, clock: 'manual', slots: 10, logger, ...options })
  t.teardown(() => cluster.close())
  return { ...caller(cluster.url), errors }
}

t.test('a version 1 data directory opens with all its jobs', async (t) => {
  const dataDir = t.testdir()
  cpSync(`${VERSION_1}/data`, dataDir, { recursive: true })
  const { call, get, errors } = await start(t, { dataDir })
  await call('POST', '/sim/clock/advance', { millis: 30_000 })
  const job = (number: number, path = '') => get(`/jobs/${jobId(number)}${path}`)

  const states = await Promise.all([1, 2, 3, 4, 5].map(async (n) => (await job(n)).state))
  t.strictSame(states, ['RUNNING', 'RUNNING', 'FINISHED', 'FAILED', 'RUNNING'])
  t.has((await job(1, '/checkpoints')).latest.restored, {
    id: 4,
    external_path: `s3://bucket/checkpoints/${jobId(1)}/chk-4`,
  })
  t.match((await job(2, '/checkpoints')).latest.restored, { external_path: /not-externally/ })
  t.match((await job(3, '/checkpoints')).latest.savepoint, { id: 5 })
  t.match(JSON.stringify(await job(4, '/exceptions')), 'out of coffee')
  t.match((await job(5)).vertices, [{ parallelism: 1 }, { parallelism: 1 }])
  t.strictSame(errors, [])
})

t.test('an executed job goes on from the state in its version 1 record', async (t) => {
  const dataDir = t.testdir()
  cpSync(`${VERSION_1}/executed-data`, dataDir, { recursive: true })
  const { get, until, errors } = await start(t, { dataDir, clock: 'real' })
  const [{ id }] = (await get('/jobs')).jobs
  await until(`/jobs/${id}/status`, ({ status }) => status === 'FINISHED')
  const { items } = await get(`/sim/jobs/${id}/output`)
  t.equal(items.map(({ text }: any) => text).join(''), 'k0=100\nk1=100\nk2=100\n')
  t.ok((await get(`/jobs/${id}/checkpoints`)).latest.restored)
  t.strictSame(errors, [])
})

for (const [kind, id] of [
  ['checkpoint', 4],
  ['savepoint', 5],
] as const) {
  t.test(`a version 1 ${kind} restores`, async (t) => {
    const { call, get } = await start(t)
    await call('POST', '/jobs', { ...planOf(jobId(9)), savepointPath: `${VERSION_1}/${kind}` })
    await call('POST', '/sim/clock/advance', { millis: 1_000 })
    t.has(await get(`/jobs/${jobId(9)}`), { state: 'RUNNING', 'status-counts': { RUNNING: 2 } })
    t.has((await get(`/jobs/${jobId(9)}/checkpoints`)).latest.restored, { id })
  })
}

t.test("an executed job's version 1 savepoint resumes, at another parallelism", async (t) => {
  const [job, savepoint] = [`${VERSION_1}/sums.mjs`, t.testdir()]
  cpSync(`${VERSION_1}/executed-savepoint`, savepoint, { recursive: true })
  const run = () => flinklet(['run', job, '-p', '3', '-s', savepoint])
  const check = () => flinklet(['check', '-s', savepoint, job, '--strict'])
  const { stdout } = await run()
  t.strictSame(stdout.match(/k\d=\d+/g)?.sort(), ['k0=10000', 'k1=10000', 'k2=10000'])
  t.equal((await check()).code, 0)

  writeFileSync(`${savepoint}/state-0`, Buffer.alloc(353))
  t.match(await run(), { code: 1, stderr: 'state-0: its checksum does not match' })
  t.match(await check(), { code: 1, stdout: 'state-0: its checksum does not match' })
})
