import { boolean, type Configuration, option, text } from '../core/configuration.js'
import { headline, rootCause } from '../core/errors.js'
import type { JobId } from '../core/ids.js'
import { isGloballyTerminal } from '../core/states.js'
import {
  type ApplicationStatus,
  isHighlyAvailable,
  jobIdOfCluster,
  type Program,
  runApplication,
  SHUT_DOWN_ON_FINISH,
} from '../dispatcher/application.js'
import { APPLICATION_TARGET } from '../dispatcher/ended-jobs.js'
import { DuplicateJobError } from '../dispatcher/errors.js'
import { JobLauncher } from '../dispatcher/job-launcher.js'
import { STORE_DURATION } from '../dispatcher/operations.js'
import { FIXED_JOB_ID } from '../graph/options.js'
import type { JarBindings } from '../jars/jar-bindings.js'
import type { ClusterFacts } from '../jars/known-graph.js'
import { UnreadOperations } from '../routes/flink/application.js'
import { newJobId } from '../routes/flink/job-lookup.js'
import { submitRoute } from '../routes/flink/submit.js'
import { ROUTE_MODULES } from '../routes/modules.js'
import { SUBMIT_ENABLED } from '../routes/options.js'
import type { AccessExecutionGraph } from '../scheduler/access-execution-graph.js'
import { type Cluster, type ClusterOptions, openCluster } from './cluster.js'
import type { ControlPlane } from './control-plane.js'

const FORGET_RESULTS = option('job-result-store.delete-on-commit', boolean, true)
/** Operators name a new one for each deployment, so that an earlier one's result does not count. */
const RESULTS_PATH = option('job-result-store.storage-path', text, '')

/** What a program may know of its cluster. */
export interface ApplicationContext extends ClusterFacts, Pick<Cluster, 'url' | 'token'> {
  readonly bindings: JarBindings
}

export type ProgramFactory = (cluster: ApplicationContext) => Program

export interface ApplicationOptions {
  readonly cluster: ClusterOptions & { readonly configuration: Configuration }
  readonly program: ProgramFactory
  onListening(cluster: Cluster): void
  /** Stops the cluster, and suspends its jobs. */
  readonly signal: AbortSignal
}

interface Application {
  readonly program: Program
  /** The random ids of its jobs, in order. A simulated restart keeps those jobs too. */
  readonly drawnIds: JobId[]
  finish(status: ApplicationStatus): void
  fail(error: unknown): void
}

/** A job that outlives its JobManager must get the same id from the next run of `main`. */
function withApplicationOptions(options: ApplicationOptions['cluster']): ClusterOptions {
  const { configuration, dataDir } = options
  const recovers = dataDir !== undefined || isHighlyAvailable(configuration)
  const id = recovers && { [FIXED_JOB_ID.key]: jobIdOfCluster(configuration) }
  const fixed = { ...APPLICATION_TARGET, [SUBMIT_ENABLED.key]: 'false' }
  return { ...options, configuration: { ...id, ...configuration, ...fixed } }
}

/**
 * Runs a cluster for one application, and resolves when it has shut down: to the application's
 * status, or to nothing if it was stopped from outside. Throws whatever else has ended it.
 */
export async function runApplicationCluster(
  options: ApplicationOptions,
): Promise<ApplicationStatus | undefined> {
  const unread = new UnreadOperations()
  const routes = ROUTE_MODULES.filter((module) => module !== submitRoute)
  const { cluster, plane } = await openCluster(withApplicationOptions(options.cluster), {
    routes: [unread.watch, ...routes],
    // A kill may have come between a job's end and its removal.
    prepare: ({ storage }) => storage.forget({ runningJobs: true, jars: true }),
  })
  try {
    options.onListening(cluster)
    const program = options.program({ ...plane.settings, ...cluster, bindings: plane.jarBindings })
    return await new Promise((resolve, reject) => {
      const finish = (status: ApplicationStatus): void => {
        const { configuration } = plane.settings
        if (!SHUT_DOWN_ON_FINISH.get(configuration)) return
        // After the answer to the request that has ended the job, such as a cancel.
        const shutDown = (): void =>
          plane.whenShown(undefined, () => void setImmediate(resolve, status))
        plane.clock.after(STORE_DURATION.get(configuration), shutDown)
        unread.whenRead(shutDown)
      }
      const application = { program, drawnIds: [], finish, fail: reject }
      plane.onLeadership = () => lead(plane, application)
      if (plane.hasLeader) plane.onLeadership()
      void cluster.closed.then(() => resolve(undefined))
      options.signal.addEventListener('abort', () => resolve(undefined))
      if (options.signal.aborted) resolve(undefined)
    })
  } finally {
    await cluster.close()
  }
}

/** For a job that has a result already. */
class RefusingLauncher extends JobLauncher {
  override launch(jobId: JobId): Promise<void> {
    return super.launch(jobId, () => {
      throw new DuplicateJobError()
    })
  }
}

/** No later JobManager shows a job that has ended. Returns whether this application's has already. */
function trackResults({ dispatcher, settings, storage }: ControlPlane): boolean {
  const { configuration } = settings
  const [fixedId, path] = [FIXED_JOB_ID.get(configuration), RESULTS_PATH.get(configuration)]
  const keepsResults = !FORGET_RESULTS.get(configuration)
  const hadEnded = fixedId !== undefined && storage.results.has(fixedId, path)
  const track = ({ jobId, status }: AccessExecutionGraph): void => {
    if (!isGloballyTerminal(status)) return
    if (keepsResults && jobId === fixedId) storage.results.add(jobId, path)
    storage.jobs.removeJob(jobId)
  }
  // A job may have ended as soon as it was recovered.
  for (const job of dispatcher.listJobs()) track(job)
  dispatcher.onJobStatusChange(track)
  return hadEnded
}

/** As in Flink, each JobManager runs `main` anew, and a job that it has recovered is not submitted again. */
function lead(plane: ControlPlane, { program, drawnIds, finish, fail }: Application): void {
  const { dispatcher, logger, settings } = plane
  const leading = new AbortController()
  const { signal } = leading
  plane.inFlight.add(() => leading.abort())
  const hadEnded = trackResults(plane)
  let drawn = 0
  const launcher = new (hadEnded ? RefusingLauncher : JobLauncher)({
    dispatcher,
    signal,
    newJobId() {
      const earlier = drawnIds[drawn]
      const jobId = earlier && dispatcher.findJob(earlier) ? earlier : newJobId(plane)
      drawnIds[drawn++] = jobId
      return jobId
    },
    recovered: dispatcher.listJobs().map(({ jobId }) => jobId),
  })
  runApplication(program, settings.configuration, launcher, hadEnded).then(
    (status) => {
      if (signal.aborted) return
      for (const jobId of launcher.jobIds) {
        const { status, failure } = dispatcher.findJob(jobId) ?? {}
        if (status === 'FAILED' && failure)
          logger.error({ jobId }, `Job ${jobId} has failed: ${headline(rootCause(failure))}`)
      }
      logger.info({ status }, `The application has ended as ${status}`)
      finish(status)
    },
    (error: unknown) => signal.aborted || fail(error),
  )
}
