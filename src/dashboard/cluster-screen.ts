import type { Answer, ClusterView, JobRow, ServerInfo, TaskManagerRow } from '../api/dashboard.js'
import { get } from './api.js'
import { addTaskManager, killTaskManager } from './cluster-actions.js'
import { type Child, h, type View } from './dom.js'
import { eventsCard } from './events.js'
import { clipped, counted, dateAndTime, duration, jobName, whole } from './format.js'
import { live, type Screen } from './live.js'
import { submitPlan } from './plan-dialog.js'
import {
  badge,
  button,
  card,
  code,
  empty,
  note,
  pager,
  table,
  tallyText,
  taskBar,
  tiles,
} from './widgets.js'

/** Above this, slots are drawn as shares of one bar. */
const MAX_SLOTS_DRAWN = 32

const jobLink = (job: { id: string; name: string }): View =>
  h('a.name', { href: `#/jobs/${job.id}` }, jobName(job))

type Palette = (jobId: string) => Record<string, string>

/** Steps of the golden angle keep the colours of neighbouring jobs far apart. */
function paletteOf(rows: readonly TaskManagerRow[]): Palette {
  const ids = [...new Set(rows.flatMap(({ holders }) => holders.map(({ id }) => id)))]
  return (jobId) => ({ '--hue': String(270 + 137.5 * ids.indexOf(jobId)) })
}

function jobCells(job: JobRow, now: number): Child[] {
  return [
    [
      jobLink(job),
      h(
        'small.block',
        {},
        job.waitingReason ?? (job.failure ? clipped(job.failure) : code(job.id)),
      ),
    ],
    [badge(job.status), job.forgotten && h('small.block', {}, job.forgotten.reason)],
    [taskBar(job.tasks), h('small.block', { 'aria-hidden': 'true' }, tallyText(job.tasks))],
    h('time', {}, dateAndTime(job.submitted)),
    duration((job.ended ?? now) - job.submitted),
    whole(job.restarts),
  ]
}

function slots({ slots: total, used, holders }: TaskManagerRow, colourOf: Palette): View {
  const named = holders.reduce((sum, holder) => sum + holder.slots, 0)
  const shares = [
    ...holders.map((job) => ({
      count: job.slots,
      class: 'held',
      title: jobName(job),
      style: colourOf(job.id),
    })),
    { count: used - named, class: 'other', title: 'Other jobs', style: {} },
    { count: total - used, class: 'free', title: 'Free', style: {} },
  ].filter(({ count }) => count > 0)
  const boxes = shares.flatMap(({ count, style, ...props }) =>
    total <= MAX_SLOTS_DRAWN
      ? Array.from({ length: count }, () => h('i', { ...props, style }))
      : h('i', { ...props, style: { ...style, 'flex-grow': String(count) } }),
  )
  return h('div.slots', { 'aria-hidden': 'true' }, boxes)
}

export class ClusterScreen implements Screen {
  readonly section = 'cluster'
  #query = { search: '', jobs: 0, taskManagers: 0, events: 0 }
  #cluster: ClusterView | undefined

  title(): string {
    return 'Cluster'
  }

  showAll(): void {
    this.#query = { ...this.#query, search: '', jobs: 0 }
  }

