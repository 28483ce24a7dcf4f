import type { FastifyRequest } from 'fastify'
import { isObject } from '../../core/field-error.js'
import type { JobId } from '../../core/ids.js'
import { read } from '../../core/validate.js'
import { FIXED_JOB_ID } from '../../graph/options.js'
import { parsePlan } from '../../graph/parse-plan.js'
import { PLAN_SCHEMA } from '../../graph/plan-schema.js'
import { StreamGraph } from '../../graph/stream-graph.js'
import { modelled, route } from '../api.js'
import type { RouteContext } from '../context.js'
import { MAX_CONTENT_LENGTH } from '../options.js'
import { isTrusted, requireToken } from '../safety.js'
import { ErrorBody, readByHandler, Type } from '../schema.js'
import { newJobId } from './job-lookup.js'
import { isUpload, submitUpload } from './submit-upload.js'

const Code = Type.Object(
  { kind: Type.String(), content: Type.Unknown() },
  { description: "The job's functions, as the SDK packs them. Needs the Bearer token." },
)

const Submission = readByHandler({
  ...PLAN_SCHEMA,
  title: undefined,
  properties: { ...PLAN_SCHEMA.properties, code: Code },
})

async function submitPlan(request: FastifyRequest, context: RouteContext): Promise<JobId> {
  const { body } = request
  const { code = null, ...fields } = isObject(body) ? body : {}
  if (code !== null) requireToken(request, context, 'Running code')
  const plan = parsePlan(isObject(body) ? fields : body)
  const jobGraph = new StreamGraph(plan, context.flinkVersion).getJobGraph(
    plan.jobId ?? FIXED_JOB_ID.get(plan.configuration ?? {}) ?? newJobId(context),
  )
  await context.dispatcher.submitJob({
    jobGraph,
    code: code === null ? undefined : read(Code, code, { path: ['code'] }),
    trusted: isTrusted(request, context),
  })
  return jobGraph.jobId
}

export const submitRoute = route('POST /jobs', {
  operationId: 'submitJob',
  summary: "Submits a job: a JSON plan, or the multipart form of Flink's own client.",
  description:
    'Answers once the job is accepted, and stored if there is a data directory. A savepoint that cannot be restored is accepted too, and the job then fails.',
  'x-flink': modelled('The graph is read as data and its tasks are simulated: no Java runs.'),
  body: Submission,
  response: {
    202: Type.Object({ jobUrl: Type.String() }),
    400: ErrorBody,
    401: ErrorBody,
    413: ErrorBody,
    500: ErrorBody,
  },
  config: { requestClass: 'JobSubmitRequestBody', acceptsFiles: true },
  bodyLimit: MAX_CONTENT_LENGTH,
  async answer(request, context) {
    const jobId = isUpload(request)
      ? await submitUpload(request, context)
      : await submitPlan(request, context)
    return { jobUrl: `/jobs/${jobId}` }
  },
})
