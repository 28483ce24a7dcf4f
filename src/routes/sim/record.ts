import { EventList, FlowStretch, JobHistoryView } from '../../api/record.js'
import { route, routes } from '../api.js'
import { ErrorBody, Type } from '../schema.js'

export const recordRoutes = routes(
  route('GET /sim/events', {
    operationId: 'getEvents',
    summary: 'Lists what has happened in the cluster, oldest first, with repeats folded.',
    response: { 200: EventList },
    answer: (_request, context) => context.record.log.list(),
  }),
  route('GET /sim/jobs/:jobid/history', {
    operationId: 'getJobHistory',
    summary: "Gives a job's statuses, attempts and events. It outlasts the JobManager and expiry.",
    response: { 200: JobHistoryView, 404: ErrorBody },
    answer: ({ params }, context) =>
      context.record.history(context.record.requireJob(params.jobid)),
  }),
  route('GET /sim/jobs/:jobid/series', {
    operationId: 'getJobSeries',
    summary: "Gives a job's throughput and backlog since its start, in stretches of steady rates.",
    response: { 200: Type.Object({ stretches: Type.Array(FlowStretch) }), 404: ErrorBody },
    answer: ({ params }, context) => ({
      stretches: context.record.series(context.record.requireJob(params.jobid)),
    }),
  }),
)
