import type { JobView, SubtaskRow } from '../api/dashboard.js'
import { attempt } from './dialog.js'
import { type Child, h, type View } from './dom.js'
import { clipped, percent, short, whole } from './format.js'
import { parallelismText, type Vertex } from './graph-nodes.js'
import type { GraphPanel } from './graph-panel.js'
import { changeLoad, failTask } from './job-actions.js'
import { live } from './live.js'
import { badge, button, card, code, note, Paging, pager, table } from './widgets.js'

const ROWS_A_PAGE = 8
const DEPLOYED = ['DEPLOYING', 'INITIALIZING', 'RUNNING']

function subtaskCells(job: JobView, vertex: Vertex, row: SubtaskRow): Child[] {
  return [
    `#${row.index}`,
    badge(row.state),
    row.attempt,
    row.taskManager && code(row.taskManager),
    short(row.recordsIn),
    short(row.recordsOut),
    percent(row.busy),
    percent(row.backPressured),
    button('Fail', () => failTask(job, { vertexId: vertex.id, subtask: row.index }), {
      class: 'small',
      'aria-label': `Fail subtask ${row.index}`,
      disabled: !DEPLOYED.includes(row.state),
    }),
  ]
}

/** The selected vertex: its chain, why its inputs are not in it, and its subtasks. */
export class VertexPanel {
  /** The first subtask to ask the server for. */
  subtasks = 0
  readonly #paging = { operators: new Paging(), inputs: new Paging() }

  view(
    job: JobView,
    vertex: Vertex,
    { all, isLoaded, graph }: { all: readonly Vertex[]; isLoaded: boolean; graph: GraphPanel },
  ): View {
    const { live: tasks } = vertex
    const isSource = tasks?.backlog !== undefined
    const hasLoad = !job.executed && job.ended === undefined && tasks !== undefined
    const facts = [
      `Parallelism ${parallelismText(vertex)}`,
      tasks && ` of at most ${whole(tasks.maxParallelism)}`,
      isSource && ` · backlog ${whole(tasks.backlog ?? 0)}`,
    ]
    return card(
      'Selected vertex',
      [
        hasLoad && button('Change the load', () => attempt(() => changeLoad(job, vertex.id))),
        button('×', () => graph.close(), { 'aria-label': 'Close the vertex' }),
      ],
      h('h3', {}, clipped(vertex.name, 1000)),
      note(facts, ' · ', code(vertex.id)),
      this.#inputs(vertex, all, (index) => graph.select(index, { focus: true })),
      this.#operators(vertex),
      isLoaded && job.subtasks.total > 0 && this.#subtasks(job, vertex),
    )
  }

  #inputs({ inputs }: Vertex, all: readonly Vertex[], select: (index: number) => void): Child {
    const page = this.#paging.inputs.of('inputs', inputs, ROWS_A_PAGE)
    const rows = page.items.map(({ producer, strategy, blocking, reason }, key) => ({
      key,
      cells: [
        button(clipped(all[producer]?.name ?? ''), () => select(producer), { class: 'link' }),
        [clipped(strategy), blocking && ', blocking'],
        clipped(reason),
      ],
    }))
    return [
      rows.length > 0 && table('Inputs', ['Input', 'Exchange', 'Not chained because'], rows),
      page.pager,
    ]
  }

  #operators({ operators }: Vertex): Child {
    const page = this.#paging.operators.of('operators', operators, ROWS_A_PAGE)
    const rows = page.items.map(({ id, name, uid, stateful }) => ({
      key: id,
      cells: [clipped(name), clipped(uid ?? '–'), stateful ? 'stateful' : '–', code(id)],
    }))
    return [table('Operators', ['Operator', 'Uid', 'State', 'Operator id'], rows), page.pager]
  }

  #subtasks(job: JobView, vertex: Vertex): Child {
    const { subtasks } = job
    const headings = [
      'Subtask',
      'State',
      '>Attempt',
      'TaskManager',
      '>In/s',
      '>Out/s',
      '>Busy',
      '>Back-pressured',
      '>Action',
    ]
    const rows = subtasks.items.map((row) => ({
      key: row.index,
      cells: subtaskCells(job, vertex, row),
    }))
    const go = (offset: number): void => {
      this.subtasks = Math.max(0, offset)
      void live.refresh()
    }
    const change = ({ target }: Event): void =>
      go(Math.trunc(Number((target as HTMLInputElement).value)))
    const jump = {
      type: 'number',
      min: 0,
      'aria-label': 'Go to subtask',
      placeholder: 'Go to subtask',
      on: { change },
    }
    return [
      table('Subtasks', headings, rows),
      subtasks.total > subtasks.size &&
        h('div.tools', {}, h('input', jump), pager('subtasks', subtasks, go)),
    ]
  }
}
