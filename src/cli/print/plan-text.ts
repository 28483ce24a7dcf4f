import { count } from '../../core/words.js'
import type { OperatorReport, PlanReport, VertexReport } from './plan-report.js'
import { oneLine } from './terminal.js'

const MAX_TITLE_LENGTH = 100
const MAX_RANGES = 6

/** Each operator is listed below it in full, so a long chain's name can be cut. */
export function shortName(name: string): string {
  const start = [...name.slice(0, 2 * MAX_TITLE_LENGTH + 1)]
  return start.length > MAX_TITLE_LENGTH ? `${start.slice(0, MAX_TITLE_LENGTH).join('')}...` : name
}

export function planText(report: PlanReport): string {
  const { jobGraph, vertices, regions, slots, minSlots } = report
  const operators = vertices.flatMap((vertex) => vertex.operators)
  const subtasks = vertices.reduce((sum, vertex) => sum + vertex.parallelism, 0)
  const fragile = operators.filter((o) => o.stateful && o.generatedId && !o.userDefinedId).length
  const lines = [
    `${oneLine(jobGraph.name)} (${jobGraph.type})`,
    `${count(operators.length, 'operator')} in ${count(vertices.length, 'chain')}, ` +
      `${count(subtasks, 'subtask')}, ${count(regions, 'region')}, ${count(slots, 'slot')}` +
      (minSlots < slots ? ` (${minSlots} for the largest region)` : ''),
    ...vertices.flatMap(vertexLines),
  ]
  if (fragile > 0 && jobGraph.type === 'STREAMING') {
    lines.push(
      '',
      `${count(fragile, 'stateful operator has', 'stateful operators have')} no uid. ` +
        'Changing the job can change a generated id, and its state then does not restore.',
    )
  }
  return lines.join('\n')
}

function vertexLines(report: VertexReport, index: number): string[] {
  const { vertex, parallelism, maxParallelism, groupName, inputs, operators } = report
  const origin = vertex.parallelism < 0 ? ' (not set by the job)' : ''
  const rows = (label: string, values: readonly string[]): string[] =>
    values.map((value, row) => `    ${(row === 0 ? label : '').padEnd(13)}${oneLine(value)}`)
  return [
    '',
    `[${index}] ${oneLine(shortName(vertex.name))}`,
    ...rows('id', [vertex.id]),
    ...rows('parallelism', [`${parallelism}${origin}, max ${maxParallelism}`]),
    ...rows('regions', [ranges(report.regionOf)]),
    ...rows('slots', [`${ranges(report.slotOf)} in group ${groupName}`]),
    ...rows(
      'inputs',
      inputs.map(
        ({ from, shipStrategy, blocking, notChainedBecause }) =>
          `[${from}] ${shipStrategy}${blocking ? ', blocking' : ''}; not chained: ${notChainedBecause}`,
      ),
    ),
    ...rows('operators', operators.map(operatorLine)),
  ]
}

function operatorLine({ id, name, uid, userDefinedId, stateful }: OperatorReport): string {
  const notes = [
    stateful && 'stateful',
    uid !== undefined && `uid "${uid}"`,
    userDefinedId && `uidHash ${userDefinedId}`,
  ].filter(Boolean)
  return `${id}  ${name}${notes.length > 0 ? `  (${notes.join(', ')})` : ''}`
}

/** "0-3, 8" */
function ranges(values: Int32Array): string {
  const runs: { start: number; end: number }[] = []
  const distinct = new Set(values.toSorted())
  for (const value of distinct) {
    const last = runs.at(-1)
    if (last?.end === value - 1) last.end = value
    else runs.push({ start: value, end: value })
  }
  const shown = runs
    .slice(0, MAX_RANGES)
    .map(({ start, end }) => (start === end ? `${start}` : `${start}-${end}`))
    .join(', ')
  return runs.length > MAX_RANGES ? `${shown}, ... (${distinct.size} in all)` : shown
}
