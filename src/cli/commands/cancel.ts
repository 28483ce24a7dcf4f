import type { Command } from 'commander'
import {
  addClusterOptions,
  type ClusterFlags,
  connect,
  idAndDirectory,
  pathForCluster,
  savepointTypeOption,
} from '../flags/cluster-flags.js'
import { print, printJson } from '../print/terminal.js'

interface CancelFlags extends ClusterFlags {
  readonly withSavepoint?: string | true
  readonly type?: 'CANONICAL' | 'NATIVE'
}

export function define(command: Command): void {
  command
    .usage('[options] <job-id>')
    .argument('[job-id]', 'the job to cancel')
    .option('-s, --with-savepoint [directory]', "take a savepoint first (default: the cluster's)")
    .addOption(savepointTypeOption())
  addClusterOptions(command).action(cancel)
}

async function cancel(argument: string | undefined, flags: CancelFlags): Promise<void> {
  const { client, wait } = connect(flags)
  const { id, directory } = idAndDirectory(argument, flags.withSavepoint)
  const targetDirectory = pathForCluster(directory, flags)
  const job = client.job(id)
  let savepointPath: string | undefined
  if (flags.withSavepoint === undefined) await job.cancel(wait)
  else {
    const options = { ...wait, targetDirectory, format: flags.type, cancelJob: true }
    savepointPath = await job.savepoint(options)
  }
  if (flags.json) return printJson({ jobId: job.jobId, savepointPath })
  const stored = savepointPath ? ` Savepoint stored in ${savepointPath}.` : ''
  print(`Cancelled job ${job.jobId}.${stored}`)
}
