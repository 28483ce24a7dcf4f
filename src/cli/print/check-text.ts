import type { Finding } from '../../check/findings.js'
import type { CheckReport } from '../../check/report.js'
import { summaryLine } from '../../check/snapshot/describe.js'
import { count, formatSize } from '../../core/words.js'
import { formatTable } from './table.js'
import { oneLine, print, printStyled } from './terminal.js'

export interface Leniency {
  readonly strict?: boolean
  readonly allowUnproven?: boolean
}

export function printReport(report: CheckReport, leniency: Leniency): void {
  const { snapshot, faults, unproven, warnings, unknown } = report
  const table = formatTable(
    ['STATUS', 'OPERATOR', 'UID', 'STATE', 'ID', 'NOTES'],
    report.operators.map((row) => [
      row.status,
      row.name ?? '-',
      row.uid ?? '-',
      row.stateSize > 0 ? formatSize(row.stateSize) : '-',
      row.operatorId,
      row.notes.join(', '),
    ]),
  )
  print(`Snapshot  ${oneLine(snapshot.path)}\n          ${summaryLine(snapshot)}`)
  print(`Job       ${oneLine(report.job)}, on Flink ${report.flinkVersion}\n\n${table}`)
  printFindings('red', 'Fault', faults)
  printFindings('yellow', 'Unproven', unproven)
  printFindings('yellow', 'Warning', warnings)
  if (unknown.length > 0)
    print(['\nThis check cannot know:', ...unknown.map(oneLine)].join('\n  - '))
  print()
  printVerdict(report, leniency)
}

function printFindings(colour: 'red' | 'yellow', title: string, list: readonly Finding[]): void {
  for (const [index, { message, oldType, newType, exception, fix }] of list.entries()) {
    printStyled(colour, `\n${title} ${index + 1}: ${oneLine(message)}`)
    // Java's exceptions have a package.
    const says = /^\w+\./.test(exception ?? '') ? 'Flink says' : 'The task says'
    const details = { 'Old type': oldType, 'New type': newType, [says]: exception, Fix: fix }
    for (const [label, text] of Object.entries(details))
      if (text) print(`  ${label}: ${oneLine(text.replaceAll('\n', ' '))}`)
  }
}

function printVerdict(report: CheckReport, { strict, allowUnproven }: Leniency): void {
  const { verdict, faults, warnings, operators } = report
  const warned = count(warnings.length, 'warning')
  const also = warnings.length > 0 ? `, ${warned}` : ''
  const found = `${count(faults.length, 'fault')}${also}.`
  const withWarnings = also && `, with ${warned}${strict ? ', which --strict refuses' : ''}`
  const drops = operators.some(
    (row) =>
      (row.status === 'dropped' && row.stateSize > 0) ||
      row.notes.some((note) => note.startsWith('drops ')),
  )
  const sentences = {
    refused: `The JobManager refuses this restore: ${found}`,
    failed: `The JobManager accepts this restore, but a task fails or state goes astray: ${found}`,
    unproven: `No fault found, but the restore is not proven${withWarnings}.${allowUnproven ? ' --allow-unproven accepts that.' : ''}`,
    restored: `Proven: the job restores, ${drops ? 'and drops only the state marked above' : 'and no state is lost'}${withWarnings}.`,
  }
  const isClean = verdict === 'restored' && warnings.length === 0
  printStyled(faults.length > 0 ? 'red' : isClean ? 'green' : 'yellow', sentences[verdict])
}
