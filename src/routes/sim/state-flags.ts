import type { JournalFlag } from '../../api/journal.js'
import type { JobId } from '../../core/ids.js'
import { isGloballyTerminal } from '../../core/states.js'
import type { AccessExecutionGraph } from '../../scheduler/access-execution-graph.js'
import { type JobHistory, type JobRun, placeOf } from '../../simulation/job-history.js'
import type { Exchange } from '../../simulation/journal.js'
import type { RouteContext } from '../context.js'

// A deployer's mistakes that Flink lets pass, and that cost a job its state or double its output.

const MAX_JOBS_NAMED = 16

/** The jobs that a request has submitted, until it is known whether its caller was told. */
const awaitingReply = new WeakMap<Exchange, JobRun[]>()

function isLive({ jobId }: JobRun, { dispatcher }: RouteContext): boolean {
  return (dispatcher.findJob(jobId)?.status ?? 'FAILED') !== 'FAILED'
}

/** Flags `run` if an earlier request has submitted the same job unanswered, or a later one again. */
function secondCopy(run: JobRun, others: readonly JobRun[], context: RouteContext): JournalFlag[] {
  const inOrder = (other: JobRun): [JobRun, JobRun] =>
    (other.request ?? 0) < (run.request ?? 0) ? [other, run] : [run, other]
  const copy = others
    .filter(({ request }) => request !== undefined && request !== run.request)
    .findLast((other) => inOrder(other)[0].unconfirmed && isLive(other, context))
  if (!copy) return []
  const [first, second] = inOrder(copy)
  first.unconfirmed = false
  const message = `Job ${second.jobId} is a second copy of ${first.jobId}, whose submission took effect although its reply was lost. Give the job an id, or look for it before sending it again.`
  return [{ kind: 'second-copy-after-lost-reply', message }]
}

/** The caller has no answer, and may send its jobs again. Until then it can still be told. */
export function noteLostReply(exchange: Exchange, context: RouteContext): void {
  const { journal } = context
  for (const run of awaitingReply.get(exchange) ?? []) {
    if (run.unconfirmed !== undefined) continue
    run.unconfirmed = true
    if (isLive(run, context))
      journal.flag(exchange, secondCopy(run, journal.history.otherRunsOf(run), context))
  }
}

export function noteDeliveredReply(exchange: Exchange): void {
  for (const run of awaitingReply.get(exchange) ?? []) run.unconfirmed = false
}

function forgottenSavepoint(job: AccessExecutionGraph, others: readonly JobRun[]): JournalFlag[] {
  const last = others.findLast(({ started }) => started)
  if (job.jobGraph?.savepoint || !last?.ended || !last.stoppedWith) return []
  const message = `Job ${job.jobId} starts with no state, although ${last.jobId} was stopped with the savepoint ${last.stoppedWith.path}.`
  return [{ kind: 'no-savepoint-after-stop', message }]
}

function restoreFlags(job: AccessExecutionGraph, own: JobRun, history: JobHistory): JournalFlag[] {
  const { jobId, restoredFrom } = job
  if (!restoredFrom) return []
  const from = history.snapshotAt(restoredFrom.externalPath)
  const [latest] = [from.takenBy, ...history.otherRunsOf(own)]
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
export function watchSubmission(jobId: JobId, exchange: Exchange, context: RouteContext): void {
  const { journal, dispatcher } = context
  const job = dispatcher.findJob(jobId)
  const run = job && journal.history.runOf(job)
  if (!run || !job.jobGraph || run.request !== undefined) return
  run.request = exchange.sequence
  awaitingReply.set(exchange, [...(awaitingReply.get(exchange) ?? []), run])
  const others = journal.history.otherRunsOf(run)
  journal.flag(exchange, [...secondCopy(run, others, context), ...forgottenSavepoint(job, others)])
  if (!job.jobGraph.savepoint) return
  const judge = (now: AccessExecutionGraph): boolean => {
    journal.flag(exchange, restoreFlags(now, run, journal.history))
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
