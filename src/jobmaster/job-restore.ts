import type { CheckpointStatsTracker } from '../checkpoint/checkpoint-stats-tracker.js'
import type {
  CheckpointStorage,
  CompletedCheckpoint,
  Outcome,
} from '../checkpoint/checkpoint-storage.js'
import type { CompletedCheckpointStore } from '../checkpoint/completed-checkpoint-store.js'
import { checkRestore, type RestoreVerdict } from '../checkpoint/restore.js'
import { isStop, operatorStateSize, type Snapshot } from '../checkpoint/snapshot.js'
import type { Clock } from '../core/clock.js'
import { at, FlinkError } from '../core/errors.js'
import type { FlinkVersion } from '../core/flink-version.js'
import type { JobGraph } from '../graph/job-graph.js'
import type { VertexParallelism } from '../graph/parallelism.js'
import type { RestoreSummary } from '../scheduler/access-execution-graph.js'
import type { Restoration } from '../scheduler/scheduler.js'

interface JobRestoreOptions {
  readonly jobGraph: JobGraph
  readonly trusted: boolean
  readonly flinkVersion: FlinkVersion
  readonly storage: CheckpointStorage
  readonly store: CompletedCheckpointStore
  readonly stats: CheckpointStatsTracker
  readonly clock: Clock
}

/** Chooses what a job starts from: its latest checkpoint, else its savepoint, else nothing. */
export class JobRestore {
  summary: RestoreSummary | undefined
  readonly #options: JobRestoreOptions
  /** Regions that restart one by one would otherwise each check the whole job. */
  #last: { snapshot: Snapshot; wanted: unknown; restoration: Restoration } | undefined
  #savepoint: Outcome<CompletedCheckpoint> | undefined

  constructor(options: JobRestoreOptions) {
    this.#options = options
  }

  /** Reads the savepoint, if it will be needed. What is wrong with it is left to `restore`. */
  prepare(proceed: () => void): void {
    const { jobGraph, trusted, storage, store } = this.#options
    if (store.latest || !jobGraph.savepoint) {
      proceed()
      return
    }
    storage.load({ path: jobGraph.savepoint.path, trusted }, (outcome) => {
      this.#savepoint = outcome
      proceed()
    })
  }

  /** Throws `FlinkError` with the first fault, in Flink's words. */
  restore(parallelism: readonly VertexParallelism[]): Restoration {
    const { jobGraph, storage, store, stats, clock } = this.#options
    const { savepoint } = jobGraph
    if (this.#savepoint && 'failure' in this.#savepoint)
      throw new FlinkError(this.#savepoint.failure)
    const from = store.latest ?? this.#savepoint?.value
    if (!from) return { parallelism, state: undefined }
    const snapshot = storage.asStored(from)
    if (this.#last?.snapshot !== snapshot || this.#last.wanted !== parallelism) {
      // What is in the store has been accepted once, dropped state and all.
      const lenient = store.latest !== undefined || savepoint?.allowNonRestoredState === true
      const restoration = this.#fit({ ...from, snapshot }, parallelism, lenient)
      this.#last = { snapshot, wanted: parallelism, restoration }
    }
    this.#savepoint = undefined
    if (!store.latest) store.addRestored(from, { claimed: savepoint?.claimMode === 'CLAIM' })
    stats.reportRestored({
      id: from.snapshot.checkpointId,
      restoreTimestamp: clock.now(),
      isSavepoint: from.snapshot.type?.kind !== 'checkpoint',
      externalPath: from.externalPath,
    })
    return this.#last.restoration
  }

  #fit(
    { snapshot, externalPath }: CompletedCheckpoint,
    parallelism: readonly VertexParallelism[],
    allowNonRestoredState: boolean,
  ): Restoration {
    const { jobGraph, flinkVersion } = this.#options
    const { checkpointId, type } = snapshot
    const stopped = type !== undefined && isStop(type)
    const verdict = checkRestore({
      jobGraph,
      parallelism,
      snapshot,
      externalPath,
      allowNonRestoredState,
      flinkVersion,
    })
    const [fault] = verdict.faults
    if (fault) throw new FlinkError(fault.failure)
    this.summary ??= {
      checkpointId,
      externalPath,
      ...(type?.kind === 'savepoint' &&
        type.postCheckpointAction === 'TERMINATE' && { drained: true }),
      operators: outcomes(jobGraph, verdict),
    }
    return {
      parallelism: parallelism.map((vertex, index) => ({
        parallelism: vertex.parallelism,
        maxParallelism: at(verdict.maxParallelism, index),
      })),
      state: { checkpointId, stopped, operators: verdict.operators },
    }
  }
}

function outcomes(jobGraph: JobGraph, verdict: RestoreVerdict): RestoreSummary['operators'] {
  const nodes = new Map(jobGraph.plan.nodes.map((node) => [node.id, node]))
  const inJob = jobGraph.vertices.flatMap(({ operators }) => operators.toReversed())
  return [
    ...inJob.map(({ id, nodeId }) => {
      const state = verdict.operators.get(id)
      return {
        operatorId: id,
        name: nodes.get(nodeId)?.type,
        uid: nodes.get(nodeId)?.uid,
        outcome: state ? ('restored' as const) : ('new' as const),
        stateSize: state ? operatorStateSize(state) : 0,
      }
    }),
    ...verdict.dropped.map((state) => ({
      operatorId: state.operatorId,
      name: state.name,
      uid: state.uid,
      outcome: 'dropped' as const,
      stateSize: operatorStateSize(state),
    })),
  ]
}
