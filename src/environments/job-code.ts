import { type ClusterClient, type JobHandle, restClientOf } from '../client/cluster-client.js'
import { JobRefusedError } from '../client/errors.js'
import { FLINK_RUNS_NO_PLANS, submitPlan } from '../client/submission.js'
import type { WaitOptions } from '../client/waiting.js'
import { FlinkError, InvalidInputError, throwable } from '../core/errors.js'
import type { JobGraph } from '../graph/job-graph.js'
import { type BundleCode, CODE_VERSION, type SourceCode } from '../packaging/code-format.js'
import { flinkConnectorOf, onlyOnFlink } from '../streaming/flink-connectors.js'
import type { JobSubmission } from '../streaming/job-client.js'
import type { JobProgram } from '../streaming/program.js'
import { JobOutput } from '../taskmanager/executed/job-outputs.js'
import { JOB_MODE } from '../taskmanager/options.js'
import type { AttachedCode } from './attached-code.js'
import {
  collectedChunks,
  localPages,
  remoteCollected,
  remotePrinted,
  showPrinted,
} from './job-output.js'

/** Told only of a job that has finished, which would otherwise pass for a success. */
export class OutputLostError extends FlinkError {
  override readonly name = 'OutputLostError'

  constructor(jobId: string, reason: string) {
    const message = `Job ${jobId} has finished, but records that it printed may be missing: ${reason}. Use fileSink or executeAndCollect for records that must all arrive.`
    super(throwable('java.io.IOException', message))
  }
}

/** Makes a job's functions ready to travel. */
export type PackCode = (submission: JobSubmission) => Promise<SourceCode | BundleCode>

const TOPOLOGY_ONLY: AttachedCode = {
  collected() {
    throw new InvalidInputError(
      `A job with ${JOB_MODE.key}=simulated runs no functions, so it has no records to collect.`,
    )
  },
}

function isSimulated({ streamGraph }: JobSubmission): boolean {
  return JOB_MODE.get(streamGraph.plan.configuration ?? {}) === 'simulated'
}

function refuseFlinkConnectors({ streamGraph, program }: JobSubmission): void {
  for (const { id, type, uid, predecessors } of streamGraph.plan.nodes) {
    const operator = program.nodes[id]?.operator
    const connector = operator && flinkConnectorOf(operator)
    if (!connector) continue
    const named = JSON.stringify(uid ?? 'its uid')
    const call = predecessors ? `replaceSink(${named})` : `replaceSource(${named}, records)`
    throw new InvalidInputError(
      `${onlyOnFlink(connector)} To run "${type}" here, ${uid ? '' : 'give it a uid and '}call env.${call}.`,
    )
  }
}

/** For a cluster in this process. */
export function attachLocalCode(submission: JobSubmission): AttachedCode {
  if (isSimulated(submission)) return TOPOLOGY_ONLY
  refuseFlinkConnectors(submission)
  const output = new JobOutput({ lossy: false })
  return {
    code: { kind: 'local', content: { version: CODE_VERSION } },
    localJob: { program: submission.program, output },
    collected: (job) => collectedChunks(job, localPages(output.collected)),
    async follow(job, terminal = process) {
      const shown = showPrinted(localPages(output.printed), terminal)
      await job.wait().catch(() => {})
      // A job that was suspended, or ended before it had tasks, leaves its output open.
      output.end()
      await shown
    },
  }
}

export async function attachShippedCode(
  submission: JobSubmission,
  pack: PackCode,
): Promise<AttachedCode> {
  if (isSimulated(submission)) return TOPOLOGY_ONLY
  return {
    code: await pack(submission),
    collected: (job) => collectedChunks(job, remoteCollected(job)),
    async follow(job, terminal = process, patienceMs = 0) {
      const gap = await showPrinted(remotePrinted(job, patienceMs), terminal).catch(
        () => 'the server could not be asked for it',
      )
      const nodes = Object.values(submission.program.nodes)
      if (gap && nodes.some(({ operator }) => operator.kind === 'print')) {
        throw new OutputLostError(job.jobId, gap)
      }
    },
  }
}

interface AttachedJob {
  readonly jobGraph: JobGraph
  readonly program: JobProgram
  readonly attached: AttachedCode
  /** Those of its connectors, for Apache Flink. */
  readonly jars?: readonly string[] | undefined
}

/** A cluster that turns out to be Apache Flink gets the job as a jar, with other ties to it. */
export async function submitAttached(
  client: ClusterClient,
  { attached, ...job }: AttachedJob,
  wait: WaitOptions = {},
): Promise<{ job: JobHandle; attached: AttachedCode }> {
  const { code } = attached
  try {
    const jobId = await submitPlan(restClientOf(client), job.jobGraph, wait, attached)
    return { job: client.job(jobId), attached }
  } catch (error) {
    const isFlink = error instanceof JobRefusedError && error.message.includes(FLINK_RUNS_NO_PLANS)
    if (!isFlink || !code || code.kind === 'local') throw error
    return (await import('./on-flink.js')).submitToFlink(client, { ...job, code }, wait)
  }
}
