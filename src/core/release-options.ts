import { type Configuration, duration } from './configuration.js'
import { InvalidInputError } from './errors.js'
import type { FlinkVersion } from './flink-version.js'

interface ReleaseOptions {
  /** Keys that only the other release reads. */
  readonly unread: RegExp
  /** If only the other release parses this value, what this one expects. */
  expected(key: string, value: string): string | undefined
}

const FLINKS_OWN =
  /^(client|execution|heartbeat|jobmanager|metrics\.fetcher|resourcemanager|rest|restart-strategy|slot|state|task|web)\./

const RELEASES: Readonly<Record<FlinkVersion, ReleaseOptions>> = {
  '1.20': {
    unread: /^jobmanager\.adaptive-scheduler\.(submission|executing|rescale-trigger)\./,
    expected: (key, value) =>
      FLINKS_OWN.test(key) && /^P/i.test(value) && duration.parse(value) !== undefined
        ? `${duration.expected}: Flink 1.20 reads no ISO 8601`
        : undefined,
  },
  '2.2': {
    unread:
      /^(jobmanager\.adaptive-scheduler\.(min-parallelism-increase|scaling-interval\.max)|execution\.checkpointing\.force)$/,
    expected: (key, value) =>
      key === 'jobmanager.scheduler' && /^ng$/i.test(value)
        ? 'one of Default, Adaptive, AdaptiveBatch'
        : undefined,
  },
}

export function isReadBy(version: FlinkVersion, key: string): boolean {
  return !RELEASES[version].unread.test(key)
}

/** Throws `InvalidInputError` on a value that this release cannot parse, though the other can. */
export function checkReleaseValues(version: FlinkVersion, configuration: Configuration): void {
  for (const [key, value] of Object.entries(configuration)) {
    const expected = RELEASES[version].expected(key, value.trim())
    if (expected)
      throw new InvalidInputError(
        `Could not parse value '${value}' for key '${key}'. Expected ${expected}.`,
      )
  }
}
