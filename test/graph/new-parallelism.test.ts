import t from 'tap'
import { type JobGraph, operatorsOf } from '../../src/graph/job-graph.js'
import { withOverrides } from '../../src/graph/overrides.js'
import { uncertainVertices } from '../../src/graph/uncertain-ids.js'
import { StreamExecutionEnvironment } from '../../src/index.js'
import { readUpload } from '../../src/java/read-upload.js'
import { recordedUpload } from '../support/uploads.js'
import { compile, edge, node } from './support.js'

const at = (graph: JobGraph, parallelism: number) => withOverrides(graph, { parallelism })
const chains = ({ vertices }: JobGraph) => vertices.map((v) => `${v.name} x${v.parallelism}`)
const ids = ({ vertices }: JobGraph) => vertices.flatMap(operatorsOf).map(({ id }) => id)
const doubts = (graph: JobGraph, parallelism: number) =>
  uncertainVertices(graph, { parallelism }).map((d) => [d.vertex.name, d.operatorIds.length])

const sink = (parallelism: number) =>
  compile({
    nodes: [
      node(1, [], { uid: 'source', parallelism }),
      node(2, [1], { parallelism }),
      node(3, [edge(2, parallelism > 1 ? 'REBALANCE' : 'FORWARD')], { maxParallelism: 1 }),
    ],
  })

t.test('a chain splits at a non-parallel operator, and joins again', async (t) => {
  t.strictSame(chains(at(sink(1), 2)), ['op1 -> op2 x2', 'op3 x1'])
  t.strictSame(at(sink(1), 2).vertices, sink(2).vertices)
  t.strictSame(at(sink(2), 1).vertices, sink(1).vertices)
  const kept = ids(sink(1)).filter((id) => ids(at(sink(1), 2)).includes(id))
  t.strictSame(kept, ids(sink(1)).slice(0, 1), 'only the id of the uid stays')
  t.strictSame([doubts(sink(1), 2), doubts(sink(2), 1)], [[], []])
})

t.test("a TypeScript job's plan is rebuilt as its program would build it", async (t) => {
  const build = (parallelism: number) => {
    const env = StreamExecutionEnvironment.createLocalEnvironment(parallelism)
    const same = (value: unknown) => value
    env
      .fromSequence(0, 9)
      .map(same)
      .setParallelism(2)
      .assignTimestampsAndWatermarks({ timestamp: Number })
      .name('times')
      .map(same)
      .rebalance()
      .map(same)
      .setParallelism(3)
      .print()
    return compile(JSON.parse(JSON.stringify(env.getStreamGraph())))
  }
  for (const from of [1, 2, 3])
    for (const to of [1, 2, 3]) {
      t.strictSame(at(build(from), to).vertices, build(to).vertices, `${from} to ${to}`)
      t.strictSame(doubts(build(from), to), [])
    }
})

t.test('an explicit forward refuses to be split, in the words of Flink', async (t) => {
  const forward = edge(1, 'FORWARD', { explicit: true })
  const graph = compile({ nodes: [node(1), node(2, [forward], { parallelismFrom: 'code' })] })
  t.throws(() => at(graph, 2), /Forward partitioning does not allow change of parallelism/)
})

t.test('a gap in the node ids may be a call of rebalance()', async (t) => {
  const job = (first: object, second: object = {}) =>
    compile({
      nodes: [
        node(1, [], { maxParallelism: 1, ...first }),
        node(3, [edge(1, 'REBALANCE')], { parallelism: 2, ...second }),
        node(4, [edge(3, 'HASH')], { parallelism: 2 }),
      ],
    })
  t.strictSame(doubts(job({}), 1), [
    ['op1', 1],
    ['op3', 1],
    ['op4', 1],
  ])
  t.strictSame(doubts(job({ uid: 'a' }), 1), [
    ['op1', 0],
    ['op3', 0],
  ])
  t.strictSame(doubts(job({}, { chainingStrategy: 'HEAD' }), 1), [], 'it would not chain')
  t.strictSame(doubts(job({}), 3), [], 'the ends still differ')
})

t.test("a 1.20 graph's generated ids follow its chains", async (t) => {
  const configuration = { 'pipeline.operator-chaining.enabled': 'false' }
  const [old, fresh] = (['1.20', '2.2'] as const).map((line) =>
    readUpload(recordedUpload(line, 'side-outputs')).getJobGraph(),
  )
  const unchained = (graph: JobGraph) => ids(withOverrides(graph, { configuration })).sort()
  t.strictSame(unchained(old!), unchained(fresh!))
  t.notSame(unchained(old!), ids(old!).sort())
})
