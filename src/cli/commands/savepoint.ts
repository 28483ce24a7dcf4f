import { type Command, Option } from 'commander'
import { InvalidInputError } from '../../core/errors.js'
import {
  addClusterOptions,
  type ClusterFlags,
  connect,
  idAndDirectory,
  pathForCluster,
  savepointTypeOption,
} from '../flags/cluster-flags.js'
import { print, printJson } from '../print/terminal.js'

interface SavepointFlags extends ClusterFlags {
  readonly dispose?: string
  readonly detached?: boolean
  readonly type?: 'CANONICAL' | 'NATIVE'
}

export function define(command: Command): void {
  command
    .argument('[job-id]', 'the job to take a savepoint of')
    .argument('[directory]', "where the savepoint goes (default: the cluster's)")
    .addOption(
      new Option('-d, --dispose <path>', 'delete this savepoint instead').conflicts([
        'detached',
        'type',
      ]),
    )
    .option('--detached', 'print the trigger id and do not wait')
    .addOption(savepointTypeOption())
  addClusterOptions(command).action(
    (id: string | undefined, directory: string | undefined, flags: SavepointFlags) => {
      if (flags.dispose === undefined) return take(id, pathForCluster(directory, flags), flags)
      if (id === undefined) return dispose(pathForCluster(flags.dispose, flags), flags)
      throw new InvalidInputError("--dispose takes a savepoint's path and no job id.")
    },
  )
}

async function take(
  argument: string | undefined,
  targetDirectory: string | undefined,
  flags: SavepointFlags,
): Promise<void> {
  const { client, wait } = connect(flags)
  const { jobId } = client.job(idAndDirectory(argument, undefined).id)
  const options = { ...wait, targetDirectory, format: flags.type }
  if (flags.detached) {
    const triggerId = await client.triggerSavepoint(jobId, options)
    if (flags.json) printJson({ jobId, triggerId })
    else print(`Savepoint triggered, triggerId: ${triggerId}`)
    return
  }
  const savepointPath = await client.savepoint(jobId, options)
  if (flags.json) printJson({ jobId, savepointPath })
  else print(`Savepoint completed. Path: ${savepointPath}`)
}

async function dispose(savepointPath: string, flags: SavepointFlags): Promise<void> {
  const { client, wait } = connect(flags)
  await client.disposeSavepoint(savepointPath, wait)
  if (flags.json) printJson({ disposed: savepointPath })
  else print(`Savepoint '${savepointPath}' disposed.`)
}
