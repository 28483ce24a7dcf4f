import assert from 'node:assert/strict'
import { once } from 'node:events'
import { existsSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { after, before, describe, test } from 'node:test'
import { FLINK_RELEASES } from '../../src/core/flink-version.js'
import { ClusterClient } from '../../src/index.js'
import { ENDLESS, PLAN_FILE } from '../client/support.js'
import { flinklet, startFlinklet } from '../support/cli.js'
import {
  type Flink,
  type FlinkCluster,
  flinkVersions,
  installFlink,
  scratchFolder,
} from './support.js'

const PATIENTLY = { timeoutMs: 120_000 }
const SUBMITTED = /JobID ([0-9a-f]{32})\n/

/** The graph that Flink's client uploads for the job. */
async function serializedGraph(flink: Flink, jar: string, job: string) {
  let graph: Buffer | undefined
  const server = createServer(async (request, response) => {
    const headers = { 'content-type': request.headers['content-type'] ?? '' }
    const form = await new Response(new Uint8Array(await buffer(request)), { headers }).formData()
    graph = Buffer.from(await (form.get('file_0') as Blob).arrayBuffer())
    response.writeHead(400).end('{"errors": ["That is all."]}')
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  await flink.cli(['run', '-m', `127.0.0.1:${(server.address() as AddressInfo).port}`, jar, job])
  server.close()
  return graph!
}

for (const version of flinkVersions()) {
  describe(`the client against Apache Flink ${version}`, () => {
    const targetDirectory = scratchFolder()
    let flink: Flink
    let cluster: FlinkCluster
    let client: ClusterClient
    let jar: string
    let jarId: string
    const command = (name: string, ...args: string[]) =>
      flinklet([name, '-m', cluster.url, ...args])

    before(async () => {
      flink = await installFlink(version)
      jar = await flink.jar()
      cluster = await flink.startCluster({ configuration: { 'web.refresh-interval': 100 } })
      client = new ClusterClient(cluster.url)
      jarId = await client.uploadJar(jar)
    })
    after(() => cluster?.close())

    test('a jar runs to its result, or to its failure', async () => {
      assert.equal((await client.overview()).flinkVersion, FLINK_RELEASES[version].version)
      const bounded = await client.runJar(jarId, { args: ['bounded'], entryClass: 'Jobs' })
      assert.ok((await bounded.result(PATIENTLY)).netRuntimeMs > 0)
      const again = client.runJar(jarId, { args: ['bounded'], jobId: bounded.jobId })
      await assert.rejects(again, { code: 'JOB_REFUSED', message: /already been submitted/ })

      const failing = await client.runJar(jarId, { args: ['fail'] })
      await assert.rejects(failing.result(PATIENTLY), { code: 'JOB_FAILED', message: /boom/ })
      assert.match((await command('status', failing.jobId)).stdout, /Last failure .*boom/)
      const unknown = client.runJar(jarId, { args: ['nope'] })
      await assert.rejects(unknown, { code: 'JOB_REFUSED', message: /Unknown job: nope/ })
    })

    test('a job checkpoints, stops, is restored wider and is cancelled', async () => {
      const configuration = {
        'pipeline.name': 'renamed',
        'execution.checkpointing.interval': '1 h',
      }
      const job = await client.runJar(jarId, { args: ['endless'], configuration })
      await job.waitForTasks(PATIENTLY)
      assert.ok((await job.checkpoint()) >= 1)
      const spare = await job.savepoint({ targetDirectory, format: 'NATIVE' })
      await client.disposeSavepoint(spare)
      assert.ok(!existsSync(new URL(spare)))
      const savepointPath = await job.stop({ targetDirectory })
      assert.equal(await job.wait(PATIENTLY), 'FINISHED')
      await assert.rejects(job.cancel(), { code: 'REQUEST_REFUSED', httpStatus: 409 })
      await assert.rejects(job.savepoint({ targetDirectory }), { code: 'OPERATION_FAILED' })

      const changed = { args: ['renamed'], savepointPath, parallelism: 3 }
      await assert.rejects(client.runJar(jarId, changed), { message: /Cannot map checkpoint/ })
      const wider = await client.runJar(jarId, { ...changed, allowNonRestoredState: true })
      assert.equal((await wider.waitForTasks(PATIENTLY)).vertices[0]?.parallelism, 3)
      assert.equal((await wider.checkpoints()).restored?.path, savepointPath)
      await wider.cancel()
      await assert.rejects(wider.result(PATIENTLY), { code: 'JOB_FAILED', status: 'CANCELED' })
      assert.ok((await client.list()).some(({ jobId }) => jobId === wider.jobId))
    })

    test('a serialized graph runs under the id that the client picks', async () => {
      const graph = await serializedGraph(flink, jar, 'bounded')
      const jobId = 'ab'.repeat(16)
      const result = await client.run(graph, { jars: [jar], jobId, ...PATIENTLY })
      assert.equal(result.jobId, jobId)
      await assert.rejects(client.submitJob(graph, { jobId }), /already been submitted/)
      await assert.rejects(client.submitJob(graph, { parallelism: 2 }), /Apache Flink.*run the jar/)

      const file = join(targetDirectory, 'graph.bin')
      writeFileSync(file, graph)
      assert.match((await command('run', '-j', jar, file)).stdout, /has finished/)
    })

    test('a plan is refused with the reason', async () => {
      const refusal = { code: 'JOB_REFUSED', message: /is Apache Flink.*no Java classes/ }
      await assert.rejects(client.submitJob(ENDLESS), refusal)
      const { code, stderr } = await command('run', PLAN_FILE)
      assert.equal(code, 2)
      assert.match(stderr, refusal.message)
    })

    test('an unknown job is named as such', async () => {
      const job = client.job('cd'.repeat(16))
      for (const call of ['status', 'details', 'checkpoints', 'result', 'cancel'] as const) {
        await assert.rejects(job[call](), { code: 'JOB_NOT_FOUND' }, call)
      }
    })

    test('the commands run a jar, list, savepoint, stop and cancel it', async () => {
      const json = async (name: string, ...args: string[]) => {
        const { code, stdout, stderr } = await command(name, '--json', ...args)
        assert.equal(code, 0, stderr)
        return JSON.parse(stdout)
      }
      const { jobId } = await json('run', '-d', jar, '--', 'endless')
      await client.waitForTasks(jobId, PATIENTLY)
      assert.match((await command('list')).stdout, new RegExp(`${jobId} +RUNNING`))
      assert.match((await json('savepoint', jobId, targetDirectory)).savepointPath, /savepoint-/)
      const { savepointPath } = await json('stop', '-p', targetDirectory, jobId)

      const wide = await json('run', '-d', '-s', savepointPath, '-p', '16', jar, '--', 'endless')
      await client.wait(wide.jobId, { until: 'RUNNING', ...PATIENTLY })
      assert.equal(
        (await json('status', wide.jobId)).waitingReason,
        'needs at least 16 slots, has 4',
      )
      await json('cancel', wide.jobId)
      assert.equal(await client.wait(wide.jobId, PATIENTLY), 'CANCELED')

      const attached = startFlinklet(['run', '-m', cluster.url, jar, '--', 'endless'])
      const [, attachedId] = await attached.printed(SUBMITTED)
      attached.child.kill('SIGINT')
      assert.equal((await attached.ended).code, 130)
      assert.equal(await client.status(attachedId!), 'CANCELED')
      assert.equal((await client.request<any>('GET', '/jars')).files.length, 1)
    })
  })
}
