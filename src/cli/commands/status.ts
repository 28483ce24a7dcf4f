import type { Command } from 'commander'
import type { CheckpointSummary } from '../../client/job-views.js'
import { addClusterOptions, type ClusterFlags, connect } from '../flags/cluster-flags.js'
import { type JobReport, jobReport } from '../print/job-report.js'
import { formatDuration, formatTable, formatTime } from '../print/table.js'
import { oneLine, print, printJson } from '../print/terminal.js'

export function define(command: Command): void {
  addClusterOptions(command.argument('<job-id>', 'the job to show')).action(status)
}

async function status(jobId: string, flags: ClusterFlags): Promise<void> {
  const { client, wait } = connect(flags)
  const report = await jobReport(client.job(jobId), wait)
  if (flags.json) return printJson(report)
  for (const [label, value] of facts(report)) {
    if (value) print(`${label.padEnd(13)}${oneLine(value)}`)
  }
  if (report.vertices.length > 0) print(`\n${vertexTable(report)}`)
}

function facts(report: JobReport): [string, string | undefined][] {
  const { checkpoints, failures, tasks } = report
  const restored = checkpoints?.restored
  const [failure] = failures
  const where = failure?.taskName ? ` in ${failure.taskName}` : ''
  return [
    ['Job', `${report.name} (${report.jobId})`],
    ['Status', `${report.status}, ${tasks.running} of ${tasks.total} tasks running`],
    ['Waiting', report.waitingReason],
    ['Started', `${formatTime(report.startTime)}, ran for ${formatDuration(report.durationMs)}`],
    ['Restored', restored && (restored.path ?? `checkpoint ${restored.id}`)],
    ['Checkpoints', checkpoints && checkpointLine(checkpoints)],
    ['Last failure', failure && `${failure.cause}${where}, at ${formatTime(failure.time)}`],
  ]
}

function checkpointLine({ completed, failed, inProgress, latest }: CheckpointSummary): string {
  if (completed + failed + inProgress === 0) return 'none'
  const path = latest?.path ? ` at ${latest.path}` : ''
  const last = latest ? `; the latest is ${latest.id}${path}` : ''
  return `${completed} completed, ${failed} failed, ${inProgress} in progress${last}`
}

function vertexTable({ vertices }: JobReport): string {
  return formatTable(
    ['VERTEX ID', 'STATUS', 'TASKS', 'RECORDS IN', 'RECORDS OUT', 'NAME'],
    vertices.map(({ id, status, tasks, parallelism, recordsIn, recordsOut, name }) => [
      id,
      status,
      `${tasks.RUNNING}/${parallelism < 0 ? '?' : parallelism}`,
      recordsIn,
      recordsOut,
      name,
    ]),
  )
}
