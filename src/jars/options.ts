import { boolean, duration, integer, memorySize, option, text } from '../core/configuration.js'
import { InvalidInputError } from '../core/errors.js'
import type { FlinkVersion } from '../core/flink-version.js'
import { assertBridged, type FlinkHome, flinkHomeFolder, openFlinkHome } from '../jvm/flink-home.js'

/** Whether a jar that nothing is known about runs a made-up job. */
export const STAND_IN = option('sim.jars.stand-in', boolean, false)

/** How long a `main` of a request may take, in real time. Flink would wait for ever. */
export const MAIN_TIMEOUT = option('sim.jars.timeout', duration, 120_000)

/** Each `main` that runs has a JVM to itself. Further requests wait for one. */
export const MAX_JVMS = option('sim.jars.max-jvms', integer(1, 1000), 8)

export const SIM_OPTIONS = [STAND_IN, MAIN_TIMEOUT, MAX_JVMS]

export const JOB_MANAGER_HEAP = option('jobmanager.memory.heap.size', memorySize, 2 ** 30)

export const JVM_OPTIONS = [
  option('env.java.opts.all', text, ''),
  option('env.java.opts.jobmanager', text, ''),
]

/** The Flink that runs jars. Throws `InvalidInputError` if there is none, or it is not `version`. */
export function flinkForJars(version?: FlinkVersion): FlinkHome {
  const folder = flinkHomeFolder()
  if (!folder)
    throw new InvalidInputError(
      'Running jars takes Flink itself. Set FLINK_HOME to an installation.',
    )
  const flink = openFlinkHome(folder)
  assertBridged(flink)
  if (version === undefined || version === flink.version) return flink
  throw new InvalidInputError(
    `The cluster is to answer as Flink ${version}, but would run jars on Flink ${flink.release} in ${flink.home}. Change --flink-version or FLINK_HOME.`,
  )
}
