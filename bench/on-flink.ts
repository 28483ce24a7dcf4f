import assert from 'node:assert/strict'
import { delimiter, dirname, join } from 'node:path'
import { at } from '../src/core/errors.js'
import { ClusterClient } from '../src/index.js'
import { installFlink, run } from '../test/flink/support.js'
import { packaged } from '../test/flink/typescript/support.js'
import { repoPath } from '../test/support/recordings.js'
import type { Result, Scenario } from './scenario.js'

const WORKS = { count: 'keyed count', windows: 'windowed sum' } as const
type Work = keyof typeof WORKS

/** Few and many records. The difference between their runs leaves out the start of a job. */
const SIZES = { jar: [1e6, 16e6], python: [1e5, 4e5] } as const

interface Run {
  readonly ms: number
  readonly complete: unknown
}

function rateOf(work: Work, sizes: readonly [number, number], runs: readonly Run[]): number {
  for (const [index, records] of sizes.entries())
    assert.equal(at(runs, index).complete, work === 'count' ? 1000 : records / 100)
  return (1000 * (sizes[1] - sizes[0])) / (at(runs, 1).ms - at(runs, 0).ms)
}

async function rateOfJar(client: ClusterClient, jarId: string, work: Work): Promise<number> {
  const runs: Run[] = []
  for (const records of [5e6, ...SIZES.jar]) {
    const job = await client.runJar(jarId, { args: [work, String(records)], parallelism: 1 })
    const { netRuntimeMs, accumulators } = await job.result()
    runs.push({ ms: netRuntimeMs, complete: accumulators.complete })
  }
  return rateOf(work, SIZES.jar, runs.slice(1))
}

async function rateOfPython(python: string, work: Work): Promise<number> {
  const args = [repoPath('bench/jobs/on_flink.py'), work, ...[1e5, ...SIZES.python].map(String)]
  // conda-forge's protobuf 4.25 aborts in its C++ when Beam first sends records.
  const env = {
    PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION: 'python',
    FLINK_HOME: undefined,
    PATH: [dirname(python), process.env.PATH].join(delimiter),
  }
  const { code, stdout, stderr } = await run(python, args, env)
  assert.equal(code, 0, stderr)
  const runs = (stdout.match(/^\{.*$/gm) ?? []).map((line): Run => JSON.parse(line))
  return rateOf(work, SIZES.python, runs.slice(1))
}

export const onFlink: Scenario = {
  name: 'on-flink',
  method:
    "A running count of 1,000 keys, and a sum over tumbling windows of 100 records for each key, at parallelism 1 with heap state and a checkpoint every second. The packaged TypeScript job and the same job in Java run on one Flink 2.2 cluster. If `PYFLINK_ENV` names a conda environment with `apache-flink`, the job also runs there, in PyFlink's own MiniCluster, with protobuf's Python implementation. The rate is from the difference between a small and a large run, after one to warm up.",
  async run(lab) {
    const flink = await installFlink('2.2')
    const typescript = await packaged(flink, repoPath('bench/jobs/on-flink.ts'), '--', 'count', '1')
    const java = await lab.compile('bench/OnFlink.java')
    const cluster = await flink.startCluster({ quick: false })
    const client = new ClusterClient(cluster.url)
    const results: Result[] = []
    try {
      const [javaId, typescriptId] = [
        await client.uploadJar(java),
        await client.uploadJar(typescript),
      ]
      for (const work of ['count', 'windows'] as const) {
        const inJava = await rateOfJar(client, javaId, work)
        const common = {
          unit: 'per second',
          flinklet: await rateOfJar(client, typescriptId, work),
        } as const
        results.push({
          ...common,
          work: `On Flink, ${WORKS[work]}: against Java`,
          flink: inJava,
          goal: 0.5,
        })
        const { PYFLINK_ENV } = process.env
        if (!PYFLINK_ENV) continue
        const inPython = await rateOfPython(join(PYFLINK_ENV, 'bin', 'python'), work)
        results.push({
          ...common,
          work: `On Flink, ${WORKS[work]}: against PyFlink`,
          flink: inPython,
          goal: 5,
        })
      }
    } finally {
      await client.close().then(cluster.close)
    }
    return results
  },
}
