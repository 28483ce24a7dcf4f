import type { Cell, GraphOperator, GraphVertex, LiveVertex } from '../api/dashboard.js'
import { type Child, h, px, type View } from './dom.js'
import { clipped, counted, percent, short, whole } from './format.js'
import type { Size } from './graph-layout.js'
import { badge, tallyText, taskBar, timeBar, timeText } from './widgets.js'

export const LEVELS = ['StreamGraph', 'JobGraph', 'ExecutionGraph'] as const
export type Level = (typeof LEVELS)[number]

/** A vertex with its tasks, which it lacks until the job is initialized. */
export interface Vertex extends GraphVertex {
  readonly live: LiveVertex | undefined
}

const WIDTH = 224
const PADDING = 10
const OPERATOR = { top: 32, height: 42, pitch: 58, most: 24 }
const SUBTASK = { top: 52, pitch: 22, most: 8 }
const GRID = { columns: 10, pitch: 16 }

export const parallelismOf = (vertex: Vertex): number =>
  vertex.live?.parallelism ?? vertex.parallelism

export function parallelismText(vertex: Vertex): string {
  return parallelismOf(vertex) > 0 ? whole(parallelismOf(vertex)) : 'auto'
}

/** Whether each subtask has a row of its own, and so its own wires. */
export const hasRows = ({ live }: Vertex): boolean => !!live && live.parallelism <= SUBTASK.most

const shownOperators = ({ operators }: Vertex): number => Math.min(operators.length, OPERATOR.most)

export function sizeOf(level: Level, vertex: Vertex): Size {
  const cells = vertex.live?.cells.length ?? 0
  const rows = hasRows(vertex)
    ? cells * SUBTASK.pitch
    : Math.ceil(cells / GRID.columns) * GRID.pitch + 20
  const heights: Record<Level, number> = {
    StreamGraph:
      OPERATOR.top + (shownOperators(vertex) - 1) * OPERATOR.pitch + OPERATOR.height + PADDING,
    JobGraph: 136,
    ExecutionGraph: SUBTASK.top + rows + PADDING,
  }
  return { width: WIDTH, height: heights[level] }
}

const rowMiddle = (row: number): number =>
  OPERATOR.top + Math.min(row, OPERATOR.most - 1) * OPERATOR.pitch + OPERATOR.height / 2

/** How far below the top of its chain an operator's edges attach. */
export function operatorPort({ operators }: Vertex, nodeId: number | undefined): number {
  const row = operators.findIndex((operator) => operator.nodeId === nodeId)
  return rowMiddle(Math.max(0, row))
}

export const subtaskPort = (subtask: number): number =>
  SUBTASK.top + (subtask + 0.5) * SUBTASK.pitch

/** An arrow down from the row above, or a bracket from one further up. */
function chainedEdges(vertex: Vertex, { chainedTo }: GraphOperator, row: number): string {
  const [middle, half] = [rowMiddle(row), OPERATOR.height / 2]
  const paths = chainedTo.slice(0, OPERATOR.most).map((nodeId) => {
    const from = operatorPort(vertex, nodeId)
    return from === rowMiddle(row - 1)
      ? `M${WIDTH / 2} ${from + half}V${middle - half - 1}m-4 -5l4 5l4 -5`
      : `M14 ${from}H5V${middle}H13m-4 -4l4 4l-4 4`
  })
  return paths.join('')
}

function chain(vertex: Vertex): Child {
  const { operators, live } = vertex
  const hidden = operators.length - OPERATOR.most
  const shown = operators.slice(0, hidden > 0 ? OPERATOR.most - 1 : undefined)
  const place = (row: number): Record<string, string> => ({
    top: px(OPERATOR.top + row * OPERATOR.pitch),
    height: px(OPERATOR.height),
  })
  const box = ({ name, uid, stateful }: GraphOperator, row: number): View =>
    h(
      'span.operator',
      { style: place(row), title: clipped(name) },
      h('b', {}, clipped(name)),
      h(
        'small',
        {},
        stateful && h('em', {}, 'stateful '),
        uid === undefined ? 'no uid' : `uid ${clipped(uid)}`,
      ),
    )
  const kind = operators.length > 1 ? 'Chain, parallelism' : 'Parallelism'
  return [
    h('span.row', {}, h('small', {}, `${kind} ${parallelismText(vertex)}`), live && timeBar(live)),
    h(
      'svg',
      {},
      h('path.wire', { d: shown.map((one, row) => chainedEdges(vertex, one, row)).join('') }),
    ),
    shown.map(box),
    hidden > 0 &&
      h('span.operator', { style: place(shown.length) }, `and ${whole(hidden + 1)} more`),
  ]
}

function summary(vertex: Vertex): Child {
  const { live } = vertex
  const line = (left: Child, right: Child): View =>
    h('span.row', {}, h('small', {}, left), h('small', {}, right))
  return [
    h('b.title', {}, clipped(vertex.name)),
    h('span.row', {}, live && badge(live.state), h('b', {}, `× ${parallelismText(vertex)}`)),
    live && [
      line(`in ${short(live.recordsIn)}/s`, `out ${short(live.recordsOut)}/s`),
      timeBar(live),
      line(`busy ${percent(live.busy)}`, `back-pressured ${percent(live.backPressured)}`),
    ],
  ]
}

function subtaskRow(cell: Cell): View {
  return h(
    'span.subtask',
    { 'data-state': cell.state, style: { height: px(SUBTASK.pitch) } },
    h('small', {}, `#${cell.start}`),
    h('small.state', {}, cell.state),
    timeBar(cell),
  )
}

function subtaskGrid({ cells, parallelism, tasks }: LiveVertex): Child {
  const squares = cells.map((cell, index) => {
    const last = (cells[index + 1]?.start ?? parallelism) - 1
    const range = last > cell.start ? `#${cell.start} to #${last}` : `#${cell.start}`
    const heat = cell.backPressured > 0.5 ? 'pressured' : cell.busy > 0.9 && 'busy'
    return h('i', {
      class: heat,
      'data-state': cell.state,
      title: `${range}: ${cell.state}, ${timeText(cell)}`,
    })
  })
  const each = cells[1]?.start ?? 1
  return [
    h('span.cells', {}, squares),
    h('span.row', {}, h('small', {}, `${counted(each, 'subtask')} a cell`), taskBar(tasks)),
  ]
}

function subtasks(vertex: Vertex): Child {
  const { live } = vertex
  return [
    h(
      'span.heading',
      { style: { height: px(SUBTASK.top - PADDING) } },
      h('b', {}, clipped(vertex.name)),
      h(
        'small',
        {},
        live ? `${tallyText(live.tasks)} · in ${short(live.recordsIn)}/s` : 'no tasks',
      ),
    ),
    live && (hasRows(vertex) ? live.cells.map(subtaskRow) : subtaskGrid(live)),
  ]
}

export const CONTENT: Readonly<Record<Level, (vertex: Vertex) => Child>> = {
  StreamGraph: chain,
  JobGraph: summary,
  ExecutionGraph: subtasks,
}
