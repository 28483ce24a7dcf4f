import { existsSync } from 'node:fs'
import t from 'tap'
import { tokenPath } from '../../src/core/token-file.js'
import { ClusterClient } from '../../src/index.js'
import { clusterFor, ENDLESS } from '../client/support.js'
import { flinklet, startFlinklet } from '../support/cli.js'

async function serve(...flags: string[]) {
  const server = startFlinklet(['serve', '--port', '0', ...flags])
  const [line] = await server.printed(/^.*\n/)
  const address = JSON.parse(line)
  return { ...server, line, address, client: new ClusterClient(address.url) }
}

t.test('serve takes its flags, prints its address, and leaves cleanly on SIGINT', async (t) => {
  const { child, ended, line, address, client } = await serve(
    ...'--task-managers 3 --slots 5 --flink-version 1.20 --clock manual --seed 7'.split(' '),
    ...['-D', 'pipeline.name=a=b', '--log-level', 'info'],
  )
  const { port } = address
  t.strictSame(address, { url: `http://127.0.0.1:${port}`, host: '127.0.0.1', port })
  t.match(await client.overview(), { flinkVersion: '1.20.1', taskManagers: 3, slots: 15 })
  const options = await client.request<any[]>('GET', '/jobmanager/config')
  t.equal(options.find(({ key }) => key === 'pipeline.name').value, 'a=b')
  const job = await client.submitJob(ENDLESS)
  await client.request('POST', '/sim/clock/advance', { body: { millis: 60_000 } })
  t.ok((await job.checkpoints()).completed >= 5)
  t.ok(existsSync(tokenPath(port)))

  child.kill('SIGINT')
  const { code, stdout, stderr } = await ended
  t.strictSame({ code, stdout }, { code: 0, stdout: line })
  t.match(JSON.parse(stderr.split('\n')[0]!), { jobId: job.jobId })
  t.notOk(existsSync(tokenPath(port)))
})

t.test('after SIGTERM a server with a data directory comes back with its job', async (t) => {
  const dataDir = t.testdir()
  const first = await serve('--data-dir', dataDir)
  const { jobId } = await first.client.submitJob(ENDLESS)
  await first.client.waitForTasks(jobId)
  const id = await first.client.checkpoint(jobId)
  first.child.kill('SIGTERM')
  t.match(await first.ended, { code: 0, stderr: /^$/ })

  const second = await serve('--data-dir', dataDir)
  await second.client.waitForTasks(jobId)
  t.ok((await second.client.checkpoints(jobId)).restored!.id >= id)
  await second.client.request('DELETE', '/cluster')
  t.match(await second.ended, { code: 0 }, 'DELETE /cluster ends the process too')
})

t.test('bad flags get exit code 2 and their name', async (t) => {
  const { cluster } = await clusterFor(t)
  const cases: [string[], RegExp][] = [
    [['--slots', '0'], /--slots/],
    [['--flink-version', '1.2'], /one of 2.2, 1.20/],
    [['--token', ''], /--token is empty/],
    [['-D', 'sim.nonsense=1'], /sim.nonsense/],
    [['--port', String(cluster.port)], /port is in use/],
  ]
  for (const [flags, stderr] of cases) {
    t.match(await flinklet(['serve', '--port', '0', ...flags]), { code: 2, stdout: /^$/, stderr })
  }
})
