import t from 'tap'
import { Random } from '../../src/core/random.js'
import type { JobGraph } from '../../src/graph/job-graph.js'
import { pointwiseConsumers, pointwiseProducers } from '../../src/graph/pointwise.js'
import { pipelinedRegions } from '../../src/graph/regions.js'
import { sharedSlots, slotRequirements } from '../../src/graph/slot-sharing.js'
import { compile, edge, groupsOf, node, range } from './support.js'

const members = ({ start, end }: { start: number; end: number }) => range(end - start, start)

t.test('pointwiseConsumers is the inverse of pointwiseProducers', async (t) => {
  const pairs = range(20, 1).flatMap((p) => range(20, 1).map((c) => [p, c] as const))
  t.strictSame(
    pairs.map(([p, c]) => range(p).map((i) => members(pointwiseConsumers(p, c, i)).join())),
    pairs.map(([p, c]) =>
      range(p).map((i) =>
        range(c)
          .filter((j) => members(pointwiseProducers(p, c, j)).includes(i))
          .join(),
      ),
    ),
  )
})

/** By the definition: subtasks that reach each other, where a pipelined edge leads both ways. */
function regionsByDefinition({ vertices }: JobGraph) {
  const subtasks = vertices.flatMap((v, index) => range(v.parallelism).map((i) => `${index}/${i}`))
  const reach = new Map(subtasks.map((subtask) => [subtask, new Set([subtask])]))
  for (const [to, { inputs, parallelism }] of vertices.entries()) {
    for (const { source, distribution, partitionType } of inputs) {
      const from = vertices.findIndex(({ id }) => id === source)
      const width = vertices[from]?.parallelism ?? 0
      for (const j of range(parallelism)) {
        const all = distribution === 'ALL_TO_ALL'
        for (const i of all ? range(width) : members(pointwiseProducers(width, parallelism, j))) {
          reach.get(`${from}/${i}`)?.add(`${to}/${j}`)
          if (partitionType !== 'BLOCKING') reach.get(`${to}/${j}`)?.add(`${from}/${i}`)
        }
      }
    }
  }
  for (const reached of reach.values())
    for (const via of reached) for (const next of reach.get(via) ?? []) reached.add(next)
  const regionOf = (a: string) =>
    subtasks.filter((b) => reach.get(a)?.has(b) && reach.get(b)?.has(a)).join()
  return [...new Set(subtasks.map(regionOf))]
}

t.test('regions are the subtasks that reach each other', async (t) => {
  const random = new Random(1)
  const input = (id: number) =>
    edge(random.between(0, id - 1), random.next() < 0.25 ? 'HASH' : 'RESCALE', {
      exchangeMode: random.next() < 0.6 ? 'BATCH' : 'PIPELINED',
    })
  const graphs = range(300).map(() =>
    compile({
      nodes: range(7).map((id) =>
        node(
          id,
          range(id && random.between(0, 2)).map(() => input(id)),
          { parallelism: random.between(1, 4) },
        ),
      ),
    }),
  )
  t.strictSame(
    graphs.map((graph) => groupsOf(pipelinedRegions(graph, graph.vertices).regionOf).map(String)),
    graphs.map(regionsByDefinition),
  )
})

t.test('the highest parallelism works on every kind of edge', async (t) => {
  const wide = { parallelism: 32_768 }
  const graph = compile({
    nodes: [
      node(1, [], wide),
      node(2, [edge(1, 'RESCALE')], wide),
      node(3, [edge(2, 'HASH', { exchangeMode: 'BATCH' })], wide),
      node(4, [edge(3, 'HASH')], wide),
    ],
  })
  t.equal(pipelinedRegions(graph, graph.vertices).count, 32_769)
  t.equal(sharedSlots(graph, graph.vertices).count, 32_768)
  t.strictSame(slotRequirements(graph, graph.vertices), { slots: 32_768, minSlots: 32_768 })
})
