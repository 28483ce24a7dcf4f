import { resolve } from 'node:path'
import { handlesSize, type OperatorState, operatorStateSize } from '../checkpoint/snapshot.js'
import { flinkHomeFolder, openFlinkHome } from '../jvm/flink-home.js'
import { Rehearsal } from './java/rehearsal.js'
import { RemoteFileError } from './java/remote-files.js'
import type { JavaSettings } from './java/settings.js'
import { exceptionOf } from './proofs/judge-state.js'
import {
  handlesOf,
  hasUnreadStates,
  isInFlight,
  type NamedStateSummary,
  namedStates,
  type SnapshotSummary,
  summarize,
} from './snapshot/describe.js'
import { type SnapshotSource, withSnapshot } from './snapshot/open-snapshot.js'
import { type Examiner, type StateFiles, stateFileExaminer } from './snapshot/state-files.js'

interface InspectOptions extends JavaSettings {
  readonly dataDir?: string | undefined
  /** The job's classes, without which Kryo's entries on the heap cannot be told apart. */
  readonly jars?: readonly string[] | undefined
}

export interface StateContents extends NamedStateSummary {
  /** These three are there if Flink has read the state, and null where it could not tell. */
  readonly valueType?: string | null
  readonly entries?: number | null
  readonly size?: number | null
}

export interface OperatorContents {
  readonly operatorId: string
  readonly name: string | null
  readonly uid: string | null
  readonly parallelism: number
  readonly maxParallelism: number
  readonly fullyFinished: boolean
  readonly stateSize: number
  readonly coordinatorStateSize: number | null
  readonly inFlightSize: number
  readonly keyedLayout: string | null
  readonly keySerializer: string | null
  readonly states: readonly StateContents[]
  readonly statesIncomplete: boolean
  /** Why Flink could not read its states. */
  readonly unread?: string
  readonly subtasks: readonly { index: number; finished: boolean; stateSize: number }[]
}

export interface SnapshotContents extends SnapshotSummary {
  readonly masterStates: readonly string[]
  readonly stateFiles: StateFiles
  readonly operators: readonly OperatorContents[]
}

/** What `flinklet.snapshot.Contents` says of one state. */
interface Tally extends Pick<StateContents, 'scope' | 'name' | 'entries' | 'size'> {
  readonly kind: string
  readonly type: string | null
}

/** What `_metadata` says of a snapshot and, if there is a Flink to ask, what its states hold. */
export function inspectSnapshot(path: string, options: InspectOptions): Promise<SnapshotContents> {
  return withSnapshot(path, options, async (source) => {
    const { snapshot } = source.found
    const files = stateFileExaminer(source.found)
    const home = snapshot.writer === 'flink' && (options.flinkHome ?? flinkHomeFolder())
    const counted = home ? await countEntries(source, files, { ...options, flinkHome: home }) : []
    const all = snapshot.operators.map(files)
    const copied = snapshot.operators.flatMap((state) => source.remote.filesToCopy(state))
    return {
      ...summarize(source.found),
      masterStates: snapshot.masterStates,
      stateFiles: {
        total:
          source.found.metadata?.files.length ?? all.reduce((sum, { total }) => sum + total, 0),
        unseen: all.reduce((sum, { unseen }) => sum + unseen, home ? -copied.length : 0),
        problems: all.flatMap(({ problems }) => problems),
      },
      operators: snapshot.operators.map((one, index) => ({ ...outline(one), ...counted[index] })),
    }
  })
}

async function countEntries(
  { found, remote }: SnapshotSource,
  files: Examiner,
  options: InspectOptions & { readonly flinkHome: string },
): Promise<Partial<OperatorContents>[]> {
  const jars = options.jars?.map((jar) => resolve(jar)) ?? []
  const flink = openFlinkHome(options.flinkHome)
  const rehearsal = new Rehearsal({ ...options, flink, found, guarded: jars.length > 0 })
  const count = async (state: OperatorState): Promise<Partial<OperatorContents>> => {
    const { unseen, problems } = files(state)
    const isWhole = problems.length === 0 && unseen <= remote.filesToCopy(state).length
    if (!isWhole || handlesOf(state).length === 0) return {}
    const outcome = await remote.withFiles(found, state, () =>
      rehearsal.ask<Tally[]>({ type: 'inspect' }, state, state.name ?? state.operatorId),
    )
    if ('facts' in outcome) return { states: merged(state, outcome.facts), statesIncomplete: false }
    return { unread: 'failure' in outcome ? exceptionOf(outcome.failure) : outcome.silence.message }
  }
  try {
    rehearsal.stage({ jars, copies: await remote.places(found) })
    const counted: Partial<OperatorContents>[] = []
    for (const state of found.snapshot.operators) counted.push(await count(state).catch(uncopied))
    return counted
  } finally {
    await rehearsal.end()
  }
}

function uncopied(error: unknown): Partial<OperatorContents> {
  if (error instanceof RemoteFileError) return { unread: error.message }
  throw error
}

function merged(operator: OperatorState, tallies: readonly Tally[]): StateContents[] {
  const known = namedStates(operator)
  return tallies.map(({ scope, name, kind, type, entries, size }) => ({
    scope,
    name,
    ...(scope === 'keyed' && { type: kind }),
    ...known.find((state) => state.scope === scope && state.name === name),
    valueType: type,
    entries,
    size,
  }))
}

function outline(operator: OperatorState): OperatorContents {
  const handles = handlesOf(operator)
  return {
    operatorId: operator.operatorId,
    name: operator.name ?? null,
    uid: operator.uid ?? null,
    parallelism: operator.parallelism,
    maxParallelism: operator.maxParallelism,
    fullyFinished: operator.fullyFinished,
    stateSize: operatorStateSize(operator),
    coordinatorStateSize: operator.coordinatorStateSize ?? null,
    inFlightSize: handlesSize(handles.filter(isInFlight)),
    keyedLayout: handles.find(({ kind }) => kind === 'managedKeyed')?.keyedLayout ?? null,
    keySerializer: handles.find((handle) => handle.keySerializer)?.keySerializer ?? null,
    states: namedStates(operator),
    statesIncomplete: hasUnreadStates(operator),
    subtasks: operator.subtasks.map(({ index, finished, handles }) => ({
      index,
      finished,
      stateSize: handlesSize(handles),
    })),
  }
}
