import { type Configuration, without } from '../core/configuration.js'
import { InvalidInputError } from '../core/errors.js'
import { FLINK_RELEASES, type FlinkVersion } from '../core/flink-version.js'
import type { JobId } from '../core/ids.js'
import type { JobGraph, SavepointRestoreSettings } from '../graph/job-graph.js'
import {
  CLAIM_MODE,
  DEFAULT_PARALLELISM,
  FIXED_JOB_ID,
  IGNORE_UNCLAIMED_STATE,
  JOB_NAME,
  RESTART_SET_IN_CODE,
  SAVEPOINT_PATH,
} from '../graph/options.js'
import { withOverrides } from '../graph/overrides.js'

/** What a request to run or plan a jar says about the job. */
export interface JarRunOptions extends Partial<SavepointRestoreSettings> {
  readonly jobId?: JobId
  readonly parallelism?: number
  readonly configuration: Configuration
}

/** The graph as this run has it. Throws `InvalidInputError` on options that do not fit. */
export function applyRun(jobGraph: JobGraph, run: JarRunOptions, version: FlinkVersion): JobGraph {
  const { jobId, allowNonRestoredState, claimMode } = run
  const parallelism = run.parallelism ?? Number(run.configuration[DEFAULT_PARALLELISM.key] ?? -1)
  if (parallelism === 0 || parallelism < -1) {
    const subject =
      parallelism === 0
        ? 'Parallelism must be at least one'
        : 'The parallelism of an operator must be at least 1'
    throw new InvalidInputError(
      `${subject}, or ExecutionConfig.PARALLELISM_DEFAULT (use system default).`,
    )
  }
  const path = run.path || SAVEPOINT_PATH.get(run.configuration)
  const configuration = without(run.configuration, setInCode(jobGraph, run.configuration))
  const uploadedAs = FLINK_RELEASES[version].uploads
  return withOverrides(withoutEarlierRun({ ...jobGraph, uploadedAs }), {
    jobId,
    parallelism: run.parallelism,
    configuration,
    savepoint: path ? { path, allowNonRestoredState, claimMode } : undefined,
  })
}

/**
 * In Flink, what the code sets wins over a run's options. A graph shows that only of these two: its
 * other options may as well have come from the configuration of an earlier run.
 */
function setInCode({ plan, configuration }: JobGraph, options: Configuration): string[] {
  const restart = Object.keys(options).filter((key) => /^restart-strategy\b/.test(key))
  return [
    ...(plan.jobName === undefined ? [] : JOB_NAME.keys),
    ...(RESTART_SET_IN_CODE.get(configuration) ? restart : []),
  ]
}

/** The id and savepoint that a graph was once submitted with are no part of the program. */
function withoutEarlierRun({ savepoint, ...jobGraph }: JobGraph): JobGraph {
  const { jobId, savepointPath, allowNonRestoredState, ...plan } = jobGraph.plan
  const configuration = without(jobGraph.configuration, [
    ...[FIXED_JOB_ID, SAVEPOINT_PATH, IGNORE_UNCLAIMED_STATE, CLAIM_MODE].flatMap(
      ({ keys }) => keys,
    ),
  ])
  return { ...jobGraph, configuration, plan: { ...plan, configuration } }
}
