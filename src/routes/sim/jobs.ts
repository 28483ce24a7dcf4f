import { JobInsight } from '../../api/readings.js'
import { PLAN_SCHEMA } from '../../graph/plan-schema.js'
import type { AccessExecutionGraph } from '../../scheduler/access-execution-graph.js'
import { Redactor } from '../../simulation/redact.js'
import { route, routes } from '../api.js'
import { RestError } from '../errors.js'
import { ErrorBody, Type } from '../schema.js'
import { maskedJobConfiguration } from '../views/configuration.js'

export function exportedPlan({ jobId: id, jobGraph }: AccessExecutionGraph): object {
  if (!jobGraph) throw new RestError(409, `Job ${id} has no plan: its graph did not compile.`)
  const { jobId, savepointPath, allowNonRestoredState, ...plan } = jobGraph.plan
  const { configuration } = plan
  return { ...plan, configuration: configuration && maskedJobConfiguration(configuration) }
}

export const simJobRoutes = routes(
  route('GET /sim/jobs/:jobid', {
    operationId: 'getJobInsight',
    summary: "Gives what Flink's routes do not say of a job. Never stale.",
    response: { 200: JobInsight, 404: ErrorBody },
    answer({ params }, context) {
      const job = context.dispatcher.requestJob(params.jobid)
      const { program } = job
      return {
        jobId: job.jobId,
        name: job.name,
        status: job.status,
        executed: job.executed,
        graphOrigin: job.graphOrigin ?? null,
        entryClass: program?.entryClass ?? null,
        args: program ? (new Redactor(context.token).json(program.args) as string[]) : null,
        waitingReason: job.waitingReason ?? null,
        restoredFrom: job.restoredFrom ?? null,
        statusHistory: job.statusHistory,
        numRestarts: job.numRestarts,
        numRescales: job.numRescales,
      }
    },
  }),
  route('GET /sim/jobs/:jobid/plan', {
    operationId: 'exportJobPlan',
    summary: "Exports a job's graph as a plan that can be edited and submitted.",
    description: 'The job id and the savepoint are left out, and secrets are masked.',
    response: { 200: Type.Unsafe<object>(PLAN_SCHEMA), 404: ErrorBody, 409: ErrorBody },
    answer: ({ params }, context) => exportedPlan(context.dispatcher.requestJob(params.jobid)),
  }),
)
