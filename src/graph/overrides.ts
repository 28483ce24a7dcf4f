import { type Configuration, layered } from '../core/configuration.js'
import { InvalidInputError } from '../core/errors.js'
import { versionOfUpload } from '../core/flink-version.js'
import type { JobId } from '../core/ids.js'
import type { JobGraph, SavepointRestoreSettings } from './job-graph.js'
import { MAX_PARALLELISM } from './limits.js'
import { atParallelism } from './new-parallelism.js'
import {
  CLAIM_MODE,
  COMPILE_OPTIONS,
  DEFAULT_PARALLELISM,
  FIXED_JOB_ID,
  IGNORE_UNCLAIMED_STATE,
  JOB_NAME,
  RUNTIME_MODE,
  SAVEPOINT_PATH,
} from './options.js'
import { assertRunnableSize } from './parallelism.js'
import type { Plan } from './plan.js'
import { withStatedIdsRenewed } from './stated-ids.js'
import { StreamGraph, savepointOf } from './stream-graph.js'

/** What a submission can change about a job that is already built. */
export interface JobOverrides {
  readonly jobId?: JobId | undefined
  /** Replaces the job's default parallelism, as `flink run -p` does. Chains may split or join. */
  readonly parallelism?: number | undefined
  /** Wins over the job's own options. */
  readonly configuration?: Configuration | undefined
  readonly savepoint?:
    | (Pick<SavepointRestoreSettings, 'path'> & Partial<SavepointRestoreSettings>)
    | undefined
}

/** The result's `plan` carries the changes too, so it can be submitted in the graph's place. */
export function withOverrides(jobGraph: JobGraph, overrides: JobOverrides): JobGraph {
  const { configuration = {}, savepoint, jobId = FIXED_JOB_ID.get(configuration) } = overrides
  const parallelism = parallelismOf(overrides)
  let result = withOtherOptions(jobGraph, configuration)
  if (parallelism !== -1) result = withParallelism(result, parallelism)
  if (savepoint) result = withSavepoint(result, savepoint)
  if (jobId) result = { ...result, jobId, plan: { ...result.plan, jobId } }
  assertRunnableSize(result)
  return result
}

/** -1 if the job keeps its own. */
export function parallelismOf({ parallelism, configuration = {} }: JobOverrides): number {
  return parallelism ?? DEFAULT_PARALLELISM.get(configuration)
}

function withOptions(jobGraph: JobGraph, options: Configuration): JobGraph {
  const configuration = layered(jobGraph.configuration, options)
  return { ...jobGraph, configuration, plan: { ...jobGraph.plan, configuration } }
}

/** All but the default parallelism. */
export function withOtherOptions(jobGraph: JobGraph, configuration: Configuration = {}): JobGraph {
  const { [DEFAULT_PARALLELISM.key]: _, ...options } = configuration
  if (Object.keys(options).length === 0) return jobGraph
  let result = withOptions(jobGraph, options)
  const changed = COMPILE_OPTIONS.some(
    (option) => option.get(result.configuration) !== option.get(jobGraph.configuration),
  )
  if (changed || RUNTIME_MODE.isSet(options)) {
    const { jobType, ...untyped } = result.plan
    const plan: Plan = RUNTIME_MODE.isSet(options) ? untyped : result.plan
    result = recompiled(jobGraph, plan)
  }
  const name = JOB_NAME.get(options)
  if (name !== undefined) result = { ...result, name, plan: { ...result.plan, jobName: name } }
  const path = SAVEPOINT_PATH.get(options) ?? jobGraph.savepoint?.path
  if (!path) return result
  return withSavepoint(result, {
    ...jobGraph.savepoint,
    path,
    ...(IGNORE_UNCLAIMED_STATE.isSet(options) && {
      allowNonRestoredState: IGNORE_UNCLAIMED_STATE.get(options),
    }),
    ...(CLAIM_MODE.isSet(options) && { claimMode: CLAIM_MODE.get(options) }),
  })
}

function withSavepoint(
  jobGraph: JobGraph,
  { path, allowNonRestoredState, claimMode }: NonNullable<JobOverrides['savepoint']>,
): JobGraph {
  const { savepoint: _, ...result } =
    claimMode && claimMode !== CLAIM_MODE.get(jobGraph.configuration)
      ? withOptions(jobGraph, { [CLAIM_MODE.key]: claimMode })
      : jobGraph
  const plan: Plan = {
    ...result.plan,
    configuration: result.configuration,
    savepointPath: path,
    ...(allowNonRestoredState !== undefined && { allowNonRestoredState }),
  }
  const savepoint = savepointOf(plan)
  return { ...result, plan, ...(savepoint && { savepoint }) }
}

function withParallelism(jobGraph: JobGraph, parallelism: number): JobGraph {
  if (!Number.isInteger(parallelism) || parallelism < 1 || parallelism > MAX_PARALLELISM) {
    throw new InvalidInputError(
      `The parallelism must be a whole number from 1 to ${MAX_PARALLELISM}, not ${parallelism}.`,
    )
  }
  const { nodes, rewired } = atParallelism(jobGraph, parallelism)
  const result = withOptions(jobGraph, { [DEFAULT_PARALLELISM.key]: String(parallelism) })
  const plan = { ...result.plan, nodes }
  const rebuilt = recompiled(jobGraph, plan)
  if (rewired) return rebuilt
  // The vertices keep an upload's own words and order.
  const compiled = new Map(rebuilt.vertices.map((vertex) => [vertex.id, vertex]))
  const vertices = jobGraph.vertices.map((vertex) => {
    const { parallelism, maxParallelism } = compiled.get(vertex.id) ?? vertex
    return { ...vertex, parallelism, maxParallelism }
  })
  return { ...result, vertices, plan }
}

function recompiled(jobGraph: JobGraph, changed: Plan): JobGraph {
  const plan = withStatedIdsRenewed(jobGraph.plan, changed)
  const flinkVersion = versionOfUpload(jobGraph.uploadedAs)
  const compiled = new StreamGraph(plan, flinkVersion).getJobGraph(jobGraph.jobId)
  return { ...jobGraph, ...compiled, name: jobGraph.name }
}
