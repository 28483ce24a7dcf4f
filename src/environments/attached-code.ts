import type { JobHandle } from '../client/cluster-client.js'
import type { JobCode } from '../packaging/code-format.js'
import type { CollectChunk } from '../streaming/program.js'
import type { LocalJob } from '../taskmanager/executed/local-host.js'
import type { Terminal } from './job-output.js'

/** What ties a submitted job to the program that defined it. */
export interface AttachedCode {
  /** Absent if only the topology is submitted. */
  readonly code?: JobCode
  /** For the embedded cluster that is to run local code. */
  readonly localJob?: LocalJob
  collected(job: JobHandle): AsyncIterable<CollectChunk>
  /**
   * Shows what the job prints, to its end. A local cluster stays up until this settles. It rejects
   * with `OutputLostError` if records of `print()` may not have been shown.
   */
  follow?(job: JobHandle, terminal?: Terminal, patienceMs?: number): Promise<void>
}
