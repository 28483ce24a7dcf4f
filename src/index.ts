export type { CheckOptions } from './check/check-savepoint.js'
export type { Finding } from './check/findings.js'
export { checkSavepoint } from './check/index.js'
export type { CheckReport } from './check/report.js'
export type { ClientConfiguration } from './client/client-configuration.js'
export { ClusterClient } from './client/cluster-client.js'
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
} from './client/errors.js'
export type { RunJarOptions } from './client/jars.js'
export type { JobHandle } from './client/job-handle.js'
export type {
  CheckpointSummary,
  ClusterOverview,
  JobDetails,
  JobException,
  JobSummary,
} from './client/job-views.js'
export type { CheckpointOptions, SavepointOptions, StopOptions } from './client/operations.js'
export type { VertexLoad } from './client/simulation-client.js'
export type { SubmitJobOptions } from './client/submit-graph.js'
export type { WaitOptions } from './client/waiting.js'
export { InvalidInputError } from './core/errors.js'
export {
  LocalStreamEnvironment,
  RemoteStreamEnvironment,
  StreamExecutionEnvironment,
} from './environments/environments.js'
export type { JobGraph } from './graph/job-graph.js'
export type { Plan } from './graph/plan.js'
export type { StreamGraph } from './graph/stream-graph.js'
export type { ClockReading } from './routes/sim/clock.js'
export type { JobInsight } from './routes/sim/jobs.js'
export type { JobStatus } from './scheduler/states.js'
export type { Fault, FaultRule } from './simulation/fault-rule.js'
export type { JournalEntry } from './simulation/journal.js'
export * from './streaming/index.js'
export type { JobExecutionResult } from './streaming/job-client.js'
