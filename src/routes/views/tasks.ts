import { FLINK_RELEASES, type FlinkVersion } from '../../core/flink-version.js'
import { EXECUTION_STATES, type ExecutionState, isTerminal } from '../../core/states.js'
import type {
  AccessExecution,
  TaskManagerLocation,
} from '../../scheduler/access-execution-graph.js'
import { NO_IO } from '../../taskmanager/task-reading.js'
import type { RouteContext } from '../context.js'
import { ExecutionStateName, fields, named, only, type Static, Type } from '../schema.js'
import { ascending, percentile, sum } from './statistics.js'

export const UNASSIGNED = '(unassigned)'

/** What a view needs besides its subject. */
export interface Viewpoint {
  readonly now: number
  readonly flinkVersion: FlinkVersion
}

export function viewpoint({ clock, flinkVersion }: RouteContext): Viewpoint {
  return { now: clock.now(), flinkVersion }
}

export const StateCountsInfo = named('StateCountsInfo', fields(EXECUTION_STATES, Type.Integer()))

export const IoMetricsInfo = named(
  'IoMetricsInfo',
  Type.Object({
    'read-bytes': Type.Integer(),
    'read-bytes-complete': Type.Boolean(),
    'write-bytes': Type.Integer(),
    'write-bytes-complete': Type.Boolean(),
    'read-records': Type.Integer(),
    'read-records-complete': Type.Boolean(),
    'write-records': Type.Integer(),
    'write-records-complete': Type.Boolean(),
    'accumulated-backpressured-time': Type.Integer(),
    'accumulated-idle-time': Type.Integer(),
    'accumulated-busy-time': Type.Number(),
  }),
)

export function ioMetricsView(tasks: readonly AccessExecution[]): Static<typeof IoMetricsInfo> {
  let [readBytes, writeBytes, readRecords, writeRecords] = [0, 0, 0, 0]
  let [backPressuredMs, idleMs, busyMs] = [0, 0, 0]
  let complete = true
  for (const { state, timestamps, ioMetrics } of tasks) {
    // A live task has no metrics until it has started and they have been fetched.
    complete &&= isTerminal(state) || (timestamps.INITIALIZING > 0 && ioMetrics !== NO_IO)
    readBytes += Math.trunc(ioMetrics.readBytes)
    writeBytes += Math.trunc(ioMetrics.writeBytes)
    readRecords += Math.trunc(ioMetrics.readRecords)
    writeRecords += Math.trunc(ioMetrics.writeRecords)
    backPressuredMs += Math.trunc(ioMetrics.backPressuredMs)
    idleMs += Math.trunc(ioMetrics.idleMs)
    busyMs += Math.trunc(ioMetrics.busyMs)
  }
  return {
    'read-bytes': readBytes,
    'read-bytes-complete': complete,
    'write-bytes': writeBytes,
    'write-bytes-complete': complete,
    'read-records': readRecords,
    'read-records-complete': complete,
    'write-records': writeRecords,
    'write-records-complete': complete,
    'accumulated-backpressured-time': backPressuredMs,
    'accumulated-idle-time': idleMs,
    'accumulated-busy-time': busyMs,
  }
}

/** -1 stands for "not yet". */
export const TIME_SPAN = {
  'start-time': Type.Integer(),
  'end-time': Type.Integer(),
  duration: Type.Integer(),
}

/** From the first deployment until the last task has ended. */
export function timeSpanView(
  tasks: readonly AccessExecution[],
  now: number,
): Record<keyof typeof TIME_SPAN, number> {
  let start = Number.POSITIVE_INFINITY
  let end = 0
  let allEnded = true
  for (const { state, timestamps } of tasks) {
    if (timestamps.DEPLOYING > 0) start = Math.min(start, timestamps.DEPLOYING)
    end = Math.max(end, timestamps[state])
    allEnded &&= isTerminal(state)
  }
  if (!Number.isFinite(start)) return { 'start-time': -1, 'end-time': -1, duration: -1 }
  return {
    'start-time': start,
    'end-time': allEnded ? end : -1,
    duration: (allEnded ? end : now) - start,
  }
}

