import { createRequire } from 'node:module'
import { homedir } from 'node:os'
import { join } from 'node:path'
import type { Command } from 'commander'
import type { pino } from 'pino'
import type { ClusterOptions } from '../../cluster/cluster-options.js'
import {
  type Configuration,
  integer,
  type OptionType,
  oneOf,
  option,
  text,
} from '../../core/configuration.js'
import { InvalidInputError } from '../../core/errors.js'
import {
  DEFAULT_FLINK_VERSION,
  FLINK_VERSIONS,
  type FlinkVersion,
} from '../../core/flink-version.js'
import type { Logger } from '../../core/logger.js'
import { CLUSTER_ID, HIGH_AVAILABILITY, isHighlyAvailable } from '../../dispatcher/application.js'
import type { FlinkHome } from '../../jvm/flink-home.js'
import { parsePath } from '../../storage/paths.js'
import { print } from '../print/terminal.js'
import { configurationOption, parsedAs } from './common.js'
import { flinkProperties, readConfigFolder } from './flink-config.js'

const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const
type LogLevel = (typeof LOG_LEVELS)[number]

const PORT = integer(0, 65_535)

/** Of a list or a range of ports, the first. */
const firstPort: OptionType<number> = {
  expected: 'a port, a range such as 8081-8090, or a list of them',
  parse: (value) => PORT.parse(value.split(/\s*[-,]/, 1)[0] ?? ''),
}

const REST_PORT = option('rest.port', PORT, 8081)
const BIND_PORT = option('rest.bind-port', firstPort, undefined)
const BIND_ADDRESS = option('rest.bind-address', text, undefined)
const STORAGE_DIRECTORY = option('high-availability.storageDir', text, undefined)

export interface ConfigFlags {
  readonly configDir?: string
  readonly flinkVersion?: FlinkVersion
  readonly D?: Configuration
}

export interface ServerFlags extends Omit<ClusterOptions, 'configuration' | 'logger'>, ConfigFlags {
  readonly logLevel?: LogLevel
}

export function addConfigOptions(command: Command): Command {
  return command
    .option('-c, --configDir <dir>', "holds Flink's config.yaml (default: FLINK_CONF_DIR)")
    .addOption(configurationOption())
}

/** The flags that a session cluster and an application cluster share. */
export function addServerOptions(command: Command): Command {
  command
    .option(
      '--port <port>',
      '0 picks a free one and prints it as JSON (default: 8081)',
      parsedAs(PORT),
    )
    .option('--host <host>', 'the address to listen on (default: 127.0.0.1)')
    .option('--data-dir <dir>', 'keep jobs and checkpoints here, and recover them on start')
    .option('--task-managers <n>', 'how many TaskManagers (default: 2)', parsedAs(integer(0)))
    .option('--slots <n>', 'slots of each TaskManager (default: 4)', parsedAs(integer(1)))
    .option('--accept-task-managers', 'let "flinklet taskmanager" join, on jobmanager.rpc.port')
    .option(
      '--flink-version <version>',
      `answer as Flink 2.2 or 1.20 (default: the Flink that runs jars, else ${DEFAULT_FLINK_VERSION})`,
      parsedAs(oneOf(...FLINK_VERSIONS)),
    )
    .option(
      '--clock <kind>',
      'real (the default), or manual: moved by POST /sim/clock/advance',
      parsedAs(oneOf('real', 'manual')),
    )
    .option(
      '--seed <n>',
      'makes ids and jitter repeat',
      parsedAs(integer(Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER)),
    )
    .option('--jar-bindings <file>', 'JSON or YAML that says which job each jar holds')
    .option('--scenario <file>', 'YAML or JSON with TaskManagers, jobs, load and timed faults')
    .option('--token <token>', 'needed to run code (default: FLINKLET_TOKEN, or a generated one)')
    .option(
      '--log-level <level>',
      `${LOG_LEVELS.join(', ')} (default: info on a terminal, else warn)`,
      parsedAs(oneOf(...LOG_LEVELS)),
    )
  return addConfigOptions(command)
}

