import { Option } from 'commander'
import type { CheckProgress, JavaSettings } from '../../check/java/settings.js'
import { type Configuration, duration } from '../../core/configuration.js'
import { formatSize } from '../../core/words.js'
import { CommandError } from '../errors.js'
import { parsedAs } from '../flags/common.js'
import { formatDuration } from '../print/table.js'
import { oneLine, printError } from '../print/terminal.js'
import { exitCodeOf, onInterrupt } from '../signals.js'

// What `check` and `inspect` share.

const PROGRESS_EVERY_MS = 5_000

const DOING: Record<CheckProgress['step'], string> = {
  main: 'Running the main of',
  copy: 'Copying',
  restore: 'Restoring',
  read: 'Reading',
}

export interface ReadingFlags {
  readonly dataDir?: string
  readonly json?: boolean
  readonly timeout?: number
  readonly D?: Configuration
}

export function dataDirOption(): Option {
  return new Option('--data-dir <dir>', "find s3:// and the like in this server's data directory")
}

export function timeoutOption(): Option {
  const about = 'how long Java may show no sign of life, such as 90s or 5min (default: 60s)'
  return new Option('--timeout <time>', about).argParser((text) =>
    // A bare number would be milliseconds in Flink's notation.
    parsedAs(duration)(/^\s*\d+\s*$/.test(text) ? `${text}s` : text),
  )
}

/** Reports the progress of a long read on stderr, and ends it on Ctrl-C. */
export async function attended<T>(
  { D: configuration, timeout: timeoutMs }: ReadingFlags,
  read: (settings: JavaSettings) => Promise<T>,
): Promise<T> {
  const abort = new AbortController()
  const started = performance.now()
  let latest: CheckProgress | undefined
  const ticker = setInterval(() => {
    if (!latest) return
    const { step, subject, bytes } = latest
    const amount = bytes ? `${formatSize(bytes)}, ` : ''
    printError(
      oneLine(`${DOING[step]} ${subject}: ${amount}${formatDuration(performance.now() - started)}`),
    )
  }, PROGRESS_EVERY_MS).unref()
  const stopListening = onInterrupt((signal) =>
    abort.abort(new CommandError('Interrupted.', exitCodeOf(signal))),
  )
  try {
    const { signal } = abort
    return await read({ configuration, timeoutMs, signal, onProgress: (now) => (latest = now) })
  } finally {
    clearInterval(ticker)
    stopListening()
    // A verdict must not follow an interrupt, even where the work had nothing left to cut short.
    abort.signal.throwIfAborted()
  }
}
