import type { Command } from 'commander'
import {
  addSavepointOptions,
  type SavepointFlags,
  savepointRequest,
} from '../flags/cluster-flags.js'
import { print, printJson } from '../print/terminal.js'

interface CancelFlags extends SavepointFlags {
  readonly withSavepoint?: string | true
}

export function define(command: Command): void {
  command
    .usage('[options] <job-id>')
    .argument('[job-id]', 'the job to cancel')
    .option('-s, --with-savepoint [directory]', "take a savepoint first (default: the cluster's)")
  addSavepointOptions(command).action(cancel)
}

async function cancel(argument: string | undefined, flags: CancelFlags): Promise<void> {
  const { job, options } = savepointRequest(argument, flags.withSavepoint, flags)
  let savepointPath: string | undefined
  if (flags.withSavepoint === undefined) await job.cancel({ timeoutMs: options.timeoutMs })
  else savepointPath = await job.savepoint({ ...options, cancelJob: true })
  if (flags.json) return printJson({ jobId: job.jobId, savepointPath })
  const stored = savepointPath ? ` Savepoint stored in ${savepointPath}.` : ''
  print(`Cancelled job ${job.jobId}.${stored}`)
}
