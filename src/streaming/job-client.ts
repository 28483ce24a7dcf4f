import type { JobExecutionResult } from '../api/job-result.js'
import type { JobId } from '../core/ids.js'
import type { StreamGraph } from '../graph/stream-graph.js'
import type { CollectChunk, JobProgram } from './program.js'

export interface JobSubmission {
  readonly streamGraph: StreamGraph
  readonly program: JobProgram
}

/** The accumulator of the records that windows have dropped. It exists once one has been. */
export const LATE_RECORDS = 'numLateRecordsDropped'

/** What an environment needs of a job that it has submitted. */
export interface JobClient {
  readonly jobId: JobId
  /** Rejects unless the job finishes. */
  result(): Promise<JobExecutionResult>
  cancel(): Promise<unknown>
  /** What the job's collect sink sends, up to the end of the job. */
  collected(): AsyncIterable<CollectChunk>
}
