import { JOB_LOAD } from '../../api/load-format.js'
import type { JobId } from '../../core/ids.js'
import { route, routes } from '../api.js'
import type { RouteContext } from '../context.js'
import { RestError } from '../errors.js'
import { ErrorBody, readByHandler, Type } from '../schema.js'

const JobLoad = Type.Unsafe<{ vertices: object }>(JOB_LOAD)
const response = { 200: JobLoad, 400: ErrorBody, 404: ErrorBody, 409: ErrorBody }

/** A load is there while the JobManager is down too. */
function currentLoad(context: RouteContext, jobId: JobId): { vertices: object } {
  const load = context.taskExecutors.findLoad(jobId)
  if (load) return { vertices: load.view(context.clock.now()) }
  const { executed, status } = context.dispatcher.requestJob(jobId)
  throw new RestError(
    409,
    executed
      ? `Job ${jobId} runs its own code, so it has no simulated load.`
      : `Job ${jobId} is ${status}, and has no tasks to load.`,
  )
}

export const loadRoutes = routes(
  route('GET /sim/jobs/:jobid/load', {
    operationId: 'getJobLoad',
    summary: "Gives a simulated job's load by vertex id, with each source's backlog. Never stale.",
    response,
    answer: ({ params }, context) => currentLoad(context, params.jobid),
  }),
  route('PUT /sim/jobs/:jobid/load', {
    operationId: 'setJobLoad',
    summary: "Changes a simulated job's load from now on, and answers with all of it.",
    description: 'Fields that are left out stay as they are, and null puts back a default.',
    body: readByHandler(JobLoad),
    response,
    answer({ params, body }, context) {
      context.taskExecutors.setLoad(params.jobid, body ?? null)
      const load = currentLoad(context, params.jobid)
      context.clock.settle()
      return load
    },
  }),
)
