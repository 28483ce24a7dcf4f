import type { Command } from 'commander'
import { flinkForJars } from '../../jars/options.js'
import { reportError } from '../errors.js'
import {
  addServerOptions,
  announce,
  clusterOptionsOf,
  type ServerFlags,
} from '../flags/server-flags.js'
import { onInterrupt } from '../signals.js'

export function define(command: Command): void {
  command.option(
    '--run-jars',
    "run uploaded jars' main on FLINK_HOME, for whoever reaches the port",
  )
  addServerOptions(command).action(serve)
}

async function serve(flags: ServerFlags): Promise<void> {
  const options = await clusterOptionsOf(flags, flags.runJars ? flinkForJars() : undefined)
  const starting = import('../../cluster/cluster.js').then(({ startCluster }) =>
    startCluster(options),
  )
  onInterrupt(() => {
    starting
      .then((cluster) => cluster.close(), Boolean)
      .catch((error: unknown) => {
        process.exitCode = reportError(error)
      })
  })
  announce(await starting, options.port)
}
