import type { Written } from '../core/schema.js'
import type { ExecutionState, JobStatus } from '../core/states.js'
import type { RestoredFrom } from './readings.js'
import type { AttemptSpan, FlowStretch, Forgotten, Phase, RecordedEvent } from './record.js'

// What the dashboard is sent. Both ends are built together, so none of it is a public interface.

export type { JournalEntry } from './journal.js'
export type { AttemptSpan, ExecutionState, FlowStretch, JobStatus, Phase, RecordedEvent }
export type Tally = Partial<Record<ExecutionState, number>>

export interface Page<T> {
  readonly items: readonly T[]
  readonly offset: number
  readonly size: number
  readonly total: number
}

export interface ServerInfo {
  readonly now: number
  readonly clock: 'real' | 'manual'
  readonly flinkVersion: string
  readonly hasFlinkUi: boolean
  readonly savepointDirectory?: string
  /** Set while there is no JobManager. */
  readonly outage?: { readonly since: number; readonly until: number }
}

export interface JobRow {
  readonly id: string
  readonly name: string
  readonly status: JobStatus
  readonly submitted: number
  readonly ended?: number
  readonly tasks: Tally
  readonly restarts: number
  readonly waitingReason?: string
  readonly failure?: string
  readonly forgotten?: Forgotten
}

export interface TaskManagerRow {
  readonly id: string
  readonly slots: number
  readonly used: number
  /** Killed, and the JobManager has not noticed yet. */
  readonly silent: boolean
  /** The jobs with the most slots here, and how many others have some. */
  readonly holders: readonly {
    readonly id: string
    readonly name: string
    readonly slots: number
  }[]
  readonly otherHolders: number
}

export interface ClusterView {
  readonly slots: number
  readonly freeSlots: number
  /** Of all jobs on record, whatever the search. */
  readonly jobCounts: Readonly<Partial<Record<JobStatus, number>>> & {
    readonly all: number
    readonly running: number
  }
  /** Newest first. */
  readonly events: Page<RecordedEvent>
  readonly droppedEvents: number
  readonly jobs: Page<JobRow>
  readonly taskManagers: Page<TaskManagerRow>
}

export interface GraphOperator {
  readonly nodeId: number
  readonly id: string
  readonly name: string
  readonly uid?: string
  readonly stateful: boolean
  /** The nodes of the same chain that feed it. */
  readonly chainedTo: readonly number[]
}

export interface GraphInput {
  /** An index into the vertices. */
  readonly producer: number
  readonly fromNode?: number
  readonly strategy: string
  readonly pointwise: boolean
  readonly blocking: boolean
  /** Completes "not chained because ...". */
  readonly reason: string
}

export interface GraphVertex {
  readonly id: string
  readonly name: string
  /** As submitted: -1 where the scheduler decides. */
  readonly parallelism: number
  readonly headNode?: number
  readonly operators: readonly GraphOperator[]
  readonly inputs: readonly GraphInput[]
}

/** Records a second, and the shares of time, from 0 to 1. */
export interface Activity {
  readonly recordsIn: number
  readonly recordsOut: number
  readonly busy: number
  readonly backPressured: number
}

/** The subtasks from `start` up to the next cell's, by the worst of them. */
export interface Cell {
  readonly start: number
  readonly state: ExecutionState
  readonly busy: number
  readonly backPressured: number
}

export interface LiveVertex extends Activity {
  readonly parallelism: number
  readonly maxParallelism: number
  readonly state: ExecutionState
  readonly tasks: Tally
  readonly backlog?: number
  readonly cells: readonly Cell[]
}

export interface SubtaskRow extends Activity {
  readonly index: number
  readonly state: ExecutionState
  readonly attempt: number
  readonly taskManager?: string
}

export interface CheckpointRow {
  readonly id: number
  readonly savepoint: boolean
  readonly status: 'IN_PROGRESS' | 'COMPLETED' | 'FAILED'
  readonly triggered: number
  readonly bytes: number
  /** Only while it can be restored from. */
  readonly path?: string
  readonly failure?: string
}

/** A vertex's load at this instant, in records a second. */
export interface VertexRates {
  readonly id: string
  readonly name: string
  readonly capacity: number
  /** Only of a source. */
  readonly rate?: number
  /** Whether the rate follows steps or a daily curve. */
  readonly varies: boolean
}

export interface JobView extends JobRow {
  readonly outages: number
  readonly type: string
  readonly executed: boolean
  readonly graphOrigin?: string
  readonly savepointDirectory?: string
  /** The same for the same graph, so that the graph is fetched once. */
  readonly graphKey: string
  /** Records a second. The backlog is known only of a simulated job that has tasks. */
  readonly flow: { readonly sources: number; readonly sinks: number; readonly backlog?: number }
  /** In the order of the graph's. Empty while no JobManager has the job's tasks. */
  readonly vertices: readonly LiveVertex[]
  /** Of the vertex that was asked for. */
  readonly subtasks: Page<SubtaskRow>
  /** Flink's latest few, newest first. */
  readonly checkpoints: readonly CheckpointRow[]
  readonly completedCheckpoints: number
  readonly restoredFrom?: Written<typeof RestoredFrom>
  readonly phases: readonly Phase[]
  /** Of the vertices that were asked for. */
  readonly lanes: Page<{ readonly name: string; readonly attempts: readonly AttemptSpan[] }>
  /** Oldest first. */
  readonly events: readonly RecordedEvent[]
  readonly droppedEvents: number
  readonly gaps: readonly Gap[]
  readonly series: readonly FlowStretch[]
}

/** Where events of one kind are no longer kept. */
export interface Gap {
  readonly kind: RecordedEvent['kind']
  readonly from: number
  readonly to: number
  readonly count: number
}

export interface Answer<T> {
  readonly server: ServerInfo
  readonly view: T
}

export const lastTime = ({ time, times }: RecordedEvent): number => times.at(-1) ?? time

/** By their last times, so that what has just happened again does not lie where it first did. */
export function newestFirst(events: readonly RecordedEvent[]): RecordedEvent[] {
  return events.toSorted((a, b) => lastTime(b) - lastTime(a) || b.sequence - a.sequence)
}

/** The page that holds `offset`. One past the end gives the last page, since lists shrink while they are watched. */
export function pageOf<T>(items: readonly T[], offset: number, size: number): Page<T> {
  const last = Math.max(0, Math.ceil(items.length / size) - 1) * size
  const start = Math.min(offset - (offset % size), last)
  return { items: items.slice(start, start + size), offset: start, size, total: items.length }
}
