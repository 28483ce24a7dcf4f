import assert from 'node:assert/strict'
import { renameSync, rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { readUpload } from '../src/java/read-upload.js'
import { type Graphs, type Lab, type Side, SLOTS, using } from './lab.js'
import { requestRate } from './load.js'
import {
  inParallel,
  median,
  type Rounds,
  repeat,
  residentBytes,
  timed,
  warmMedian,
} from './measure.js'
import { CONNECTIONS, type Rest, until, uploadOf } from './rest.js'
import type { Scenario } from './scenario.js'

const IDLE_MS = 2000

async function startOnce(lab: Lab, side: Side): Promise<{ ms: number; bytes: number }> {
  const start = performance.now()
  return using(lab.start(side), async ({ rest, pids }) => {
    await until(async () => {
      const overview = await rest.get<Record<string, number>>('/overview')
      return overview['slots-available'] === SLOTS
    })
    const ms = performance.now() - start
    await sleep(IDLE_MS)
    return { ms, bytes: residentBytes(pids) }
  })
}

export const start: Scenario = {
  name: 'start',
  method:
    "From starting the processes until /overview shows four free slots, and their resident memory two seconds later. Flink's JobManager and TaskManager start at the same time, with 128 MB of network buffers. Median of 3.",
  async run(lab) {
    const { flink, flinklet } = await lab.both((side) => repeat(3, () => startOnce(lab, side)))
    const medians = (field: 'ms' | 'bytes'): Record<Side, number> => ({
      flink: median(flink.map((run) => run[field])),
      flinklet: median(flinklet.map((run) => run[field])),
    })
    return [
      {
        work: 'Process start to a cluster with free slots',
        unit: 'ms',
        goal: 30,
        ...medians('ms'),
      },
      { work: 'Idle memory', unit: 'bytes', goal: 7, ...medians('bytes') },
    ]
  },
}

/** Measures the median of `round` on a new cluster of a side. */
async function onNewCluster(
  lab: Lab,
  rounds: Rounds,
  round: (rest: Rest, graphs: Graphs) => Promise<number>,
): Promise<(side: Side) => Promise<number>> {
  const graphs = await lab.graphs()
  return (side) =>
    using(lab.start(side), ({ rest }) => warmMedian(rounds, () => round(rest, graphs)))
}

async function lifecycleRound(rest: Rest, graphs: Graphs): Promise<number> {
  const first = uploadOf(graphs.small, graphs.jar)
  const second = uploadOf(graphs.restored, graphs.jar)
  const ms = await timed(async () => {
    await rest.upload(first)
    await rest.untilTasksRun(first.jobId)
    const location = await rest.savepoint(first.jobId, dirname(graphs.savepoint))
    await rest.cancelAndWait(first.jobId)
    // The path to restore from is part of the serialized graph, so the savepoint goes there.
    renameSync(fileURLToPath(location), graphs.savepoint)
    await rest.upload(second)
    await rest.untilTasksRun(second.jobId)
    await rest.cancelAndWait(second.jobId)
  })
  const path = `/jobs/${second.jobId}/checkpoints`
  assert.equal((await rest.get<{ counts: { restored: number } }>(path)).counts.restored, 1)
  rmSync(graphs.savepoint, { recursive: true })
  return ms
}

export const lifecycle: Scenario = {
  name: 'lifecycle',
  method:
    'Upload a keyed job of two vertices with its jar, wait until its tasks run, take a savepoint, cancel, upload it again from the savepoint, wait, cancel. Median of 11 rounds after 20, on a new cluster. The sides take turns; median of 7 clusters.',
  async run(lab) {
    const measure = await onNewCluster(lab, { warmUp: 20, measured: 11 }, lifecycleRound)
    const figures = await lab.inTurns({ warmUp: 0, measured: 7 }, measure)
    const work = 'Submit, run, savepoint, cancel, restore, cancel'
    return [{ work, unit: 'ms', goal: 20, ...figures }]
  },
}

const BURST = 200

async function burstRound(rest: Rest, submissions: (() => Promise<string>)[]): Promise<number> {
  const ids: string[] = []
  const count = async (...statuses: string[]): Promise<number> => {
    const { jobs } = await rest.get<{ jobs: { status: string }[] }>('/jobs')
    return jobs.filter(({ status }) => statuses.includes(status)).length
  }
  const ms = await timed(async () => {
    await inParallel(submissions, CONNECTIONS, async (submit) => ids.push(await submit()))
    await until(async () => (await count('CREATED', 'RUNNING')) === BURST)
  })
  await inParallel(ids, CONNECTIONS, (jobId) => rest.cancel(jobId))
  await until(async () => (await count('CREATED', 'RUNNING', 'CANCELLING')) === 0)
  return ms
}

function burstOfUploads(rest: Rest, { small, jar }: Graphs): Promise<number> {
  const uploads = Array.from({ length: BURST }, () => uploadOf(small, jar))
  return burstRound(
    rest,
    uploads.map((upload) => () => rest.upload(upload).then(() => upload.jobId)),
  )
}

export const burst: Scenario = {
  name: 'burst',
  method:
    "Upload that job 200 times over 16 connections, until none is INITIALIZING. Four get slots and the others wait. Median of 3 rounds after 1. The second row sends Flinklet the same job as a JSON plan, which Flink does not take, against Flink's uploads.",
  async run(lab) {
    const rounds = { warmUp: 1, measured: 3 }
    const { flink, flinklet } = await lab.both(await onNewCluster(lab, rounds, burstOfUploads))
    const plan = { ...readUpload((await lab.graphs()).small).getJobGraph().plan, jobId: undefined }
    const asPlans = await using(lab.start('flinklet'), ({ rest }) =>
      warmMedian(rounds, () =>
        burstRound(
          rest,
          Array(BURST).fill(() => rest.submitPlan(plan)),
        ),
      ),
    )
    const row = { unit: 'ms', goal: 40, flink } as const
    return [
      { work: '200 jobs at once, until all are initialized', ...row, flinklet },
      { work: 'The same, with JSON plans for Flinklet', ...row, flinklet: asPlans },
    ]
  },
}

async function wideRound(rest: Rest, graphs: Graphs): Promise<number> {
  const upload = uploadOf(graphs.wide, graphs.jar)
  const ms = await timed(async () => {
    await rest.upload(upload)
    await until(async () => (await rest.status(upload.jobId)) !== 'INITIALIZING')
  })
  const job = (await rest.summaries()).find(({ jid }) => jid === upload.jobId)
  assert.deepEqual([job?.state, job?.tasks.total], ['RUNNING', 20_000])
  await rest.cancelAndWait(upload.jobId)
  return ms
}

export const wide: Scenario = {
  name: 'wide',
  method:
    'Upload that job at parallelism 10,000, until it is no longer INITIALIZING. Its 20,000 subtasks then wait for slots. Median of 3 rounds after 10.',
  async run(lab) {
    const figures = await lab.both(await onNewCluster(lab, { warmUp: 10, measured: 3 }, wideRound))
    const work = 'A shuffled job of parallelism 10,000, submitted to built'
    return [{ work, unit: 'ms', goal: 10, ...figures }]
  },
}

async function requestsRound(rest: Rest, { small, jar }: Graphs): Promise<number> {
  const upload = uploadOf(small, jar)
  await rest.upload(upload)
  await rest.untilTasksRun(upload.jobId)
  const paths = [`/jobs/${upload.jobId}/status`, '/overview']
  const rate = await requestRate(rest.url, { paths, connections: 32, durationMs: 3000 })
  await rest.cancelAndWait(upload.jobId)
  return rate
}

export const requests: Scenario = {
  name: 'requests',
  method:
    "A running job's status and /overview in turn, on 32 connections with one request in flight each. The client runs on the same cores. Median of 5 rounds of three seconds, after the 25 that the JVM needs to warm up.",
  async run(lab) {
    const figures = await lab.both(
      await onNewCluster(lab, { warmUp: 25, measured: 5 }, requestsRound),
    )
    return [{ work: 'Status and overview requests', unit: 'per second', goal: 2, ...figures }]
  },
}
