export { InvalidInputError } from '../core/errors.js'
export type { JobGraph } from '../graph/job-graph.js'
export type { Plan } from '../graph/plan.js'
export type { StreamGraph } from '../graph/stream-graph.js'
export type { ClockReading } from '../routes/sim/clock.js'
export type { JobInsight } from '../routes/sim/jobs.js'
export type { JobStatus } from '../scheduler/states.js'
export type { Fault, FaultRule } from '../simulation/fault-rule.js'
export type { JournalEntry } from '../simulation/journal.js'
export type { ClientConfiguration } from './client-configuration.js'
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
export type { JobHandle } from './job-handle.js'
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
