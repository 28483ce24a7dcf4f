import type { JobId } from '../../core/ids.js'
import { JOB_LOAD } from '../../taskmanager/simulated/load-format.js'
import { type RouteModule, routes } from '../api.js'
import type { RouteContext } from '../context.js'
import { RestError } from '../errors.js'
import { ErrorBody, JobParams, readByHandler, Type } from '../schema.js'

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

const getLoadRoute: RouteModule = (api, context) => {
  const schema = {
    operationId: 'getJobLoad',
    summary: "Gives a simulated job's load by vertex id, with each source's backlog. Never stale.",
    params: JobParams,
    response,
  }
  api.get('/sim/jobs/:jobid/load', { schema }, ({ params }) => currentLoad(context, params.jobid))
}

const setLoadRoute: RouteModule = (api, context) => {
  const schema = {
    operationId: 'setJobLoad',
    summary: "Changes a simulated job's load from now on, and answers with all of it.",
    description: 'Fields that are left out stay as they are, and null puts back a default.',
    params: JobParams,
    body: readByHandler(JobLoad),
    response,
  }
  api.put('/sim/jobs/:jobid/load', { schema }, ({ params, body }) => {
    context.taskExecutors.setLoad(params.jobid, body ?? null)
    const load = currentLoad(context, params.jobid)
    context.clock.settle()
    return load
  })
}

export const loadRoutes = routes(getLoadRoute, setLoadRoute)
