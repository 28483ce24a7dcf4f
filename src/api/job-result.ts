import type { JobId } from '../core/ids.js'

export interface JobExecutionResult {
  readonly jobId: JobId
  readonly netRuntimeMs: number
  readonly accumulators: Readonly<Record<string, unknown>>
}
