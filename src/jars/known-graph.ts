import type { Configuration } from '../core/configuration.js'
import { FlinkError, InvalidInputError } from '../core/errors.js'
import type { FlinkVersion } from '../core/flink-version.js'
import { executeFailed, type JobLauncher, mainFailed } from '../dispatcher/job-launcher.js'
import type { JobSubmission } from '../dispatcher/job-store.js'
import type { JobGraph } from '../graph/job-graph.js'
import { FIXED_JOB_ID } from '../graph/options.js'
import { applyRun, type JarRunOptions } from './apply-run.js'
import type { JarBinding, JarProgram } from './jar-bindings.js'
import { STAND_IN } from './options.js'
import { standInJob } from './stand-in.js'

/** A jar's job, found without running its `main`. */
export interface KnownGraph {
  readonly jobGraph: JobGraph
  /** Whether whoever supplied the graph may name this machine's files. */
  readonly trusted: boolean
  readonly graphOrigin: 'binding' | 'submission' | 'default'
}

export interface ClusterFacts {
  readonly configuration: Configuration
  readonly flinkVersion: FlinkVersion
}

/** Undefined if the binding says no more than what the load is. */
export function boundGraph(binding: JarBinding | undefined): KnownGraph | undefined {
  if (binding?.throws) throw mainFailed(binding.throws)
  const { jobGraph, untrusted } = binding ?? {}
  return jobGraph && { jobGraph, trusted: !untrusted, graphOrigin: 'binding' }
}

/** Undefined unless the cluster asks for it. */
export function standInGraph(program: JarProgram, cluster: ClusterFacts): KnownGraph | undefined {
  if (!STAND_IN.get(cluster.configuration)) return undefined
  return { jobGraph: standInJob(program, cluster), trusted: true, graphOrigin: 'default' }
}

export function withLoad(jobGraph: JobGraph, binding: JarBinding | undefined): JobGraph {
  return binding?.load ? { ...jobGraph, plan: { ...jobGraph.plan, load: binding.load } } : jobGraph
}

/** Does what a `main` with one `execute()` of this graph would, and fails as it would. */
export async function executeGraph(
  known: JobSubmission,
  run: JarRunOptions,
  flinkVersion: FlinkVersion,
  launcher: JobLauncher,
): Promise<void> {
  let { jobGraph } = known
  try {
    const jobId = run.jobId ?? FIXED_JOB_ID.get(run.configuration) ?? launcher.newJobId()
    jobGraph = applyRun(jobGraph, { ...run, jobId }, flinkVersion)
    await launcher.submit({ ...known, jobGraph })
  } catch (error) {
    if (error instanceof InvalidInputError) throw mainFailed(error.throwable)
    if (error instanceof FlinkError) throw mainFailed(executeFailed(jobGraph.name, error.throwable))
    throw error
  }
}
