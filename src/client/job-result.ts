import type { JobExecutionResult } from '../api/job-result.js'
import { throwable } from '../core/errors.js'
import type { JobId } from '../core/ids.js'
import { JobFailedError } from './errors.js'
import { parseStackTrace } from './parse-throwable.js'
import type { RestClient } from './rest-client.js'

export interface RestFailure {
  readonly 'stack-trace': string
}

interface RestJobResult {
  readonly 'application-status': 'SUCCEEDED' | 'FAILED' | 'CANCELED' | 'UNKNOWN'
  readonly 'accumulator-results'?: Readonly<Record<string, string>>
  readonly 'net-runtime': number
  readonly 'failure-cause'?: RestFailure | null
}

const CANCELLED = throwable(
  'org.apache.flink.runtime.client.JobCancellationException',
  'Job was cancelled.',
)
const NO_CAUSE = throwable(
  'org.apache.flink.runtime.client.JobExecutionException',
  'Job execution failed, and the cluster gave no cause.',
)

/** Waits for the job's end. Throws `JobFailedError` unless it finished. */
export async function awaitJobResult(
  rest: RestClient,
  jobId: JobId,
  signal: AbortSignal | undefined,
): Promise<JobExecutionResult> {
  const result = await rest.poll(async () => {
    const answer = await rest.get<{
      status: unknown
      'job-execution-result'?: RestJobResult | null
    }>(`/jobs/${jobId}/execution-result`, 'status', signal)
    const ended = answer['job-execution-result']
    // UNKNOWN is a suspended job, which a JobManager with high availability takes up again.
    return ended && ended['application-status'] !== 'UNKNOWN' ? ended : undefined
  }, signal)
  const status = result['application-status']
  if (status === 'CANCELED') throw new JobFailedError(jobId, status, CANCELLED)
  if (status === 'FAILED') {
    const trace = result['failure-cause']?.['stack-trace']
    throw new JobFailedError(jobId, status, trace ? parseStackTrace(trace) : NO_CAUSE)
  }
  const accumulators = await readAccumulators(result['accumulator-results'] ?? {})
  return { jobId, netRuntimeMs: result['net-runtime'], accumulators }
}

async function readAccumulators(
  serialized: Readonly<Record<string, string>>,
): Promise<Record<string, unknown>> {
  const entries = Object.entries(serialized)
  if (entries.length === 0) return {}
  const { readAccumulator } = await import('../java/read-accumulator.js')
  // Flinklet's own carry the records of `executeAndCollect`, and are not for show.
  const properties = entries.map(([name, text]) => [
    name,
    {
      value: readAccumulator(Buffer.from(text, 'base64')),
      enumerable: !name.startsWith('_flinklet'),
    },
  ])
  return Object.defineProperties({}, Object.fromEntries(properties))
}
