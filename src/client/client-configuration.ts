import { knownOptions, MAX_TIMER_MS, nonNegative, refuse } from '../core/arguments.js'
import { InvalidInputError } from '../core/errors.js'

export interface ClientConfiguration {
  /** `host:port` or a URL, which may have a path. Takes the place of `host` and `port`. */
  readonly url?: string
  /** Default: 127.0.0.1. */
  readonly host?: string
  /** Default: 8081. */
  readonly port?: number
  /** Default: `FLINKLET_TOKEN`, else the one that a server on this machine wrote for its port. */
  readonly token?: string
  /** For one attempt at a request. Default: 30,000. */
  readonly requestTimeoutMs?: number
  /** The same for submissions, which upload files and run a jar's `main`. Default: 600,000. */
  readonly submitTimeoutMs?: number
  /** Further attempts after no answer or a 429, 502, 503 or 504. Default: 5. */
  readonly retries?: number
  /** Before the first retry. It doubles each time, up to 5 s. Default: 50. */
  readonly retryDelayMs?: number
  /** Polling starts at once and slows down to this. Default: 250. */
  readonly maxPollIntervalMs?: number
}

const DEFAULTS = {
  requestTimeoutMs: 30_000,
  submitTimeoutMs: 600_000,
  retries: 5,
  retryDelayMs: 50,
  maxPollIntervalMs: 250,
}

export type ClientSettings = Readonly<typeof DEFAULTS> & {
  readonly address: URL
  readonly token: string | undefined
}

const DEFAULT_PORT = 8081

const FIELDS = ['url', 'host', 'port', 'token', ...Object.keys(DEFAULTS)]

/** An address that goes unread would send jobs to whatever cluster has the default one. */
function checkAddressFields(configuration: ClientConfiguration): void {
  if (typeof configuration !== 'object' || configuration === null)
    refuse("A client's argument", "a cluster's address as text, or a configuration", configuration)
  for (const name of ['url', 'host', 'token'] as const) {
    const value = configuration[name]
    if (value !== undefined && typeof value !== 'string')
      throw new InvalidInputError(`A client's ${name} must be a string.`)
  }
  // Beside an address, other fields are welcome: what `startCluster` returns is a configuration.
  if ((configuration.url ?? configuration.host ?? configuration.port) === undefined)
    knownOptions('A client', configuration, FIELDS)
}

export function clientSettings(configuration: ClientConfiguration): ClientSettings {
  checkAddressFields(configuration)
  const numbers = { ...DEFAULTS }
  for (const name of Object.keys(DEFAULTS) as (keyof typeof DEFAULTS)[]) {
    numbers[name] = Math.min(nonNegative(name, configuration[name] ?? DEFAULTS[name]), MAX_TIMER_MS)
  }
  const { host = '127.0.0.1', port = DEFAULT_PORT } = configuration
  const bracketed = host.includes(':') && !host.startsWith('[') ? `[${host}]` : host
  const token = (configuration.token ?? process.env.FLINKLET_TOKEN)?.trim() || undefined
  if (token && !/^[ -~]+$/.test(token)) {
    throw new InvalidInputError('The token may hold only printable ASCII characters.')
  }
  return { ...numbers, token, address: parseAddress(configuration.url ?? `${bracketed}:${port}`) }
}

/** Without a scheme the port defaults to Flink's, and with one to the scheme's. */
function parseAddress(address: string): URL {
  const text = address.trim()
  const bare = !text.includes('://')
  const spelled = bare ? `http://${text}` : text
  const url = URL.canParse(spelled) ? new URL(spelled) : undefined
  if (url?.username || url?.password) {
    throw new InvalidInputError("A cluster's address cannot hold a user name or password.")
  }
  // After `-m` without its value, the next flag would be taken for a host.
  const isFlag = text.startsWith('-')
  if (!url || isFlag || !/^https?:$/.test(url.protocol) || url.port === '0' || url.search) {
    throw new InvalidInputError(
      `"${address}" is not a cluster's address. Expected HOST:PORT or an http(s) URL.`,
    )
  }
  if (bare && !/:\d+(\/|$)/.test(text)) url.port = String(DEFAULT_PORT)
  return url
}

/** A server that is bound to every address also answers to that as its name. */
export function isThisMachine({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0|\[::\])$/.test(hostname)
}
