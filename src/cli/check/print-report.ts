import { count } from '../../core/words.js'
import { formatSize, summaryLine } from '../snapshot/describe.js'
import { formatTable } from '../table.js'
import { oneLine, print, printStyled } from '../terminal.js'
import type { Finding } from './findings.js'
import type { CheckReport } from './report.js'

export function printReport(report: CheckReport, { strict }: { strict: boolean }): void {
  const { snapshot, faults, warnings, unknown } = report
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
  for (const [index, fault] of faults.entries()) {
    printFinding('red', `Fault ${index + 1}`, fault)
    if (index === 0) print(`  Flink says: ${oneLine(fault.exception.replaceAll('\n', ' '))}`)
  }
  for (const [index, warning] of warnings.entries())
    printFinding('yellow', `Warning ${index + 1}`, warning)
  if (unknown.length > 0)
    print(['\nThis check cannot know:', ...unknown.map(oneLine)].join('\n  - '))
  print()
  printVerdict(report, strict)
}

function printFinding(colour: 'red' | 'yellow', title: string, { message, fix }: Finding): void {
  printStyled(colour, `\n${title}: ${oneLine(message)}`)
  print(`  Fix: ${oneLine(fix)}`)
}

function printVerdict({ faults, warnings, operators }: CheckReport, strict: boolean): void {
  const warned = count(warnings.length, 'warning')
  if (faults.length > 0) {
    const also = warnings.length > 0 ? `, ${warned}` : ''
    printStyled(
      'red',
      `The JobManager refuses this restore: ${count(faults.length, 'fault')}${also}.`,
    )
    return
  }
  const lost = operators.reduce(
    (sum, row) => sum + (row.status === 'dropped' ? row.stateSize : 0),
    0,
  )
  const accepts = `The JobManager accepts this restore${lost > 0 ? ` and drops ${formatSize(lost)} of state` : ''}`
  if (warnings.length === 0) printStyled('green', `${accepts}.`)
  else
    printStyled('yellow', `${accepts}, with ${warned}${strict ? ', which --strict refuses' : ''}.`)
}
