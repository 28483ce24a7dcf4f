import type { CheckpointRow, JobView } from '../api/dashboard.js'

const MAX_SAMPLES = 600
const MAX_CHECKPOINTS = 200
const MAX_JOBS = 20

export type Sample = JobView['flow'] & { readonly time: number }

/** What this page has seen of a job. The server keeps no series, so that unwatched jobs cost nothing. */
export class History {
  samples: Sample[] = []
  /** Oldest first. The server lists only the latest few. */
  checkpoints: CheckpointRow[] = []

  add(job: JobView, now: number): void {
    const time = job.ended ?? now
    // A manual clock stands still, and then the latest reading of that instant holds.
    this.samples = this.samples.filter((sample) => sample.time < time)
    if (job.ended === undefined || this.samples.length > 0) this.samples.push({ ...job.flow, time })
    if (this.samples.length > MAX_SAMPLES) this.samples.shift()
    const byId = new Map([...this.checkpoints, ...job.checkpoints].map((row) => [row.id, row]))
    const listed = new Set(job.checkpoints)
    this.checkpoints = [...byId.values()]
      .filter((row) => row.status !== 'IN_PROGRESS' || listed.has(row))
      .sort((a, b) => a.id - b.id)
      .slice(-MAX_CHECKPOINTS)
  }
}

const histories = new Map<string, History>()

export function historyOf({ id, graphKey }: JobView): History {
  const key = `${id} ${graphKey}`
  const history = histories.get(key) ?? new History()
  histories.delete(key)
  histories.set(key, history)
  for (const oldest of [...histories.keys()].slice(0, -MAX_JOBS)) histories.delete(oldest)
  return history
}
