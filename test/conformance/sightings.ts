import type { Step } from './steps.js'

// What a recording tells of when things happened.

export interface Sighting {
  readonly time: number
  /** A job's status, or ENDED where only that is told. */
  readonly status: string
}

export const jobIdOf = (body: any): string | undefined =>
  body?.jobid ?? body?.jobUrl?.slice('/jobs/'.length)

/** The job whose status the step polls. */
export const watchedJob = ({ path, status }: Step) =>
  status === 200 ? /\/jobs\/(\w{32})\/status$/.exec(path)?.[1] : undefined

/** The job's status each time that an answer showed it, but for answers from a cache. */
export function sightingsOf(steps: Step[], jobId: string): Sighting[] {
  return steps.flatMap((step) => {
    const { path, time, response } = step
    if (watchedJob(step) === jobId) return { time, status: response.status }
    const listed = response?.jobs?.find((job: any) => (job.jid ?? job.id) === jobId)
    if (listed) return { time, status: listed.state ?? listed.status }
    const ended = path.endsWith(`/${jobId}/execution-result`) && response?.['job-execution-result']
    return ended ? { time, status: 'ENDED' } : []
  })
}

/** When the job was last seen not to have ended. */
export function lastSeenUnfinished(steps: Step[], jobId: string) {
  const polls = steps.filter(
    ({ path, response }) =>
      path.endsWith(`/${jobId}/execution-result`) && response.status?.id === 'IN_PROGRESS',
  )
  const running = sightingsOf(steps, jobId).filter(({ status }) => status === 'RUNNING')
  return Math.max(0, ...[...polls, ...running].map(({ time }) => time))
}

/** When the operation that this step starts was last seen to be in progress. */
export function lastSeenInProgress(steps: Step[], { time, response }: Step) {
  const polls = steps.filter(
    (step) => step.time > time && step.path.endsWith(`/${response?.['request-id']}`),
  )
  const done = polls.findIndex((step) => step.response.status?.id !== 'IN_PROGRESS')
  return polls.slice(0, done < 0 ? undefined : done).at(-1)?.time
}

/** When the Dispatcher took the job. A cold JVM spent seconds on a submission before that. */
export function startTimeOf(steps: Step[], jobId: string | undefined): number | undefined {
  const jobs = steps.flatMap(({ response }) => response?.jobs ?? response ?? [])
  return jobId
    ? jobs.find((job) => job.jid === jobId && job['start-time'])?.['start-time']
    : undefined
}

/** The longest that the polled job can have taken to start: until the request after its submission. */
export function initializationBound(steps: Step[], poll: Step) {
  const start = startTimeOf(steps, watchedJob(poll))
  const next = steps.find(({ time }) => start !== undefined && time > start)
  return next ? next.time - start! : 0
}
