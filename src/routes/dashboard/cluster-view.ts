import {
  type ClusterView,
  type JobRow,
  pageOf,
  type Tally,
  type TaskManagerRow,
} from '../../api/dashboard.js'
import { EXECUTION_STATES, isGloballyTerminal, type StateCounts } from '../../core/states.js'
import type { AccessExecutionGraph } from '../../scheduler/access-execution-graph.js'
import type { TaskManager } from '../../taskmanager/resource-manager.js'
import type { RouteContext } from '../context.js'

const JOBS_A_PAGE = 20
const TASK_MANAGERS_A_PAGE = 12
const MAX_HOLDERS = 5

export function tally(counts: readonly Readonly<StateCounts>[]): Tally {
  const sums = EXECUTION_STATES.map(
    (state) => [state, counts.reduce((sum, count) => sum + count[state], 0)] as const,
  )
  return Object.fromEntries(sums.filter(([, sum]) => sum > 0))
}

export function jobRow(job: AccessExecutionGraph): JobRow {
  return {
    id: job.jobId,
    name: job.name,
    status: job.status,
    submitted: job.timestamps.INITIALIZING,
    ended: isGloballyTerminal(job.status) ? job.timestamps[job.status] : undefined,
    tasks: tally(job.vertices.map(({ stateCounts }) => stateCounts)),
    restarts: job.numRestarts,
    waitingReason: job.waitingReason,
  }
}

function slotsByJob({ slots }: TaskManager): Map<string, number> {
  const held = new Map<string, number>()
  for (const { owner } of slots) held.set(owner.jobId, (held.get(owner.jobId) ?? 0) + 1)
  return held
}

function taskManagerRow(taskManager: TaskManager, { dispatcher }: RouteContext): TaskManagerRow {
  const holders = [...slotsByJob(taskManager)].sort((a, b) => b[1] - a[1])
  return {
    id: taskManager.id,
    slots: taskManager.numberOfSlots,
    used: taskManager.slots.size,
    silent: taskManager.silentSince !== undefined,
    holders: holders
      .slice(0, MAX_HOLDERS)
      .map(([id, slots]) => ({ id, name: dispatcher.findJob(id)?.name ?? id, slots })),
    otherHolders: Math.max(0, holders.length - MAX_HOLDERS),
  }
}

/** By a part of the name, the start of the id, the status, or a TaskManager where it has slots. */
function findJobs(context: RouteContext, search: string): AccessExecutionGraph[] {
  const all = context.dispatcher.listJobs()
  const jobs = [
    ...all.filter(({ status }) => !isGloballyTerminal(status)).reverse(),
    ...all.filter(({ status }) => isGloballyTerminal(status)),
  ]
  if (search === '') return jobs
  const taskManager = context.resourceManager.findTaskManager(search)
  const held = taskManager && slotsByJob(taskManager)
  if (held) return jobs.filter(({ jobId }) => held.has(jobId))
  const text = search.toLowerCase()
  return jobs.filter(
    ({ jobId, name, status }) =>
      name.toLowerCase().includes(text) || jobId.startsWith(text) || status.toLowerCase() === text,
  )
}

export function clusterView(
  context: RouteContext,
  query: { readonly search?: string; readonly jobs?: number; readonly taskManagers?: number },
): ClusterView {
  const { resourceManager, dispatcher } = context
  const jobs = pageOf(findJobs(context, query.search?.trim() ?? ''), query.jobs ?? 0, JOBS_A_PAGE)
  const taskManagers = pageOf(
    resourceManager.taskManagers,
    query.taskManagers ?? 0,
    TASK_MANAGERS_A_PAGE,
  )
  return {
    slots: resourceManager.totalSlots,
    freeSlots: resourceManager.freeSlots,
    jobCounts: dispatcher.countJobs(),
    jobs: { ...jobs, items: jobs.items.map(jobRow) },
    taskManagers: {
      ...taskManagers,
      items: taskManagers.items.map((taskManager) => taskManagerRow(taskManager, context)),
    },
  }
}
