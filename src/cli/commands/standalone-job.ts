import { existsSync, statSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import type { Command } from 'commander'
import type { ApplicationOptions, ProgramFactory } from '../../cluster/application-cluster.js'
import type { Configuration } from '../../core/configuration.js'
import { InvalidInputError, stackTrace } from '../../core/errors.js'
import { FLINK_RELEASES } from '../../core/flink-version.js'
import { parseId } from '../../core/ids.js'
import { ApplicationError } from '../../dispatcher/application.js'
import {
  CLAIM_MODE,
  FIXED_JOB_ID,
  IGNORE_UNCLAIMED_STATE,
  SAVEPOINT_PATH,
} from '../../graph/options.js'
import { graphProgram, jarProgram } from '../../jars/application-programs.js'
import { UnloadableError } from '../../jars/main-jvm.js'
import { flinkForJars } from '../../jars/options.js'
import { flinkHomeFolder } from '../../jvm/flink-home.js'
import { JvmSilentError } from '../../jvm/jvm.js'
import { openJobFile } from '../../packaging/loading/job-file.js'
import { loadJobGraph } from '../../packaging/loading/load-job-graph.js'
import { reportError } from '../errors.js'
import {
  addServerOptions,
  announce,
  clusterOptionsOf,
  type ServerFlags,
} from '../flags/server-flags.js'
import { FLINK_ARGS, isJar, rewriteStandaloneArgs } from '../flags/standalone-args.js'
import { printError } from '../print/terminal.js'
import { exitCodeOf, onInterrupt } from '../signals.js'

/** Flink's. A failed application exits with 1443, of which a shell sees the lowest byte. */
const EXIT = { SUCCEEDED: 0, CANCELED: 0, FAILED: 1443 % 256, startUp: 1, fatal: 2 } as const

interface StandaloneFlags extends ServerFlags {
  readonly jars?: string[]
  readonly jobClassname?: string
  readonly jobId?: string
  readonly fromSavepoint?: string
  readonly allowNonRestoredState?: boolean
}

export function define(command: Command): void {
  command
    .argument('[args...]', "the program's own arguments")
    .option(
      '--jars <files>',
      'jars, or a plan, a serialized graph or a job module (default: the jars in usrlib)',
      (text: string, earlier: string[] = []) => [...earlier, ...text.split(',')],
    )
    .option('-j, --job-classname <name>', "the entry class (default: the manifest's)")
    .option('--job-id <id>', 'default: random, or with high availability from the cluster id')
    .option('-s, --fromSavepoint <path>', 'restore from a savepoint or retained checkpoint')
    .option('-n, --allowNonRestoredState', 'drop the state that matches no operator')
  addServerOptions(command)
    .option(FLINK_ARGS, "only Flink's flags and the program's arguments follow")
    .action(standaloneJob)
}

export function rewrite(args: readonly string[], command: Command): string[] {
  let hasAddressFlags = false
  try {
    hasAddressFlags = FLINK_RELEASES[flinkForJars().version].hasAddressFlags
  } catch {
    // It is reported if a jar is to run.
  }
  return rewriteStandaloneArgs(args, command, hasAddressFlags)
}

async function standaloneJob(args: string[], flags: StandaloneFlags): Promise<void> {
  const stopping = new AbortController()
  onInterrupt((signal) => stopping.abort(signal))
  try {
    const options = await applicationOf(args, flags)
    const { runApplicationCluster } = await import('../../cluster/application-cluster.js')
    const status = await runApplicationCluster({ ...options, signal: stopping.signal })
    if (status === 'FAILED') printError('error: The application has failed.')
    process.exitCode = EXIT[status ?? 'SUCCEEDED']
  } catch (error) {
    process.exitCode = report(error)
  }
  if (stopping.signal.aborted) process.exitCode = exitCodeOf(stopping.signal.reason)
}

function report(error: unknown): number {
  // Flink's JobManager is the JVM of `main`, and ends with it.
  if (error instanceof JvmSilentError && error.exit) {
    const { code, signal } = error.exit
    return signal ? exitCodeOf(signal) : (code ?? EXIT.fatal)
  }
  if (error instanceof ApplicationError || error instanceof UnloadableError)
    printError(`error: ${stackTrace(error.throwable)}`)
  else reportError(error)
  return error instanceof ApplicationError ? EXIT.fatal : EXIT.startUp
}

async function applicationOf(
  given: readonly string[],
  flags: StandaloneFlags,
): Promise<Omit<ApplicationOptions, 'signal'>> {
  const userLib = userLibrary()
  const [first = '', ...others] = given
  const startsWithJob = !flags.jars && !flags.jobClassname && !userLib && existsSync(first)
  const [jars, args] = startsWithJob ? [[first], others] : [flags.jars ?? [], given]
  const file = jars.length === 1 ? jars.find((path) => !isJar(path)) : undefined
  const flink = !file && flinkHomeFolder() ? flinkForJars(flags.flinkVersion) : undefined
  const options = await clusterOptionsOf(flags, flink)
  const source = { jars, userLib, entryClass: flags.jobClassname, args }
  return {
    cluster: { ...options, configuration: { ...options.configuration, ...jobOptions(flags) } },
    program: file
      ? await fileProgram(file, args)
      : (cluster) => jarProgram(source, { ...cluster, flink }),
    onListening: (cluster) => announce(cluster, options.port),
  }
}

async function fileProgram(name: string, args: readonly string[]): Promise<ProgramFactory> {
  const file = openJobFile(name.replace(/^(local|file):(\/\/)?/, ''))
  if (file.kind === 'module') {
    const { moduleProgram } = await import('../running/application-module.js')
    return moduleProgram(file.path, args)
  }
  if (args.length > 0)
    throw new InvalidInputError(
      `A ${file.kind} takes no arguments, but was given "${args.join(' ')}".`,
    )
  // A bad file is refused before a port is taken.
  await loadJobGraph(file)
  return ({ flinkVersion }) =>
    async (configuration, launcher) =>
      graphProgram(await loadJobGraph(file, { flinkVersion }), flinkVersion)(
        configuration,
        launcher,
      )
}

function jobOptions({
  jobId,
  fromSavepoint,
  allowNonRestoredState,
}: StandaloneFlags): Configuration {
  if (jobId !== undefined && !parseId(jobId))
    throw new InvalidInputError(`--job-id must be 32 hexadecimal digits, not "${jobId}".`)
  return {
    ...(jobId && { [FIXED_JOB_ID.key]: jobId.toLowerCase() }),
    ...(fromSavepoint && { [SAVEPOINT_PATH.key]: fromSavepoint }),
    // As in Flink, this overwrites both options even when the flag is absent.
    [IGNORE_UNCLAIMED_STATE.key]: String(Boolean(fromSavepoint && allowNonRestoredState)),
    [CLAIM_MODE.key]: 'NO_CLAIM',
  }
}

/** Beside Flink's `lib`, or else in the working directory. */
function userLibrary(): string | undefined {
  const lib = process.env.FLINK_LIB_DIR
  const homes = lib ? [dirname(lib)] : [flinkHomeFolder() ?? '.', '.']
  return homes
    .map((home) => resolve(join(home, 'usrlib')))
    .find((folder) => statSync(folder, { throwIfNoEntry: false })?.isDirectory())
}
