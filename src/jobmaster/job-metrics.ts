import type { CheckpointStatsSnapshot } from '../checkpoint/checkpoint-stats.js'
import { FLINK_RELEASES, type FlinkVersion } from '../core/flink-version.js'
import type { ExecutionState, JobStatus } from '../core/states.js'
import type { AccessExecutionGraph } from '../scheduler/access-execution-graph.js'

type Metrics = Record<string, number | string>

/** The job's metric group under Flink's names, worked out when it is read. */
export function jobMetrics(
  job: AccessExecutionGraph,
  now: number,
  flinkVersion: FlinkVersion,
): Record<string, string> {
  const { status, timestamps, numRestarts, numRescales, checkpointStats } = job
  const timeIn = (state: JobStatus): number => (status === state ? now - timestamps[state] : 0)
  const metrics: Metrics = {
    numRestarts,
    fullRestarts: numRestarts,
    numRescales,
    uptime: timeIn('RUNNING'),
    // Flink counts from the start of the last run, and not from its end.
    downtime: status === 'RUNNING' || timestamps.RUNNING === 0 ? 0 : now - timestamps.RUNNING,
    createdTime: timeIn('CREATED'),
    runningTime: timeIn('RUNNING'),
    restartingTime: timeIn('RESTARTING'),
    failingTime: timeIn('FAILING'),
    cancellingTime: timeIn('CANCELLING'),
    ...deploymentMetrics(job, now),
    ...(checkpointStats && checkpointMetrics(checkpointStats)),
  }
  for (const name of FLINK_RELEASES[flinkVersion].absentMetrics) delete metrics[name]
  return Object.fromEntries(Object.entries(metrics).map(([name, value]) => [name, String(value)]))
}

function deploymentMetrics(job: AccessExecutionGraph, now: number): Metrics {
  const tasks = job.vertices.flatMap(({ subtasks }) => subtasks.map(({ current }) => current))
  const longestIn = (state: ExecutionState): number =>
    tasks.reduce(
      (longest, task) => Math.max(longest, task.state === state ? now - task.timestamps[state] : 0),
      0,
    )
  const allUp = tasks.every(({ state }) => state === 'RUNNING' || state === 'FINISHED')
  const lastUp = tasks.reduce((last, { timestamps }) => Math.max(last, timestamps.RUNNING), 0)
  return {
    deployingTime: longestIn('DEPLOYING'),
    initializingTime: longestIn('INITIALIZING'),
    allSubTasksRunningOrFinishedTime: allUp && lastUp ? now - lastUp : 0,
  }
}

function checkpointMetrics(stats: CheckpointStatsSnapshot): Metrics {
  const { counts, latestCompleted, latestSavepoint, latestRestored } = stats
  const last =
    (latestSavepoint?.id ?? 0) > (latestCompleted?.id ?? 0) ? latestSavepoint : latestCompleted
  return {
    totalNumberOfCheckpoints: counts.total,
    numberOfInProgressCheckpoints: counts.inProgress,
    numberOfCompletedCheckpoints: counts.completed,
    numberOfFailedCheckpoints: counts.failed,
    lastCheckpointRestoreTimestamp: latestRestored?.restoreTimestamp ?? -1,
    lastCompletedCheckpointId: last?.id ?? -1,
    lastCheckpointSize: last?.stateSize ?? -1,
    lastCheckpointFullSize: last?.stateSize ?? -1,
    lastCheckpointDuration: last ? last.latestAckTimestamp - last.triggerTimestamp : -1,
    lastCheckpointExternalPath: last?.externalPath ?? 'n/a',
    // Barriers are aligned, and no snapshot holds in-flight data.
    lastCheckpointProcessedData: last ? 0 : -1,
    lastCheckpointPersistedData: last ? 0 : -1,
    lastCheckpointCompletedTimestamp: last?.latestAckTimestamp ?? -1,
    // Flink's value for "unknown": the size of `_metadata` is not tracked.
    lastCheckpointMetadataSize: -1,
  }
}
