import { createRequire } from 'node:module'
import type { Command } from 'commander'
import type { pino } from 'pino'
import type { ClusterOptions } from '../cluster/cluster-options.js'
import { type Configuration, integer, oneOf } from '../core/configuration.js'
import { InvalidInputError } from '../core/errors.js'
import { DEFAULT_FLINK_VERSION } from '../core/flink-version.js'
import type { Logger } from '../core/logger.js'
import { reportError } from './errors.js'
import { configurationOption, parsedAs } from './flags.js'
import { onInterrupt } from './signals.js'
import { print } from './terminal.js'

const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const
type LogLevel = (typeof LOG_LEVELS)[number]

interface ServeFlags extends Omit<ClusterOptions, 'configuration' | 'logger'> {
  readonly logLevel?: LogLevel
  readonly D?: Configuration
}

export function define(command: Command): void {
  const whole = (min: number, max?: number): ((text: string) => number) =>
    parsedAs(integer(min, max))
  command
    .option('--port <port>', '0 picks a free one and prints it as JSON', whole(0, 65_535), 8081)
    .option('--host <host>', 'the address to listen on', '127.0.0.1')
    .option('--data-dir <dir>', 'keep jobs and checkpoints here, and recover them on start')
    .option('--task-managers <n>', 'how many TaskManagers (default: 2)', whole(0))
    .option('--slots <n>', 'slots of each TaskManager (default: 4)', whole(1))
    .option(
      '--flink-version <version>',
      `answer as Flink 2.2 or 1.20 (default: ${DEFAULT_FLINK_VERSION})`,
      parsedAs(oneOf('2.2', '1.20')),
    )
    .option(
      '--clock <kind>',
      'real (the default), or manual: moved by POST /sim/clock/advance',
      parsedAs(oneOf('real', 'manual')),
    )
    .option(
      '--seed <n>',
      'makes ids and jitter repeat',
      whole(Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER),
    )
    .option('--jar-bindings <file>', 'JSON or YAML that says which job each jar holds')
    .option('--scenario <file>', 'YAML or JSON with TaskManagers, jobs, load and timed faults')
    .option('--token <token>', 'needed to run code (default: FLINKLET_TOKEN, or a generated one)')
    .option(
      '--log-level <level>',
      `${LOG_LEVELS.join(', ')} (default: info on a terminal, else warn)`,
      parsedAs(oneOf(...LOG_LEVELS)),
    )
    .addOption(configurationOption())
    .action(serve)
}

async function serve({ D: configuration, logLevel, ...flags }: ServeFlags): Promise<void> {
  for (const name of ['host', 'dataDir', 'token'] as const) {
    // An unset shell variable must not come to mean every interface, or no token.
    if (flags[name]?.trim() === '') {
      throw new InvalidInputError(`--${name.replace('dataDir', 'data-dir')} is empty.`)
    }
  }
  const token = flags.token ?? (process.env.FLINKLET_TOKEN?.trim() || undefined)
  // A test that never reads the server's stderr would stall it once the pipe is full.
  const logger = stderrLogger(logLevel ?? (process.stderr.isTTY ? 'info' : 'warn'))
  const starting = import('../cluster/cluster.js').then(({ startCluster }) =>
    startCluster({ ...flags, token, configuration, logger }),
  )
  onInterrupt(() => {
    starting
      .then((cluster) => cluster.close(), Boolean)
      .catch((error: unknown) => {
        process.exitCode = reportError(error)
      })
  })
  const { url, host, port } = await starting
  if (flags.port === 0) print(JSON.stringify({ url, host, port }))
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
