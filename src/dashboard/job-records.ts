import { type JobView, pageOf } from '../api/dashboard.js'
import { type Child, h, type View } from './dom.js'
import { bytes, clipped, timeOfDay } from './format.js'
import { restoreFrom } from './job-actions.js'
import { badge, button, card, code, empty, note, pager, table } from './widgets.js'

const OPERATORS_A_PAGE = 20
const OUTCOME_ORDER = ['dropped', 'restored', 'new']

export function checkpointsCard(job: JobView): View {
  const rows = job.checkpoints.map(
    ({ id, savepoint, status, triggered, bytes: size, path, failure }) => {
      const name = `${savepoint ? 'Savepoint' : 'Checkpoint'} ${id}`
      const restore = { class: 'small', 'aria-label': `Restore from ${name.toLowerCase()}` }
      return {
        key: id,
        cells: [
          [name, h('small.block', {}, path ? code(path) : failure)],
          badge(status),
          h('time', {}, timeOfDay(triggered)),
          bytes(size),
          path && !job.executed && button('Restore', () => restoreFrom(job, path), restore),
        ],
      }
    },
  )
  const headings = ['Snapshot', 'Status', 'Triggered', '>Size', '>Action']
  return card(
    'Checkpoints',
    undefined,
    rows.length > 0 ? table('Checkpoints', headings, rows) : empty('None.'),
  )
}

export function failuresCard({ failures }: JobView): View {
  const entries = failures.map(({ time, task, cause, trace }, index) =>
    h(
      'details.failure',
      { key: `${time} ${failures.length - index}` },
      h(
        'summary',
        {},
        clipped(cause, 500),
        h('small.block', {}, `${timeOfDay(time)} · ${clipped(task ?? 'the whole job')}`),
      ),
      h('pre', {}, trace),
    ),
  )
  return card('Failures', undefined, entries.length > 0 ? entries : empty('None.'))
}

/** Dropped state comes first, as it is what someone must not miss. */
export function restoreCard(
  { restoredFrom }: JobView,
  offset: number,
  go: (offset: number) => void,
): Child {
  if (!restoredFrom) return undefined
  const { checkpointId, externalPath, operators } = restoredFrom
  const sorted = operators.toSorted(
    (a, b) => OUTCOME_ORDER.indexOf(a.outcome) - OUTCOME_ORDER.indexOf(b.outcome),
  )
  const page = pageOf(sorted, offset, OPERATORS_A_PAGE)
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
  return card(
    'Restored from',
    pager('restored operators', page, go),
    externalPath.startsWith('<')
      ? note(`Checkpoint ${checkpointId}, which had no directory`)
      : note(`Snapshot ${checkpointId} at `, code(externalPath)),
    table('Restored operators', ['Operator', 'Uid', 'Outcome', '>State', 'Operator id'], rows),
  )
}
