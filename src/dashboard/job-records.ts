import { type CheckpointRow, type JobView, lastTime } from '../api/dashboard.js'
import { type Child, h, type View } from './dom.js'
import { whenText } from './events.js'
import { bytes, clipped, instant } from './format.js'
import { restoreFrom } from './job-actions.js'
import { badge, button, card, code, empty, note, type Paging, table } from './widgets.js'

const OPERATORS_A_PAGE = 20
const SAVEPOINTS_A_PAGE = 20
const OUTCOME_ORDER = ['dropped', 'restored', 'new']

function snapshotTable(label: string, rows: Parameters<typeof table>[2]): View {
  const headings = ['Snapshot', 'Status', 'Time', '>Size', '>Action']
  return h('div.snapshots', {}, table(label, headings, rows))
}

function snapshotCells(
  job: JobView,
  row: Omit<CheckpointRow, 'status'> & { status: string },
  now: number,
): Child[] {
  const { id, savepoint, status, triggered, path, failure } = row
  const name = `${savepoint ? 'Savepoint' : 'Checkpoint'} ${id}`
  const props = { class: 'small', 'aria-label': `Restore from ${name.toLowerCase()}` }
  const canRestore = path && status === 'COMPLETED' && !job.executed
  return [
    [name, h('small.block', {}, path ? code(path) : failure)],
    badge(status),
    h('time', {}, instant(triggered, now)),
    bytes(row.bytes),
    canRestore && button('Restore', () => restoreFrom(job, { id, path }), props),
  ]
}

export function checkpointsCard(job: JobView, now: number): View {
  const rows = job.checkpoints
    .filter(({ savepoint }) => !savepoint)
    .map((row) => ({ key: row.id, cells: snapshotCells(job, row, now) }))
  const none = empty(job.completedCheckpoints > 0 ? 'None of late.' : 'None.')
  return card('Checkpoints', undefined, rows.length > 0 ? snapshotTable('Checkpoints', rows) : none)
}

/** From the record, since Flink lists only its latest few snapshots. */
export function savepointsCard(job: JobView, now: number, paging: Paging): View {
  const disposed = new Set(
    job.events.filter(({ kind }) => kind === 'savepoint-disposed').map((e) => e.snapshot?.path),
  )
  const written = job.events.toReversed().flatMap(({ kind, snapshot, time }) => {
    if (kind !== 'savepoint' || !snapshot) return []
    const status = disposed.has(snapshot.path) ? 'DISPOSED' : 'COMPLETED'
    return { ...snapshot, savepoint: true, status, triggered: time }
  })
  const pending = job.checkpoints.filter((row) => row.savepoint && row.status === 'IN_PROGRESS')
  const taken = [...pending, ...written].map((row) => ({
    key: row.path ?? row.id,
    time: row.triggered,
    cells: snapshotCells(job, row, now),
  }))
  const failed = job.events
    .filter(({ kind }) => kind === 'savepoint-failed')
    .map((event) => ({
      key: `failure ${event.sequence}`,
      time: lastTime(event),
      cells: [clipped(event.message), badge('FAILED'), whenText(event, now), '', ''],
    }))
  const all = [...taken, ...failed].sort((a, b) => b.time - a.time)
  const { items, pager } = paging.of('savepoints', all, SAVEPOINTS_A_PAGE)
  const body = items.length > 0 ? snapshotTable('Savepoints', items) : empty('None.')
  return card('Savepoints', pager, body)
}

/** Dropped state comes first, as it is what someone must not miss. */
export function restoreCard({ restoredFrom, events }: JobView, paging: Paging): Child {
  if (!restoredFrom) return undefined
  const { checkpointId, externalPath, operators } = restoredFrom
  const sorted = operators.toSorted(
    (a, b) => OUTCOME_ORDER.indexOf(a.outcome) - OUTCOME_ORDER.indexOf(b.outcome),
  )
  const page = paging.of('restored operators', sorted, OPERATORS_A_PAGE)
  const rows = page.items.map(({ operatorId, name, uid, outcome, stateSize }) => ({
    key: operatorId,
    cells: [
      clipped(name ?? '–'),
      clipped(uid ?? '–'),
      badge(outcome),
      bytes(stateSize),
      code(operatorId),
    ],
  }))
  const restores = events.filter(({ kind }) => kind === 'restore')
  return card(
    'Restored from',
    page.pager,
    externalPath.startsWith('<')
      ? note(`Checkpoint ${checkpointId}, which had no directory`)
      : note(`Snapshot ${checkpointId} at `, code(externalPath)),
    restores.length > 1 && note('The timeline has its other restores.'),
    table('Restored operators', ['Operator', 'Uid', 'Outcome', '>State', 'Operator id'], rows),
  )
}
