import t from 'tap'
import { asMadeIncrementally } from '../../src/graph/incremental.js'
import { recordedGraphs } from '../support/recordings.js'
import { compile, differences, refusalOf } from './support.js'

for (const version of ['2.2.0', '1.20.1'] as const) {
  const cases = recordedGraphs(version)

  t.test(`every plan recorded from Flink ${version} gives Flink's answer`, async (t) => {
    const valid = cases.filter(({ expected }) => !expected.error)
    t.ok(valid.length > 60)
    t.strictSame(valid.flatMap(differences), [])
  })

  t.test(`what Flink ${version} refuses is refused in its words`, async (t) => {
    for (const { name, plan, expected } of cases.filter(({ expected }) => expected.error)) {
      const refusal = refusalOf(plan)
      t.equal(refusal?.className, expected.error.class, name)
      t.equal(refusal?.message.slice(0, expected.error.message.length), expected.error.message)
      // Flink accepts a job that only the ExecutionGraph refuses, and then fails it.
      if (expected.error.stage === 'executionGraph') t.doesNotThrow(() => compile(plan))
      else t.throws(() => compile(plan), { name: 'InvalidInputError' })
    }
  })
}

t.test('a dynamic job has the vertices that a JobManager of 2.2 makes as it goes', async (t) => {
  const cases = recordedGraphs('2.2.0').filter(({ expected }) => expected.incremental)
  t.equal(cases.length, 30)
  for (const { name, plan, expected } of cases) {
    const { vertices } = asMadeIncrementally(compile(plan))
    const found = vertices.map(({ description, ...rest }) => rest)
    t.strictSame(found, expected.incremental.vertices, name)
  }
})
