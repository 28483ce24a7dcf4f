import type { Command } from 'commander'
import {
  inspectSnapshot,
  type OperatorContents,
  type SnapshotContents,
  type StateContents,
} from '../../check/inspect-snapshot.js'
import { serializerName, summaryLine } from '../../check/snapshot/describe.js'
import { count, formatSize } from '../../core/words.js'
import { configurationOption, jsonOption, repeated } from '../flags/common.js'
import { formatTable } from '../print/table.js'
import { oneLine, print, printJson } from '../print/terminal.js'
import { attended, dataDirOption, type ReadingFlags, timeoutOption } from './reading.js'

interface InspectFlags extends ReadingFlags {
  readonly jar?: readonly string[]
}

export function define(command: Command): void {
  command
    .argument('<path>', "a savepoint's or checkpoint's folder, or its _metadata file")
    .option('--jar <file>', 'the classes of the job that wrote it; may be repeated', repeated)
    .addOption(configurationOption())
    .addOption(timeoutOption())
    .addOption(dataDirOption())
    .addOption(jsonOption())
    .addHelpText('after', "\nWith FLINK_HOME, it also reads each state's type, entries and size.")
    .action(inspect)
}

async function inspect(path: string, flags: InspectFlags): Promise<void> {
  const contents = await attended(flags, (settings) =>
    inspectSnapshot(path, { ...settings, dataDir: flags.dataDir, jars: flags.jar }),
  )
  if (flags.json) printJson(contents)
  else print(render(contents).join('\n'))
}

function render(contents: SnapshotContents): string[] {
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
    operator.unread && `Flink cannot read its states: ${operator.unread}`,
    coordinatorStateSize !== null && `coordinator state: ${formatSize(coordinatorStateSize)}`,
    inFlightSize > 0 && `in-flight data: ${formatSize(inFlightSize)}`,
    finished > 0 && `${finished} of ${count(operator.parallelism, 'subtask')} finished`,
  ].filter((line) => typeof line === 'string')
  if (lines.length === 0) return []
  const title = operator.name ? `${operator.name} (${operator.operatorId})` : operator.operatorId
  return ['', oneLine(title), ...lines.map((line) => `  ${oneLine(line)}`)]
}

function stateLine(state: StateContents): string {
  const { scope, name, type, mode, serializers, valueType, entries, size } = state
  const value = serializers?.VALUE_SERIALIZER
  const facts = [
    type,
    mode,
    valueType ?? (value && serializerName(value)),
    typeof entries === 'number' && count(entries, 'entry', 'entries'),
    typeof size === 'number' && formatSize(size),
    entries === null && "entries that only the job's classes can count (--jar)",
  ].filter(Boolean)
  return `${scope} state "${name}"${facts.length > 0 ? `: ${facts.join(', ')}` : ''}`
}
