import { boolean, duration, integer, option } from '../core/configuration.js'

/** Whether a jar that nothing is known about runs a made-up job. */
export const STAND_IN = option('sim.jars.stand-in', boolean, false)

/** How long a `main` of a request may take, in real time. Flink would wait for ever. */
export const MAIN_TIMEOUT = option('sim.jars.timeout', duration, 120_000)

/** Each `main` that runs has a JVM to itself. Further requests wait for one. */
export const MAX_JVMS = option('sim.jars.max-jvms', integer(1, 1000), 8)

export const SIM_OPTIONS = [STAND_IN, MAIN_TIMEOUT, MAX_JVMS]
