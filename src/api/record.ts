import { Id, mapOf, named, oneOf, Type, type Written } from '../core/schema.js'
import { type ExecutionState, JOB_STATUSES } from '../core/states.js'

// What the record holds, as it is served. Times are those of the cluster's clock.

const EVENT_KINDS = [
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

const Time = Type.Integer({ description: "On the cluster's clock." })
const End = Type.Optional(Type.Integer({ description: 'Absent while it lasts.' }))

const RecordedEvent = named(
  'RecordedEvent',
  Type.Object({
    sequence: Type.Integer({ description: 'Orders events, also within one instant.' }),
    kind: oneOf(EVENT_KINDS),
    message: Type.String(),
    time: Type.Integer({ description: 'When it first happened.' }),
    count: Type.Integer({ description: 'How often it happened.' }),
    times: Type.Array(Time, { description: 'The latest instants at which it happened.' }),
    /** Absent if it is the whole cluster's. */
    job: Type.Optional(Type.Object({ id: Id, name: Type.String() })),
    /** Of a failure, from its first time: the task, unless the whole job failed, and the trace. */
    task: Type.Optional(Type.String({ description: 'The first that failed of this cause.' })),
    trace: Type.Optional(Type.String()),
    /** Of a savepoint. */
    snapshot: Type.Optional(
      Type.Object({ id: Type.Integer(), path: Type.String(), bytes: Type.Integer() }),
    ),
  }),
)
/** Something that happened, with all its repeats. */
export type RecordedEvent = Written<typeof RecordedEvent>
export type EventFacts = Omit<RecordedEvent, 'sequence' | 'time' | 'count' | 'times'>

export const EventList = Type.Object({
  events: Type.Array(RecordedEvent),
  dropped: Type.Integer({ description: 'How many are no longer kept.' }),
})
/** Oldest first. The first of each kind are always kept. */
export type EventList = Written<typeof EventList>

const Phase = Type.Object({
  status: oneOf(JOB_STATUSES),
  /** Such as "needs 20 slots, has 8". */
  waiting: Type.Optional(Type.String()),
  from: Time,
  to: End,
})
/** A span of time in one status. SUSPENDED is the time without a JobManager. */
export type Phase = Written<typeof Phase>

const AttemptSpan = Type.Object({
  attempt: Type.Integer(),
  subtasks: Type.Integer(),
  from: Time,
  /** When the first of them ran, and when the last had stopped. */
  running: Type.Optional(Time),
  to: End,
  ended: Type.Unsafe<Partial<Record<ExecutionState | 'SUSPENDED', number>>>(
    mapOf(Type.Integer({ description: 'How many subtasks stopped in this state.' })),
  ),
  /** The first instants at which one of them failed. */
  failedAt: Type.Array(Time),
})
/** The subtasks of a vertex that were deployed under one attempt number. */
export type AttemptSpan = Written<typeof AttemptSpan>

const Forgotten = Type.Object({ time: Time, reason: oneOf(['expired', 'lost']) })
/** The JobManager no longer knows the job: it had ended long ago, or a restart did not keep it. */
export type Forgotten = Written<typeof Forgotten>

export const JobHistoryView = Type.Object({
  jobId: Id,
  name: Type.String(),
  status: oneOf(JOB_STATUSES),
  /** As in Flink, a rescale counts. */
  restarts: Type.Integer({ description: 'Under all JobManagers.' }),
  forgotten: Type.Optional(Forgotten),
  phases: Type.Array(Phase),
  attempts: mapOf(Type.Array(AttemptSpan, { description: 'By vertex id.' })),
  ...EventList.properties,
})
/** Its events include the cluster's own from the time in which it ran. */
export type JobHistoryView = Written<typeof JobHistoryView>

const Backlog = Type.Array(Type.Integer(), { description: 'At its start and its end.' })

export const FlowStretch = Type.Object({
  from: Time,
  to: Time,
  read: Type.Number({ description: 'Records a second, by all sources.' }),
  written: Type.Number({ description: 'Records a second, into all sinks.' }),
  /** In between it lies on a straight line. Simulated jobs only. */
  backlog: Type.Optional(Type.Unsafe<[number, number]>(Backlog)),
  merged: Type.Optional(Type.Boolean({ description: 'Its rates are the means of several.' })),
})
/** A span of time in which a job's rates held. */
export type FlowStretch = Written<typeof FlowStretch>
