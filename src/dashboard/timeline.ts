import type { AttemptSpan, Gap, JobView, Phase, RecordedEvent } from '../api/dashboard.js'
import { type Child, h, keyStep, type View } from './dom.js'
import { symbolOf } from './events.js'
import { clipped, counted, duration, instant } from './format.js'

type Kind = RecordedEvent['kind']

const EVENT_LANES: readonly (readonly [string, readonly Kind[]])[] = [
  ['Failures', ['failure']],
  ['Faults', ['fault']],
  ['Cluster', ['taskmanager-added', 'taskmanager-lost', 'jobmanager-down', 'jobmanager-up']],
  ['Slots and load', ['waiting', 'rescale', 'load-changed']],
  ['Restores', ['restore']],
  ['Snapshots', ['checkpoint', 'checkpoint-failed', 'savepoint', 'savepoint-failed']],
]

/** A mark at an instant, or with `to` a bar. */
interface Item {
  readonly from: number
  readonly to?: number
  readonly label: string
  /** A mark's classes, or a bar's state. */
  readonly look: string
}

function phaseItems(phases: readonly Phase[], end: number): Item[] {
  return phases.flatMap(({ status, waiting, from, to = end }, index): Item[] => {
    const next = phases[index + 1]?.from
    const label = status === 'SUSPENDED' ? 'No JobManager' : status
    const own = waiting
      ? { from, to, look: 'WAITING', label: `Waiting for slots: ${waiting}` }
      : { from, to, look: status, label }
    const unkept = next !== undefined && next > to
    return [
      ...(to > from || next === undefined ? [own] : []),
      ...(unkept
        ? [{ from: to, to: next, look: 'UNKEPT', label: 'Too many changes to keep' }]
        : []),
    ]
  })
}

/** Of many repeats, those between the first and the latest are one bar. */
function eventItems(event: RecordedEvent): Item[] {
  const { time, times, count } = event
  const label = clipped(event.message)
  const marks = [...new Set([time, ...times])].map((from) => ({
    from,
    label,
    look: symbolOf(event),
  }))
  const [latest = time] = times
  if (latest === time) return marks
  const repeats = `${label}, ${counted(count, 'time')} in all`
  return [{ from: time, to: latest, look: 'UNKEPT', label: repeats }, ...marks]
}

/** Without this, a lane would look calm where it was busiest. */
function gapItem({ kind, from, to, count }: Gap): Item {
  return { from, to, look: 'UNKEPT', label: `${counted(count, `${kind} event`)} no longer kept` }
}

/** An attempt ran well until a task of it failed, so only that instant is red. */
function attemptItems(span: AttemptSpan, end: number): Item[] {
  const { attempt, subtasks, from, to = end, running = to, ended, failedAt } = span
  const ends = Object.entries(ended).map(([state, count]) => `${count} ${state.toLowerCase()}`)
  const label = [`attempt ${attempt}`, counted(subtasks, 'subtask'), ...ends].join(' · ')
  const hasRun = span.running !== undefined
  return [
    ...(running > from || !hasRun
      ? [{ from, to: running, look: 'DEPLOYING', label: `attempt ${attempt} starting` }]
      : []),
    ...(hasRun ? [{ from: running, to, look: 'RUNNING', label }] : []),
    ...failedAt.map((time) => ({
      from: time,
      look: symbolOf({ kind: 'failure' }),
      label: `attempt ${attempt} failed`,
    })),
  ]
}

/** Without this, a long restart loop would look as if nothing had run in its middle. */
function unkeptAttempts(spans: readonly AttemptSpan[]): Item[] {
  return spans.flatMap(({ attempt, to: from }, index) => {
    const next = spans[index + 1]
    if (!next || from === undefined || next.from <= from || next.attempt <= attempt + 1) return []
    const label = `attempts ${attempt + 1} to ${next.attempt - 1}, never deployed or no longer kept`
    return { from, to: next.from, look: 'UNKEPT', label }
  })
}

