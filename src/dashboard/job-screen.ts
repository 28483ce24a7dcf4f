import type { Answer, GraphVertex, JobView, ServerInfo } from '../api/dashboard.js'
import { get } from './api.js'
import { attempt } from './dialog.js'
import { type Child, h, type View } from './dom.js'
import { failuresCard, jobEventsCard } from './events.js'
import { clipped, counted, duration, instant, jobName } from './format.js'
import type { Vertex } from './graph-nodes.js'
import { GraphPanel } from './graph-panel.js'
import { cancelJob, changeLoad, failTask, takeSavepoint } from './job-actions.js'
import { plots } from './job-plots.js'
import { checkpointsCard, restoreCard, savepointsCard } from './job-records.js'
import { live, type Screen } from './live.js'
import { timeline } from './timeline.js'
import { VertexPanel } from './vertex-panel.js'
import { badge, button, card, code, empty, note, notice, Paging, pager } from './widgets.js'

function heading(job: JobView, now: number): View {
  const notRunning = { disabled: job.status !== 'RUNNING' }
  const noSnapshots = { disabled: job.status !== 'RUNNING' || job.type === 'BATCH' }
  const facts = [
    `${job.executed ? 'Executed' : 'Simulated'} ${job.type.toLowerCase()} job`,
    duration((job.ended ?? now) - job.submitted),
    counted(job.restarts, 'restart'),
    ...(job.outages > 0 ? [counted(job.outages, 'JobManager outage')] : []),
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
      !job.executed &&
        button('Load', () => attempt(() => changeLoad(job)), { disabled: job.ended !== undefined }),
      button('Fail a task', () => failTask(job), notRunning),
      button('Cancel', () => cancelJob(job), {
        disabled: job.ended !== undefined || job.status === 'SUSPENDED',
      }),
    ),
  )
}

const FORGOTTEN = {
  expired: ['Expired', 'the JobManager forgets a job some time after its end'],
  lost: ['Lost', 'the JobManager restarted, and the new one does not know this job'],
} as const

function notices({ waitingReason, failure, restoredFrom, forgotten }: JobView, now: number): Child {
  const dropped = restoredFrom?.operators.filter(({ outcome }) => outcome === 'dropped').length ?? 0
  return [
    forgotten &&
      notice(
        h('b', {}, `${FORGOTTEN[forgotten.reason][0]} at ${instant(forgotten.time, now)}: `),
        `${FORGOTTEN[forgotten.reason][1]}. Flink's API answers 404, and this is the simulator's record.`,
      ),
    waitingReason && notice(h('b', {}, 'Waiting: '), waitingReason),
    failure &&
      h('p.notice.error', { role: 'note' }, h('b', {}, 'Failed: '), clipped(failure, 2000)),
    dropped > 0 && notice(`The restore dropped the state of ${counted(dropped, 'operator')}.`),
  ]
}

export class JobScreen implements Screen {
  readonly section = 'job'
  readonly #id: string
  /** Null if the cluster has no such job. */
  #job: JobView | null | undefined
  #graph: { readonly key: string; readonly vertices: readonly GraphVertex[] } | undefined
  /** The vertex whose subtasks `#job` lists. */
  #loadedVertex = 0
  /** The first lane to ask the server for. */
  #lanes = 0
  readonly #failures = new Paging()
  readonly #events = new Paging()
  readonly #restored = new Paging()
  readonly #savepoints = new Paging()
  #vertexPanel = new VertexPanel()
  readonly #graphPanel = new GraphPanel(() => {
    this.#vertexPanel = new VertexPanel()
    this.#showLanes(this.#graphPanel.selected)
  })

  constructor(id: string) {
    this.#id = id
  }

  title(): string {
    return this.#job ? jobName(this.#job) : 'Job'
  }

  async load(): Promise<ServerInfo> {
    const path = `sim/dashboard/jobs/${this.#id}`
    const query = {
      vertex: this.#graphPanel.selected,
      subtasks: this.#vertexPanel.subtasks,
      lanes: this.#lanes,
    }
    const { server, view } = await get<Answer<JobView | null>>(path, query)
    if (view && view.graphKey !== this.#graph?.key)
      this.#graph = { key: view.graphKey, vertices: await get(`${path}/graph`) }
    this.#job = view
    this.#loadedVertex = query.vertex
    return server
  }

  view({ now }: ServerInfo): Child {
    const job = this.#job
    if (job === undefined) return undefined
    if (job === null)
      return empty(
        h('h1', {}, 'No such job'),
        note('The cluster has no record of a job ', code(this.#id), '.'),
      )
    const all: Vertex[] = (this.#graph?.vertices ?? []).map((vertex, index) => ({
      ...vertex,
      live: job.vertices[index],
    }))
    const graph = this.#graphPanel.view(all, job.graphKey)
    const { selected, isOpen } = this.#graphPanel
    const vertex = isOpen && all[selected]
    const isLoaded = selected === this.#loadedVertex
    const lanes = pager('lanes', job.lanes, (offset) => this.#showLanes(offset))
    return [
      heading(job, now),
      notices(job, now),
      graph,
      vertex && this.#vertexPanel.view(job, vertex, { all, isLoaded, graph: this.#graphPanel }),
      plots(job, now),
      card('Timeline', lanes, timeline(job, now)),
      h(
        'div.pair',
        {},
        failuresCard(job, now, this.#failures),
        jobEventsCard(job, now, this.#events),
      ),
      restoreCard(job, this.#restored),
      h('div.pair', {}, checkpointsCard(job, now), savepointsCard(job, now, this.#savepoints)),
    ]
  }

  #showLanes(offset: number): void {
    this.#lanes = offset
    void live.refresh()
  }
}
