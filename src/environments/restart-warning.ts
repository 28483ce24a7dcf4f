import type { JobHandle } from '../client/cluster-client.js'
import { parseStackTrace } from '../client/parse-throwable.js'
import { headline, rootCause } from '../core/errors.js'
import { isGloballyTerminal } from '../core/states.js'
import { userFrames } from '../core/user-frames.js'

const LOOK_INTERVAL_MS = 1000
const FAILURES_ALIKE = 3

/**
 * Gives what `following` does. A job with checkpoints restarts for ever by default, so meanwhile a
 * failure that keeps coming back is told once: a script would otherwise hang without a word.
 */
export function warningOfRestarts<T>(job: JobHandle, following: Promise<T>): Promise<T> {
  const look = async (): Promise<void> => {
    const latest = (await job.exceptions()).slice(0, FAILURES_ALIKE)
    const causes = latest.map(({ stackTrace }) => rootCause(parseStackTrace(stackTrace)))
    const [text, ...others] = causes.map((cause) => headline(cause) + userFrames(cause))
    const repeats = latest.length === FAILURES_ALIKE && others.every((other) => other === text)
    if (repeats && !isGloballyTerminal(await job.status())) {
      process.emitWarning(`Job ${job.jobId} keeps failing and restarting: ${text}`, {
        code: 'FLINKLET_RESTARTS',
      })
    } else timer?.refresh()
  }
  // Whoever waits for the job's result reports a cluster that is gone.
  let timer: NodeJS.Timeout | undefined = setTimeout(() => look().catch(() => {}), LOOK_INTERVAL_MS)
  timer.unref()
  return following.finally(() => {
    clearTimeout(timer)
    timer = undefined
  })
}