/** Attempts that overlap, as after the restart of one region, go on tracks of their own. */
function tracksOf(attempts: readonly AttemptSpan[]): AttemptSpan[][] {
  const tracks: AttemptSpan[][] = []
  for (const span of attempts) {
    const free = tracks.find((track) => (track.at(-1)?.to ?? Infinity) <= span.from)
    if (free) free.push(span)
    else tracks.push([span])
  }
  return tracks
}

/** Tab reaches each track, and these keys move along it. */
function moveAlong(event: KeyboardEvent): void {
  const step = keyStep(event, { ArrowLeft: -1, ArrowRight: 1 })
  if (step === undefined) return
  const items = [...(event.currentTarget as HTMLElement).children] as HTMLElement[]
  const wanted = items.indexOf(event.target as HTMLElement) + step
  items[Math.max(0, Math.min(items.length - 1, wanted))]?.focus()
}

/** A tooltip is for the mouse alone, so what has the focus is also named below the lanes. */
function caption({ target, currentTarget }: Event): void {
  const text = (target as HTMLElement).getAttribute('aria-label')
  const line = (currentTarget as HTMLElement).querySelector('.caption')
  if (text && line && (target as HTMLElement).matches('[role=img]')) line.textContent = text
}

class Scale {
  readonly start: number
  readonly end: number
  readonly #now: number

  constructor(job: JobView, now: number) {
    this.start = job.submitted
    this.end = job.ended ?? now
    this.#now = now
  }

  lane(name: string, tracks: readonly (readonly Item[])[]): View {
    const track = (items: readonly Item[]): View =>
      h(
        'div.track',
        { role: 'group', 'aria-label': name, on: { keydown: moveAlong } },
        items.toSorted((a, b) => a.from - b.from).map((item, index) => this.#item(item, index)),
      )
    const shown = tracks.length > 0 ? tracks : [[]]
    return h('div.lane', {}, h('span.name', { title: name }, name), h('div', {}, shown.map(track)))
  }

  axis(): View {
    const { start, end } = this
    const times = end - start < 2000 ? [start, end] : [start, (start + end) / 2, end]
    const labels = times.map((time) => h('span', {}, instant(time, this.#now)))
    return h('div.lane', {}, h('span'), h('div.axis', {}, labels))
  }

  #share(time: number): number {
    const { start, end } = this
    return end > start ? Math.max(0, Math.min(100, (100 * (time - start)) / (end - start))) : 0
  }

  #item({ from, to, label, look }: Item, index: number): View {
    const [left, since] = [this.#share(from), instant(from, this.#now)]
    const title =
      to === undefined ? `${since} ${label}` : `${label}: from ${since} for ${duration(to - from)}`
    const props = { role: 'img', 'aria-label': title, title, tabindex: index === 0 ? 0 : -1 }
    if (to === undefined) return h('i', { ...props, class: look, style: { left: `${left}%` } })
    const right = to >= this.end ? 100 : this.#share(to)
    const style = { left: `${left}%`, width: `${right - left}%` }
    return h('span.stretch', { ...props, 'data-state': look, style }, h('span', {}, label))
  }
}

export function timeline(job: JobView, now: number): View {
  const scale = new Scale(job, now)
  const events = EVENT_LANES.map(([name, kinds]): Child => {
    const belongs = ({ kind }: { kind: Kind }): boolean => kinds.includes(kind)
    const items = [
      ...job.events.filter(belongs).flatMap(eventItems),
      ...job.gaps.filter(belongs).map(gapItem),
    ]
    return items.length > 0 && scale.lane(name, [items])
  })
  const attempts = job.lanes.items.map(({ name, attempts }) =>
    scale.lane(
      clipped(name),
      tracksOf(attempts).map((track, index) => [
        ...track.flatMap((span) => attemptItems(span, scale.end)),
        ...(index === 0 ? unkeptAttempts(attempts) : []),
      ]),
    ),
  )
  return h(
    'div.timeline',
    { on: { focusin: caption, mouseover: caption } },
    scale.lane('Job', [phaseItems(job.phases, scale.end)]),
    events,
    attempts,
    scale.axis(),
    h('p.note.caption', {
      'data-hint': 'Point at a mark, or reach it with Tab and the arrow keys.',
    }),
  )
}
