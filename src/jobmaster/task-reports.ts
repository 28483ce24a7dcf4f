import type { Clock } from '../core/clock.js'
import { Execution } from '../scheduler/execution-graph.js'
import type { Scheduler } from '../scheduler/scheduler.js'
import type { ExecutionAttempt, JobMasterGateway } from '../taskmanager/gateway.js'
import type { JobSnapshots } from './job-snapshots.js'

export interface RunningJob {
  readonly scheduler: Scheduler
  /** Undefined for a BATCH job. */
  readonly snapshots: JobSnapshots | undefined
}

/**
 * The JobMaster's mailbox. Each report waits for the current event to end, so that no task can call
 * into the scheduler while the scheduler is calling it.
 */
export function taskReports(clock: Clock, running: () => RunningJob | undefined): JobMasterGateway {
  const deliver = (
    task: ExecutionAttempt,
    handle: (execution: Execution, job: RunningJob) => void,
    { needsTaskManager = true } = {},
  ): void =>
    clock.defer(() => {
      const job = running()
      if (!job || !(task instanceof Execution) || !task.alive) return
      // A dead TaskManager says nothing, even before the JobManager has noticed its death.
      if (!needsTaskManager || task.taskManager?.silentSince === undefined) handle(task, job)
    })
  return {
    updateTaskState: (task, state) =>
      deliver(
        task,
        (execution, { scheduler, snapshots }) => {
          if (state === 'FINISHED') snapshots?.taskFinished(execution)
          scheduler.updateTaskState(execution, state)
        },
        { needsTaskManager: state !== 'CANCELED' },
      ),
    failTask: (task, failure, options) =>
      deliver(
        task,
        (execution, job) =>
          job.scheduler.handleTaskFailure(execution, failure, options?.recoverable),
        { needsTaskManager: false },
      ),
    endOfData: (task) => deliver(task, (execution, job) => job.snapshots?.endOfData(execution)),
    acknowledgeCheckpoint: (task, checkpointId, state) =>
      deliver(task, (execution, { snapshots }) =>
        snapshots?.coordinator.acknowledge(execution, checkpointId, state),
      ),
    declineCheckpoint: (task, checkpointId, cause, reason) =>
      deliver(task, (execution, { snapshots }) =>
        snapshots?.coordinator.decline(execution, checkpointId, cause, reason),
      ),
    failGlobally: (failure) => clock.defer(() => running()?.scheduler.handleGlobalFailure(failure)),
  }
}
