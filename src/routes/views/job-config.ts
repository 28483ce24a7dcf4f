import { boolean, type Configuration, maskSecrets, option } from '../../core/configuration.js'
import { FLINK_RELEASES, type FlinkVersion } from '../../core/flink-version.js'
import { DEFAULT_PARALLELISM, RESTART_SET_IN_CODE } from '../../graph/options.js'
import type { AccessExecutionGraph } from '../../scheduler/access-execution-graph.js'
import { restartStrategy } from '../../scheduler/restart-strategy.js'
import { Id, mapOf, only, type Static, Type } from '../schema.js'
import { globalJobParameters } from './configuration.js'
import { isSparse } from './jobs.js'

const OBJECT_REUSE = option('pipeline.object-reuse', boolean, false)
const CLUSTER_DEFAULT = 'Cluster level default restart strategy'

export const JobConfigInfo = Type.Object({
  jid: Id,
  name: Type.String(),
  'execution-config': Type.Object({
    'execution-mode': only('1.20', Type.String()),
    'restart-strategy': Type.String(),
    'job-parallelism': Type.Integer(),
    'object-reuse-mode': Type.Boolean(),
    'user-config': mapOf(Type.String()),
  }),
})

/** Java's `Duration.toString()`, such as `PT1M30S`. */
function isoDuration(ms: number): string {
  const parts = [
    [Math.floor(ms / 3_600_000), 'H'],
    [Math.floor(ms / 60_000) % 60, 'M'],
    [(ms % 60_000) / 1000, 'S'],
  ]
  return `PT${parts.flatMap((part) => (part[0] ? part : [])).join('') || '0S'}`
}

function describeRestartStrategy(job: Configuration): string {
  if ((job['restart-strategy.type'] ?? job['restart-strategy']) === undefined)
    return CLUSTER_DEFAULT
  const strategy = restartStrategy({ job, cluster: {}, checkpointing: false })
  switch (strategy.type) {
    case 'none':
      return 'Restart deactivated.'
    case 'fixed-delay':
      return `Restart with fixed delay (${isoDuration(strategy.backoffTimeMS)}). #${strategy.maxNumberRestartAttempts} restart attempts.`
    case 'failure-rate':
      return `Failure rate restart with maximum of ${strategy.maxFailuresPerInterval} failures within interval ${isoDuration(strategy.failuresIntervalMS)} and fixed delay ${isoDuration(strategy.backoffTimeMS)}.`
    case 'exponential-delay':
      return `Restart with exponential delay: starting at ${isoDuration(strategy.initialBackoffMS)}, increasing by ${strategy.backoffMultiplier.toFixed(6)}, with maximum ${isoDuration(strategy.maxBackoffMS)}. Delay resets after ${isoDuration(strategy.resetBackoffThresholdMS)} with jitter ${strategy.jitterFactor.toFixed(6)}`
  }
}

/** A plan that names no default parallelism is taken to have that of its widest vertex. */
function jobParallelism(job: AccessExecutionGraph, own: Configuration): number {
  const stated = DEFAULT_PARALLELISM.get(own)
  if (stated > 0) return stated
  return job.vertices.reduce((widest, { parallelism }) => Math.max(widest, parallelism), 1)
}

export function jobConfigView(
  job: AccessExecutionGraph,
  flinkVersion: FlinkVersion,
): Static<typeof JobConfigInfo> {
  // Until it has an ExecutionGraph, Flink shows the defaults.
  const own = isSparse(job) ? {} : (job.jobGraph?.configuration ?? {})
  return {
    jid: job.jobId,
    name: job.name,
    'execution-config': {
      'execution-mode': FLINK_RELEASES[flinkVersion].deprecatedFields ? 'PIPELINED' : undefined,
      'restart-strategy':
        FLINK_RELEASES[flinkVersion].deprecatedFields && !RESTART_SET_IN_CODE.get(own)
          ? CLUSTER_DEFAULT
          : describeRestartStrategy(own),
      'job-parallelism': jobParallelism(job, own),
      'object-reuse-mode': OBJECT_REUSE.get(isSparse(job) ? {} : job.configuration),
      'user-config': maskSecrets(globalJobParameters(own)),
    },
  }
}
