import type { JobId } from '../core/ids.js'
import { ClusterUnreachableError, JobNotFoundError, RequestRefusedError } from './errors.js'
import type { RestAnswer, RestClient, RestRequest } from './rest-client.js'

/**
 * Whether a request may have taken effect in spite of this error. An earlier attempt may have, and
 * a proxy or a JobManager that gave up waiting answers for work that goes on.
 */
export function isDoubtful({ status, afterLostAttempt }: RestAnswer): boolean {
  return afterLostAttempt || status >= 500 || status === 408
}

/** As `rest.json`, but a doubtful error is none if `tookEffect` finds the request's work done. */
export async function sendAndVerify(
  rest: RestClient,
  request: RestRequest,
  tookEffect: () => Promise<boolean>,
): Promise<void> {
  const answer = await rest.exchange(request)
  if (answer.status >= 300 && isDoubtful(answer) && (await tookEffect())) return
  rest.result(request, answer)
}

/** Undefined if the cluster does not say. */
export async function hasJob(
  rest: RestClient,
  jobId: JobId,
  request: Pick<RestRequest, 'signal' | 'retries' | 'timeoutMs'>,
): Promise<boolean | undefined> {
  try {
    await rest.json({ ...request, method: 'GET', path: `/jobs/${jobId}/status`, expects: 'status' })
    return true
  } catch (error) {
    if (error instanceof JobNotFoundError) return false
    if (error instanceof ClusterUnreachableError || error instanceof RequestRefusedError)
      return undefined
    throw error
  }
}
