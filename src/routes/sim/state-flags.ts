import type { AccessExecutionGraph } from '../../scheduler/access-execution-graph.js'
import { isGloballyTerminal } from '../../scheduler/states.js'
import { type JobHistory, type JobRun, placeOf } from '../../simulation/job-history.js'
import type { Exchange, JournalFlag } from '../../simulation/journal.js'
import type { RouteContext } from '../context.js'

// A deployer's mistakes that Flink lets pass, and that cost a job its state or double its output.

const MAX_JOBS_NAMED = 16

function secondCopy(
  { jobId }: AccessExecutionGraph,
  others: readonly JobRun[],
  { dispatcher }: RouteContext,
): JournalFlag[] {
  const first = others.findLast(
    (run) => run.unconfirmed && (dispatcher.findJob(run.jobId)?.status ?? 'FAILED') !== 'FAILED',
  )
  if (!first) return []
  first.unconfirmed = false
  const message = `Job ${jobId} is a second copy of ${first.jobId}, whose submission took effect although its reply was lost. Give the job an id, or look for it before sending it again.`
  return [{ kind: 'second-copy-after-lost-reply', message }]
}

function forgottenSavepoint(job: AccessExecutionGraph, others: readonly JobRun[]): JournalFlag[] {
  const last = others.findLast(({ started }) => started)
  if (job.jobGraph?.savepoint || !last?.ended || !last.stoppedWith) return []
  const message = `Job ${job.jobId} starts with no state, although ${last.jobId} was stopped with the savepoint ${last.stoppedWith.path}.`
  return [{ kind: 'no-savepoint-after-stop', message }]
}

function restoreFlags(job: AccessExecutionGraph, history: JobHistory): JournalFlag[] {
  const { jobId, restoredFrom } = job
  if (!restoredFrom) return []
  const from = history.snapshotAt(restoredFrom.externalPath)
  const [latest] = [from.takenBy, ...history.otherRunsOf(job)]
    .flatMap((run) => run?.latestSavepoint ?? [])
    .filter(({ order, disposed }) => order > from.order && !disposed)
    .sort((a, b) => b.order - a.order)
  const flags: JournalFlag[] = []
  if (latest) {
    const message = `Job ${jobId} is restored from ${from.path}, although ${latest.path} is later.`
    flags.push({ kind: 'restore-from-older-savepoint', message })
  }
  if (restoredFrom.drained) {
    const message = `Job ${jobId} is restored from ${from.path}, which a stop with drain took after all windows and event-time timers had fired.`
    flags.push({ kind: 'resume-after-drain', message })
  }
  return flags
}

/** Flags the request that submitted the job: now, and once it is known what the job restores. */
export function watchSubmission(
  job: AccessExecutionGraph,
  { exchange, answered }: { exchange: Exchange; answered: boolean },
  context: RouteContext,
): void {
  const { journal, dispatcher } = context
  const run = journal.history.runOf(job)
  if (!run || !job.jobGraph) return
  const others = journal.history.otherRunsOf(job)
  run.unconfirmed = !answered
  journal.flag(exchange, [...secondCopy(job, others, context), ...forgottenSavepoint(job, others)])
  if (!job.jobGraph.savepoint) return
  const judge = (now: AccessExecutionGraph): boolean => {
    journal.flag(exchange, restoreFlags(now, journal.history))
    return now.restoredFrom !== undefined || isGloballyTerminal(now.status)
  }
  if (judge(job)) return
  const stopListening = dispatcher.onJobStatusChange((now) => {
    if (now.jobId === job.jobId && judge(now)) stopListening()
  })
}

/** Why the job could not do without the savepoint that it was submitted with. */
function needOf(job: AccessExecutionGraph): string | undefined {
  const { savepoint } = job.jobGraph ?? {}
  if (savepoint?.claimMode === 'CLAIM' || savepoint?.claimMode === 'LEGACY')
    return `in the mode ${savepoint.claimMode} its checkpoints may build on it`
  const { latestCompleted, latestRestored } = job.checkpointStats ?? {}
  const hasOwn =
    latestCompleted ||
    (latestRestored && placeOf(latestRestored.externalPath) !== placeOf(savepoint?.path ?? ''))
  return hasOwn ? undefined : 'it has completed no checkpoint to recover from'
}

/** For a request to dispose of `path`. */
export function neededSavepoint(path: string, { dispatcher }: RouteContext): JournalFlag[] {
  const place = placeOf(path)
  const flags = dispatcher.listJobs().flatMap((job): JournalFlag[] => {
    const given = job.jobGraph?.savepoint?.path
    if (given === undefined || isGloballyTerminal(job.status) || placeOf(given) !== place) return []
    const need = needOf(job)
    const message = `Job ${job.jobId} still needs the savepoint ${given}: ${need}.`
    return need ? [{ kind: 'dispose-of-needed-savepoint', message }] : []
  })
  return flags.slice(0, MAX_JOBS_NAMED)
}
