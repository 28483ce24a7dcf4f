import type { PlanReport, VertexReport } from './plan-report.js'
import { shortName } from './plan-text.js'
import { oneLine } from './terminal.js'

const MAX_LISTED_OPERATORS = 12

function labelLines({ vertex, operators, parallelism }: VertexReport): string[] {
  const names = operators.slice(0, MAX_LISTED_OPERATORS).map(({ name }) => shortName(name))
  const more = operators.length - names.length
  return [
    ...names,
    ...(more > 0 ? [`and ${more} more`] : []),
    `parallelism ${parallelism}`,
    vertex.id,
  ]
}

interface Cluster {
  readonly title: string
  readonly members: { readonly index: number; readonly lines: readonly string[] }[]
}

/** A box for each slot sharing group. */
function clustersOf({ vertices }: PlanReport): Cluster[] {
  const clusters: Cluster[] = []
  for (const [index, report] of vertices.entries()) {
    const group = report.vertex.slotSharingGroup
    clusters[group] ??= { title: `slot sharing group ${report.groupName}`, members: [] }
    clusters[group].members.push({ index, lines: labelLines(report) })
  }
  return clusters
}

/** Whatever Mermaid could read as syntax, Markdown, maths or HTML becomes a character code. */
function mermaidLabel(lines: readonly string[]): string {
  const escaped = lines.map((line) =>
    oneLine(line).replace(/[^\p{L}\p{M}\p{N} ,()]/gu, (sign) => `#${sign.codePointAt(0)};`),
  )
  return `"${escaped.join('<br/>')}"`
}

/** A blocking edge is dotted. */
export function planMermaid(report: PlanReport): string {
  return [
    'flowchart LR',
    ...clustersOf(report).flatMap(({ title, members }, group) => [
      `  subgraph g${group}[${mermaidLabel([title])}]`,
      ...members.map(({ index, lines }) => `    v${index}[${mermaidLabel(lines)}]`),
      '  end',
    ]),
    ...report.vertices.flatMap(({ inputs }, index) =>
      inputs.map(
        ({ from, shipStrategy, blocking }) =>
          `  v${from} ${blocking ? '-.->' : '-->'}|${mermaidLabel([shipStrategy])}| v${index}`,
      ),
    ),
  ].join('\n')
}

/** Graphviz reads backslash sequences and HTML entities even inside quotes. */
function dotLabel(lines: readonly string[]): string {
  const escaped = lines.map((line) =>
    oneLine(line).replace(/["\\]/g, '\\$&').replaceAll('&', '&amp;'),
  )
  return `"${escaped.join('\\n')}"`
}

/** A blocking edge is dashed. */
export function planDot(report: PlanReport): string {
  return [
    'digraph job {',
    `  label=${dotLabel([shortName(report.jobGraph.name)])}`,
    '  rankdir=LR',
    '  node [shape=box]',
    ...clustersOf(report).flatMap(({ title, members }, group) => [
      `  subgraph cluster_${group} {`,
      `    label=${dotLabel([title])}`,
      ...members.map(({ index, lines }) => `    v${index} [label=${dotLabel(lines)}]`),
      '  }',
    ]),
    ...report.vertices.flatMap(({ inputs }, index) =>
      inputs.map(
        ({ from, shipStrategy, blocking }) =>
          `  v${from} -> v${index} [label=${dotLabel([shipStrategy])}${blocking ? ', style=dashed' : ''}]`,
      ),
    ),
    '}',
  ].join('\n')
}
