import type { CheckpointStats } from '../checkpoint/checkpoint-stats.js'
import type { SerializedThrowable } from '../core/errors.js'
import type { AccessExecution, AccessExecutionGraph } from '../scheduler/access-execution-graph.js'
import { archiveExecution } from '../scheduler/execution-graph.js'
import { emptyJobTimestamps } from '../scheduler/job-status.js'
import type { Accumulator } from '../taskmanager/gateway.js'

interface ArchivedAccumulators {
  readonly job: readonly Accumulator[]
  /** Empty if the job has none. */
  readonly vertices: readonly {
    readonly merged: readonly Accumulator[]
    readonly subtasks: readonly (readonly Accumulator[])[]
  }[]
}

/** An ended job as JSON. This is a stored format: see docs/stored-formats.md. */
export interface JobArchive extends Omit<AccessExecutionGraph, 'accumulators'> {
  readonly accumulated: ArchivedAccumulators
}

/** What an archive and a stale view both keep of a job, whatever happens to it later. */
export function copyJob(
  job: AccessExecutionGraph,
  copyExecution: (execution: AccessExecution) => AccessExecution,
): Omit<AccessExecutionGraph, 'accumulators' | 'waitingReason' | 'metrics'> {
  return {
    jobId: job.jobId,
    name: job.name,
    type: job.type,
    status: job.status,
    timestamps: { ...job.timestamps },
    statusHistory: [...job.statusHistory],
    jobGraph: job.jobGraph,
    configuration: job.configuration,
    executed: job.executed,
    graphOrigin: job.graphOrigin,
    program: job.program,
    vertices: job.vertices.map((vertex) => ({
      id: vertex.id,
      name: vertex.name,
      parallelism: vertex.parallelism,
      maxParallelism: vertex.maxParallelism,
      slotSharingGroupId: vertex.slotSharingGroupId,
      stateCounts: { ...vertex.stateCounts },
      subtasks: vertex.subtasks.map(({ current, priorAttempts }) => ({
        current: copyExecution(current),
        priorAttempts,
      })),
    })),
    failure: job.failure,
    exceptionHistory: [...job.exceptionHistory],
    numRestarts: job.numRestarts,
    numRescales: job.numRescales,
    checkpointSettings: job.checkpointSettings,
    checkpointStats: job.checkpointStats,
    restoredFrom: job.restoredFrom,
  }
}

export function archiveJob(job: AccessExecutionGraph): JobArchive {
  const total = job.accumulators()
  return {
    ...copyJob(job, archiveExecution),
    waitingReason: undefined,
    metrics: {},
    accumulated: {
      job: total,
      vertices: (total.length > 0 ? job.vertices : []).map(({ subtasks }, index) => ({
        merged: job.accumulators(index),
        subtasks: subtasks.map((_, subtask) => job.accumulators(index, subtask)),
      })),
    },
  }
}

/** A job that never got a JobMaster, since its graph did not compile. */
export type UnbuiltJob = Pick<AccessExecutionGraph, 'jobId' | 'name' | 'type'>

export function archiveOfUnbuiltJob(
  job: UnbuiltJob,
  failure: SerializedThrowable,
  timestamp: number,
): JobArchive {
  return {
    jobId: job.jobId,
    name: job.name,
    type: job.type,
    status: 'FAILED',
    timestamps: { ...emptyJobTimestamps(), INITIALIZING: timestamp, FAILED: timestamp },
    statusHistory: (['INITIALIZING', 'FAILED'] as const).map((status) => ({ status, timestamp })),
    jobGraph: undefined,
    configuration: {},
    executed: false,
    graphOrigin: undefined,
    vertices: [],
    failure,
    exceptionHistory: [{ failure, timestamp, concurrent: [] }],
    numRestarts: 0,
    numRescales: 0,
    checkpointSettings: undefined,
    checkpointStats: undefined,
    restoredFrom: undefined,
    waitingReason: undefined,
    metrics: {},
    accumulated: { job: [], vertices: [] },
  }
}

/** The job without all that grows with its parallelism, to be kept for long. */
export function withoutTasks(job: AccessExecutionGraph): AccessExecutionGraph {
  const { checkpointStats: stats } = job
  const brief = (each: CheckpointStats): CheckpointStats => ({ ...each, vertices: [] })
  return openArchive({
    ...archiveJob(job),
    vertices: [],
    exceptionHistory: [],
    accumulated: { job: [], vertices: [] },
    checkpointStats: stats && {
      counts: stats.counts,
      stateSize: { ...stats.stateSize, samples: [] },
      endToEndDuration: { ...stats.endToEndDuration, samples: [] },
      history: stats.history.map(brief),
    },
  })
}

export function openArchive(archive: JobArchive): AccessExecutionGraph {
  const { job, vertices } = archive.accumulated
  return {
    accumulators(vertexIndex, subtask) {
      if (vertexIndex === undefined) return job
      const vertex = vertices[vertexIndex]
      return (subtask === undefined ? vertex?.merged : vertex?.subtasks[subtask]) ?? []
    },
    ...archive,
  }
}
