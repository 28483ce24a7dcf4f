import assert from 'node:assert/strict'
import { delimiter, dirname, join } from 'node:path'
import { at } from '../src/core/errors.js'
import { ClusterClient } from '../src/index.js'
import { installFlink, run } from '../test/flink/support.js'
import { packaged } from '../test/flink/typescript/support.js'
import { repoPath } from '../test/support/recordings.js'
import type { Lab } from './lab.js'
import type { Comparison, Scenario } from './scenario.js'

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
  assert.ok(at(runs, 1).ms > at(runs, 0).ms, 'the machine is too busy to measure')
  return (1000 * (sizes[1] - sizes[0])) / (at(runs, 1).ms - at(runs, 0).ms)
}

async function rateOfJar(client: ClusterClient, jarId: string, work: Work): Promise<number> {
  const runs: Run[] = []
  for (const records of SIZES.jar) {
    const job = await client.runJar(jarId, { args: [work, String(records)], parallelism: 1 })
    const { netRuntimeMs, accumulators } = await job.result()
    runs.push({ ms: netRuntimeMs, complete: accumulators.complete })
  }
  return rateOf(work, SIZES.jar, runs)
}

async function rateOfPython(python: string, work: Work): Promise<number> {
  const args = [repoPath('bench/jobs/on_flink.py'), work, ...[1e4, ...SIZES.python].map(String)]
  const env = { FLINK_HOME: undefined, PATH: [dirname(python), process.env.PATH].join(delimiter) }
  const { code, stdout, stderr } = await run(python, args, env)
  assert.equal(code, 0, stderr)
  const runs = (stdout.match(/^\{.*$/gm) ?? []).map((line): Run => JSON.parse(line))
  return rateOf(work, SIZES.python, runs.slice(1))
}

async function againstJava(lab: Lab): Promise<Map<Work, Comparison>> {
  const flink = await installFlink('2.2')
  const typescript = await packaged(flink, repoPath('bench/jobs/on-flink.ts'), '--', 'count', '1')
  const java = await lab.compile('bench/OnFlink.java')
  const cluster = await flink.startCluster({ quick: false })
  const client = new ClusterClient(cluster.url)
  const results = new Map<Work, Comparison>()
  try {
    const ids = {
      flink: await client.uploadJar(java),
      flinklet: await client.uploadJar(typescript),
    }
    for (const work of ['count', 'windows'] as const) {
      const rates = await lab.inTurns({ warmUp: 1, measured: 3 }, (side) =>
        rateOfJar(client, ids[side], work),
      )
      const title = `On Flink, ${WORKS[work]}: against Java`
      results.set(work, { work: title, unit: 'per second', goal: 0.5, ...rates })
    }
  } finally {
    await client.close().then(cluster.close)
  }
  return results
}

export const onFlink: Scenario = {
  name: 'on-flink',
  method:
    "A running count of 1,000 keys, and a sum over tumbling windows of 100 records for each key, at parallelism 1 with heap state and a checkpoint every second. The packaged TypeScript job and the same job in Java run on one Flink 2.2 cluster. If `PYFLINK_ENV` names a conda environment with `apache-flink`, the job also runs there, in PyFlink's own MiniCluster, with bundles of 100,000 records and a state cache that holds every key. The rate is from the difference between a small and a large run. Java and TypeScript take turns; median of 3 after 1.",
  async run(lab) {
    const java = await againstJava(lab)
    const results = [...java.values()]
    const { PYFLINK_ENV } = process.env
    if (!PYFLINK_ENV) return results
    try {
      for (const [work, row] of java) {
        const flink = await rateOfPython(join(PYFLINK_ENV, 'bin', 'python'), work)
        results.push({ ...row, work: `On Flink, ${WORKS[work]}: against PyFlink`, flink, goal: 5 })
      }
    } catch (error) {
      console.error('PyFlink failed, so its rows are missing:', error)
      process.exitCode = 1
    }
    return results
  },
}
