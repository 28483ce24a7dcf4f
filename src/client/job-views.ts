import type { JobId, JobVertexId } from '../core/ids.js'
import type { ExecutionState, JobStatus } from '../core/states.js'
import type { JobType } from '../graph/plan.js'

/** Times are milliseconds since 1970 on the cluster's clock. */
export interface JobSummary {
  readonly jobId: JobId
  readonly name: string
  readonly status: JobStatus
  readonly startTime: number
  readonly endTime: number | undefined
  readonly durationMs: number
  readonly tasks: { readonly total: number; readonly running: number; readonly finished: number }
}

export interface VertexDetails {
  readonly id: JobVertexId
  readonly name: string
  readonly status: ExecutionState
  readonly parallelism: number
  readonly maxParallelism: number
  /** How many of its tasks are in each state. */
  readonly tasks: Readonly<Record<ExecutionState, number>>
  readonly recordsIn: number
  readonly recordsOut: number
}

export interface JobDetails extends JobSummary {
  readonly type: JobType
  readonly vertices: readonly VertexDetails[]
}

export interface ClusterOverview {
  readonly flinkVersion: string
  readonly taskManagers: number
  readonly slots: number
  readonly freeSlots: number
}

export interface CheckpointSummary {
  readonly completed: number
  readonly failed: number
  readonly inProgress: number
  readonly latest: Snapshot | undefined
  readonly restored: Snapshot | undefined
}

interface Snapshot {
  readonly id: number
  /** Undefined for a checkpoint that is kept only in the cluster's memory. */
  readonly path: string | undefined
}

export interface JobException {
  readonly time: number
  readonly taskName: string | undefined
  readonly stackTrace: string
}

// What follows is Flink's spelling, as far as the client reads it.

interface RestJob {
  readonly jid: JobId
  readonly name: string
  readonly state: JobStatus
  readonly 'start-time': number
  readonly 'end-time': number
  readonly duration: number
}

export interface RestJobOverview extends RestJob {
  readonly tasks: JobSummary['tasks']
}

export interface RestJobDetails extends RestJob {
  readonly 'job-type': JobType
  readonly vertices: readonly (Omit<VertexDetails, 'recordsIn' | 'recordsOut'> & {
    readonly metrics: Readonly<Record<'read-records' | 'write-records', number>>
  })[]
}

export type RestOverview = Readonly<
  Record<'taskmanagers' | 'slots-total' | 'slots-available', number> & { 'flink-version': string }
>

type RestSnapshot = { readonly id: number; readonly external_path?: string | null } | null

export interface RestCheckpoints {
  readonly counts: Readonly<Record<'completed' | 'failed' | 'in_progress', number>>
  readonly latest: Readonly<Record<'completed' | 'restored', RestSnapshot>>
}

export interface RestExceptions {
  readonly exceptionHistory: {
    readonly entries: readonly { timestamp: number; taskName?: string; stacktrace: string }[]
  }
}

export function jobSummary(job: RestJobOverview): JobSummary {
  const { total, running, finished } = job.tasks
  return {
    jobId: job.jid,
    name: job.name,
    status: job.state,
    startTime: job['start-time'],
    endTime: job['end-time'] < 0 ? undefined : job['end-time'],
    durationMs: job.duration,
    tasks: { total, running, finished },
  }
}

export function jobDetails(job: RestJobDetails): JobDetails {
  const tasks = { total: 0, running: 0, finished: 0 }
  const vertices = job.vertices.map((vertex): VertexDetails => {
    for (const count of Object.values(vertex.tasks)) tasks.total += count
    tasks.running += vertex.tasks.RUNNING
    tasks.finished += vertex.tasks.FINISHED
    const { id, name, status, parallelism, maxParallelism, metrics } = vertex
    const records = { recordsIn: metrics['read-records'], recordsOut: metrics['write-records'] }
    return { id, name, status, parallelism, maxParallelism, tasks: vertex.tasks, ...records }
  })
  return { ...jobSummary({ ...job, tasks }), type: job['job-type'], vertices }
}

export function clusterOverview(overview: RestOverview): ClusterOverview {
  return {
    flinkVersion: overview['flink-version'],
    taskManagers: overview.taskmanagers,
    slots: overview['slots-total'],
    freeSlots: overview['slots-available'],
  }
}

export function checkpointSummary({ counts, latest }: RestCheckpoints): CheckpointSummary {
  return {
    completed: counts.completed,
    failed: counts.failed,
    inProgress: counts.in_progress,
    latest: snapshot(latest.completed),
    restored: snapshot(latest.restored),
  }
}

function snapshot(found: RestSnapshot): Snapshot | undefined {
  if (!found) return undefined
  const path = found.external_path
  return { id: found.id, path: path && !path.startsWith('<') ? path : undefined }
}

export function jobExceptions({ exceptionHistory }: RestExceptions): JobException[] {
  return exceptionHistory.entries.map(({ timestamp, taskName, stacktrace }) => ({
    time: timestamp,
    taskName: taskName ?? undefined,
    stackTrace: stacktrace,
  }))
}
