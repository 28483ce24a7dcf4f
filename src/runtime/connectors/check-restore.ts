// What a source or a sink's committer would refuse when its task starts, found without a task.
// Both reject with the task's own error. They read the job's files, and change nothing.
import type { AnySink, AnySource } from '../../streaming/program.js'
import { COMMITTABLES, type InitialState, SOURCE_INPUT, SPLITS } from '../state/restored-state.js'
import { resolveSink, resolveSource } from './built-in.js'
import { resumption, type SourceInput } from './resumable.js'

/** An operator's state as `assignState` gives it to a single subtask. */
type Whole = Pick<InitialState, 'restored' | 'lists'>

export async function checkSourceRestore(
  source: AnySource,
  { restored, lists }: Whole,
  operatorName: string,
): Promise<void> {
  if (!restored) return
  const [before] = (lists.get(SOURCE_INPUT) ?? []) as SourceInput[]
  const { adopt } = await resumption(
    await resolveSource(source),
    { builtIn: 'builtIn' in source, before },
    { operatorName, parallelism: 1 },
  )
  for (const split of lists.get(SPLITS) ?? []) adopt(split)
}

/** @param snapshot `stopped` says that it is the savepoint of a stop. */
export async function checkSinkRestore(
  sink: AnySink,
  { lists }: Whole,
  operatorName: string,
  snapshot: { readonly checkpointId: number; readonly stopped: boolean },
): Promise<void> {
  if (!('builtIn' in sink)) return
  // The job that is to restore has no id yet, and is not the one that took the snapshot.
  const context = { jobId: '', operatorName, restoredCheckpointId: snapshot.checkpointId }
  const occasion = snapshot.stopped ? 'restoreOfStop' : 'restore'
  await (await resolveSink(sink)).checkCommit?.(lists.get(COMMITTABLES) ?? [], context, occasion)
}
