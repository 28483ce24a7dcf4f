import { boolean, duration, integer, memorySize, option, text } from '../core/configuration.js'
import { JOB_MANAGER_HEAP } from '../jars/options.js'

export const MAX_CONTENT_LENGTH = option('rest.server.max-content-length', integer(1), 104_857_600)

/** Flink's default is `*`. Here no other site may call unless it is named. */
export const ALLOWED_ORIGIN = option('web.access-control-allow-origin', text, undefined)

export const REFRESH_INTERVAL = option('web.refresh-interval', duration, 3000)

/** Names, separated by `;` or `,`, that a server on loopback answers to besides its own. */
export const ALLOWED_HOSTS = option('sim.rest.allowed-hosts', text, '')

/** Whether a caller without the token may name any file, off loopback too. */
export const OPEN_PATHS = option('sim.rest.open-paths', boolean, false)

export const STATE_BACKEND = option('state.backend.type', text, 'hashmap')
export const SUBMIT_ENABLED = option('web.submit.enable', boolean, true)

/** Of one multipart request, whose files go to disk. */
export const MAX_UPLOAD_SIZE = option('sim.rest.max-upload-size', memorySize, 2 * 2 ** 30)

export const JOB_MANAGER_METASPACE = option(
  'jobmanager.memory.jvm-metaspace.size',
  memorySize,
  2 ** 28,
)
export const FILTER_LABELS = option(
  'metrics.reporter.prom.filterLabelValueCharacters',
  boolean,
  true,
)

export const METRIC_OPTIONS = [JOB_MANAGER_HEAP, JOB_MANAGER_METASPACE, FILTER_LABELS]

export const SIM_OPTIONS = [OPEN_PATHS, MAX_UPLOAD_SIZE, ALLOWED_HOSTS] as const
