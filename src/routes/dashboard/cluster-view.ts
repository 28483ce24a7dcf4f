import {
  type ClusterView,
  type JobRow,
  newestFirst,
  pageOf,
  type Tally,
  type TaskManagerRow,
} from '../../api/dashboard.js'
import { groupBy } from '../../core/group-by.js'
import { EXECUTION_STATES, type JobStatus, type StateCounts } from '../../core/states.js'
import type { AccessExecutionJobVertex } from '../../scheduler/access-execution-graph.js'
import type { JobRecord } from '../../simulation/record/job-record.js'
import type { TaskManager } from '../../taskmanager/resource-manager.js'
import type { RouteContext } from '../context.js'

const JOBS_A_PAGE = 20
const TASK_MANAGERS_A_PAGE = 12
const EVENTS_A_PAGE = 12
const MAX_HOLDERS = 5

export function tally(counts: readonly Readonly<StateCounts>[]): Tally {
  const sums = EXECUTION_STATES.map(
    (state) => [state, counts.reduce((sum, count) => sum + count[state], 0)] as const,
  )
  return Object.fromEntries(sums.filter(([, sum]) => sum > 0))
}

/** A job that was suspended still holds its tasks as they were, and none of them runs. */
export function verticesOf({ status, job }: JobRecord): readonly AccessExecutionJobVertex[] {
  return status === 'SUSPENDED' ? [] : job.vertices
}

export function jobRow(record: JobRecord): JobRow {
  const { job, status, phases, ended, restarts, failure, forgotten } = record
  return {
    id: job.jobId,
    name: job.name,
    status,
    submitted: phases[0]?.from ?? 0,
    ended,
    tasks: tally(verticesOf(record).map(({ stateCounts }) => stateCounts)),
    restarts,
    waitingReason: status === 'SUSPENDED' ? undefined : job.waitingReason,
    failure,
    forgotten,
  }
}

function jobCounts(jobs: readonly JobRecord[]): ClusterView['jobCounts'] {
  const counts: Partial<Record<JobStatus, number>> = {}
  // A lost job waits for no JobManager, so it does not count as suspended.
  for (const { status, forgotten } of jobs)
    if (status !== 'SUSPENDED' || !forgotten) counts[status] = (counts[status] ?? 0) + 1
  const running = jobs.filter(({ status, ended }) => ended === undefined && status !== 'SUSPENDED')
  return { ...counts, all: jobs.length, running: running.length }
}

const slotsByJob = ({ slots }: TaskManager): Map<string, unknown[]> =>
  groupBy(slots, ({ owner }) => owner.jobId)

function taskManagerRow(taskManager: TaskManager, { dispatcher }: RouteContext): TaskManagerRow {
  const holders = [...slotsByJob(taskManager)].sort((a, b) => b[1].length - a[1].length)
  return {
    id: taskManager.id,
    slots: taskManager.numberOfSlots,
    used: taskManager.slots.size,
    silent: taskManager.silentSince !== undefined,
    holders: holders
      .slice(0, MAX_HOLDERS)
      .map(([id, held]) => ({ id, name: dispatcher.findJob(id)?.name ?? id, slots: held.length })),
    otherHolders: Math.max(0, holders.length - MAX_HOLDERS),
  }
}

/** By a part of the name, the start of the id, the status, or a TaskManager where it has slots. */
function findJobs(context: RouteContext, search: string): JobRecord[] {
  const endOf = ({ ended }: JobRecord): number => ended ?? Number.MAX_SAFE_INTEGER
  const jobs = context.record
    .jobs()
    .reverse()
    .sort((a, b) => endOf(b) - endOf(a))
  if (search === '') return jobs
  const taskManager = context.resourceManager.findTaskManager(search)
  const held = taskManager && slotsByJob(taskManager)
  if (held) return jobs.filter(({ job }) => held.has(job.jobId))
  const text = search.toLowerCase()
  return jobs.filter(
    ({ job: { jobId, name }, status, forgotten }) =>
      name.toLowerCase().includes(text) ||
      jobId.startsWith(text) ||
      [status.toLowerCase(), forgotten?.reason].includes(text),
  )
}

export function clusterView(
  context: RouteContext,
  query: { search?: string; jobs?: number; taskManagers?: number; events?: number },
): ClusterView {
  const { resourceManager, record } = context
  const { events, dropped } = record.log.list()
  const jobs = pageOf(findJobs(context, query.search?.trim() ?? ''), query.jobs ?? 0, JOBS_A_PAGE)
  const taskManagers = pageOf(
    resourceManager.taskManagers,
    query.taskManagers ?? 0,
    TASK_MANAGERS_A_PAGE,
  )
  return {
    slots: resourceManager.totalSlots,
    freeSlots: resourceManager.freeSlots,
    jobCounts: jobCounts(record.jobs()),
    events: pageOf(newestFirst(events), query.events ?? 0, EVENTS_A_PAGE),
    droppedEvents: dropped,
    jobs: { ...jobs, items: jobs.items.map(jobRow) },
    taskManagers: {
      ...taskManagers,
      items: taskManagers.items.map((taskManager) => taskManagerRow(taskManager, context)),
    },
  }
}
