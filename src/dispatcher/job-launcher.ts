import { FlinkError, type SerializedThrowable, throwable, wrap } from '../core/errors.js'
import type { JobId } from '../core/ids.js'
import { isGloballyTerminal } from '../core/states.js'
import type { AccessExecutionGraph } from '../scheduler/access-execution-graph.js'
import type { Dispatcher } from './dispatcher.js'
import type { JobSubmission } from './job-store.js'

export const PROGRAM_INVOCATION = 'org.apache.flink.client.program.ProgramInvocationException'

/** What ended a program after it had been loaded. */
export class ProgramError extends FlinkError {
  override readonly name = 'ProgramError'
}

/** How Flink reports whatever a `main` throws. */
export function mainFailed(cause: SerializedThrowable): ProgramError {
  const message = `The main method caused an error: ${cause.message}`
  return new ProgramError(throwable(PROGRAM_INVOCATION, message, cause))
}

/** What `execute()` throws when its job is refused or does not initialize. */
export function executeFailed(name: string, cause: SerializedThrowable): SerializedThrowable {
  return throwable(
    'org.apache.flink.util.FlinkException',
    `Failed to execute job '${name}'.`,
    cause,
  )
}

interface JobLauncherOptions {
  readonly dispatcher: Dispatcher
  /** Aborted when the JobManager goes away. Every wait then ends with its reason. */
  readonly signal: AbortSignal
  newJobId(): JobId
  /** Jobs that the program had submitted under an earlier JobManager. */
  readonly recovered?: readonly JobId[]
  /** Called when the Dispatcher has accepted a job. */
  readonly onSubmitted?: (jobId: JobId) => void
}

/** The cluster as one run of a program sees it: the counterpart of Flink's `EmbeddedExecutor`. */
export class JobLauncher {
  readonly dispatcher: Dispatcher
  readonly signal: AbortSignal
  readonly newJobId: () => JobId
  /** In the order of submission. As in Flink, also those that were refused. */
  readonly jobIds: JobId[]
  readonly #onSubmitted: JobLauncherOptions['onSubmitted']

  constructor({ dispatcher, signal, newJobId, recovered = [], onSubmitted }: JobLauncherOptions) {
    this.#onSubmitted = onSubmitted
    this.dispatcher = dispatcher
    this.signal = signal
    this.newJobId = newJobId
    this.jobIds = [...recovered]
  }

  /**
   * Settles once the job is initialized. A job that the program has submitted before is left as it
   * is. `submit` is for a job that does not go to the Dispatcher as a graph.
   */
  async launch(jobId: JobId, submit: (dispatcher: Dispatcher) => unknown): Promise<void> {
    this.signal.throwIfAborted()
    if (this.jobIds.includes(jobId)) return
    this.jobIds.push(jobId)
    await submit(this.dispatcher)
    this.#onSubmitted?.(jobId)
    const { failure } = await this.#until(jobId, ({ status }) => status !== 'INITIALIZING')
    if (failure?.className.endsWith('.JobInitializationException'))
      throw new FlinkError(wrap('java.lang.RuntimeException', failure))
  }

  submit(submission: JobSubmission): Promise<void> {
    return this.launch(submission.jobGraph.jobId, (dispatcher) => dispatcher.submitJob(submission))
  }

  /** Throws `JobNotFoundError`. */
  ended(jobId: JobId): Promise<AccessExecutionGraph> {
    return this.#until(jobId, ({ status }) => isGloballyTerminal(status))
  }

  #until(
    jobId: JobId,
    holds: (job: AccessExecutionGraph) => boolean,
  ): Promise<AccessExecutionGraph> {
    const { dispatcher, signal } = this
    return new Promise((resolve, reject) => {
      signal.throwIfAborted()
      const now = dispatcher.requestJob(jobId)
      if (holds(now)) return resolve(now)
      const abort = (): void => {
        stopListening()
        reject(signal.reason)
      }
      const stopListening = dispatcher.onJobStatusChange((job) => {
        if (job.jobId !== jobId || !holds(job)) return
        stopListening()
        signal.removeEventListener('abort', abort)
        resolve(job)
      })
      signal.addEventListener('abort', abort, { once: true })
    })
  }
}
