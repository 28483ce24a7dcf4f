import type { AttemptSpan, CheckpointRow, GraphVertex, JobView, Page } from '../api/dashboard.js'
import { type Child, h, type View } from './dom.js'
import { clipped, counted, dateAndTime, duration, timeOfDay } from './format.js'

const DAY_MS = 86_400_000

interface Scale {
  readonly start: number
  readonly end: number
}

const offset = ({ start, end }: Scale, time: number): number =>
  end > start ? Math.max(0, Math.min(100, (100 * (time - start)) / (end - start))) : 0

function stretch(
  scale: Scale,
  span: { from: number; to?: number; state: string; label: string },
): View {
  const { from, to, state, label } = span
  const left = offset(scale, from)
  const right = to === undefined ? 100 : offset(scale, to)
  const title = `${label}: from ${timeOfDay(from)} for ${duration((to ?? scale.end) - from)}`
  const style = { left: `${left}%`, width: `${right - left}%` }
  return h(
    'span.stretch',
    { 'data-state': state, role: 'img', 'aria-label': title, title, style },
    h('span', {}, label),
  )
}

function mark(scale: Scale, time: number, kind: string, text: string): View {
  const title = `${timeOfDay(time)} ${text}`
  const style = { left: `${offset(scale, time)}%` }
  return h('i.mark', { class: kind, role: 'img', 'aria-label': title, title, style })
}

function timeAxis(start: number, end: number): View {
  const text = end - start >= DAY_MS ? dateAndTime : timeOfDay
  const times = end - start < 2000 ? [start, end] : [start, (start + end) / 2, end]
  return h(
    'div.axis',
    {},
    times.map((time) => h('span', {}, text(time))),
  )
}

function lane(name: string, ...tracks: Child[]): View {
  return h(
    'div.lane',
    {},
    h('span.name', { title: name }, name),
    h(
      'div',
      {},
      tracks.map((track) => h('div.track', {}, track)),
    ),
  )
}

/** Attempts that overlap, as after the restart of one region, go on tracks of their own. */
function tracksOf(attempts: readonly AttemptSpan[]): AttemptSpan[][] {
  const tracks: AttemptSpan[][] = []
  for (const span of attempts) {
    const free = tracks.find((track) => (track.at(-1)?.ended ?? Infinity) <= span.created)
    if (free) free.push(span)
    else tracks.push([span])
  }
  return tracks
}

function attemptStretches(scale: Scale, span: AttemptSpan): Child {
  const { attempt, state, subtasks, created, running, ended } = span
  const label = `attempt ${attempt} · ${counted(subtasks, 'subtask')} ${state.toLowerCase()}`
  const waited = running !== undefined && running > created
  return [
    waited &&
      stretch(scale, {
        from: created,
        to: running,
        state: 'CREATED',
        label: `attempt ${attempt} starting`,
      }),
    stretch(scale, { from: running ?? created, to: ended, state, label }),
  ]
}

function checkpointMark(scale: Scale, row: CheckpointRow): View {
  const kind = row.savepoint ? 'savepoint' : 'checkpoint'
  const text = `${kind} ${row.id} ${row.status.toLowerCase().replace('_', ' ')}`
  return mark(scale, row.triggered, `${kind} ${row.status.toLowerCase()}`, text)
}

export function timeline(
  job: JobView,
  {
    now,
    vertices,
    checkpoints,
  }: { now: number; vertices: Page<GraphVertex>; checkpoints: readonly CheckpointRow[] },
): View {
  const { statusHistory, failures, latestRestore } = job
  const scale = { start: statusHistory[0]?.timestamp ?? job.submitted, end: job.ended ?? now }
  const shown = (time: number): boolean => time >= scale.start
  const statuses = statusHistory.map(({ status, timestamp }, index) =>
    stretch(scale, {
      from: timestamp,
      to: statusHistory[index + 1]?.timestamp,
      state: status,
      label: status,
    }),
  )
  const attempts = vertices.items.map(({ name }, index) => {
    const spans = job.vertices[vertices.offset + index]?.attempts ?? []
    const tracks = tracksOf(spans.filter(({ ended }) => shown(ended ?? scale.end)))
    return lane(
      clipped(name),
      ...tracks.map((track) => track.map((span) => attemptStretches(scale, span))),
    )
  })
  const taken = checkpoints.filter(({ triggered }) => shown(triggered))
  const failed = failures.filter(({ time }) => shown(time))
  return h(
    'div.timeline',
    {},
    lane('Job', statuses),
    lane('Checkpoints', [
      taken.map((row) => checkpointMark(scale, row)),
      latestRestore &&
        mark(scale, latestRestore.time, 'restore', `restored from ${latestRestore.id}`),
    ]),
    lane(
      'Failures',
      failed.map(({ time, cause }) => mark(scale, time, 'failure', clipped(cause))),
    ),
    attempts,
    h('div.lane', {}, h('span'), timeAxis(scale.start, scale.end)),
  )
}
