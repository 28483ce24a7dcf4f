import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, describe, test } from 'node:test'
import { gzipSync } from 'node:zlib'
import { ClusterClient, RemoteStreamEnvironment } from '../../src/index.js'
import { repoPath } from '../support/recordings.js'
import {
  type Flink,
  type FlinkCluster,
  flinkVersions,
  installFlink,
  scratchFolder,
  until,
} from './support.js'
import { command, isRunning, jobFile, linesIn, packaged } from './typescript/support.js'

const SEEDS = (process.env.SEEDS ?? '1 2 3 4').split(' ')

for (const version of flinkVersions()) {
  describe(`a TypeScript job on Flink ${version}`, () => {
    let flink: Flink
    let cluster: FlinkCluster
    let client: ClusterClient
    const jars = new Map<string, string>()

    /** The jars are made with one release, and run on both. */
    async function start(name: string, args: string[], configuration = {}, parallelism = 1) {
      const jarId =
        jars.get(name) ??
        (await client.uploadJar(await packaged(await installFlink(), jobFile(name))))
      jars.set(name, jarId)
      return client.runJar(jarId, { args, configuration, parallelism })
    }

    async function compare(names: string[], configuration: Record<string, string> = {}) {
      const [here, there] = [scratchFolder(), scratchFolder()]
      for (const folder of [here, there])
        writeFileSync(join(folder, 'input.gz'), gzipSync('one\r\ntwo\n'.repeat(9000)))
      const options = Object.entries(configuration).map(([key, value]) => `-D${key}=${value}`)
      await command(flink, 'run', jobFile('pipelines'), '-p', '2', ...options, '--', here, ...names)
      const result = await (await start('pipelines', [there, ...names], configuration, 2)).result()
      for (const name of names) {
        assert.ok(linesIn(here, name).length > 0, name)
        assert.deepEqual(linesIn(there, name), linesIn(here, name), name)
      }
      return result
    }

    before(async () => {
      flink = await installFlink(version)
      cluster = await flink.startCluster()
      client = new ClusterClient(cluster.url)
    })
    after(() => cluster.close())

    test('the examples print what they print locally', async () => {
      const words = ['run', repoPath('examples/word-count.ts')]
      const input = ['-p', '2', '--', repoPath('README.md')]
      const rows = ({ stdout }: { stdout: string }) =>
        stdout.split('\n').filter((line) => line.includes('\t'))
      const counted = rows(await command(flink, ...words, ...input))
      assert.ok(counted.length > 100)
      assert.deepEqual(rows(await command(flink, ...words, '-m', cluster.url, ...input)), counted)

      const revenue = repoPath('examples/revenue-windows.ts')
      const printed = (text: string) => text.match(/^(\d\d:\d\d-|late> ).*/gm)?.sort() ?? []
      const expected = printed((await command(flink, 'run', revenue)).stdout)
      assert.ok(expected.length > 10)
      const run = await flink.cli([
        'run',
        '-m',
        `${cluster.host}:${cluster.port}`,
        await packaged(flink, revenue),
      ])
      assert.equal(run.code, 0, run.stderr)
      const log = readFileSync(join(cluster.folder, 'taskexecutor.TaskManagerRunner.log'), 'utf8')
      assert.deepEqual(printed(log), expected)
    })

    test('seeded random pipelines give the same output', async () => {
      for (const seed of SEEDS) await compare([seed])
    })

    test('so do keys, timers, late records and operator state', async () => {
      const { accumulators } = await compare([
        'keys',
        'timers',
        'sessions',
        'lateness',
        'long',
        'finish',
      ])
      assert.equal(accumulators.sum, 6570)
      assert.ok(Number(accumulators.numLateRecordsDropped) > 0)
    })

    test('so do triggers, joins, async I/O, broadcast state, TTL and gzip, on RocksDB', () =>
      compare(['counts', 'joins', 'groups', 'async', 'broadcast', 'expiry', 'gzip'], {
        'state.backend.type': 'rocksdb',
      }).then())

    test('so does BATCH', async () => {
      await compare(['sums', 'rules', 'lateness'], { 'execution.runtime-mode': 'BATCH' })
    })

    test('an idle input lets time go on, but only after its records', async () => {
      const out = scratchFolder()
      const job = await start('idle', [out])
      await until('the window', () => linesIn(out).length > 0).finally(() => job.cancel())
      await job.wait()
      assert.deepEqual(linesIn(out), ['100'])
    })

    test('the graph has the ids, names and parallelism of the plan', async () => {
      const args = ['--json', '-p', '3', '--', scratchFolder(), '1', 'joins']
      const chains = async (file: string) => {
        const { vertices } = JSON.parse((await command(flink, 'plan', file, ...args)).stdout)
        return vertices
          .map(({ id, name, parallelism }: any) => `${id} ${parallelism} ${name}`)
          .sort()
      }
      const file = jobFile('pipelines')
      assert.deepEqual(await chains(await packaged(flink, file)), await chains(file))
    })

    test('the remote environment packages and submits its job', async () => {
      const home = process.env.FLINK_HOME
      process.env.FLINK_HOME = flink.home
      const sums: unknown[] = []
      const stream = new RemoteStreamEnvironment(client)
        .fromSequence(1, 4)
        .keyBy((n) => n % 2)
        .sum()
      for await (const sum of stream.executeAndCollect()) sums.push(sum)
      process.env.FLINK_HOME = home ?? ''
      assert.deepEqual(sums, [1, 2, 4, 6])
    })

    test('state of several times the heap limit works on RocksDB', async () => {
      const out = scratchFolder()
      const options = {
        'state.backend.type': 'rocksdb',
        'state.backend.rocksdb.memory.managed': false,
        'flinklet.worker.heap': '48m',
      }
      await (await start('large-state', [out], options)).result()
      const expected = {
        value: 2500,
        list: 1250,
        map: 1250,
        'map size': 1250,
        'map emptied': 1,
        window: 2500,
      }
      assert.deepEqual(JSON.parse(linesIn(out).join()), expected)
    })

    test("Flink's connectors write and read typed rows", async () => {
      const folder = scratchFolder()
      await (await start('connectors', [folder, 'write'], {}, 2)).result()
      assert.equal(linesIn(folder, 'orders').length, 10)
      await (await start('connectors', [folder, 'read'], {}, 2)).result()
      const order = (id: number, text: string) =>
        `{ id: ${id}n, "it's \`odd\`": ${text}, price: '19.90', placed: 1970-01-01T00:00:0${id}.000Z, day: '2026-03-14', ` +
        "bytes: Uint8Array(2) [ 1, 2 ], sizes: [ 1, 2 ], tags: Map(1) { 'a' => 0.5 }, buyer: { known: true, since: 1970-01-01T00:00:00.007Z } }"
      assert.deepEqual(
        linesIn(folder, 'windows').map((line) => JSON.parse(line)),
        [
          [0, 5, order(0, 'null')],
          [5000, 5, order(5, "'é'")],
        ],
      )
      const refused = await start('connectors', [folder, 'overflow'])
      await assert.rejects(
        refused.result(),
        /cannot write "1234567" as price, which is DECIMAL\(6, 2\)/,
      )
    })

    test('a connector that Flink lacks comes with package --jar, or run -j', async () => {
      const [parts, viaPackage, viaRun] = [scratchFolder(), scratchFolder(), scratchFolder()]
      const [jar, services] = [join(parts, 'ids.jar'), join(parts, 'META-INF', 'services')]
      copyFileSync(await flink.jar('test/flink/IdsConnector.java'), jar)
      mkdirSync(services, { recursive: true })
      writeFileSync(join(services, 'org.apache.flink.table.factories.Factory'), 'IdsConnector')
      execFileSync('jar', ['--update', '--file', jar, '-C', parts, 'META-INF/services'])

      const file = jobFile('connectors')
      const jarId = await client.uploadJar(await packaged(flink, file, '--jar', jar))
      await (await client.runJar(jarId, { args: [viaPackage, 'write', 'ids'] })).result()
      await command(flink, 'run', file, '-m', cluster.url, '-j', jar, '--', viaRun, 'write', 'ids')
      for (const folder of [viaPackage, viaRun]) assert.equal(linesIn(folder, 'orders').length, 10)
    })

    test('an error reaches the exception history with its TypeScript file and line', async () => {
      const job = await start('failing', ['throw'])
      await assert.rejects(job.result(), /RangeError: 1 is too small/)
      const history = await until('both attempts', async () => {
        const { entries } = (
          (await (await fetch(`${cluster.url}/jobs/${job.jobId}/exceptions`)).json()) as any
        ).exceptionHistory
        return entries.length === 2 && entries
      })
      for (const { stacktrace } of history)
        assert.match(stacktrace, /at check \(.*failing\.ts:11:\d+\)/)
    })

    test('a fault that would come again is not retried, and each says what it is', async () => {
      const cases = [
        ['misuse', {}, /cannot emit this record: value is a function/, 1],
        ['caught', {}, /RangeError: 1 has no key/, 2],
        ['exit', {}, /The job called process\.exit\(7\)/, 2],
        [
          'throw',
          { 'flinklet.node.path': '/nowhere/node' },
          /Cannot start "\/nowhere\/node".*flinklet\.node\.path/,
          1,
        ],
      ] as const
      for (const [how, options, message, attempts] of cases) {
        const job = await start('failing', [how], options)
        await assert.rejects(job.result(), message)
        await until(
          'the history',
          async () => (await client.exceptions(job.jobId)).length === attempts,
        )
      }
    })

    test('a function that never returns can be cancelled, and does not outlive its TaskManager', async () => {
      const spinning = async (how: string) => {
        const file = join(scratchFolder(), 'pid')
        writeFileSync(file, '')
        const job = await start('failing', [how, file])
        return { job, pid: await until('the worker', () => Number(readFileSync(file, 'utf8'))) }
      }
      const stuck = [await spinning('stall'), await spinning('spin')]
      for (const { job } of stuck) await job.cancel()
      for (const { job, pid } of stuck) {
        await until('the worker to end', () => !isRunning(pid))
        assert.equal(await job.wait(), 'CANCELED')
      }
      const { pid } = await spinning('spin')
      assert.ok(isRunning(pid))
      process.kill(cluster.pids[1]!, 'SIGKILL')
      await until('the orphan to end', () => !isRunning(pid))
    })
  })
}
