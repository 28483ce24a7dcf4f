import { InvalidInputError } from '../core/errors.js'
import type { FlinkVersion } from '../core/flink-version.js'
import type { JobId } from '../core/ids.js'
import { merged } from '../core/merged.js'
import type { JobGraph } from '../graph/job-graph.js'
import { parsePlan } from '../graph/parse-plan.js'
import type { JobType } from '../graph/plan.js'
import { StreamGraph } from '../graph/stream-graph.js'
import { JavaEnum, JavaObject } from './java-value.js'
import { NestedStreams } from './nested-streams.js'
import { readJavaStream } from './object-input.js'
import { ReadBudget } from './read-budget.js'
import { asUploaded, planOfJobGraph } from './read-job-graph.js'
import { planOfStreamGraph } from './read-stream-graph.js'
import { jobTypeOf } from './upload-settings.js'
import { field, idOf, malformed, numberOf, optionsOf, textOf } from './values.js'

/** A graph as Flink's Java client sends it to `POST /jobs`. */
export interface Upload {
  /** The line of the client that wrote it. */
  readonly flinkVersion: FlinkVersion
  readonly jobId: JobId
  readonly name: string
  readonly type: JobType
  /** How long the job lives without a heartbeat from its client; 0 for no limit. */
  readonly clientHeartbeatTimeoutMs: number
  /**
   * Throws `InvalidInputError` if the job is not valid. Flink 2.x finds that out only after it has
   * accepted the upload.
   */
  getJobGraph(): JobGraph
}

/** Reads an upload as data. Throws `InvalidInputError` on bytes that are not one. */
export function readUpload(bytes: Uint8Array): Upload {
  const root = readJavaStream(bytes)
  if (!(root instanceof JavaObject && root.isA('StreamGraph', 'JobGraph'))) {
    const found = root instanceof JavaObject ? root.type.name : 'value'
    throw new InvalidInputError(
      `The stream holds a ${found}, not a StreamGraph or a JobGraph.`,
      'java.lang.ClassCastException',
    )
  }
  const isCompiled = root.isA('JobGraph')
  const jobId = idOf(root.get(isCompiled ? 'jobID' : 'jobId'))
  if (!jobId) throw malformed('The graph has no job id.')
  const name = textOf(root.get('jobName')) ?? '(unnamed job)'
  const type = jobTypeOf(root)
  const isOld = field(root, 'savepointRestoreSettings', 'restoreMode') instanceof JavaEnum
  const flinkVersion = isOld ? '1.20' : '2.2'
  const heartbeat =
    root.get('initialClientHeartbeatTimeout') ??
    optionsOf(root.get('jobConfiguration')).get('initialClientHeartbeatTimeout')
  return {
    flinkVersion,
    jobId,
    name,
    type,
    clientHeartbeatTimeoutMs: Math.max(0, numberOf(heartbeat ?? null) ?? 0),
    getJobGraph() {
      const streams = new NestedStreams(new ReadBudget())
      const draft = (isCompiled ? planOfJobGraph : planOfStreamGraph)(root, streams)
      const plan = parsePlan({ jobName: name, jobType: type, ...draft, jobId })
      const jobGraph = new StreamGraph(plan, flinkVersion).getJobGraph()
      return isCompiled
        ? { ...asUploaded(jobGraph, root), uploadedAs: 'JobGraph' }
        : merged(jobGraph, { uploadedAs: 'StreamGraph' } as const)
    },
  }
}
