import type { ExecutionState, JobStatus } from '../core/states.js'

// What the record holds, as it is served. Times are those of the cluster's clock.

export const EVENT_KINDS = [
  'job-submitted',
  'job-ended',
  'job-expired',
  'job-lost',
  'waiting',
  'failure',
  'restore',
  'rescale',
  'load-changed',
  'checkpoint',
  'checkpoint-failed',
  'savepoint',
  'savepoint-failed',
  'savepoint-disposed',
  'fault',
  'taskmanager-added',
  'taskmanager-lost',
  'jobmanager-down',
  'jobmanager-up',
] as const

export type EventKind = (typeof EVENT_KINDS)[number]

export interface EventFacts {
  readonly kind: EventKind
  readonly message: string
  /** Absent if it is the whole cluster's. */
  readonly job?: { readonly id: string; readonly name: string }
  /** Of a failure, from its first time: the task, unless the whole job failed, and the trace. */
  readonly task?: string
  readonly trace?: string
  /** Of a savepoint. */
  readonly snapshot?: { readonly id: number; readonly path: string; readonly bytes: number }
}

/** Something that happened, with all its repeats. */
export interface RecordedEvent extends EventFacts {
  /** Orders events, also within one instant. */
  readonly sequence: number
  /** When it first happened. */
  readonly time: number
  readonly count: number
  /** The latest instants at which it happened, oldest first. */
  readonly times: readonly number[]
}

export interface EventList {
  /** Oldest first. */
  readonly events: readonly RecordedEvent[]
  /** How many are no longer kept. The first of each kind always are. */
  readonly dropped: number
}

/** A span of time in one status. SUSPENDED is the time without a JobManager. */
export interface Phase {
  readonly status: JobStatus
  /** Such as "needs 20 slots, has 8". */
  readonly waiting?: string
  readonly from: number
  readonly to?: number
}

/** The subtasks of a vertex that were deployed under one attempt number. */
export interface AttemptSpan {
  readonly attempt: number
  readonly subtasks: number
  readonly from: number
  /** When the first of them ran, and when the last had stopped. */
  readonly running?: number
  readonly to?: number
  /** How many have stopped, by their last state. */
  readonly ended: Readonly<Partial<Record<ExecutionState | 'SUSPENDED', number>>>
  /** The first instants at which one of them failed. */
  readonly failedAt: readonly number[]
}

/** The JobManager no longer knows the job: it had ended long ago, or a restart did not keep it. */
export interface Forgotten {
  readonly time: number
  readonly reason: 'expired' | 'lost'
}

/** Its events include the cluster's own from the time in which it ran. */
export interface JobHistoryView extends EventList {
  readonly jobId: string
  readonly name: string
  readonly status: JobStatus
  /** Under all JobManagers. As in Flink, a rescale counts. */
  readonly restarts: number
  readonly forgotten?: Forgotten
  readonly phases: readonly Phase[]
  /** By vertex id. */
  readonly attempts: Readonly<Record<string, readonly AttemptSpan[]>>
}

/** A span of time in which a job's rates held. */
export interface FlowStretch {
  readonly from: number
  readonly to: number
  /** Records a second, over all sources and over all sinks. */
  readonly read: number
  readonly written: number
  /** What waited at its start and at its end, in between on a straight line. Simulated jobs only. */
  readonly backlog?: readonly [number, number]
  /** It stands for several, and its rates are their means. */
  readonly merged?: true
}
