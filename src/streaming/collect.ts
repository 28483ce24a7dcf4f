import { decodeValue } from './data/decoder.js'
import type { JobClient } from './job-client.js'

/** The records of a job's collect sink, each once, although a restore sends some chunks again. */
export function collectResults<T>(
  submission: Promise<JobClient>,
): AsyncGenerator<T, void, undefined> {
  // A refusal is thrown by the loop, which may start later or never.
  submission.catch(() => {})
  return readResults(submission)
}

async function* readResults<T>(submission: Promise<JobClient>): AsyncGenerator<T, void, undefined> {
  const job = await submission
  let ended = false
  try {
    let epoch: string | undefined
    let next = 0
    for await (const chunk of job.collected()) {
      epoch ??= chunk.epoch
      if (chunk.epoch !== epoch) {
        throw new Error(
          'The job started over after some of its records were collected, so they would be repeated. ' +
            'Enable checkpointing to collect across restarts.',
        )
      }
      if (next > 0 && chunk.sequence > next) {
        throw new Error("Another reader has taken some of the job's records.")
      }
      if (chunk.sequence < next) continue
      next = chunk.sequence + 1
      // `yield*` would wrap each record in two more promises.
      for (const record of decodeValue(chunk.data) as T[]) yield record
    }
    ended = true
    await job.result()
  } finally {
    // It may have ended meanwhile, which is as good.
    if (!ended) await job.cancel().catch(() => {})
  }
}
