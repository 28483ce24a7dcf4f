import { setTimeout as sleep } from 'node:timers/promises'
import type { SavepointFormat } from '../checkpoint/snapshot.js'
import { FlinkError, InvalidInputError } from '../core/errors.js'
import type { JobId, TriggerId } from '../core/ids.js'
import { endTime } from '../dispatcher/ended-jobs.js'
import type { JobLauncher } from '../dispatcher/job-launcher.js'
import { withOverrides } from '../graph/overrides.js'
import { readUpload } from '../java/read-upload.js'
import { serializeEndOfRows } from '../java/write-collect.js'
import { serializeThrowable } from '../java/write-throwable.js'
import { initializationFailure } from '../jobmaster/initialization-failure.js'
import type { JobProgram } from '../scheduler/access-execution-graph.js'
import type { JarBinding } from './jar-bindings.js'
import { withLoad } from './known-graph.js'

const POLL_MS = 10

/** What `java/jars` asks while a `main` runs. */
export type MainCall =
  | { readonly method: 'submit'; readonly idIsFixed: boolean }
  | { readonly method: 'status' | 'cancel' | 'result'; readonly jobId: JobId }
  | {
      readonly method: 'savepoint' | 'stop'
      readonly jobId: JobId
      readonly directory: string | null
      readonly format: SavepointFormat
      readonly drain: boolean
    }

/** Resolves to the call's value as JSON. What it throws, `main` gets as an exception. */
export type AnswerCall = (call: MainCall, bytes: Buffer) => Promise<unknown>

/** What the jobs of one `main` have in common. */
interface MainOrigin extends JobProgram {
  /** Puts its load on them. */
  readonly binding: JarBinding | undefined
  readonly trusted: boolean
}

export function answerCalls(launcher: JobLauncher, origin: MainOrigin): AnswerCall {
  const { dispatcher } = launcher
  return async (call, bytes) => {
    switch (call.method) {
      case 'submit':
        return submit(bytes, call.idIsFixed, launcher, origin)
      case 'status':
        return dispatcher.requestJob(call.jobId).status
      case 'cancel':
        return dispatcher.cancelJob(call.jobId)
      case 'result':
        return resultOf(call.jobId, launcher)
      case 'savepoint':
      case 'stop': {
        const { jobId, directory, format, drain } = call
        const targetDirectory = directory === null ? undefined : { path: directory, trusted: true }
        const options = { targetDirectory, format, drain }
        const triggerId =
          call.method === 'stop'
            ? dispatcher.stopWithSavepoint(jobId, options)
            : dispatcher.triggerSavepoint(jobId, options)
        return locationOf(jobId, triggerId, launcher)
      }
    }
  }
}

async function submit(
  bytes: Buffer,
  idIsFixed: boolean,
  launcher: JobLauncher,
  { binding, trusted, entryClass, args }: MainOrigin,
): Promise<JobId> {
  const upload = readUpload(bytes)
  // The JVM's own random id would keep a seeded run from repeating.
  const jobId = idIsFixed ? upload.jobId : launcher.newJobId()
  await launcher.launch(jobId, (dispatcher) => {
    try {
      const jobGraph = withLoad(withOverrides(upload.getJobGraph(), { jobId }), binding)
      const program = { entryClass, args }
      return dispatcher.submitJob({ jobGraph, trusted, graphOrigin: 'main', program })
    } catch (error) {
      if (!(error instanceof InvalidInputError)) throw error
      return dispatcher.submitFailedJob(
        { jobId, name: upload.name, type: upload.type },
        initializationFailure(error.throwable),
      )
    }
  })
  return jobId
}

async function resultOf(jobId: JobId, launcher: JobLauncher): Promise<object> {
  const job = await launcher.ended(jobId)
  const { status, failure, jobGraph } = job
  const value = serializeEndOfRows().toString('base64')
  const names = jobGraph?.plan.nodes.flatMap((node) => node.collectAccumulator ?? []) ?? []
  return {
    status: status === 'FINISHED' ? 'SUCCEEDED' : status,
    netRuntimeMs: Math.max(0, endTime(job) - job.timestamps.INITIALIZING),
    accumulators: names.map((name) => ({ name, value })),
    failure:
      status === 'FAILED' && failure ? serializeThrowable(failure).toString('base64') : undefined,
  }
}

async function locationOf(
  jobId: JobId,
  triggerId: TriggerId,
  { dispatcher, signal }: JobLauncher,
): Promise<string> {
  for (; ; await sleep(POLL_MS, undefined, { signal })) {
    const result = dispatcher.savepointStatus(jobId, triggerId)
    if (!result) throw new InvalidInputError("The savepoint's result has expired.")
    if (result.status === 'COMPLETED') return result.value
    if (result.status === 'FAILED') throw new FlinkError(result.failure)
  }
}
