import { FLINK_RELEASES } from '../../core/flink-version.js'
import { isGloballyTerminal } from '../../core/states.js'
import { operatorIdOfUid } from '../../graph/hashing.js'
import type { AccessExecutionGraph } from '../../scheduler/access-execution-graph.js'
import { FAITHFUL, modelled, route, routes } from '../api.js'
import type { RouteContext } from '../context.js'
import { unknownJobAsInternalError } from '../errors.js'
import { ErrorBody, Id, JobStatusName, Type } from '../schema.js'
import { JobConfigInfo, jobConfigView } from '../views/job-config.js'
import {
  JobDetails,
  JobSummary,
  jobDetailsView,
  jobPlanView,
  jobSummaryView,
  PlanInfo,
} from '../views/jobs.js'
import { viewpoint } from '../views/tasks.js'
import { requestCachedJob } from './job-lookup.js'

/**
 * 2.2 lists the latest to start first. 1.20's order is that of a hash which changes with a job's
 * status, so it is no order to rely on.
 */
function listedJobs({ dispatcher, flinkVersion }: RouteContext): AccessExecutionGraph[] {
  const jobs = dispatcher.listJobs()
  if (FLINK_RELEASES[flinkVersion].jobOrder === 'hash') {
    const hashes = new Map(jobs.map((job) => [job, operatorIdOfUid(job.jobId + job.status)]))
    return jobs.sort((a, b) => ((hashes.get(a) ?? '') < (hashes.get(b) ?? '') ? -1 : 1))
  }
  // On a manual clock many start in one instant. Of those that run, the last submitted is the latest.
  const running = jobs.filter(({ status }) => !isGloballyTerminal(status)).reverse()
  return [...running, ...jobs.slice(running.length)].sort(
    (a, b) => b.timestamps.INITIALIZING - a.timestamps.INITIALIZING,
  )
}

export const jobRoutes = routes(
  route('GET /jobs', {
    operationId: 'getJobs',
    summary: 'Lists the id and status of every job.',
    'x-flink': FAITHFUL,
    response: {
      200: Type.Object({ jobs: Type.Array(Type.Object({ id: Id, status: JobStatusName })) }),
    },
    answer: (_request, context) => ({
      jobs: listedJobs(context).map(({ jobId, status }) => ({ id: jobId, status })),
    }),
  }),
  route('GET /jobs/overview', {
    operationId: 'getJobsOverview',
    summary: 'Lists every job with its times and task counts.',
    'x-flink': FAITHFUL,
    response: { 200: Type.Object({ jobs: Type.Array(JobSummary) }) },
    answer(_request, context) {
      const view = viewpoint(context)
      return { jobs: listedJobs(context).map((job) => jobSummaryView(job, view)) }
    },
  }),
  route('GET /jobs/:jobid', {
    operationId: 'getJobDetails',
    summary: "Gives a job's status, timestamps, vertices and plan.",
    'x-flink': modelled('Record counts and times of simulated tasks come from the load model.'),
    response: { 200: JobDetails, 404: ErrorBody },
    answer: ({ params }, context) =>
      jobDetailsView(requestCachedJob(context, params.jobid), viewpoint(context)),
  }),
  route('GET /jobs/:jobid/status', {
    operationId: 'getJobStatus',
    summary: "Gives a job's status. As in Flink, an unknown job is a 500.",
    'x-flink': FAITHFUL,
    response: { 200: Type.Object({ status: JobStatusName }), 500: ErrorBody },
    answer: ({ params }, context) => ({
      status: unknownJobAsInternalError(() => context.dispatcher.requestJob(params.jobid)).status,
    }),
  }),
  route('GET /jobs/:jobid/plan', {
    operationId: 'getJobPlan',
    summary: "Gives a job's vertices and the edges between them.",
    'x-flink': FAITHFUL,
    response: { 200: Type.Object({ plan: PlanInfo }), 404: ErrorBody },
    answer: ({ params }, context) => ({
      plan: jobPlanView(requestCachedJob(context, params.jobid), context.flinkVersion),
    }),
  }),
  route('GET /jobs/:jobid/config', {
    operationId: 'getJobConfig',
    summary: "Gives a job's parallelism, restart strategy and global parameters.",
    'x-flink': FAITHFUL,
    response: { 200: JobConfigInfo, 404: ErrorBody },
    answer: ({ params }, context) =>
      jobConfigView(requestCachedJob(context, params.jobid), context.flinkVersion),
  }),
)
