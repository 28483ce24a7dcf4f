import type { Sink, SinkContext } from '../../streaming/sink.js'
import type { MaybePromise } from '../../streaming/source.js'

/** The `end` is that of a task which finishes or stops, and comes even with nothing to commit. */
export type CommitOccasion = 'restore' | 'restoreOfStop' | 'checkpoint' | 'end'

export type CommitContext = Pick<SinkContext, 'jobId' | 'operatorName' | 'restoredCheckpointId'>

/** Only a built-in sink is told the occasion. */
export interface ResolvedSink<Committable = unknown> extends Sink<unknown, Committable> {
  commit?(
    committables: Committable[],
    context: SinkContext,
    occasion?: CommitOccasion,
  ): MaybePromise<void>
  /** Rejects as `commit` would, and changes nothing. */
  checkCommit?(
    committables: Committable[],
    context: CommitContext,
    occasion: CommitOccasion,
  ): Promise<unknown>
}
