import type { FastifyRequest } from 'fastify'
import { completionException, InvalidInputError, throwable } from '../../core/errors.js'
import { JobLauncher, PROGRAM_INVOCATION, ProgramError } from '../../dispatcher/job-launcher.js'
import { FIXED_JOB_ID } from '../../graph/options.js'
import { shownPath } from '../../jars/entry-class.js'
import { type JarCall, UnknownJarError } from '../../jars/uploaded-jars.js'
import { modelled, route } from '../api.js'
import type { RouteContext } from '../context.js'
import { internalError, REST_HANDLER_EXCEPTION, RestError, restHandlerError } from '../errors.js'
import { isTrusted } from '../safety.js'
import { ErrorBody, Id, Type } from '../schema.js'
import { noteSubmitted } from '../sim/traffic.js'
import { PlanInfo } from '../views/jobs.js'
import {
  JarPlanBody,
  JarPlanQuery,
  type JarRequest,
  JarRunBody,
  JarRunQuery,
  planOptionsOf,
  programOf,
  restoreOptionsOf,
} from './jar-request.js'
import { newJobId } from './job-lookup.js'

const SOURCES = modelled(
  "The graph comes from a binding, from the jar's main with --run-jars, or from an earlier submission. Any other jar is refused.",
)
const CANNOT_EXECUTE = 'Could not execute application.'

function callOf(
  request: JarRequest & Pick<FastifyRequest, 'headers'>,
  context: RouteContext,
): JarCall {
  const program = programOf(request, context)
  const { jarid } = request.params
  const jar = context.jars.find(jarid)
  if (!jar) {
    const message = `Jar file ${shownPath(jarid)} does not exist`
    throw internalError(completionException(throwable(REST_HANDLER_EXCEPTION, message)))
  }
  return { ...program, ...planOptionsOf(request), jar, trusted: isTrusted(request, context) }
}

function runFailed(error: unknown): never {
  if (!(error instanceof ProgramError)) throw error
  const className = 'org.apache.flink.util.FlinkRuntimeException'
  const thrown = error.throwable
  // A Java `Error` passes Flink's runner unwrapped.
  const failure =
    thrown.className === PROGRAM_INVOCATION ? throwable(className, CANNOT_EXECUTE, thrown) : thrown
  throw restHandlerError(400, CANNOT_EXECUTE, completionException(failure))
}

function planFailed(error: unknown): never {
  if (error instanceof UnknownJarError || !(error instanceof InvalidInputError)) throw error
  throw internalError(error.throwable)
}

/** As in Flink, a run goes on when its caller hangs up, and ends with its JobManager. */
async function whileLeading<T>(
  { inFlight }: RouteContext,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController()
  const abort = (): void => controller.abort(new RestError(503, 'The JobManager has stopped.'))
  inFlight.add(abort)
  return work(controller.signal).finally(() => inFlight.delete(abort))
}

export const runJarRoute = route('POST /jars/:jarid/run', {
  operationId: 'runJar',
  summary: "Runs a jar's job, and answers once it has been initialized.",
  description: 'A savepoint that cannot be restored gives 400 and leaves a FAILED job.',
  'x-flink': SOURCES,
  querystring: JarRunQuery,
  body: JarRunBody,
  response: { 200: Type.Object({ jobid: Id }), 400: ErrorBody, 500: ErrorBody },
  config: { requestClass: 'JarRunRequestBody' },
  answer: (request, context, reply) =>
    whileLeading(context, async (signal) => {
      const { dispatcher } = context
      const launcher = new JobLauncher({
        dispatcher,
        signal,
        newJobId: () => newJobId(context),
        onSubmitted: (jobId) => noteSubmitted(reply, jobId, context),
      })
      const call = { ...callOf(request, context), ...restoreOptionsOf(request) }
      await context.uploadedJars.run(call, launcher).catch(runFailed)
      const [jobid] = launcher.jobIds
      if (!jobid) throw restHandlerError(400, 'No jobs included in application.')
      return { jobid }
    }),
})

export const planJarRoutes = (['GET', 'POST'] as const).map((method) =>
  route(`${method} /jars/:jarid/plan`, {
    operationId: method === 'GET' ? 'getJarPlan' : 'planJar',
    summary: 'Gives the plan that a run of the jar with these options would have.',
    'x-flink': SOURCES,
    querystring: JarPlanQuery,
    body: JarPlanBody,
    response: { 200: Type.Object({ plan: PlanInfo }), 400: ErrorBody, 500: ErrorBody },
    config: { requestClass: 'JarPlanRequestBody' },
    async answer(request, context) {
      const call = callOf(request, context)
      const fixed = call.jobId ?? call.configuration[FIXED_JOB_ID.key]
      const planned = fixed ? call : { ...call, jobId: newJobId(context) }
      const planning = whileLeading(context, (signal) => context.uploadedJars.plan(planned, signal))
      return { plan: await planning.catch(planFailed) }
    },
  }),
)
