import type { Activity, Cell, LiveVertex, SubtaskRow } from '../../api/dashboard.js'
import { aggregateState, type ExecutionState } from '../../core/states.js'
import type {
  AccessExecution,
  AccessExecutionJobVertex,
} from '../../scheduler/access-execution-graph.js'
import type { VertexMetrics } from '../metrics/metric-store.js'
import { tally } from './cluster-view.js'

const IDLE: Activity = { recordsIn: 0, recordsOut: 0, busy: 0, backPressured: 0 }

/** Worst first, so that one failed subtask shows in a cell of a hundred. */
const SEVERITY: readonly ExecutionState[] = [
  'FAILED',
  'CANCELING',
  'CANCELED',
  'RECONCILING',
  'CREATED',
  'SCHEDULED',
  'DEPLOYING',
  'INITIALIZING',
  'RUNNING',
  'FINISHED',
]

/** Flink counts only the records that cross vertices. These include a source's and a sink's. */
function activityOf({ state, subtask }: AccessExecution, metrics?: VertexMetrics): Activity {
  const reading = state === 'RUNNING' ? metrics?.get(subtask)?.reading : undefined
  if (!reading) return IDLE
  const { chain, source, perSecond } = reading
  return {
    recordsIn: chain?.input.perSecond ?? (source?.perSecond || perSecond.readRecords),
    recordsOut: chain?.output.perSecond ?? perSecond.writeRecords,
    busy: perSecond.busyMs / 1000,
    backPressured: perSecond.backPressuredMs / 1000,
  }
}

export function subtaskRow(execution: AccessExecution, metrics?: VertexMetrics): SubtaskRow {
  return {
    index: execution.subtask,
    state: execution.state,
    attempt: execution.attemptNumber,
    taskManager: execution.location?.id,
    ...activityOf(execution, metrics),
  }
}

/** Rates are summed over the subtasks. Shares of time are the highest, as in Flink's web UI. */
export function liveVertex(
  vertex: AccessExecutionJobVertex,
  options: { metrics?: VertexMetrics; backlog?: number; maxCells: number },
): LiveVertex {
  const { parallelism, maxParallelism, stateCounts, subtasks } = vertex
  const perCell = Math.ceil(subtasks.length / options.maxCells)
  const cells: Cell[] = []
  const total = { ...IDLE }
  for (const [index, { current }] of subtasks.entries()) {
    const { recordsIn, recordsOut, busy, backPressured } = activityOf(current, options.metrics)
    total.recordsIn += recordsIn
    total.recordsOut += recordsOut
    total.busy = Math.max(total.busy, busy)
    total.backPressured = Math.max(total.backPressured, backPressured)
    const place = Math.floor(index / perCell)
    const cell = cells[place] ?? { start: index, state: current.state, busy, backPressured }
    const isWorse = SEVERITY.indexOf(current.state) < SEVERITY.indexOf(cell.state)
    cells[place] = {
      start: cell.start,
      state: isWorse ? current.state : cell.state,
      busy: Math.max(cell.busy, busy),
      backPressured: Math.max(cell.backPressured, backPressured),
    }
  }
  return {
    ...total,
    parallelism,
    maxParallelism,
    state: aggregateState(stateCounts, parallelism),
    tasks: tally([stateCounts]),
    backlog: options.backlog,
    cells,
  }
}
