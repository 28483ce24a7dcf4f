import { type Configuration, layered, oneOf, option } from './configuration.js'
import type { FlinkVersion } from './flink-version.js'
import { namesOf } from './option-names.js'
import { checkReleaseValues, isReadBy } from './release-options.js'

/**
 * Where Flink reads an option:
 * - `job`: the client builds it into the graph, and the JobManager's own value is never asked;
 * - `cluster`: the JobManager has it for all jobs, and a job's value is ignored;
 * - `both`: the job's value, else the cluster's.
 */
type OptionLevel = 'job' | 'cluster' | 'both'

/** By the start of today's key. The first that fits counts, and all others are the cluster's. */
const LEVELS: readonly (readonly [string, OptionLevel])[] = [
  ['execution.checkpointing.dir', 'both'],
  ['execution.checkpointing.storage', 'both'],
  ['execution.checkpointing.create-subdir', 'both'],
  ['execution.checkpointing.incremental', 'both'],
  ['execution.checkpointing.num-retained', 'cluster'],
  ['execution.checkpointing.savepoint-dir', 'cluster'],
  ['execution.batch.adaptive.auto-parallelism.enabled', 'job'],
  ['execution.batch.adaptive.', 'cluster'],
  ['execution.', 'job'],
  ['pipeline.jobvertex-parallelism-overrides', 'both'],
  ['pipeline.', 'job'],
  ['parallelism.default', 'job'],
  ['restart-strategy.', 'both'],
  ['state.changelog.storage', 'cluster'],
  ['state.changelog.periodic-materialize.', 'job'],
  ['state.', 'both'],
  ['task.cancellation.', 'both'],
  ['$internal.', 'job'],
  ['sim.job.', 'both'],
]

function levelOf(key: string): OptionLevel {
  const [current = key] = namesOf(key)
  return LEVELS.find(([start]) => current.startsWith(start))?.[1] ?? 'cluster'
}

/**
 * Who built a job's graph:
 * - `client`: Flink's, with options of its own;
 * - `cluster`: the JobManager, from a jar, so its options were the job's to begin with;
 * - `plan`: Flinklet, from a plan or a TypeScript job, for which every option has both levels.
 */
export type GraphBuilder = 'client' | 'cluster' | 'plan'

interface OptionLayers {
  readonly job: Configuration
  readonly cluster: Configuration
}

function only(configuration: Configuration, keep: (key: string) => boolean): Configuration {
  return Object.fromEntries(Object.entries(configuration).filter(([key]) => keep(key)))
}

/** What counts of the job's options and of the cluster's. */
export function optionsInForce(
  { job, cluster }: OptionLayers,
  builder: GraphBuilder,
  version: FlinkVersion,
): OptionLayers {
  const known = only(cluster, (key) => isReadBy(version, key))
  // A plan is of no release, so it may call an option by the name that the other has for it.
  if (builder === 'plan')
    return {
      job: only(job, (key) => namesOf(key).some((name) => isReadBy(version, name))),
      cluster: known,
    }
  const built = builder === 'cluster' ? layered(known, job) : job
  const own = only(built, (key) => levelOf(key) !== 'cluster' && isReadBy(version, key))
  if (builder === 'cluster') checkReleaseValues(version, own)
  return { job: own, cluster: only(known, (key) => levelOf(key) !== 'job') }
}

/** `flink` sets a plan's options at the levels that an upload's have. */
export const OPTION_LEVELS = option('sim.job.option-levels', oneOf('any', 'flink'), 'any')
