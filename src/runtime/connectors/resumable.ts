import type { TaskInfo } from '../../streaming/functions.js'
import type { MaybePromise, Source } from '../../streaming/source.js'
import { UnrecoverableError } from '../unrecoverable.js'

const INPUT_VERSION = 1

export type SourceInfo = Pick<TaskInfo, 'operatorName' | 'parallelism'>

/** What a source's splits are parts of. Snapshots store it beside them. */
export interface SourceInput {
  readonly kind: string
  readonly version: number
}

export interface Resumption<Split> {
  /** What the input has gained, to be dealt out like new splits. */
  readonly added: readonly Split[]
  /** A restored split, as a part of today's input. */
  adopt(split: Split): Split
}

/** A built-in source. A position means nothing in another input, so it recognizes its own. */
export interface ResumableSource<Split> extends Source<unknown, Split> {
  /** Known after `createSplits` or `resume`. */
  input(): SourceInput
  /** @param before Undefined if the snapshot has only splits, as the first ones had. */
  resume(before: SourceInput | undefined, task: SourceInfo): MaybePromise<Resumption<Split>>
}

export const START_OVER =
  'To read it from its start, run the job without the snapshot, or give the source a new uid and allow non-restored state.'

export function inputOfKind(kind: string): SourceInput {
  return { kind, version: INPUT_VERSION }
}

/** Its splits would otherwise read as empty, and the job would end without a record. */
export function anotherKind({ operatorName }: SourceInfo): UnrecoverableError {
  return new UnrecoverableError(
    `The state of "${operatorName}" was written by another kind of source, or a later release. Give it a new uid, and allow non-restored state.`,
  )
}

export function ownInput<Input extends SourceInput>(
  before: SourceInput | undefined,
  kind: string,
  task: SourceInfo,
): Input | undefined {
  if (before && (before.kind !== kind || before.version !== INPUT_VERSION)) throw anotherKind(task)
  return before as Input | undefined
}

/** How `source` goes on from a snapshot. One of the user's own takes its splits as they are. */
export async function resumption(
  source: Source<unknown>,
  { builtIn, before }: { builtIn: boolean; before: SourceInput | undefined },
  task: SourceInfo,
): Promise<Resumption<unknown>> {
  if (builtIn) return (source as ResumableSource<unknown>).resume(before, task)
  if (before) throw anotherKind(task)
  return { added: [], adopt: (split) => split }
}
