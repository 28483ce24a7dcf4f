import {
  CHECKPOINT_DIRECTORY,
  CHECKPOINT_STORAGE,
  CREATE_SUBDIR,
  checkpointSettings,
  SAVEPOINT_DIRECTORY,
} from '../checkpoint/checkpoint-settings.js'
import type { CheckpointSettings } from '../checkpoint/checkpoint-stats.js'
import type { CallerPath, CheckpointDirectory } from '../checkpoint/checkpoint-storage.js'
import { type ConfigOption, type Configuration, layered } from '../core/configuration.js'
import { DEFAULT_FLINK_VERSION, FLINK_RELEASES, type FlinkVersion } from '../core/flink-version.js'
import { type GraphBuilder, OPTION_LEVELS, optionsInForce } from '../core/option-levels.js'
import { checkReleaseValues } from '../core/release-options.js'
import type { JobGraph } from '../graph/job-graph.js'
import { decideParallelism, type VertexParallelism } from '../graph/parallelism.js'
import type { JobProgram } from '../scheduler/access-execution-graph.js'
import { RESOURCE_WAIT, type SchedulerSettings, schedulerSettings } from '../scheduler/options.js'
import { type RestartStrategy, restartStrategy } from '../scheduler/restart-strategy.js'
import type { UserCode } from '../taskmanager/gateway.js'

/** Every option that the control plane reads for a job, parsed. */
export interface JobSettings {
  /** The job's options over the cluster's, less those that are set at the wrong level. */
  readonly configuration: Configuration
  readonly parallelism: readonly VertexParallelism[]
  /** Undefined for a BATCH job. */
  readonly checkpoints: CheckpointSettings | undefined
  readonly checkpointDirectory: CheckpointDirectory | undefined
  readonly savepointDirectory: CallerPath | undefined
  readonly restartStrategy: RestartStrategy
  readonly scheduler: SchedulerSettings
}

/** Plain data: the job store keeps it until the job ends. */
export interface JobSubmission {
  readonly jobGraph: JobGraph
  /** Undefined for a simulated job. */
  readonly code?: UserCode
  /** Whether the paths in the job are the machine's own; see `CallerPath`. */
  readonly trusted: boolean
  readonly graphOrigin?: string
  readonly program?: JobProgram
}

function builderOf({ jobGraph, graphOrigin }: JobSubmission, cluster: Configuration): GraphBuilder {
  // A jar's own `main` has been given the cluster's options, and may have taken some back.
  if (jobGraph.uploadedAs) return !graphOrigin || graphOrigin === 'main' ? 'client' : 'cluster'
  return OPTION_LEVELS.get(layered(cluster, jobGraph.configuration)) === 'flink' ? 'client' : 'plan'
}

/** Only a plan can set this option for itself, and may write -1 for a wait without end. */
function withEndlessWait(job: Configuration): Configuration {
  const key = RESOURCE_WAIT.keys.find((name) => job[name] !== undefined)
  return key && /^\s*-\d/.test(job[key] ?? '') ? { ...job, [key]: '36500 d' } : job
}

/** Throws `InvalidInputError` on a bad value, before anything of the job exists. */
export function jobSettings(
  submitted: JobSubmission,
  clusterOptions: Configuration,
  version: FlinkVersion = DEFAULT_FLINK_VERSION,
): JobSettings {
  const { jobGraph, trusted, code } = submitted
  const given = { job: withEndlessWait(jobGraph.configuration), cluster: clusterOptions }
  const { job, cluster } = optionsInForce(given, builderOf(submitted, clusterOptions), version)
  const configuration = layered(cluster, job)
  const configured = jobGraph.type === 'BATCH' ? undefined : checkpointSettings(configuration)
  // A real task that ended without a last checkpoint would commit output that a restart repeats.
  const checkpoints = configured && code ? { ...configured, afterTasksFinish: true } : configured
  const directory = (option: ConfigOption<string | undefined>): CallerPath | undefined => {
    const path = option.get(job) || option.get(cluster)
    return path ? { path, trusted: trusted || path === option.get(cluster) } : undefined
  }
  const base = directory(CHECKPOINT_DIRECTORY)
  const ownStorage = !FLINK_RELEASES[version].storageFromCluster || CHECKPOINT_STORAGE.isSet(job)
  const flat = !CREATE_SUBDIR.get(ownStorage ? configuration : cluster)
  const checkpointIntervalMs = checkpoints?.intervalMs
  return {
    configuration,
    parallelism: decideParallelism({ ...jobGraph, configuration: job }, cluster),
    checkpoints,
    checkpointDirectory: base && flat ? { ...base, flat } : base,
    savepointDirectory: directory(SAVEPOINT_DIRECTORY),
    restartStrategy: restartStrategy({
      job,
      cluster,
      checkpointing: checkpointIntervalMs !== undefined,
    }),
    scheduler: schedulerSettings(configuration, { type: jobGraph.type, checkpointIntervalMs }),
  }
}

/** Refuses at start-up the cluster options that would otherwise make every job fail. */
export function checkClusterOptions(given: {
  readonly configuration: Configuration
  readonly flinkVersion: FlinkVersion
}): void {
  const { cluster } = optionsInForce(
    { job: {}, cluster: given.configuration },
    'plan',
    given.flinkVersion,
  )
  checkReleaseValues(given.flinkVersion, cluster)
  const checkpointIntervalMs = checkpointSettings(cluster).intervalMs
  CREATE_SUBDIR.get(cluster)
  restartStrategy({ job: {}, cluster, checkpointing: false })
  schedulerSettings(cluster, { type: 'STREAMING', checkpointIntervalMs })
}
