import type { GraphInput } from '../api/dashboard.js'
import { pointwiseProducers } from '../graph/pointwise.js'
import { h, px, type View } from './dom.js'
import { clipped } from './format.js'
import type { Box, Point, Route, Size } from './graph-layout.js'
import {
  hasRows,
  type Level,
  operatorPort,
  parallelismOf,
  subtaskPort,
  type Vertex,
} from './graph-nodes.js'

const LABEL_WIDTH = 132

export interface Edge {
  readonly input: GraphInput
  readonly producer: Vertex
  readonly consumer: Vertex
}

export interface PlacedEdge extends Edge {
  readonly from: Box
  readonly to: Box
  readonly route: Route
}

/** The strategy sits on the line with the reason below it, and as much room is left above. */
export function labelSize(level: Level): Size {
  return { width: LABEL_WIDTH, height: level === 'ExecutionGraph' ? 56 : 104 }
}

function curve(points: readonly Point[]): string {
  const steps = points.map(({ x, y }, index) => {
    const before = points[index - 1]
    if (!before) return `M${x} ${y}`
    const middle = (before.x + x) / 2
    return `C${middle} ${before.y} ${middle} ${y} ${x} ${y}`
  })
  return steps.join('')
}

/** One wire for each pair of subtasks that exchange records. */
function subtaskWires({ input, producer, consumer, from, to, route }: PlacedEdge): string {
  const [producers, consumers] = [parallelismOf(producer), parallelismOf(consumer)]
  const via = route.via.length > 1 ? route.via : []
  let path = ''
  for (let target = 0; target < consumers; target++) {
    const { start, end } = input.pointwise
      ? pointwiseProducers(producers, consumers, target)
      : { start: 0, end: producers }
    for (let source = start; source < end; source++) {
      const first = { x: from.x + from.width, y: from.y + subtaskPort(source) }
      path += curve([first, ...via, { x: to.x, y: to.y + subtaskPort(target) }])
    }
  }
  return path
}

export function wire(level: Level, edge: PlacedEdge): View {
  const { input, producer, consumer, from, to, route } = edge
  const pressured = (producer.live?.backPressured ?? 0) > 0.1
  const classes = [input.blocking && 'blocking', pressured && 'pressured'].filter(Boolean).join(' ')
  if (level === 'ExecutionGraph' && hasRows(producer) && hasRows(consumer))
    return h('path.wire.thin', { class: classes, d: subtaskWires(edge) })
  const byOperator = level === 'StreamGraph'
  const start = from.y + (byOperator ? operatorPort(producer, input.fromNode) : from.height / 2)
  const end = to.y + (byOperator ? operatorPort(consumer, consumer.headNode) : to.height / 2)
  // It runs level past its label, so as not to cross the words.
  const via = route.via.flatMap(({ x, y }) =>
    [-0.4, 0.4].map((side) => ({ x: x + side * LABEL_WIDTH, y })),
  )
  const d = curve([{ x: from.x + from.width, y: start }, ...via, { x: to.x - 1, y: end }])
  return level === 'ExecutionGraph'
    ? h('path.wire.band', { class: classes, d })
    : h('path.wire', { class: classes, d: `${d}m-6 -4l6 4l-6 4` })
}

export function edgeLabel(level: Level, { input, producer, consumer, route }: PlacedEdge): View {
  const { x, y } = route.label
  const reason = `not chained: ${clipped(input.reason)}`
  const pattern = input.pointwise ? 'pointwise' : 'all to all'
  const isWired = hasRows(producer) && hasRows(consumer)
  const caption = level === 'ExecutionGraph' ? !isWired && pattern : reason
  const style = { left: px(x - LABEL_WIDTH / 2), top: px(y - 10), width: px(LABEL_WIDTH) }
  return h(
    'div.edge-label',
    { style, title: reason },
    h('b', {}, clipped(input.strategy), input.blocking && ', blocking'),
    caption && h('small', {}, caption),
  )
}
