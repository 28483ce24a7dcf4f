import { boolean, type Configuration, option, text } from '../core/configuration.js'
import { causeChain, FlinkError, type SerializedThrowable, throwable } from '../core/errors.js'
import type { JobId } from '../core/ids.js'
import { FIXED_JOB_ID } from '../graph/options.js'
import { type JobLauncher, ProgramError } from './job-launcher.js'

export const HIGH_AVAILABILITY = option('high-availability.type', text, 'NONE')
export const CLUSTER_ID = option('high-availability.cluster-id', text, '/default')
export const SHUT_DOWN_ON_FINISH = option('execution.shutdown-on-application-finish', boolean, true)
const SUBMIT_FAILED_JOB = option('execution.submit-failed-job-on-application-error', boolean, false)

export type ApplicationStatus = 'SUCCEEDED' | 'CANCELED' | 'FAILED'

const PACKAGE = 'org.apache.flink.client.deployment.application'

/**
 * An application's `main`, with the options that it is to run under. Throws `ProgramError` if it
 * fails. Anything else that it throws ends the cluster, whatever the options say.
 */
export type Program = (configuration: Configuration, launcher: JobLauncher) => Promise<void>

/** The application failed outside its jobs. */
export class ApplicationError extends FlinkError {
  override readonly name = 'ApplicationError'

  constructor(message: string, cause?: SerializedThrowable) {
    super(throwable(`${PACKAGE}.ApplicationExecutionException`, message, cause))
  }
}

export function isHighlyAvailable(configuration: Configuration): boolean {
  return !/^(none|standalone)$/i.test(HIGH_AVAILABILITY.get(configuration))
}

/** Java's `String.hashCode` of the cluster's id as the first half, and zero as the second. */
export function jobIdOfCluster(configuration: Configuration): JobId {
  const clusterId = CLUSTER_ID.get(configuration)
  let hash = 0
  for (let n = 0; n < clusterId.length; n++) hash = (31 * hash + clusterId.charCodeAt(n)) | 0
  return BigInt.asUintN(64, BigInt(hash)).toString(16).padStart(16, '0').padEnd(32, '0')
}

/** What `execute()` throws in a program whose job has not finished. */
export function unsuccessful(
  status: ApplicationStatus,
  cause?: SerializedThrowable,
): SerializedThrowable {
  return throwable(
    `${PACKAGE}.UnsuccessfulExecutionException`,
    `Application Status: ${status}`,
    cause,
  )
}

/**
 * The counterpart of Flink's `ApplicationDispatcherBootstrap`: runs the program, and waits for its
 * jobs. The first that does not finish decides. Throws `ApplicationError`.
 * @param hadEnded Whether the job with the fixed id has a result from an earlier run.
 */
export async function runApplication(
  program: Program,
  configuration: Configuration,
  launcher: JobLauncher,
  hadEnded: boolean,
): Promise<ApplicationStatus> {
  const fixedId = FIXED_JOB_ID.get(configuration)
  const submitsFailure = SUBMIT_FAILED_JOB.get(configuration)
  if (submitsFailure && !fixedId) {
    throw new ApplicationError(
      `Submission of failed job in case of an application error ('${SUBMIT_FAILED_JOB.key}') is not supported in non-HA setups.`,
    )
  }
  try {
    await program(configuration, launcher)
  } catch (error) {
    launcher.signal.throwIfAborted()
    if (!(error instanceof ProgramError)) throw error
    // Its `execute()` was refused as a duplicate, which Flink takes for success.
    if (hadEnded && launcher.jobIds.length > 0) return 'SUCCEEDED'
    if (!(submitsFailure && fixedId && launcher.jobIds.length === 0))
      return statusIn(error.throwable)
    const job = { jobId: fixedId, name: '(application driver)', type: 'STREAMING' } as const
    launcher.dispatcher.submitFailedJob(job, error.throwable)
    return 'FAILED'
  }
  if (launcher.jobIds.length === 0)
    throw new ApplicationError('The application contains no execute() calls.')
  return statusOfJobs(launcher)
}

function statusIn(failure: SerializedThrowable): ApplicationStatus {
  const chain = causeChain(failure)
  const status = (['CANCELED', 'FAILED'] as const).find((each) => {
    const { className, message } = unsuccessful(each)
    return chain.some((link) => link.className === className && link.message === message)
  })
  if (!status) throw new ApplicationError('Could not execute application.', failure)
  return status
}

function statusOfJobs(launcher: JobLauncher): Promise<ApplicationStatus> {
  return new Promise((resolve, reject) => {
    const waits = launcher.jobIds.map(async (jobId) => {
      const { status } = await launcher.ended(jobId)
      if (status === 'CANCELED' || status === 'FAILED') resolve(status)
    })
    Promise.all(waits).then(() => resolve('SUCCEEDED'), reject)
  })
}
