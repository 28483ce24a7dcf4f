import assert from 'node:assert/strict'
import { cancel } from './rest-scenario.js'
import type { Scenario, Target } from './scenario.js'
import { until } from './support.js'

async function run(target: Target, flags: string[], args: string[]) {
  const jar = await target.flink.jar('test/flink/Pipelines.java')
  const outcome = await target.flink.cli(['run', '-m', target.address, ...flags, jar, ...args])
  return { ...outcome, jobId: /JobID (\w{32})/.exec(outcome.stdout)?.[1] ?? '' }
}

/** A simulated job has no rows, but its result ends as Flink's does. */
export const collectScenario: Scenario = async (target) => {
  for (const [job, rows] of Object.entries({ collect: 3, select: 2 })) {
    // So that the client asks a job that runs, and then one that has ended.
    const { code, stdout, stderr } = await run(target, [], [job, 'sim.job.duration=1s'])
    assert.ok(stdout.includes(`ended after ${target.simulated ? 0 : rows} rows`), stdout + stderr)
    target.note(job, code)
  }
}

const graphOf = (job: any) => ({
  vertices: job.vertices.map(({ id, name, parallelism, tasks }: any) => [
    id,
    name,
    parallelism,
    tasks,
  ]),
  plan: job.plan.nodes,
  pending: job['pending-operators'],
  operators: job['stream-graph'],
})

/** One of its two sources finishes, and the other holds back the stages behind them. */
export const dynamicScenario: Scenario = async (target) => {
  const hold = { effect: 'hold', state: 'DEPLOYING', jobName: 'stages', times: 'always' }
  if (target.simulated) await target.call('POST', '/sim/faults', hold)
  const { jobId } = await run(target, ['-d'], ['stages'])
  if (target.simulated) {
    await target.call('PUT', `/sim/jobs/${jobId}/load`, { vertices: { left: { backlog: 1e12 } } })
    await target.call('DELETE', '/sim/faults')
  }
  const waiting = await until(`one source to finish on ${target.url}`, async () => {
    const job = await target.get(`/jobs/${jobId}`)
    const { FINISHED, RUNNING } = job['status-counts']
    return FINISHED === 1 && RUNNING === 1 && job
  })
  target.note('half way', graphOf(waiting))
  await cancel(target, jobId)
  const whole = await run(target, ['-d'], ['stages', 'pace=0'])
  target.note('finished', graphOf(await target.reaches(whole.jobId, 'FINISHED')))
}

export const directoryScenario: Scenario = async (target) => {
  const cases = {
    'no scheme': [`dir=${target.folder}`],
    'savepoints with no scheme': [`savepoint-dir=${target.folder}`],
  }
  for (const [label, options] of Object.entries(cases)) {
    const flags = options.map((option) => `-Dexecution.checkpointing.${option}`)
    const { code, stderr, jobId } = await run(target, ['-d', ...flags], ['pressed'])
    target.note(label, [code, stderr.match(/^Caused by: .*/gm)?.slice(-3)])
    if (code === 0) await cancel(target, jobId)
  }
}
