import type { Configuration } from '../../core/configuration.js'
import { InvalidInputError } from '../../core/errors.js'
import { versionOfRelease } from '../../core/flink-version.js'
import { groupBy } from '../../core/group-by.js'
import { parseId } from '../../core/ids.js'
import type { Parsed, TSchema } from '../../core/schema.js'
import type { Scenario, ScenarioJob } from '../scenario-format.js'
import {
  ask,
  CHECKPOINT,
  CHECKPOINT_CONFIG,
  CHECKPOINTS,
  type CheckpointAnswer,
  CLUSTER,
  type Get,
  JOB,
  JOB_CONFIG,
  JOBS,
  type JobAnswer,
  OPTIONS,
  TASK_MANAGERS,
  type TaskManagerAnswer,
} from './answers.js'
import { loadOf } from './load.js'
import { VertexMeter } from './meter.js'
import { nodesOf } from './plan.js'
import { clusterOptions, jobOptions, masked } from './settings.js'

/** Flink fetches metrics after a request for them, and at most every 10 s. */
const POLL_MS = 1000
const MAX_POLLS = 12
/** So that a JobManager in production hardly notices. */
const REQUESTS_AT_ONCE = 4
const ENDED = /^(FINISHED|CANCELED|FAILED|CANCELLING|FAILING)$/

interface CloneOptions {
  readonly get: Get
  /** The time over which rates are measured. */
  readonly windowMs: number
  sleep(millis: number): Promise<unknown>
  /** Why a cluster would not start from the scenario, if so. */
  refusal(scenario: Scenario): Promise<string | undefined>
}

export interface Clone {
  readonly scenario: Scenario
  /** What was left out or had to be assumed. */
  readonly notes: readonly string[]
}

interface LiveJob {
  readonly job: JobAnswer
  readonly configuration: Configuration
  readonly checkpoint: CheckpointAnswer | undefined
  /** Of the vertices that run. */
  readonly meters: ReadonlyMap<string, VertexMeter>
}

/** An id goes into a path, and some of Flink's GET routes cancel a job. */
function checkedId(text: string): string {
  const id = parseId(text)
  if (id) return id
  throw new InvalidInputError("The cluster has an id that is none of Flink's.")
}

async function forEach<T>(items: readonly T[], action: (item: T) => Promise<void>): Promise<void> {
  const queue = items.values()
  const work = async (): Promise<void> => {
    for (const item of queue) await action(item)
  }
  await Promise.all(Array.from({ length: REQUESTS_AT_ONCE }, work))
}

/** A job may end, and a checkpoint be replaced, between any two requests. */
function unlessGone<T>(answer: Promise<T>): Promise<T | undefined> {
  return answer.catch((error) => {
    const { code, httpStatus } = Object(error)
    if (code === 'JOB_NOT_FOUND' || httpStatus === 404) return undefined
    throw error
  })
}

/** A reason if the job cannot be cloned. */
async function readJob(get: Get, jobId: string): Promise<LiveJob | string> {
  const path = `/jobs/${checkedId(jobId)}`
  const find = <S extends TSchema>(below: string, schema: S): Promise<Parsed<S> | undefined> =>
    unlessGone(ask(get, path + below, schema))
  const job = await find('', JOB)
  if (!job || ENDED.test(job.state)) return 'it has just ended'
  if (job.plan?.type === 'BATCH') return 'Flink does not tell how much a BATCH job has left to do'
  if (!job.plan?.nodes?.length || job.vertices.length === 0)
    return `it is ${job.state}, and has no graph yet`
  const config = await find('/config', JOB_CONFIG)
  const checkpoints = await find('/checkpoints/config', CHECKPOINT_CONFIG)
  const latest = (await find('/checkpoints', CHECKPOINTS))?.latest.completed
  const execution = config?.['execution-config'] ?? {}
  const meters = job.vertices
    .filter(({ status }) => status === 'RUNNING')
    .map(({ id, parallelism }): [string, VertexMeter] => [
      id,
      new VertexMeter(get, `${path}/vertices/${checkedId(id)}`, parallelism),
    ])
  return {
    job,
    configuration: jobOptions({ job, execution, checkpoints, latestPath: latest?.external_path }),
    checkpoint: latest && (await find(`/checkpoints/details/${latest.id}`, CHECKPOINT)),
    meters: new Map(meters),
  }
}

