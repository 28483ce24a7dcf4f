import type { Command } from 'commander'
import {
  addSavepointOptions,
  type SavepointFlags,
  savepointRequest,
} from '../flags/cluster-flags.js'
import { print, printJson } from '../print/terminal.js'

interface StopFlags extends SavepointFlags {
  readonly savepointPath?: string | true
  readonly drain?: boolean
}

export function define(command: Command): void {
  command
    .usage('[options] <job-id>')
    .argument('[job-id]', 'the job to stop')
    .option('-p, --savepoint-path [directory]', "where the savepoint goes (default: the cluster's)")
    .option('-d, --drain', 'end event time first, so that every window and timer fires')
  addSavepointOptions(command).action(stop)
}

async function stop(argument: string | undefined, flags: StopFlags): Promise<void> {
  const { job, options } = savepointRequest(argument, flags.savepointPath, flags)
  const savepointPath = await job.stop({ ...options, drain: flags.drain })
  if (flags.json) printJson({ jobId: job.jobId, savepointPath })
  else print(`Savepoint completed. Path: ${savepointPath}`)
}
