import dns from 'node:dns'
import t from 'tap'
import { startCluster } from '../../src/cluster/cluster.js'
import { readToken } from '../../src/core/token-file.js'
import { temporaryFolder } from '../support/folders.js'
import { pipeline } from '../support/scripted-cluster.js'

const get = async (url: string): Promise<any> => (await fetch(url)).json()

t.test('by default it has two TaskManagers of four slots, on loopback', async (t) => {
  const cluster = await startCluster()
  t.equal(cluster.url, `http://127.0.0.1:${cluster.port}`)
  t.match(await get(`${cluster.url}/overview`), { taskmanagers: 2, 'slots-total': 8 })
  t.equal(readToken(cluster.port), cluster.token)
  await Promise.all([cluster.close(), cluster.close(), cluster.closed])
  t.not(readToken(cluster.port), cluster.token)
})

t.test('bad options are refused by name', async (t) => {
  for (const [options, message] of [
    [{ slots: 0 }, /^slots must be/],
    [{ taskManagers: 1.5 }, /^taskManagers must be/],
    [{ port: 70_000 }, /^port must be/],
    [{ clock: 'fast' }, /^clock must be 'real' or 'manual'/],
    [{ flinkVersion: '1.9' }, /^flinkVersion must be/],
    [{ configuration: { 'sim.lag': 'flink' } }, /^Unknown option 'sim.lag'.*sim\.lags/],
    [{ configuration: { 'execution.checkpointing.interval': 'x' } }, /checkpointing\.interval/],
  ] as const) {
    await t.rejects(startCluster(options as any), { name: 'InvalidInputError', message })
  }
})

t.test(
  'a server that cannot listen says so, and leaves its data directory as it was',
  async (t) => {
    const dataDir = temporaryFolder(t)
    const first = await startCluster({ dataDir })
    const body = JSON.stringify(pipeline([1]))
    const { jobUrl } = (await (
      await fetch(`${first.url}/jobs`, { method: 'POST', body })
    ).json()) as any
    await first.close()
    const other = await startCluster()
    t.teardown(other.close)
    await t.rejects(startCluster({ dataDir, port: other.port }), /the port is in use/)
    const second = await startCluster({ dataDir })
    t.same(await get(`${second.url}${jobUrl}/status`), { status: 'RUNNING' })
    await second.close()
  },
)

t.test('on localhost, the very first request finds the jobs there', async (t) => {
  const probe = await startCluster()
  const { port } = probe
  await probe.close()
  let early: any
  let lookups = 0
  // Fastify listens on one address, and then looks up the others.
  t.capture(dns, 'lookup', ((_host: string, options: any, done: any) => {
    const answer = () => done(null, [{ address: '127.0.0.1', family: 4 }])
    if (lookups++ > 0) {
      get(`http://127.0.0.1:${port}/overview`).then((overview) => {
        early = overview
        answer()
      })
    } else if (options?.all) answer()
    else (done ?? options)(null, '127.0.0.1', 4)
  }) as any)
  const scenario = { jobs: [{ plan: pipeline([1]) }] }
  const cluster = await startCluster({ host: 'localhost', port, scenario })
  await cluster.close()
  t.equal(early['jobs-running'], 1)
})
