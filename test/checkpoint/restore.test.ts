import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import t, { type Test } from 'tap'
import { checkRestore } from '../../src/checkpoint/restore.js'
import { headline } from '../../src/core/errors.js'
import { decideParallelism } from '../../src/graph/parallelism.js'
import { readFlinkMetadata } from '../../src/java/read-metadata.js'
import { loadJobGraph } from '../../src/packaging/loading/load-job-graph.js'
import { NAMED_CASES, type RestoreCase, randomCases } from '../support/restore-cases.js'

async function agreesWithFlink(t: Test, recorded: RestoreCase) {
  const { name, flinkVersion, allowNonRestoredState, message } = recorded
  const jobGraph = await loadJobGraph(recorded.graphPath)
  const parallelism = decideParallelism(jobGraph)
  const verdict = checkRestore({
    jobGraph,
    parallelism,
    snapshot: readFlinkMetadata(readFileSync(join(recorded.snapshotPath, '_metadata'))),
    externalPath: /file:\S+(?=\. Cannot map)/.exec(message ?? '')?.[0] ?? '',
    allowNonRestoredState,
    flinkVersion,
  })
  const faults = verdict.faults.map((fault) => headline(fault.failure))
  if (recorded.verdict === 'refused') {
    t.equal(faults[0], message, name)
    return
  }
  const vertices = jobGraph.vertices.map(({ id, name }, index) => ({
    id,
    name,
    parallelism: parallelism[index]!.parallelism,
    maxParallelism: verdict.maxParallelism[index],
  }))
  t.strictSame({ faults, vertices }, { faults: [], vertices: recorded.vertices }, name)
}

t.test("each named case gets Flink's verdict, words and max parallelisms", async (t) => {
  t.ok(NAMED_CASES.length >= 73)
  for (const recorded of NAMED_CASES) await agreesWithFlink(t, recorded)
})

t.test('so does each job that was changed at random', async (t) => {
  const cases = randomCases(t.testdir())
  t.ok(cases.length >= 151)
  for (const recorded of cases) await agreesWithFlink(t, recorded)
})
