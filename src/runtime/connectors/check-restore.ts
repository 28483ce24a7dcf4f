// What a source or a sink's committer would refuse when its task starts, found without a task.
// Both reject with the task's own error. They read the job's files, and change nothing.
import type { AnySink, AnySource } from '../../streaming/program.js'
import { COMMITTABLES, type InitialState, SOURCE_INPUT, SPLITS } from '../state/restored-state.js'
import { resolveSink, resolveSource } from './built-in.js'
import { resumption, type SourceInput } from './resumable.js'

/** An operator's state as `assignState` deals it out, for each subtask. */
type Assigned = readonly Pick<InitialState, 'restored' | 'lists'>[]

const itemsOf = (subtasks: Assigned, name: string): unknown[] =>
  subtasks.flatMap(({ lists }) => lists.get(name) ?? [])

export async function checkSourceRestore(
  source: AnySource,
  subtasks: Assigned,
  operatorName: string,
): Promise<void> {
  if (!subtasks.some(({ restored }) => restored)) return
  const [before] = itemsOf(subtasks, SOURCE_INPUT) as SourceInput[]
  const { adopt } = await resumption(
    await resolveSource(source),
    { builtIn: 'builtIn' in source, before },
    { operatorName, parallelism: subtasks.length },
  )
  for (const split of itemsOf(subtasks, SPLITS)) adopt(split)
}

/** @param snapshot `stopped` says that it is the savepoint of a stop. */
export async function checkSinkRestore(
  sink: AnySink,
  subtasks: Assigned,
  operatorName: string,
  snapshot: { readonly checkpointId: number; readonly stopped: boolean },
): Promise<void> {
  if (!('builtIn' in sink)) return
  // The job that is to restore has no id yet, and is not the one that took the snapshot.
  const context = { jobId: '', operatorName, restoredCheckpointId: snapshot.checkpointId }
  const occasion = snapshot.stopped ? 'restoreOfStop' : 'restore'
  await (await resolveSink(sink)).checkCommit?.(itemsOf(subtasks, COMMITTABLES), context, occasion)
}
