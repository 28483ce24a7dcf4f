import {
  type Answer,
  type GraphVertex,
  type JobView,
  pageOf,
  type ServerInfo,
} from '../api/dashboard.js'
import { get } from './api.js'
import { type Child, h, type View } from './dom.js'
import { clipped, counted, duration, jobName } from './format.js'
import type { Vertex } from './graph-nodes.js'
import { GraphPanel } from './graph-panel.js'
import { historyOf } from './history.js'
import { cancelJob, failTask, takeSavepoint } from './job-actions.js'
import { checkpointsCard, failuresCard, restoreCard } from './job-records.js'
import { live, type Screen } from './live.js'
import { type Line, plot } from './plot.js'
import { timeline } from './timeline.js'
import { VertexPanel } from './vertex-panel.js'
import { badge, button, card, code, empty, legend, note, pager } from './widgets.js'

const LANES_A_PAGE = 10

function heading(job: JobView, now: number): View {
  const notRunning = { disabled: job.status !== 'RUNNING' }
  const noSnapshots = { disabled: job.status !== 'RUNNING' || job.type === 'BATCH' }
  const facts = [
    `${job.executed ? 'Executed' : 'Simulated'} ${job.type.toLowerCase()} job`,
    duration((job.ended ?? now) - job.submitted),
    counted(job.restarts, 'restart'),
    counted(job.completedCheckpoints, 'checkpoint'),
    ...(job.graphOrigin ? [`graph from ${job.graphOrigin}`] : []),
  ]
  return h(
    'header.job',
    {},
    h(
      'div',
      {},
      h('div.row', {}, h('h1', {}, jobName(job)), badge(job.status)),
      note(`${facts.join(' · ')} · `, code(job.id)),
    ),
    h(
      'div.tools',
      {},
      button('Savepoint', () => takeSavepoint(job, { stop: false }), noSnapshots),
      button('Stop', () => takeSavepoint(job, { stop: true }), noSnapshots),
      button('Fail a task', () => failTask(job), notRunning),
      button('Cancel', () => cancelJob(job), { disabled: job.ended !== undefined }),
    ),
  )
}

function notices({ waitingReason, failure, restoredFrom }: JobView): Child {
  const dropped = restoredFrom?.operators.filter(({ outcome }) => outcome === 'dropped').length ?? 0
  return [
    waitingReason && h('p.notice', { role: 'note' }, h('b', {}, 'Waiting: '), waitingReason),
    failure &&
      h('p.notice.error', { role: 'note' }, h('b', {}, 'Failed: '), clipped(failure, 2000)),
    dropped > 0 &&
      h(
        'p.notice',
        { role: 'note' },
        `The restore dropped the state of ${counted(dropped, 'operator')}.`,
      ),
  ]
}

function plots(job: JobView): View {
  const { samples } = historyOf(job)
  const unseen = 'Plots are drawn while this page watches a job run.'
  const times = samples.map(({ time }) => time)
  const line = (name: Line['name'], label: string): Line => ({
    name,
    label,
    values: samples.map((sample) => sample[name] ?? null),
  })
  const noBacklog = job.executed ? 'A job that runs its own code reports no backlog.' : unseen
  return h(
    'div.pair',
    {},
    plot(
      'Throughput',
      { times, lines: [line('sources', 'read/s'), line('sinks', 'into sinks/s')] },
      unseen,
    ),
    plot('Backlog', { times, lines: [line('backlog', 'records waiting')] }, noBacklog),
  )
}

export class JobScreen implements Screen {
  readonly section = 'job'
  readonly #id: string
  /** Null if the cluster has no such job. */
  #job: JobView | null | undefined
  #graph: { readonly key: number; readonly vertices: readonly GraphVertex[] } | undefined
  /** The vertex whose subtasks `#job` lists. */
  #loadedVertex = 0
  #offsets = { lanes: 0, restored: 0 }
  #vertexPanel = new VertexPanel()
  readonly #graphPanel = new GraphPanel(() => {
    this.#vertexPanel = new VertexPanel()
    this.#offsets.lanes = this.#graphPanel.selected
    void live.refresh()
  })

  constructor(id: string) {
    this.#id = id
  }

  title(): string {
    return this.#job ? jobName(this.#job) : 'Job'
  }

  async load(): Promise<ServerInfo> {
    const path = `sim/dashboard/jobs/${this.#id}`
    const query = { vertex: this.#graphPanel.selected, subtasks: this.#vertexPanel.subtasks }
    const { server, view } = await get<Answer<JobView | null>>(path, query)
    if (view && view.graphKey !== this.#graph?.key)
      this.#graph = { key: view.graphKey, vertices: await get(`${path}/graph`) }
    if (view) historyOf(view).add(view, server.now)
    this.#job = view
    this.#loadedVertex = query.vertex
    return server
  }

  view({ now }: ServerInfo): Child {
    const job = this.#job
    if (job === undefined) return undefined
    if (job === null)
      return empty(h('h1', {}, 'No such job'), note('The cluster has no job ', code(this.#id), '.'))
    const all: Vertex[] = (this.#graph?.vertices ?? []).map((vertex, index) => ({
      ...vertex,
      live: job.vertices[index],
    }))
    const graph = this.#graphPanel.view(all, job.graphKey)
    const { selected, isOpen } = this.#graphPanel
    const vertex = isOpen && all[selected]
    const isLoaded = selected === this.#loadedVertex
    return [
      heading(job, now),
      notices(job),
      graph,
      vertex && this.#vertexPanel.view(job, vertex, { all, isLoaded, graph: this.#graphPanel }),
      plots(job),
      this.#timeline(job, all, now),
      restoreCard(job, this.#offsets.restored, this.#turn('restored')),
      h('div.pair', {}, checkpointsCard(job), failuresCard(job)),
    ]
  }

  #turn(list: 'lanes' | 'restored'): (offset: number) => void {
    return (offset) => {
      this.#offsets[list] = offset
      live.redraw()
    }
  }

  #timeline(job: JobView, all: readonly Vertex[], now: number): View {
    const vertices = pageOf(job.vertices.length > 0 ? all : [], this.#offsets.lanes, LANES_A_PAGE)
    const marks = ['checkpoint', 'savepoint', 'restore', 'failure'].map(
      (kind) => [`mark ${kind}`, kind] as const,
    )
    const tools = [legend(...marks), pager('lanes', vertices, this.#turn('lanes'))]
    return card(
      'Timeline',
      tools,
      timeline(job, { now, vertices, checkpoints: historyOf(job).checkpoints }),
    )
  }
}
