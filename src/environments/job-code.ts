import type { JobHandle } from '../client/job-handle.js'
import { FlinkError, InvalidInputError, throwable } from '../core/errors.js'
import type { BundleCode, JobCode, SourceCode } from '../runtime/code/code-format.js'
import type { JobSubmission } from '../streaming/job-client.js'
import type { CollectChunk } from '../streaming/program.js'
import { offerProgram } from '../taskmanager/executed/local-host.js'
import { JOB_MODE } from '../taskmanager/options.js'
import {
  collectedChunks,
  localOutput,
  REMOTE_OUTPUT,
  showPrinted,
  type Terminal,
} from './job-output.js'

/** What ties a submitted job to the program that defined it. */
export interface AttachedCode {
  /** Absent if only the topology is submitted. */
  readonly code?: JobCode
  collected(job: JobHandle): AsyncIterable<CollectChunk>
  /**
   * Shows what the job prints, to its end. A local cluster stays up until this settles. It rejects
   * with `OutputLostError` if records of `print()` may not have been shown.
   */
  follow?(job: JobHandle, terminal?: Terminal, patienceMs?: number): Promise<void>
  /** The job was not accepted. */
  release?(): void
}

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

/** For a cluster in this process. */
export function attachLocalCode(submission: JobSubmission): AttachedCode {
  if (isSimulated(submission)) return TOPOLOGY_ONLY
  const { code, output, withdraw } = offerProgram(submission.program)
  const reader = localOutput(output)
  return {
    code,
    collected: (job) => collectedChunks(job, reader.collected(job)),
    async follow(job, terminal = process) {
      const shown = showPrinted(reader.printed(job), terminal)
      await job.wait().catch(() => {})
      withdraw()
      // A job that was suspended, or ended before it had tasks, leaves its output open.
      output.end()
      await shown
    },
    release: withdraw,
  }
}

export async function attachShippedCode(
  submission: JobSubmission,
  pack: PackCode,
): Promise<AttachedCode> {
  if (isSimulated(submission)) return TOPOLOGY_ONLY
  return {
    code: await pack(submission),
    collected: (job) => collectedChunks(job, REMOTE_OUTPUT.collected(job)),
    async follow(job, terminal = process, patienceMs = 0) {
      const gap = await showPrinted(REMOTE_OUTPUT.printed(job, patienceMs), terminal).catch(
        () => 'the server could not be asked for it',
      )
      const nodes = Object.values(submission.program.nodes)
      if (gap && nodes.some(({ operator }) => operator.kind === 'print')) {
        throw new OutputLostError(job.jobId, gap)
      }
    },
  }
}
