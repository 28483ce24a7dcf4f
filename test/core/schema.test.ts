import t from 'tap'
import { choice, duration, Id, mapOf, record, Type, text, whole } from '../../src/core/schema.js'
import { read } from '../../src/core/validate.js'
import type { Plan } from '../../src/graph/plan.js'
import type { FaultRule, VertexLoad } from '../../src/index.js'
import { route } from '../../src/routes/api.js'
import type { Scenario } from '../../src/testing.js'

const step = record({ after: duration(1), id: Id }, ['after'])
const schema = record({
  kind: choice(['fail-task']),
  name: text(3),
  steps: Type.Union([whole(0, 2), Type.Array(step, { maxItems: 2 })]),
  by: mapOf(Type.Number()),
})

t.test('a value is read in its one spelling, and is itself left as it was', async (t) => {
  const given = () => ({
    kind: 'FAIL_TASK',
    name: null,
    steps: [{ after: ' 2 s', id: 'A'.repeat(32) }],
  })
  const value = given()
  t.strictSame(read(schema, value), {
    kind: 'fail-task',
    steps: [{ after: 2000, id: 'a'.repeat(32) }],
  })
  t.strictSame(value, given())
})

t.test('a refusal has the path of the field, what it must be, and what it is', async (t) => {
  const cases: [unknown, unknown[], string][] = [
    [7, [], 'The top level must be an object, not 7.'],
    [{ name: 'four' }, ['name'], 'name must be text of 1 to 3 characters, not "four".'],
    [{ constructor: 1 }, ['constructor'], 'is no field here. Expected one of: kind, name,'],
    [{ steps: 3 }, ['steps'], 'a whole number from 0 to 2, or a list of 0 to 2 items, not 3.'],
    [{ steps: [{}] }, ['steps', 0, 'after'], 'steps[0].after is missing.'],
    [{ steps: [{ after: 0 }] }, ['steps', 0, 'after'], 'at least 1 ms, not 0.'],
    [{ steps: [{ after: 'soon' }] }, ['steps', 0, 'after'], 'at least 1 ms, not "soon".'],
    [{ by: { 'a/~b': Number.NaN } }, ['by', 'a/~b'], 'must be a number, not NaN.'],
  ]
  for (const [value, path, message] of cases)
    t.throws(() => read(schema, value), { message, fault: { path } }, message)
})

// The public types come from the schemas. These lines are checked by compiling them.
;({
  effect: 'delay',
  request: { path: '/jobs' },
  for: '1 s',
  when: 'job-failed',
}) satisfies FaultRule
// @ts-expect-error: it needs a status.
;({ effect: 'status', request: { path: '/jobs' } }) satisfies FaultRule
// @ts-expect-error: a drop has no status.
;({ effect: 'drop', request: { path: '/jobs' }, status: 500 }) satisfies FaultRule
// @ts-expect-error: no such state.
;({ faults: [{ effect: 'hold', state: 'RUNNING' }] }) satisfies Scenario
// @ts-expect-error: a node has a parallelism.
;({ nodes: [{ id: 1, type: 'a' }] }) satisfies Plan
// @ts-expect-error: a step has a rate.
;({ rate: { steps: [{ after: '1 s' }] } }) satisfies VertexLoad
const response = { 202: Type.Object({ count: Type.Integer() }) }
route('GET /:jobid/:attempt', { response, answer: ({ params }) => ({ count: params.attempt }) })
// @ts-expect-error: an answer must fit its schema.
route('GET /:jobid/:attempt', { response, answer: ({ params }) => ({ count: params.jobid }) })
