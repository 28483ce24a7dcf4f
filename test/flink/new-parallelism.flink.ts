import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { isDeepStrictEqual } from 'node:util'
import { type JobGraph, operatorsOf } from '../../src/graph/job-graph.js'
import { withOverrides } from '../../src/graph/overrides.js'
import { uncertainVertices } from '../../src/graph/uncertain-ids.js'
import { readUpload } from '../../src/java/read-upload.js'
import { flinkVersions, installFlink, scratchFolder } from './support.js'

const SEEDS = 120
const WIDTHS = [1, 2, 3]

const chainsOf = ({ vertices }: JobGraph) =>
  vertices.map((vertex) => String(operatorsOf(vertex).map(({ id }) => id))).sort()
const widthsOf = ({ vertices }: JobGraph) =>
  vertices.map(({ id, parallelism }) => `${id} ${parallelism}`).sort()
const idsOf = ({ vertices }: JobGraph) => vertices.flatMap(operatorsOf).map(({ id }) => id)

for (const version of flinkVersions()) {
  test(`a new parallelism gives the ids of Flink ${version}, or names those in doubt`, async (t) => {
    const flink = await installFlink(version)
    const jar = await flink.jar('test/flink/AtParallelisms.java')
    const folder = scratchFolder()
    const outcome = await flink.java(['AtParallelisms', folder, String(SEEDS)], [jar])
    assert.equal(outcome.code, 0, outcome.stderr)
    const names = new Set(readdirSync(folder).map((file) => file.slice(0, -2)))
    const counts = { cases: 0, rechained: 0, right: 0, doubted: 0 }
    const wrong: string[] = []
    for (const name of names) {
      const built = WIDTHS.map((width) =>
        readUpload(readFileSync(join(folder, `${name}-${width}`))).getJobGraph(),
      )
      for (const [index, before] of built.entries())
        for (const parallelism of WIDTHS.toSpliced(index, 1)) {
          const [expected, found] = [
            built[parallelism - 1]!,
            withOverrides(before, { parallelism }),
          ]
          const doubts = uncertainVertices(before, { parallelism })
          const excused = [...idsOf(expected), ...doubts.flatMap((doubt) => doubt.operatorIds)]
          const isRight = isDeepStrictEqual(chainsOf(found), chainsOf(expected))
          const sameWidths = isDeepStrictEqual(widthsOf(found), widthsOf(expected))
          const isExact = isRight && (sameWidths || version === '1.20')
          if (doubts.length === 0 ? !isExact : idsOf(found).some((id) => !excused.includes(id)))
            wrong.push(`${name} from ${index + 1} to ${parallelism}`)
          counts.cases++
          if (!isDeepStrictEqual(chainsOf(before), chainsOf(expected))) counts.rechained++
          if (isRight) counts.right++
          if (doubts.length > 0) counts.doubted++
        }
    }
    t.diagnostic(JSON.stringify(counts))
    assert.deepEqual(wrong, [])
    assert.ok(counts.rechained > counts.cases / 5, 'the programs do change their chains')
    assert.ok(counts.doubted < counts.cases / 2, 'and most answers are certain')
  })
}
