import type { Clock } from '../core/clock.js'
import type { Configuration } from '../core/configuration.js'
import type { FlinkVersion } from '../core/flink-version.js'
import type { JobId } from '../core/ids.js'
import type { Logger } from '../core/logger.js'
import type { Random } from '../core/random.js'
import type { Dispatcher } from '../dispatcher/dispatcher.js'
import type { JarBindings } from '../jars/jar-bindings.js'
import type { UploadedJars } from '../jars/uploaded-jars.js'
import type { Faults } from '../simulation/faults.js'
import type { Journal } from '../simulation/journal.js'
import type { ClusterRecord } from '../simulation/record/cluster-record.js'
import type { JarStore } from '../storage/jar-store.js'
import type { PollGate } from '../storage/poll-gate.js'
import type { ResourceManager } from '../taskmanager/resource-manager.js'
import type { TaskExecutors } from '../taskmanager/task-executors.js'

/**
 * All that routes know of the cluster. A reset swaps its parts, so a handler reads them from here
 * on every request and keeps none.
 */
export interface RouteContext {
  readonly dispatcher: Dispatcher
  readonly resourceManager: ResourceManager
  readonly taskExecutors: TaskExecutors
  readonly jars: JarStore
  readonly polls: PollGate
  readonly jarBindings: JarBindings
  readonly uploadedJars: UploadedJars
  readonly faults: Faults
  readonly journal: Journal
  readonly record: ClusterRecord
  /** False while a JobManager that restarts is down. */
  readonly hasLeader: boolean
  /** For each request that has no answer yet, what to call if the JobManager goes away first. */
  readonly inFlight: Set<() => void>
  readonly clock: Clock
  readonly random: Random
  /** The cluster's options. Not masked. */
  readonly configuration: Configuration
  readonly flinkVersion: FlinkVersion
  readonly logger: Logger
  /** What a caller must show to run code. */
  readonly token: string
  /** The address that the server is bound to, such as `127.0.0.1` or `0.0.0.0`. */
  readonly host: string
  /** Calls back once all that an answer could show is on disk: of one job, or else of any. */
  whenShown(jobId: JobId | undefined, proceed: () => void): void
  /** The latest lines of the server's own log, oldest first. */
  recentLog(): readonly string[]
  /** Makes the cluster as it was at its start, with or without its scenario's jobs and faults. */
  reset(options: { readonly scenario: boolean }): void
  /** Stops the cluster. Called once `DELETE /cluster` has been answered. */
  shutDown(): void
}
