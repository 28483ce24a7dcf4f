import type { JarBindingOptions } from '../api/jar-binding.js'
import { oneOfNames, wholeNumber } from '../core/arguments.js'
import { type Configuration, integer, option } from '../core/configuration.js'
import { InvalidInputError } from '../core/errors.js'
import { DEFAULT_FLINK_VERSION, FLINK_VERSIONS, type FlinkVersion } from '../core/flink-version.js'
import { type Logger, SILENT_LOGGER } from '../core/logger.js'
import { flinkForJars, SIM_OPTIONS as JAR_OPTIONS } from '../jars/options.js'
import type { FlinkHome } from '../jvm/flink-home.js'
import {
  METRIC_OPTIONS,
  OPEN_PATHS,
  SIM_OPTIONS as ROUTE_OPTIONS,
  SUBMIT_ENABLED,
} from '../routes/options.js'
import { isLoopback } from '../routes/safety.js'
import { SIM_OPTIONS as SIMULATION_OPTIONS } from '../simulation/options.js'
import type { Scenario } from '../simulation/scenario-format.js'
import { taskManagerMemory } from '../taskmanager/memory.js'
import { LAG_OPTIONS, SIM_OPTIONS as TASK_OPTIONS } from '../taskmanager/options.js'
import { MAX_SLOTS_PER_TASK_MANAGER, MAX_TASK_MANAGERS } from '../taskmanager/resource-manager.js'
import { refuseTls } from './tls.js'

export interface ClusterOptions {
  /** Default: 0, a free port. */
  readonly port?: number
  /** Default: 127.0.0.1. */
  readonly host?: string
  /** Keeps jobs over a restart. Without it the cluster forgets them. */
  readonly dataDir?: string
  /** Default: 2. */
  readonly taskManagers?: number
  /** For each TaskManager. Default: `taskmanager.numberOfTaskSlots`, else 4. */
  readonly slots?: number
  /** Default: the release that runs jars, else 2.2. */
  readonly flinkVersion?: FlinkVersion
  /** A manual clock moves only when it is advanced. Default: real. */
  readonly clock?: 'real' | 'manual'
  /** With a manual clock, makes a run repeat exactly. */
  readonly seed?: number
  /** What a caller must show to run code. Default: a new one, which this user's clients find. */
  readonly token?: string
  /** Flink's options, and Flinklet's under `sim.`. */
  readonly configuration?: Readonly<Record<string, string | number | boolean>>
  /** Which jobs jars hold: a list, or the path of a JSON or YAML file with one. */
  readonly jarBindings?: string | readonly JarBindingOptions[]
  /** Runs uploaded jars' `main` on the Flink in `FLINK_HOME`, for whoever reaches the port. */
  readonly runJars?: boolean
  /** Lets `flinklet taskmanager` join, on `jobmanager.rpc.port`. */
  readonly acceptTaskManagers?: boolean
  /** Jobs, load and faults to start with, or the path of their YAML or JSON. Options here win. */
  readonly scenario?: string | Scenario
  /** Default: silent. A pino logger fits. */
  readonly logger?: Logger
}

export interface ClusterSettings {
  readonly port: number
  readonly host: string
  readonly dataDir: string | undefined
  readonly taskManagers: number
  readonly slots: number
  readonly flinkVersion: FlinkVersion
  readonly clock: 'real' | 'manual'
  readonly seed: number | undefined
  /** Only one that was given: a generated one is in no environment variable. */
  readonly token: string | undefined
  /** The one that runs uploaded jars, if any are run. */
  readonly flink: FlinkHome | undefined
  readonly configuration: Configuration
  readonly logger: Logger
}

const SLOTS = option('taskmanager.numberOfTaskSlots', integer(1, MAX_SLOTS_PER_TASK_MANAGER), 4)
export const SIM_OPTIONS = [
  ...ROUTE_OPTIONS,
  ...TASK_OPTIONS,
  ...SIMULATION_OPTIONS,
  ...JAR_OPTIONS,
]

/** Flink ignores keys that it does not know. A misspelt one of Flinklet's is refused. */
function checkSimOptions(configuration: Configuration): void {
  const known = SIM_OPTIONS.map(({ key }) => key)
  const unknown = Object.keys(configuration).find((k) => k.startsWith('sim.') && !known.includes(k))
  if (unknown)
    throw new InvalidInputError(`Unknown option '${unknown}'. Known: ${known.sort().join(', ')}.`)
  for (const simOption of SIM_OPTIONS) simOption.get(configuration)
}

/** Fills in the defaults. Throws `InvalidInputError` before anything is opened. */
export function clusterSettings(options: ClusterOptions): ClusterSettings {
  const flink = options.runJars ? flinkForJars(options.flinkVersion) : undefined
  const {
    host = '127.0.0.1',
    flinkVersion = flink?.version ?? DEFAULT_FLINK_VERSION,
    seed,
  } = options
  const given = Object.fromEntries(
    Object.entries(options.configuration ?? {}).map(([key, value]) => [key, String(value)]),
  )
  checkSimOptions(given)
  if (flink || !isLoopback(host)) refuseTls(given)
  taskManagerMemory(given)
  // Routes read these when they are first needed, which is too late to refuse a bad value.
  for (const lateOption of [...LAG_OPTIONS, ...METRIC_OPTIONS, SUBMIT_ENABLED])
    lateOption.get(given)
  const slots = wholeNumber(
    'slots',
    options.slots ?? SLOTS.get(given),
    1,
    MAX_SLOTS_PER_TASK_MANAGER,
  )
  if (seed !== undefined) wholeNumber('seed', seed)
  return {
    port: wholeNumber('port', options.port ?? 0, 0, 65_535),
    host,
    dataDir: options.dataDir,
    taskManagers: wholeNumber('taskManagers', options.taskManagers ?? 2, 0, MAX_TASK_MANAGERS),
    slots,
    flinkVersion: oneOfNames('flinkVersion', flinkVersion, FLINK_VERSIONS),
    clock: oneOfNames('clock', options.clock ?? 'real', ['real', 'manual']),
    seed,
    token: options.token,
    flink,
    configuration: {
      // Whoever may run code can reach every file anyway.
      ...(flink && { [OPEN_PATHS.key]: 'true' }),
      ...given,
      [SLOTS.key]: String(slots),
      'rest.bind-address': host,
    },
    logger: options.logger ?? SILENT_LOGGER,
  }
}
