import { at } from '../../core/errors.js'
import type { InputGate } from '../exchange/input-gate.js'
import type { JobLayout, NodeLayout } from '../layout.js'
import { LoopFeed } from './loop-feed.js'

/** For each vertex in a loop, all the vertices of that loop and of any that overlap with it. */
export function findLoops(layout: JobLayout): Map<number, ReadonlySet<number>> {
  const loops = new Map<number, Set<number>>()
  for (const tail of layout.flat().filter(({ plan }) => plan.iteration === 'tail')) {
    const before = reachable(tail, (node) => node.inputs.map(({ from }) => from))
    const after = reachable(headOf(layout, tail), (node) => node.outputs.map(({ to }) => to))
    const body = [...before].filter((node) => after.has(node)).map((node) => node.vertexIndex)
    const merged = new Set(body.flatMap((vertex) => [vertex, ...(loops.get(vertex) ?? [])]))
    for (const vertex of merged) loops.set(vertex, merged)
  }
  return loops
}

export function headOf(layout: JobLayout, tail: NodeLayout): NodeLayout {
  const heads = layout
    .map((chain) => at(chain, 0))
    .filter(({ plan }) => plan.iteration === 'head')
    .filter(({ plan }) => plan.coLocationGroup === tail.plan.coLocationGroup)
  return at(heads, 0)
}

function reachable(start: NodeLayout, next: (node: NodeLayout) => NodeLayout[]): Set<NodeLayout> {
  const found = new Set([start])
  for (const node of found) for (const neighbour of next(node)) found.add(neighbour)
  return found
}

interface Member {
  /** Whether the task holds no record: it is between two runs, or has ended. */
  readonly task: { readonly settled: boolean; readonly over: boolean }
  readonly input: InputGate | LoopFeed
}

/**
 * The tasks of a loop that were deployed together. Flink ends a loop after a set time without
 * records; on one thread it can be known that none is left.
 */
export class Loop {
  readonly #vertices: ReadonlySet<number>
  readonly #members: Member[] = []

  constructor(vertices: ReadonlySet<number>) {
    this.#vertices = vertices
  }

  add(member: Member): void {
    this.#members.push(member)
  }

  /** To be called whenever a member goes to sleep. */
  endIfEmpty(): void {
    if (!this.#members.every((member) => this.#isEmpty(member))) return
    for (const { input } of this.#members) if (input instanceof LoopFeed) input.end()
  }

  #isEmpty({ task, input }: Member): boolean {
    if (task.over) return true
    if (!task.settled || input.ready) return false
    return (
      input instanceof LoopFeed ||
      input.channels.every(({ producerVertex, empty, ended }) =>
        this.#vertices.has(producerVertex) ? empty : ended,
      )
    )
  }
}
