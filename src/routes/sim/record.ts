import {
  EVENT_KINDS,
  type EventList,
  type FlowStretch,
  type JobHistoryView,
} from '../../api/record.js'
import { route, routes } from '../api.js'
import { ErrorBody, Id, JobStatusName, mapOf, named, oneOf, Type } from '../schema.js'

const Time = Type.Integer({ description: "On the cluster's clock." })
const End = Type.Optional(Type.Integer({ description: 'Absent while it lasts.' }))

const Event = named(
  'RecordedEvent',
  Type.Object({
    sequence: Type.Integer({ description: 'Orders events, also within one instant.' }),
    kind: oneOf(EVENT_KINDS),
    message: Type.String(),
    time: Type.Integer({ description: 'When it first happened.' }),
    count: Type.Integer({ description: 'How often it happened.' }),
    times: Type.Array(Time, { description: 'The latest instants at which it happened.' }),
    job: Type.Optional(Type.Object({ id: Id, name: Type.String() })),
    task: Type.Optional(Type.String({ description: 'The first that failed of this cause.' })),
    trace: Type.Optional(Type.String()),
    snapshot: Type.Optional(
      Type.Object({ id: Type.Integer(), path: Type.String(), bytes: Type.Integer() }),
    ),
  }),
)

const eventList = {
  events: Type.Array(Event),
  dropped: Type.Integer({ description: 'How many are no longer kept.' }),
}

const Attempt = Type.Object({
  attempt: Type.Integer(),
  subtasks: Type.Integer(),
  from: Time,
  running: Type.Optional(Time),
  to: End,
  ended: mapOf(Type.Integer({ description: 'How many subtasks stopped in this state.' })),
  failedAt: Type.Array(Time),
})

const History = Type.Object({
  jobId: Id,
  name: Type.String(),
  status: JobStatusName,
  restarts: Type.Integer({ description: 'Under all JobManagers.' }),
  forgotten: Type.Optional(Type.Object({ time: Time, reason: oneOf(['expired', 'lost']) })),
  phases: Type.Array(
    Type.Object({
      status: JobStatusName,
      waiting: Type.Optional(Type.String()),
      from: Time,
      to: End,
    }),
  ),
  attempts: mapOf(Type.Array(Attempt, { description: 'By vertex id.' })),
  ...eventList,
})

const Stretch = Type.Object({
  from: Time,
  to: Time,
  read: Type.Number({ description: 'Records a second, by all sources.' }),
  written: Type.Number({ description: 'Records a second, into all sinks.' }),
  backlog: Type.Optional(Type.Array(Type.Integer(), { description: 'At its start and its end.' })),
  merged: Type.Optional(Type.Boolean({ description: 'Its rates are the means of several.' })),
})

const Series = Type.Object({ stretches: Type.Array(Type.Unsafe<FlowStretch>(Stretch)) })

export const recordRoutes = routes(
  route('GET /sim/events', {
    operationId: 'getEvents',
    summary: 'Lists what has happened in the cluster, oldest first, with repeats folded.',
    response: { 200: Type.Unsafe<EventList>(Type.Object(eventList)) },
    answer: (_request, context) => context.record.log.list(),
  }),
  route('GET /sim/jobs/:jobid/history', {
    operationId: 'getJobHistory',
    summary: "Gives a job's statuses, attempts and events. It outlasts the JobManager and expiry.",
    response: { 200: Type.Unsafe<JobHistoryView>(History), 404: ErrorBody },
    answer: ({ params }, context) =>
      context.record.history(context.record.requireJob(params.jobid)),
  }),
  route('GET /sim/jobs/:jobid/series', {
    operationId: 'getJobSeries',
    summary: "Gives a job's throughput and backlog since its start, in stretches of steady rates.",
    response: { 200: Series, 404: ErrorBody },
    answer: ({ params }, context) => ({
      stretches: context.record.series(context.record.requireJob(params.jobid)),
    }),
  }),
)
