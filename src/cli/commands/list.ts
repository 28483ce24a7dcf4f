import type { Command } from 'commander'
import type { JobSummary } from '../../client/job-views.js'
import { isGloballyTerminal } from '../../core/states.js'
import { count } from '../../core/words.js'
import { addClusterOptions, type ClusterFlags, connect } from '../flags/cluster-flags.js'
import { formatDuration, formatTable, formatTime } from '../print/table.js'
import { print, printJson } from '../print/terminal.js'

interface ListFlags extends ClusterFlags {
  readonly all?: boolean
  readonly running?: boolean
  readonly scheduled?: boolean
}

export function define(command: Command): void {
  command
    .option('-a, --all', 'also the jobs that have ended')
    .option('-r, --running', 'only the jobs that have started')
    .option('-s, --scheduled', 'only the jobs that have not started yet')
  addClusterOptions(command).action(list)
}

async function list(flags: ListFlags): Promise<void> {
  const { client, wait } = connect(flags)
  const known = await client.list(wait)
  const jobs = known.filter((job) => isShown(job, flags))
  if (flags.json) return printJson(jobs)
  const rows = jobs.map(({ jobId, status, tasks, startTime, durationMs, name }) => [
    jobId,
    status,
    `${tasks.running}/${tasks.total}`,
    formatTime(startTime),
    formatDuration(durationMs),
    name,
  ])
  const header = ['JOB ID', 'STATUS', 'TASKS', 'STARTED', 'DURATION', 'NAME']
  print(rows.length > 0 ? formatTable(header, rows) : 'No jobs to show.')
  const hidden = known.length - jobs.length
  if (hidden > 0) print(`Use -a to see ${count(hidden, 'other job')}.`)
}

/** Flink's three groups. */
function isShown({ status }: JobSummary, { all, running, scheduled }: ListFlags): boolean {
  if (all) return true
  if (isGloballyTerminal(status)) return false
  if (!running && !scheduled) return true
  return Boolean(status === 'CREATED' || status === 'INITIALIZING' ? scheduled : running)
}
