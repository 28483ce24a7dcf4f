import t from 'tap'
import { at } from '../../src/core/errors.js'
import type { JobGraph } from '../../src/graph/job-graph.js'
import { withOverrides } from '../../src/graph/overrides.js'
import { decideParallelism, parallelismFault } from '../../src/graph/parallelism.js'
import { recordedGraphs } from '../support/recordings.js'
import { compile, edge, node } from './support.js'

const OVERRIDES = 'pipeline.jobvertex-parallelism-overrides'
const widths = (graph: JobGraph) => decideParallelism(graph).map((vertex) => vertex.parallelism)

const job = (configuration: object = {}) =>
  compile({
    configuration,
    nodes: [
      node(1, [], { maxParallelism: 1 }),
      node(2, [edge(1, 'REBALANCE')], { parallelism: 2 }),
      node(3, [2], { parallelism: 2 }),
      node(4, [edge(3, 'HASH')], { parallelism: 3 }),
    ],
  })

t.test('a new parallelism replaces the default one', async (t) => {
  const at8 = (configuration: object) =>
    widths(withOverrides(job(configuration), { parallelism: 8 }))
  t.strictSame(at8({ 'parallelism.default': 2 }), [1, 8, 3])
  t.strictSame(at8({}), [1, 2, 8], 'without a stated default, the highest counts as it')
  t.strictSame(at8({ 'parallelism.default': 1 }), [1, 2, 3], 'a non-parallel source stays')
  const configuration = { 'parallelism.default': '8' }
  t.strictSame(widths(withOverrides(job(), { configuration })), [1, 2, 8])
  t.throws(() => withOverrides(job(), { parallelism: 0 }), { name: 'InvalidInputError' })
})

t.test("an overridden graph's plan compiles to that graph", async (t) => {
  const overrides = {
    jobId: 'a'.repeat(32),
    parallelism: 5,
    configuration: { 'pipeline.name': 'renamed' },
    savepoint: { path: '/sp', allowNonRestoredState: false, claimMode: 'CLAIM' },
  } as const
  const cases = recordedGraphs('2.2.0').filter(({ expected }) => !expected.error)
  const differing = cases.filter(({ plan }) => {
    const before = compile(plan)
    const after = withOverrides(before, overrides)
    const facts = (graph: JobGraph) =>
      JSON.stringify([
        graph.jobId,
        graph.name,
        graph.savepoint,
        graph.vertices,
        graph.creationOrder,
        graph.configuration,
      ])
    return facts(compile(after.plan)) !== facts(after)
  })
  t.strictSame(
    differing.map(({ name }) => name),
    [],
  )
  t.match(withOverrides(job(), overrides), { name: 'renamed', savepoint: overrides.savepoint })
})

t.test('an option that affects compiling takes effect, under either of its names', async (t) => {
  const configuration = { 'pipeline.operator-chaining': 'false', 'pipeline.max-parallelism': '60' }
  const graph = withOverrides(job({ 'pipeline.operator-chaining.enabled': true }), {
    configuration,
  })
  t.strictSame(
    decideParallelism(graph).map((vertex) => vertex.maxParallelism),
    [1, 60, 60, 60],
  )
})

t.test('a savepoint can be given as options', async (t) => {
  const configuration = {
    'execution.savepoint.path': '/new',
    'execution.savepoint.ignore-unclaimed-state': 'true',
  }
  const graph = withOverrides(job({ 'execution.state-recovery.path': '/old' }), { configuration })
  const expected = { path: '/new', allowNonRestoredState: true, claimMode: 'NO_CLAIM' }
  t.strictSame([graph.savepoint, compile(graph.plan).savepoint], [expected, expected])
})

t.test("the job's vertex overrides are merged over the cluster's", async (t) => {
  const [source, middle, last] = job().vertices.map((vertex) => vertex.id)
  const cluster = { [OVERRIDES]: `${middle}:7,${last}:5`, 'pipeline.max-parallelism': '300' }
  for (const own of [`${middle}:100`, `{${middle}: '100', unknown: 3}`]) {
    t.strictSame(decideParallelism(job({ [OVERRIDES]: own }), cluster).slice(1), [
      { parallelism: 100, maxParallelism: 256 },
      { parallelism: 5, maxParallelism: 128 },
    ])
  }
  const uploaded = { ...job({ [OVERRIDES]: `${middle}:9` }), uploadedAs: 'StreamGraph' } as const
  t.strictSame(widths(uploaded), [1, 2, 3], 'Flink 2.2.0 ignores them in its own uploads')
  const tooHigh = job({ [OVERRIDES]: `${source}:2` })
  t.match(parallelismFault(tooHigh, decideParallelism(tooHigh))?.message, /\(2\) is higher than/)
  t.throws(() => job({ [OVERRIDES]: `${source}:many` }), /jobvertex-parallelism-overrides/)
})

t.test('a dynamic job runs at the default parallelism, within its max', async (t) => {
  const graph = (fields: object) =>
    compile({ jobType: 'BATCH', nodes: [node(1, [], { autoParallelism: true, ...fields })] })
  const decided = (fields: object) =>
    at(decideParallelism(graph(fields), { 'parallelism.default': '6' }), 0)
  t.strictSame(decided({}), { parallelism: 6, maxParallelism: 6 })
  t.strictSame(decided({ maxParallelism: 4 }), { parallelism: 4, maxParallelism: 4 })
  t.strictSame(widths(withOverrides(graph({}), { parallelism: 3 })), [3])
})