export const PLACE = { host: only('1.20', Type.String()), endpoint: Type.String() }

export function endpointOf(location: TaskManagerLocation | undefined): string {
  return location ? `${location.host}:${location.dataPort}` : UNASSIGNED
}

export function placeView(
  location: TaskManagerLocation | undefined,
  flinkVersion: FlinkVersion,
): { host?: string; endpoint: string } {
  const endpoint = endpointOf(location)
  return FLINK_RELEASES[flinkVersion].deprecatedFields
    ? { host: location?.host ?? UNASSIGNED, endpoint }
    : { endpoint }
}

const TIMED_STATES = ['CREATED', 'SCHEDULED', 'DEPLOYING', 'INITIALIZING', 'RUNNING'] as const
const IN_ORDER: readonly ExecutionState[] = [
  ...TIMED_STATES,
  ...(['CANCELING', 'FINISHED', 'CANCELED', 'FAILED'] as const),
]

function byName<K extends string, V>(names: readonly K[], value: (name: K) => V): Record<K, V> {
  return Object.fromEntries(names.map((name) => [name, value(name)])) as Record<K, V>
}

function timeIn(state: ExecutionState, { timestamps }: AccessExecution, now: number): number {
  if (timestamps[state] === 0) return -1
  const next = IN_ORDER.slice(IN_ORDER.indexOf(state) + 1).find((later) => timestamps[later] > 0)
  return (next ? timestamps[next] : now) - timestamps[state]
}

export const AttemptInfo = named(
  'AttemptInfo',
  Type.Object({
    subtask: Type.Integer(),
    status: ExecutionStateName,
    attempt: Type.Integer(),
    ...PLACE,
    ...TIME_SPAN,
    metrics: IoMetricsInfo,
    'taskmanager-id': Type.String(),
    'status-duration': fields(TIMED_STATES, Type.Integer()),
    start_time: Type.Integer(),
  }),
)
export type AttemptInfo = Static<typeof AttemptInfo>

export function attemptView(task: AccessExecution, { now, flinkVersion }: Viewpoint): AttemptInfo {
  const span = timeSpanView([task], now)
  return {
    subtask: task.subtask,
    status: task.state,
    attempt: task.attemptNumber,
    ...placeView(task.location, flinkVersion),
    ...span,
    // Unlike a vertex, a single task has an end even if it never started.
    'end-time': isTerminal(task.state) ? task.timestamps[task.state] : -1,
    metrics: ioMetricsView([task]),
    'taskmanager-id': task.location?.id ?? UNASSIGNED,
    'status-duration': byName(TIMED_STATES, (state) => timeIn(state, task, now)),
    start_time: span['start-time'],
  }
}

const AGGREGATED_METRICS = [
  'read-bytes',
  'write-bytes',
  'read-records',
  'write-records',
  'accumulated-backpressured-time',
  'accumulated-idle-time',
  'accumulated-busy-time',
] as const

const Spread = named(
  'Spread',
  fields(['min', 'max', 'avg', 'sum', 'median', 'p25', 'p75', 'p95'], Type.Integer()),
)

export const AggregatedInfo = named(
  'AggregatedInfo',
  Type.Object({
    metrics: fields(AGGREGATED_METRICS, Spread),
    'status-duration': fields(TIMED_STATES, Spread),
  }),
)

function spreadView(values: readonly number[]): Static<typeof Spread> {
  const sorted = ascending(values.length > 0 ? values : [0])
  const at = (percent: number): number => Math.trunc(percentile(sorted, percent))
  const total = sum(values)
  return {
    min: at(0),
    max: at(100),
    avg: Math.trunc(total / sorted.length),
    sum: total,
    median: at(50),
    p25: at(25),
    p75: at(75),
    p95: at(95),
  }
}

export function aggregatedView(attempts: readonly AttemptInfo[]): Static<typeof AggregatedInfo> {
  return {
    metrics: byName(AGGREGATED_METRICS, (name) =>
      spreadView(attempts.map(({ metrics }) => metrics[name])),
    ),
    'status-duration': byName(TIMED_STATES, (state) =>
      spreadView(attempts.map((attempt) => attempt['status-duration'][state])),
    ),
  }
}
