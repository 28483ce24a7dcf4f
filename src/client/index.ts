export type { Fault, FaultRule } from '../api/fault-rule.js'
export type { JobExecutionResult } from '../api/job-result.js'
export type { JournalEntry } from '../api/journal.js'
export type { ClockReading, JobInsight } from '../api/readings.js'
export type { FlowStretch, RecordedEvent } from '../api/record.js'
export { InvalidInputError } from '../core/errors.js'
export type { JobStatus } from '../core/states.js'
export type { JobGraph } from '../graph/job-graph.js'
export type { Plan } from '../graph/plan.js'
export type { StreamGraph } from '../graph/stream-graph.js'
export type { ClientConfiguration } from './client-configuration.js'
export type { JobHandle } from './cluster-client.js'
export { ClusterClient } from './cluster-client.js'
export {
  ClusterClientError,
  ClusterUnreachableError,
  JobFailedError,
  JobFinishedError,
  JobNotFoundError,
  JobRefusedError,
  OperationFailedError,
  ProgramInvocationException,
  RequestRefusedError,
  WaitTimeoutError,
} from './errors.js'
export type { RunJarOptions } from './jars.js'
export type {
  CheckpointSummary,
  ClusterOverview,
  JobDetails,
  JobException,
  JobSummary,
} from './job-views.js'
export type { CheckpointOptions, SavepointOptions, StopOptions } from './operations.js'
export type { VertexLoad } from './simulation-client.js'
export type { SubmitJobOptions } from './submit-graph.js'
export type { WaitOptions } from './waiting.js'