  async load(): Promise<ServerInfo> {
    const { server, view } = await get<Answer<ClusterView>>('sim/dashboard/cluster', this.#query)
    this.#cluster = view
    return server
  }

  view({ now }: ServerInfo): Child {
    if (!this.#cluster) return undefined
    const { slots, freeSlots, jobCounts, taskManagers, events, droppedEvents } = this.#cluster
    const turn = pager('events', events, (offset) => this.#ask({ events: offset }))
    return [
      h('h1.unseen', {}, 'Cluster'),
      tiles(
        ['TaskManagers', whole(taskManagers.total)],
        ['Slots in use', whole(slots - freeSlots), `of ${whole(slots)}`],
        [
          'Running jobs',
          whole(jobCounts.running),
          jobCounts.SUSPENDED ? `and ${whole(jobCounts.SUSPENDED)} suspended` : undefined,
        ],
        ['Finished', whole(jobCounts.FINISHED ?? 0)],
        ['Canceled', whole(jobCounts.CANCELED ?? 0)],
        ['Failed', whole(jobCounts.FAILED ?? 0)],
      ),
      this.#jobs(this.#cluster, now),
      eventsCard({ ...events, pager: turn }, { now, dropped: droppedEvents, withJobs: true }),
      this.#taskManagers(this.#cluster),
    ]
  }

  #ask(change: { search?: string; jobs?: number; taskManagers?: number; events?: number }): void {
    this.#query = { ...this.#query, ...change }
    void live.refresh()
  }

  #jobs({ jobs, jobCounts }: ClusterView, now: number): View {
    const { search } = this.#query
    const input = ({ target }: Event): void =>
      this.#ask({ search: (target as HTMLInputElement).value, jobs: 0 })
    const tools = [
      h('input', {
        type: 'search',
        'aria-label': 'Find jobs',
        placeholder: 'Name, id or status',
        maxlength: 500,
        value: search,
        on: { input },
      }),
      pager('jobs', jobs, (offset) => this.#ask({ jobs: offset })),
    ]
    const rows = jobs.items.map((job) => ({ key: job.id, cells: jobCells(job, now) }))
    const headings = ['Job', 'Status', 'Tasks', 'Submitted (UTC)', '>Duration', '>Restarts']
    const none = search
      ? empty('No job matches.')
      : empty(
          note('No jobs yet.'),
          button('Try the example', () => submitPlan()),
        )
    const hidden = jobCounts.all - jobs.total
    const showAll = button('Show all', () => this.#ask({ search: '', jobs: 0 }), { class: 'link' })
    return card(
      'Jobs',
      tools,
      hidden > 0 && note(`The search hides ${counted(hidden, 'job')}. `, showAll),
      rows.length > 0 ? table('Jobs', headings, rows) : none,
    )
  }

  #taskManagers({ taskManagers }: ClusterView): View {
    const tools = [
      pager('TaskManagers', taskManagers, (offset) => this.#ask({ taskManagers: offset })),
      button('Add a TaskManager', addTaskManager),
    ]
    const palette = paletteOf(taskManagers.items)
    const boxes = taskManagers.items.map((row) => this.#taskManager(row, palette))
    const none = empty('There are none, so no job can run.')
    return card('TaskManagers', tools, boxes.length > 0 ? h('div.machines', {}, boxes) : none)
  }

  #taskManager(row: TaskManagerRow, colourOf: Palette): View {
    const { id, used, silent, holders, otherHolders } = row
    const kill = { class: 'small', 'aria-label': `Kill ${id}`, disabled: silent }
    const holder = (job: (typeof holders)[number]): View =>
      h(
        'li',
        { key: job.id },
        h('i.held.swatch', { style: colourOf(job.id) }),
        jobLink(job),
        h('small', {}, counted(job.slots, 'slot')),
      )
    const listOthers = (): void => {
      this.#ask({ search: id, jobs: 0 })
      document.querySelector<HTMLElement>('input[type=search]')?.focus()
    }
    return h(
      'article.machine',
      { key: id, 'aria-label': id },
      h(
        'header',
        {},
        code(id),
        button('Kill', () => killTaskManager(row), kill),
      ),
      slots(row, colourOf),
      note(
        `${whole(used)} of ${counted(row.slots, 'slot')} in use`,
        silent && '. Killed, and not yet missed.',
      ),
      h('ul', {}, holders.map(holder)),
      otherHolders > 0 &&
        button(`and ${counted(otherHolders, 'other job')}`, listOthers, { class: 'link' }),
    )
  }
}
