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

interface StopFlags extends ClusterFlags {
  readonly savepointPath?: string | true
  readonly drain?: boolean
  readonly type?: 'CANONICAL' | 'NATIVE'
}

export function define(command: Command): void {
  command
    .usage('[options] <job-id>')
    .argument('[job-id]', 'the job to stop')
    .option('-p, --savepoint-path [directory]', "where the savepoint goes (default: the cluster's)")
    .option('-d, --drain', 'end event time first, so that every window and timer fires')
    .addOption(savepointTypeOption())
  addClusterOptions(command).action(stop)
}

async function stop(argument: string | undefined, flags: StopFlags): Promise<void> {
  const { client, wait } = connect(flags)
  const { id, directory } = idAndDirectory(argument, flags.savepointPath)
  const targetDirectory = pathForCluster(directory, flags)
  const job = client.job(id)
  const options = { ...wait, targetDirectory, drain: flags.drain, format: flags.type }
  const savepointPath = await job.stop(options)
  if (flags.json) printJson({ jobId: job.jobId, savepointPath })
  else print(`Savepoint completed. Path: ${savepointPath}`)
}
