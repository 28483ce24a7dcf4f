import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { after, before, describe, test } from 'node:test'
import { ClusterClient, type JobHandle } from '../../src/index.js'
import { flinklet } from '../support/cli.js'
import {
  type Flink,
  type FlinkCluster,
  flinkVersions,
  installFlink,
  scratchFolder,
  until,
} from './support.js'
import { isRunning, jobFile, linesIn, packaged } from './typescript/support.js'

const range = (length: number) => Array.from({ length }, (_, index) => index)
const quoted = (lines: string[]) => lines.map((line) => JSON.stringify(line)).sort()
const COUNTS = quoted(
  range(60_000).map((number) => `${number % 50} ${1 + Math.floor(number / 50)}`),
)
const SUMS = quoted(
  range(60).map((index) => {
    const start = 3000 * Math.floor(index / 3)
    return `${start + 3000} ${1000 * (start + (index % 3)) + (3 * 999 * 1000) / 2}`
  }),
)

for (const version of flinkVersions()) {
  describe(`a TypeScript job that recovers on Flink ${version}`, () => {
    const out = scratchFolder()
    const backend = { 'state.backend.type': version === '2.2' ? 'rocksdb' : 'hashmap' }
    let flink: Flink
    let cluster: FlinkCluster
    let client: ClusterClient
    let jar: string
    let savepoint: string

    const workers = () =>
      readdirSync(join(out, 'workers'))
        .map((name) => name.split(' ').map(Number) as [pid: number, taskManager: number])
        .filter(([pid]) => isRunning(pid))

    /** Until it has failed so often, and has then committed more. */
    async function progress(job: JobHandle, failures: number) {
      await until(
        'the failure',
        async () => (await client.exceptions(job.jobId)).length >= failures,
      )
      await client.waitForTasks(job.jobId)
      const count = () => (existsSync(join(out, 'counts')) ? linesIn(out, 'counts').length : 0)
      const { completed } = await client.checkpoints(job.jobId)
      await until(
        'a checkpoint',
        async () => (await client.checkpoints(job.jobId)).completed > completed,
      )
      const before = count()
      await until('more output', () => count() > before + 500)
    }

    async function verdict(...args: string[]) {
      const env = { FLINK_HOME: flink.home }
      const { code, stdout, stderr } = await flinklet(['check', ...args], { env })
      return `${code}: ${stdout}${stderr}`.replace(/\s+/g, ' ')
    }

    before(async () => {
      flink = await installFlink(version)
      jar = await packaged(flink, jobFile('counting'))
      const configuration = {
        ...backend,
        'execution.checkpointing.dir': `file://${scratchFolder()}`,
        'execution.checkpointing.unaligned.enabled': version === '1.20',
        'heartbeat.interval': 500,
        'heartbeat.rpc-failure-threshold': 1,
        'taskmanager.load-balance.mode': 'SLOTS',
      }
      cluster = await flink.startCluster({ taskManagers: 2, slots: 3, configuration })
      client = new ClusterClient(cluster.url)
    })
    after(() => cluster.close())

    test('a restore adds a time-to-live where Flink can, and flinklet check says the same', async () => {
      const expiring = await packaged(flink, jobFile('expiring'))
      const jarId = await client.uploadJar(expiring)
      const [STORED, EXPIRED] = ['["a",["b","c"],[["d","e"]]]', '[null,[],[]]']
      const file = join(scratchFolder(), 'held')
      async function runUntil(held: string, args: string[], from = {}) {
        writeFileSync(file, '')
        const job = await client.runJar(jarId, { args: [file, ...args], ...from })
        await until(held, () => readFileSync(file, 'utf8').includes(held))
        const stopped = await client.stop(job.jobId, { targetDirectory: scratchFolder() })
        await job.wait()
        return stopped
      }
      const savepointPath = await runUntil(STORED, ['none', 'write'])
      const check = (ttl: string) =>
        verdict('--savepoint', savepointPath, expiring, '--', file, ttl)
      if (version === '1.20') {
        assert.match(await check('fewer'), /^1: .*"map".*, with 1 entry, is never claimed/)
        assert.match(await check('3600000'), /^1: .*cannot switch TTL on or off/)
        const job = await client.runJar(jarId, { args: [file, '3600000'], savepointPath })
        return assert.rejects(job.result(), /StateMigrationException/)
      }
      assert.match(await check('3600000'), /^0: /)
      await runUntil(STORED, ['3600000'], { savepointPath })
      await runUntil(EXPIRED, ['3000'], { savepointPath })
    })

    test('a killed worker, a killed TaskManager and a rescale lose and double nothing', async () => {
      const jarId = await client.uploadJar(jar)
      const first = await client.runJar(jarId, { args: [out, '300'], parallelism: 2 })
      await progress(first, 0)
      process.kill(workers()[0]![0], 'SIGKILL')
      await progress(first, 1)
      assert.match(
        JSON.stringify(await client.exceptions(first.jobId)),
        /The Node worker was ended by signal 9/,
      )

      const [[pid, taskManager] = []] = workers()
      assert.ok(cluster.pids.includes(taskManager!))
      process.kill(taskManager!, 'SIGKILL')
      await progress(first, 2)
      await until('the orphan to end', () => !isRunning(pid!))

      savepoint = await client.stop(first.jobId, { targetDirectory: scratchFolder() })
      await first.wait()
      assert.ok(linesIn(out, 'counts').length < COUNTS.length)
      const second = await client.runJar(jarId, {
        args: [out],
        parallelism: 3,
        savepointPath: savepoint,
      })
      await second.result()
      assert.deepEqual(linesIn(out, 'counts'), COUNTS)
      assert.deepEqual(linesIn(out, 'windows'), SUMS)
      await until('the workers to end', () => workers().length === 0)
      await cluster.close()
    })

    test('flinklet check proves the jar against its savepoint, from the states that it declares', async () => {
      const check = (...variant: string[]) =>
        verdict('--savepoint', savepoint, jar, '-p', '3', '--', out, '1', ...variant)
      assert.match(await check(), /^0: /)
      assert.match(await check('renamed'), /^1: .*"count".* is never claimed/)
      assert.match(await check('list'), /^1: .*"count"/)
      assert.match(
        await check('reduced'),
        /^1: .*is LIST state, and cannot be used as REDUCING state/,
      )
    })

    test('the module of a checked jar reaches the network only if that is allowed', async (t) => {
      let requests = 0
      const server = createServer((_, response) => response.end(String(++requests)))
      await once(server.listen(0, '127.0.0.1'), 'listening')
      t.after(() => server.close())
      const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
      const check = (...flags: string[]) =>
        flinklet(['check', '--savepoint', savepoint, jar, ...flags, '--', out, '1', url], {
          env: { FLINK_HOME: flink.home },
        })
      const denied = await check()
      assert.match(denied.stderr, /tried to use the network/)
      assert.deepEqual([denied.code, requests], [2, 0])
      assert.deepEqual([(await check('--allow', 'network')).code, requests], [0, 1])
    })

    test('application mode needs Node only on the TaskManager', async () => {
      const folder = scratchFolder()
      const onlyJava = scratchFolder()
      const java = execFileSync('sh', ['-c', 'command -v java || echo "$JAVA_HOME/bin/java"'], {
        encoding: 'utf8',
      })
      symlinkSync(java.trim(), join(onlyJava, 'java'))
      const application = await flink.startCluster({
        application: ['--jars', jar, '--job-classname', 'flinklet.runner.Main', folder],
        configuration: { 'user.artifacts.base-dir': scratchFolder() },
        jobManagerEnv: { PATH: onlyJava },
      })
      await until(
        'the output',
        () => existsSync(join(folder, 'windows')) && linesIn(folder, 'windows').length === 60,
      ).finally(() => application.close())
      assert.deepEqual(linesIn(folder, 'windows'), SUMS)
    })
  })
}