/** The file's options, under `FLINK_PROPERTIES`, under `-D`. `flink` is the one that runs jars. */
export async function configurationOf(
  flags: ConfigFlags,
  flink: FlinkHome | undefined,
): Promise<{ configuration: Configuration; flinkVersion: FlinkVersion | undefined }> {
  const version = flags.flinkVersion ?? flink?.version
  const folder = flags.configDir || process.env.FLINK_CONF_DIR || flink?.configurationFolder
  const file = folder ? await readConfigFolder(folder, version) : undefined
  return {
    configuration: { ...file?.configuration, ...flinkProperties(process.env), ...flags.D },
    flinkVersion: version ?? file?.onlyReader,
  }
}

/** A flag wins over the option that says the same. */
export async function clusterOptionsOf(
  flags: ServerFlags,
  flink: FlinkHome | undefined,
): Promise<ClusterOptions & { readonly configuration: Configuration }> {
  for (const name of ['host', 'dataDir', 'token'] as const) {
    // An unset shell variable must not come to mean every interface, or no token.
    if (flags[name]?.trim() === '')
      throw new InvalidInputError(`--${name.replace('dataDir', 'data-dir')} is empty.`)
  }
  const { configuration, flinkVersion } = await configurationOf(flags, flink)
  // A test that never reads the server's stderr would stall it once the pipe is full.
  const logger = stderrLogger(flags.logLevel ?? (process.stderr.isTTY ? 'info' : 'warn'))
  return {
    ...flags,
    configuration,
    flinkVersion,
    logger,
    port: flags.port ?? BIND_PORT.get(configuration) ?? REST_PORT.get(configuration),
    host: flags.host ?? (BIND_ADDRESS.get(configuration) || process.env.FLINKLET_HOST || undefined),
    dataDir: flags.dataDir ?? highAvailabilityFolder(configuration, logger),
    token: flags.token ?? (process.env.FLINKLET_TOKEN?.trim() || undefined),
  }
}

/** Whatever the service, a data directory does its work. */
function highAvailabilityFolder(configuration: Configuration, logger: Logger): string | undefined {
  if (!isHighlyAvailable(configuration)) return undefined
  const directory = STORAGE_DIRECTORY.get(configuration)
  if (!directory) {
    throw new InvalidInputError(
      `${HIGH_AVAILABILITY.key} is set, so ${STORAGE_DIRECTORY.key} or --data-dir must say where jobs are kept.`,
    )
  }
  const { scheme, authority, path } = parsePath(directory)
  const own = join(path, CLUSTER_ID.get(configuration), 'flinklet')
  if (scheme === 'file') return own
  const state = process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state')
  const dataDir = join(state, 'flinklet', scheme, join('/', authority), join('/', own))
  logger.warn({ dataDir }, `Flinklet reaches no ${scheme}://, and keeps its jobs in ${dataDir}`)
  return dataDir
}

export function announce(
  cluster: { url: string; host: string; port: number },
  asked?: number,
): void {
  const { url, host, port } = cluster
  if (asked === 0) print(JSON.stringify({ url, host, port }))
  else print(`Flinklet is at ${url}, with its API reference at ${url}/docs. Ctrl-C stops it.`)
}

/** pino's JSON lines. It is loaded with the first one, which keeps it off the start-up path. */
function stderrLogger(level: LogLevel): Logger {
  let logger: Logger | undefined
  const at =
    (name: keyof Logger): Logger['info'] =>
    (facts, message) => {
      if (LOG_LEVELS.indexOf(name) < LOG_LEVELS.indexOf(level)) return
      logger ??= loadPino()({ level, base: null }, process.stderr)
      logger[name](facts, message)
    }
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') }
}

function loadPino(): typeof pino {
  return createRequire(import.meta.url)('pino')
}
