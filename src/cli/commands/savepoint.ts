import { type Command, Option } from 'commander'
import { InvalidInputError } from '../../core/errors.js'
import {
  addSavepointOptions,
  connect,
  pathForCluster,
  type SavepointFlags,
  savepointRequest,
} from '../flags/cluster-flags.js'
import { print, printJson } from '../print/terminal.js'

interface TakeOrDisposeFlags extends SavepointFlags {
  readonly dispose?: string
  readonly detached?: boolean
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
  addSavepointOptions(command).action(
    (id: string | undefined, directory: string | undefined, flags: TakeOrDisposeFlags) => {
      if (flags.dispose === undefined) return take(id, directory, flags)
      if (id === undefined) return dispose(pathForCluster(flags.dispose, flags), flags)
      throw new InvalidInputError("--dispose takes a savepoint's path and no job id.")
    },
  )
}

async function take(
  argument: string | undefined,
  directory: string | undefined,
  flags: TakeOrDisposeFlags,
): Promise<void> {
  const { job, options } = savepointRequest(argument, directory, flags)
  const { client, jobId } = job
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

async function dispose(savepointPath: string, flags: TakeOrDisposeFlags): Promise<void> {
  const { client, wait } = connect(flags)
  await client.disposeSavepoint(savepointPath, wait)
  if (flags.json) printJson({ disposed: savepointPath })
  else print(`Savepoint '${savepointPath}' disposed.`)
}