async function measure(meters: readonly VertexMeter[], options: CloneOptions): Promise<void> {
  const { get, sleep, windowMs } = options
  const repeat = async (
    isDue: (meter: VertexMeter, polls: number) => boolean,
    read: (meter: VertexMeter) => Promise<void>,
  ): Promise<void> => {
    for (let polls = 0; polls < MAX_POLLS; polls++) {
      const due = meters.filter((meter) => isDue(meter, polls))
      if (due.length === 0) return
      // What a cluster holds may be hours old, if nobody has asked since.
      await get('/jobmanager/metrics')
      await sleep(Math.min(POLL_MS, windowMs))
      await forEach(due, read)
    }
  }
  await repeat(
    (meter) => !meter.hasStarted,
    (meter) => meter.start(),
  )
  if (meters.some((meter) => meter.hasStarted)) await sleep(windowMs)
  await repeat(
    (meter, polls) => meter.hasStarted && (polls === 0 || meter.seconds === 0),
    (meter) => meter.stop(),
  )
}

function scenarioJob(live: LiveJob, note: (text: string) => void): ScenarioJob {
  const { job, configuration, checkpoint, meters } = live
  const started = [...meters].filter(([, meter]) => meter.hasStarted)
  const measurements = new Map(started.map(([id, meter]) => [id, meter.measurement()]))
  for (const { id, name, status } of job.vertices) {
    const meter = meters.get(id)
    if (!measurements.has(id) && status !== 'FINISHED')
      note(`'${name}' ${meter ? 'has no metrics' : `is ${status}`}, so it gets no load.`)
    else if (meter && meter.seconds <= 0)
      note(`The counters of '${name}' did not move on, so its load comes from Flink's gauges.`)
  }
  return {
    jobId: job.jid,
    plan: { jobName: masked(job.name), configuration, nodes: nodesOf(job) },
    load: loadOf(job, { measurements, checkpoint }, note),
  }
}

function taskManagerGroups(taskManagers: readonly TaskManagerAnswer[]): Scenario {
  const bySlots = groupBy(taskManagers, ({ slotsNumber }) => slotsNumber)
  const groups = Array.from(bySlots, ([slots, { length: count }]) => ({ count, slots }))
  return { taskManagers: groups.length > 1 ? groups : taskManagers.length, slots: groups[0]?.slots }
}

/** The cluster without its jobs. */
async function readCluster({ get, refusal }: CloneOptions, notes: string[]): Promise<Scenario> {
  const { 'flink-version': release } = await ask(get, '/config', CLUSTER)
  const flinkVersion = versionOfRelease(release)
  if (!`${release}.`.startsWith(`${flinkVersion}.`))
    notes.push(`The cluster runs Flink ${release}. The clone answers as ${flinkVersion}.`)
  const { taskmanagers } = await ask(get, '/taskmanagers', TASK_MANAGERS)
  const options = clusterOptions(await ask(get, '/jobmanager/config', OPTIONS), taskmanagers[0])
  const configuration: Record<string, string> = {}
  const allFit = !(await refusal({ flinkVersion, configuration: options }))
  for (const [key, value] of Object.entries(options)) {
    const tried = { flinkVersion, configuration: { ...configuration, [key]: value } }
    const reason = allFit ? undefined : await refusal(tried)
    if (reason) notes.push(`The option ${key} is left out. ${reason}`)
    else configuration[key] = value
  }
  return { version: 1, flinkVersion, ...taskManagerGroups(taskmanagers), configuration }
}

/** Reads a live cluster, with GET requests that change nothing. */
export async function cloneCluster(options: CloneOptions): Promise<Clone> {
  const { get, refusal } = options
  const notes: string[] = []
  const cluster = await readCluster(options, notes)
  const { jobs: listed } = await ask(get, '/jobs/overview', JOBS)
  const live: LiveJob[] = []
  // The oldest first, since it had the first pick of the slots.
  for (const { jid, name, state } of listed.toSorted((a, b) => a['start-time'] - b['start-time'])) {
    if (ENDED.test(state)) continue
    const read = await readJob(get, jid)
    if (typeof read === 'string') notes.push(`The job '${name}' is left out: ${read}.`)
    else live.push(read)
  }
  await measure(
    live.flatMap(({ meters }) => [...meters.values()]),
    options,
  )
  const jobs: ScenarioJob[] = []
  for (const each of live) {
    const { name } = each.job
    const job = scenarioJob(each, (text) => notes.push(`Job '${name}': ${text}`))
    const reason = await refusal({ ...cluster, jobs: [job] })
    if (reason) notes.push(`The job '${name}' is left out. ${reason}`)
    else jobs.push(job)
  }
  return { scenario: { ...cluster, jobs }, notes: notes.map(masked) }
}
