import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { readFileSync, rmSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import { checkSavepoint } from '../src/index.js'
import { installFlink, run } from '../test/flink/support.js'
import type { Upgrade } from '../test/flink/upgrades/cases.js'
import { keyed, LONG } from '../test/flink/upgrades/job.js'
import { record } from '../test/flink/upgrades/record.js'
import { recordingPath, repoPath } from '../test/support/recordings.js'
import { runFlinklet, using } from './lab.js'
import { peakResidentBytes, timed, warmMedian } from './measure.js'
import { growth } from './report.js'
import type { Scenario } from './scenario.js'

export const proof: Scenario = {
  name: 'proof',
  method:
    '`flinklet check` of a keyed job with its jar, against starting a cluster, uploading the jar and running it from the savepoint until its tasks run. The sides take turns; median of 3 after 1. Without a jar: a recorded graph and savepoint, median of 5.',
  async run(lab) {
    const flink = await installFlink('2.2')
    const upgrade: Upgrade = { before: keyed('Value', LONG), flink: 'unasked', finds: [] }
    const { jar, snapshot } = (await record(flink, [['small', upgrade]]))('small')
    const onFlink = (): Promise<void> =>
      using(lab.start('flink'), async ({ rest }) => {
        const body = new FormData()
        body.set('jarfile', new Blob([readFileSync(jar)]), 'job.jar')
        const post = async (
          path: string,
          body: FormData | string,
        ): Promise<Record<string, string>> =>
          (await fetch(new URL(path, rest.url), { method: 'POST', body })).json() as never
        const { filename = '' } = await post('/jars/upload', body)
        const restore = JSON.stringify({ savepointPath: snapshot })
        const { jobid = '' } = await post(`/jars/${basename(filename)}/run`, restore)
        await rest.untilTasksRun(jobid)
      })
    const check = [repoPath('build/src/cli/main.js'), 'check', '-s', snapshot, jar]
    const here = async (): Promise<void> =>
      assert.equal((await run(process.execPath, check, { FLINK_HOME: flink.home })).code, 0)
    const figures = await lab.inTurns({ warmUp: 1, measured: 3 }, (side) =>
      timed(side === 'flink' ? onFlink : here),
    )
    const files = ['snapshots/orders-canonical', 'graphs/unchanged.bin.gz']
    const paths = files.map((file) => recordingPath(`savepoints/${file}`))
    const withoutJar = await warmMedian({ warmUp: 1, measured: 5 }, () =>
      timed(() => runFlinklet(['check', '--allow-unproven', '-s', ...paths])),
    )
    return [
      { work: "Prove a small job's restore", unit: 'ms', goal: 2, ...figures },
      { work: 'A check without a jar', unit: 'ms', value: withoutJar, limit: 1000 },
    ]
  },
}

/** Each of its two subtasks fills a map with random kilobytes when its first record comes. */
function filled(megabytes: number): Upgrade {
  const before = {
    options: { 'state.backend.type': 'rocksdb' },
    fields: 'transient MapState<Long, byte[]> blocks; boolean full;',
    open: 'blocks = getRuntimeContext().getMapState(new MapStateDescriptor<>("blocks", Long.class, byte[].class));',
    element: `Random random = new Random(n); byte[] block = new byte[1000];
      for (long i = 0; !full && i < ${megabytes * 500}; i++) { random.nextBytes(block); blocks.put(i, block); }
      full = true;`,
  }
  return { before, taken: 'native', flink: 'unasked', finds: [] }
}

async function measureProof(megabytes: number): Promise<{ ms: number; bytes: number }> {
  const flink = await installFlink('2.2')
  const { jar, snapshot } = (await record(flink, [['large', filled(megabytes)]]))('large')
  let bytes = 0
  const watch = setInterval(() => {
    const { stdout } = spawnSync('pgrep', ['-P', String(process.pid), 'java'], { encoding: 'utf8' })
    for (const pid of stdout.match(/\d+/g) ?? [])
      bytes = Math.max(bytes, peakResidentBytes(Number(pid)))
  }, 200)
  const ms = await timed(async () => {
    const report = await checkSavepoint({ savepoint: snapshot, job: jar, flinkHome: flink.home })
    assert.equal(report.verdict, 'restored')
    assert.ok(report.snapshot.stateSize > megabytes * 0.99e6)
  }).finally(() => clearInterval(watch))
  rmSync(dirname(jar), { recursive: true })
  return { ms, bytes }
}

export const largeProof: Scenario = {
  name: 'large-proof',
  method:
    "The proof of a native RocksDB savepoint of 100 MB and of 1 GB, in entries of 1 KB: its time, and the JVM's peak resident memory. One run each.",
  async run() {
    const [small, large] = [await measureProof(100), await measureProof(1000)]
    return [
      {
        work: 'A proof of 1 GB against 100 MB: time',
        limit: 10,
        ...growth(small.ms, large.ms, 'ms'),
      },
      {
        work: 'A proof of 1 GB against 100 MB: memory',
        limit: 1.5,
        ...growth(small.bytes, large.bytes, 'bytes'),
      },
    ]
  },
}
