import { type JobView, lastTime, newestFirst, type RecordedEvent } from '../api/dashboard.js'
import { type Child, h, type View } from './dom.js'
import { clipped, counted, instant, jobName, whole } from './format.js'
import { card, empty, note, type Paging } from './widgets.js'

const EVENTS_A_PAGE = 12
const FAILURES_A_PAGE = 8
const INCIDENTS: readonly RecordedEvent['kind'][] = [
  'failure',
  'jobmanager-down',
  'checkpoint-failed',
  'savepoint-failed',
]

/** Such as "00:01:00", or "00:01:00, 40 times until 00:04:20". */
export function whenText(event: RecordedEvent, now: number): string {
  const [{ time, count }, last] = [event, lastTime(event)]
  const until = last > time ? ` until ${instant(last, now)}` : ''
  return instant(time, now) + (count > 1 ? `, ${whole(count)} times${until}` : '')
}

/** Repeats of one cause may have hit other tasks. */
const whereText = ({ task, count }: RecordedEvent): string =>
  ` · ${count > 1 ? 'first in ' : ''}${clipped(task ?? 'the whole job')}`

export const symbolOf = ({ kind }: Pick<RecordedEvent, 'kind'>): string => `mark ${kind}`

function eventItem(event: RecordedEvent, now: number, withJob: boolean): View {
  const { sequence, message, job, task } = event
  const link = withJob && job && h('a', { href: `#/jobs/${job.id}` }, jobName(job))
  return h(
    'li',
    { key: sequence },
    h('i', { class: symbolOf(event) }),
    h(
      'div',
      {},
      clipped(message, 500),
      h('small.block', {}, whenText(event, now), link && [' · ', link], task && whereText(event)),
    ),
  )
}

/** `page` is newest first. */
export function eventsCard(
  page: { items: readonly RecordedEvent[]; pager: Child },
  view: { now: number; dropped: number; withJobs: boolean },
): View {
  const items = page.items.map((event) => eventItem(event, view.now, view.withJobs))
  return card(
    'Events',
    page.pager,
    items.length > 0 ? h('ul.events', {}, items) : empty('Nothing has happened yet.'),
    view.dropped > 0 &&
      note(
        `The first and latest of each kind are kept, and ${counted(view.dropped, 'other')} not.`,
      ),
  )
}

export function jobEventsCard(job: JobView, now: number, paging: Paging): View {
  const page = paging.of('events', newestFirst(job.events), EVENTS_A_PAGE)
  return eventsCard(page, { now, dropped: job.droppedEvents, withJobs: false })
}

/** Oldest first, since the first cause is the one to look for. */
export function failuresCard({ events }: JobView, now: number, paging: Paging): View {
  const incidents = events.filter(({ kind }) => INCIDENTS.includes(kind))
  const page = paging.of('failures', incidents, FAILURES_A_PAGE)
  const entries = page.items.map((event): Child => {
    const { sequence: key, kind, message, trace } = event
    const where = kind === 'failure' && whereText(event)
    const text = [clipped(message, 500), h('small.block', {}, whenText(event, now), where)]
    return trace
      ? h('details.failure', { key }, h('summary', {}, text), h('pre', {}, trace))
      : h('p.failure', { key }, text)
  })
  return card('Failures', page.pager, entries.length > 0 ? entries : empty('None.'))
}
