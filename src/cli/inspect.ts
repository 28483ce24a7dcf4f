import type { Command } from 'commander'
import { handlesSize, type OperatorState, operatorStateSize } from '../checkpoint/snapshot.js'
import { count } from '../core/words.js'
import type { FoundSnapshot } from '../storage/read-snapshot.js'
import { jsonOption } from './flags.js'
import {
  formatSize,
  handlesOf,
  hasUnreadStates,
  isInFlight,
  type NamedStateSummary,
  namedStates,
  type SnapshotSummary,
  serializerName,
  summarize,
  summaryLine,
} from './snapshot/describe.js'
import { dataDirOption, openSnapshot } from './snapshot/open-snapshot.js'
import { examineStateFiles, type StateFiles } from './snapshot/state-files.js'
import { formatTable } from './table.js'
import { oneLine, print, printJson } from './terminal.js'

interface OperatorContents {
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
  readonly states: readonly NamedStateSummary[]
  readonly statesIncomplete: boolean
  readonly subtasks: readonly { index: number; finished: boolean; stateSize: number }[]
}

interface Contents extends SnapshotSummary {
  readonly masterStates: readonly string[]
  readonly stateFiles: StateFiles
  readonly operators: readonly OperatorContents[]
}

export function define(command: Command): void {
  command
    .argument('<path>', "a savepoint's or checkpoint's folder, or its _metadata file")
    .addOption(dataDirOption())
    .addOption(jsonOption())
    .action((path: string, options: { dataDir?: string; json?: boolean }) => {
      const contents = contentsOf(openSnapshot(path, options.dataDir))
      if (options.json) printJson(contents)
      else print(render(contents).join('\n'))
    })
}

function contentsOf(found: FoundSnapshot): Contents {
  return {
    ...summarize(found),
    masterStates: found.snapshot.masterStates,
    stateFiles: examineStateFiles(found),
    operators: found.snapshot.operators.map(operatorContents),
  }
}

function operatorContents(operator: OperatorState): OperatorContents {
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

function render(contents: Contents): string[] {
  const { operators, masterStates, stateFiles } = contents
  const table = formatTable(
    ['OPERATOR ID', 'NAME', 'UID', 'PARALLELISM', 'MAX', 'STATE'],
    operators.map((operator) => [
      operator.operatorId,
      operator.name ?? '-',
      operator.uid ?? '-',
      operator.parallelism,
      operator.maxParallelism,
      operator.fullyFinished ? 'finished' : formatSize(operator.stateSize),
    ]),
  )
  const notes = [
    ...masterStates.map((hook) => `The master hook "${hook}" has state.`),
    ...(contents.writer === 'flink' && contents.metadataVersion < 5
      ? ['Flink stores the names and uids of operators only from metadata version 5 on.']
      : []),
    ...(stateFiles.unseen > 0
      ? [`Not on this machine: ${count(stateFiles.unseen, 'state file')} of ${stateFiles.total}.`]
      : []),
    ...stateFiles.problems,
  ]
  return [
    oneLine(contents.path),
    summaryLine(contents),
    '',
    table,
    ...operators.flatMap(details),
    ...(notes.length > 0 ? ['', ...notes.map(oneLine)] : []),
  ]
}

function details(operator: OperatorContents): string[] {
  const { coordinatorStateSize, inFlightSize, keySerializer, keyedLayout } = operator
  const finished = operator.subtasks.filter((subtask) => subtask.finished).length
  const lines = [
    keyedLayout && `keyed state in the ${keyedLayout} layout`,
    keySerializer && `key: ${serializerName(keySerializer)}`,
    ...operator.states.map(stateLine),
    operator.statesIncomplete && 'keyed states whose names cannot be read from _metadata',
    coordinatorStateSize !== null && `coordinator state: ${formatSize(coordinatorStateSize)}`,
    inFlightSize > 0 && `in-flight data: ${formatSize(inFlightSize)}`,
    finished > 0 && `${finished} of ${count(operator.parallelism, 'subtask')} finished`,
  ].filter((line) => typeof line === 'string')
  if (lines.length === 0) return []
  const title = operator.name ? `${operator.name} (${operator.operatorId})` : operator.operatorId
  return ['', oneLine(title), ...lines.map((line) => `  ${oneLine(line)}`)]
}

function stateLine({ scope, name, type, mode, serializers }: NamedStateSummary): string {
  const value = serializers?.VALUE_SERIALIZER
  const facts = [type, mode, value && serializerName(value)].filter(Boolean).join(', ')
  return `${scope} state "${name}"${facts && `: ${facts}`}`
}
