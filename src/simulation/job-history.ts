import { resolve } from 'node:path'
import type { CheckpointStats } from '../checkpoint/checkpoint-stats.js'
import type { JobId } from '../core/ids.js'
import { isGloballyTerminal } from '../core/states.js'
import { type JobGraph, operatorsOf } from '../graph/job-graph.js'
import type { AccessExecutionGraph } from '../scheduler/access-execution-graph.js'

const MAX_NAMES = 1000
const MAX_RUNS_OF_A_NAME = 100
const MAX_SNAPSHOTS = 10_000
/** A cancel this soon after a savepoint belongs to it, whatever checkpoints came between. */
const RIGHT_AFTER_MS = 60_000
const MAX_OPERATORS = 100
const DEFAULT_NAME = /^Flink (Streaming|Batch) Job$/
/** What deployers add to a name: a version, a time, a commit or a colour. A bare `-2` is another job. */
const RELEASE_MARK =
  /(?<=.)[-_ .@:(]+(v\d[\d.]*|\d+(\.\d+)+|\d{4}-\d\d-\d\d[\dTZ:.-]*|(?=[a-f]*\d)[\da-f]{7,40}|blue|green)\)?$/i
const MAX_MARKED_LENGTH = 256

/** The name without its marks of a release. */
function stemOf(name: string): string {
  const stem = name.length > MAX_MARKED_LENGTH ? name : name.replace(RELEASE_MARK, '')
  return stem === name ? name : stemOf(stem)
}

/** One submission of a job. */
export interface JobRun {
  readonly jobId: JobId
  readonly name: string
  /** Its first ones. They tell jobs apart where the name does not. */
  readonly operators: ReadonlySet<string>
  /** Whether it got past its initialization. */
  started: boolean
  ended: boolean
  latestSavepoint?: KnownSnapshot
  /** The savepoint that it was stopped with, or cancelled after. */
  stoppedWith?: KnownSnapshot
  /** The journal's sequence number of the request that submitted it. */
  request?: number
  /** Its submitter got no answer, and has not been told of the job since. */
  unconfirmed?: boolean
}

interface KnownSnapshot {
  readonly path: string
  /** Rises with each snapshot that is taken here, or brought from elsewhere. */
  readonly order: number
  /** Undefined if it came from elsewhere. */
  readonly takenBy: JobRun | undefined
  disposed?: boolean
}

/** The same for all spellings of one snapshot's path. */
export function placeOf(path: string): string {
  const [, scheme = 'file', rest = path] = /^([a-z][\w+.-]+):(.*)$/is.exec(path) ?? []
  // `s3a` and `s3` are two drivers for one store, as are the secure and plain Azure schemes.
  const store = scheme.toLowerCase().replace(/^(s3)[anp]$|^(abfs|wasb)s$/, '$1$2')
  return `${store}:${resolve(rest).replace(/[\\/]_metadata$/, '')}`
}

function operatorKeys({ vertices, plan }: JobGraph): Set<string> {
  const names = new Map(plan.nodes.map(({ id, type }) => [id, type]))
  const operators = vertices.flatMap(operatorsOf).slice(0, MAX_OPERATORS)
  return new Set(operators.map(({ id, nodeId }) => id + names.get(nodeId)))
}

function keepLatest<Key, Value>(map: Map<Key, Value>, key: Key, value: Value, size: number): void {
  map.delete(key)
  map.set(key, value)
  if (map.size > size) map.delete(map.keys().next().value as Key)
}

/** What a deployer should remember of its jobs. It outlasts their expiry and the JobManager. */
export class JobHistory {
  readonly #runsByName = new Map<string, JobRun[]>()
  readonly #snapshots = new Map<string, KnownSnapshot>()
  #lastOrder = 0

  /** To be called when a job's status has changed, and when it has completed a savepoint. */
  observe(job: AccessExecutionGraph): void {
    const { status } = job
    const known = this.runOf(job)
    const run = !known || (known.ended && status === 'INITIALIZING') ? this.#addRun(job) : known
    run.started ||= status === 'RUNNING'
    run.ended = isGloballyTerminal(status)
    if (!run.started) return
    const { latestCompleted, latestSavepoint } = job.checkpointStats ?? {}
    const remember = (stats: CheckpointStats | undefined): KnownSnapshot | undefined =>
      stats?.externalPath && !stats.discarded ? this.snapshotAt(stats.externalPath, run) : undefined
    // In the order of their ids, since either may be new.
    const savepointIsLast = (latestSavepoint?.id ?? 0) > (latestCompleted?.id ?? 0)
    if (savepointIsLast) remember(latestCompleted)
    run.latestSavepoint = remember(latestSavepoint) ?? run.latestSavepoint
    remember(latestCompleted)
    if (latestSavepoint?.type.kind !== 'savepoint') return
    const action = latestSavepoint.type.postCheckpointAction
    const isRecent =
      job.timestamps.CANCELLING - latestSavepoint.latestAckTimestamp <= RIGHT_AFTER_MS
    const cancels = status === 'CANCELED' && (savepointIsLast || isRecent)
    const stops = action === 'NONE' ? cancels : action === 'SUSPEND'
    run.stoppedWith = stops ? run.latestSavepoint : undefined
  }

  runOf({ name, jobId }: AccessExecutionGraph): JobRun | undefined {
    return this.#runsByName.get(stemOf(name))?.findLast((run) => run.jobId === jobId)
  }

  /** The other runs of the same job, oldest first. Flink's default name says nothing of the job. */
  otherRunsOf(own: JobRun): JobRun[] {
    const isNamed = !DEFAULT_NAME.test(own.name)
    const isAlike = ({ name, operators }: JobRun): boolean =>
      (isNamed && name === own.name) || [...operators].some((key) => own.operators.has(key))
    const runs = this.#runsByName.get(stemOf(own.name)) ?? []
    return runs.filter((run) => run !== own && isAlike(run))
  }

  /** One that is not known yet counts as the latest. */
  snapshotAt(path: string, takenBy?: JobRun): KnownSnapshot {
    const place = placeOf(path)
    const snapshot = this.#snapshots.get(place) ?? { path, order: ++this.#lastOrder, takenBy }
    keepLatest(this.#snapshots, place, snapshot, MAX_SNAPSHOTS)
    return snapshot
  }

  #addRun({ name, jobId, jobGraph }: AccessExecutionGraph): JobRun {
    const operators = jobGraph ? operatorKeys(jobGraph) : new Set<string>()
    const run: JobRun = { jobId, name, operators, started: false, ended: false }
    const stem = stemOf(name)
    const earlier = this.#runsByName.get(stem)?.slice(1 - MAX_RUNS_OF_A_NAME) ?? []
    keepLatest(this.#runsByName, stem, [...earlier, run], MAX_NAMES)
    return run
  }
}
