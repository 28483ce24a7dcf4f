import { type Configuration, duration } from './configuration.js'
import { InvalidInputError } from './errors.js'
import { FLINK_RELEASES, type FlinkVersion } from './flink-version.js'

const FLINKS_OWN =
  /^(client|execution|heartbeat|jobmanager|metrics\.fetcher|resourcemanager|rest|restart-strategy|slot|state|task|taskmanager\.registration|web)\./

export function isReadBy(version: FlinkVersion, key: string): boolean {
  return !FLINK_RELEASES[version].unreadOptions.test(key)
}

/** If only the other release parses this value, what this one expects. */
function expectedBy(version: FlinkVersion, key: string, value: string): string | undefined {
  const { readsIsoDurations, readsNgScheduler } = FLINK_RELEASES[version]
  const isIso = FLINKS_OWN.test(key) && /^P/i.test(value) && duration.parse(value) !== undefined
  if (isIso && !readsIsoDurations) return `${duration.expected}: Flink ${version} reads no ISO 8601`
  const isNg = key === 'jobmanager.scheduler' && /^ng$/i.test(value)
  return isNg && !readsNgScheduler ? 'one of Default, Adaptive, AdaptiveBatch' : undefined
}

/** Throws `InvalidInputError` on a value that this release cannot parse, though the other can. */
export function checkReleaseValues(version: FlinkVersion, configuration: Configuration): void {
  for (const [key, value] of Object.entries(configuration)) {
    const expected = expectedBy(version, key, value.trim())
    if (expected)
      throw new InvalidInputError(
        `Could not parse value '${value}' for key '${key}'. Expected ${expected}.`,
      )
  }
}
