import { causeChain } from '../core/errors.js'
import type { JobId, TriggerId } from '../core/ids.js'
import type { JobStatus } from '../core/states.js'
import { OperationFailedError } from './errors.js'
import { checkedId, freshId } from './ids.js'
import type { RestFailure } from './job-result.js'
import { requestStatus } from './job-waits.js'
import { sendAndVerify } from './lost-replies.js'
import { parseStackTrace } from './parse-throwable.js'
import type { RestClient, RestRequest } from './rest-client.js'
import { type WaitOptions, withDeadline } from './waiting.js'

interface TriggerOptions extends WaitOptions {
  /** Default: a new one. Giving an earlier one returns that operation's result. */
  readonly triggerId?: TriggerId
}

interface SnapshotOptions extends TriggerOptions {
  /** As the cluster sees it. Default: its `execution.checkpointing.savepoint-dir`. */
  readonly targetDirectory?: string
  readonly format?: 'CANONICAL' | 'NATIVE'
}

export interface SavepointOptions extends SnapshotOptions {
  /** Cancels the job once the savepoint is written. */
  readonly cancelJob?: boolean
}

export interface StopOptions extends SnapshotOptions {
  /** Ends event time first, so that every window and timer fires. */
  readonly drain?: boolean
}

export interface CheckpointOptions extends TriggerOptions {
  readonly full?: boolean
}

/** One of Flink's asynchronous operations: a request, then polling under its trigger id. */
export interface Operation {
  /** Completes "waiting for ...". */
  readonly name: string
  readonly request: RestRequest
  readonly statusPath: string
  readonly jobId?: JobId
  /** If the client picks it. */
  readonly triggerId?: TriggerId
}

interface Outcome {
  readonly location: string
  readonly checkpointId: number
  readonly 'failure-cause'?: RestFailure | null
  readonly failureCause?: RestFailure | null
}

/** The client picks the trigger id, so a repeated request starts nothing new. */
function triggered(
  kind: 'savepoint' | 'stop' | 'checkpoint',
  jobId: JobId,
  body: object,
  options: TriggerOptions,
): Operation {
  const given = options.triggerId
  const triggerId = given === undefined ? freshId() : checkedId('trigger', given)
  const statusPath = `/jobs/${jobId}/${kind === 'checkpoint' ? 'checkpoints' : 'savepoints'}`
  const path = kind === 'stop' ? `/jobs/${jobId}/stop` : statusPath
  const request: RestRequest = { method: 'POST', path, body: { ...body, triggerId } }
  return { name: `the ${kind} of job ${jobId}`, request, statusPath, jobId, triggerId }
}

export function savepointOperation(jobId: JobId, options: SavepointOptions): Operation {
  const body = {
    'target-directory': options.targetDirectory,
    'cancel-job': options.cancelJob ?? false,
    formatType: options.format,
  }
  return triggered('savepoint', jobId, body, options)
}

export function stopOperation(jobId: JobId, options: StopOptions): Operation {
  const { targetDirectory, drain = false, format: formatType } = options
  return triggered('stop', jobId, { targetDirectory, drain, formatType }, options)
}

export function checkpointOperation(jobId: JobId, options: CheckpointOptions): Operation {
  const body = { checkpointType: options.full ? 'FULL' : 'CONFIGURED' }
  return triggered('checkpoint', jobId, body, options)
}

/** Flink takes no trigger id here, and a second disposal would fail, so it is not repeated. */
export function disposalOperation(savepointPath: string): Operation {
  const path = '/savepoint-disposal'
  const body = { 'savepoint-path': savepointPath }
  const request: RestRequest = { method: 'POST', path, body, repeatable: false }
  return { name: `the disposal of ${savepointPath}`, request, statusPath: path }
}

export function startOperation(
  rest: RestClient,
  { name, request, statusPath, triggerId }: Operation,
  options: WaitOptions,
): Promise<TriggerId> {
  return withDeadline(options, name, async (signal) => {
    const sent = { ...request, expects: 'request-id', signal }
    if (!triggerId) return (await rest.json<{ 'request-id': TriggerId }>(sent))['request-id']
    await sendAndVerify(rest, sent, async () => {
      const path = `${statusPath}/${triggerId}`
      return (await rest.exchange({ method: 'GET', path, signal })).status === 200
    })
    return triggerId
  })
}

export function runOperation(
  rest: RestClient,
  operation: Operation,
  options: WaitOptions,
): Promise<Outcome> {
  return withDeadline(options, operation.name, async (signal) => {
    const path = `${operation.statusPath}/${await startOperation(rest, operation, { signal })}`
    const outcome = await rest.poll(async () => {
      const answer = await rest.get<{ status: { id: string }; operation: Outcome }>(
        path,
        'status',
        signal,
      )
      return answer.status.id === 'COMPLETED' ? answer.operation : undefined
    }, signal)
    const failure = outcome['failure-cause'] ?? outcome.failureCause
    if (!failure) return outcome
    // No failure to learn the job's status may hide that of the operation.
    const { jobId } = operation
    const status = jobId
      ? await requestStatus(rest, jobId, signal).catch(() => undefined)
      : undefined
    throw operationFailure(operation, failure, status)
  })
}

function operationFailure({ name }: Operation, failure: RestFailure, status?: JobStatus): Error {
  const cause = parseStackTrace(failure['stack-trace'])
  const written = /A savepoint has been created at: (.*), but the corresponding job/
  const savepointPath = causeChain(cause)
    .map(({ message }) => written.exec(message)?.[1])
    .find(Boolean)
  return new OperationFailedError(`T${name.slice(1)} failed`, cause, savepointPath, status)
}
