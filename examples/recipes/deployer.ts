// A small deployer, and a test of it. In a checkout: node build/examples/recipes/deployer.js
import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { type ClusterClient, type JobHandle, OperationFailedError, type Plan } from 'flinklet'
import { startCluster } from 'flinklet/testing'

const SAVEPOINT_ATTEMPTS = 3

/** With an id chosen before the first attempt, a lost reply cannot start the job twice. */
async function deploy(client: ClusterClient, plan: Plan): Promise<JobHandle> {
  const job = await client.submitJob({ ...plan, jobId: randomBytes(16).toString('hex') })
  await client.waitForTasks(job.jobId)
  return job
}

/** Without a savepoint the old job stays: cancelling it would throw its state away. */
async function upgrade(client: ClusterClient, old: JobHandle, plan: Plan): Promise<JobHandle> {
  for (let attempt = 1; ; attempt++) {
    let savepointPath: string
    try {
      savepointPath = await old.stop({ targetDirectory: 's3://bucket/savepoints' })
    } catch (error) {
      if (!(error instanceof OperationFailedError) || attempt === SAVEPOINT_ATTEMPTS) throw error
      // Its tasks had stopped for the savepoint, so the job restarts.
      await client.waitForTasks(old.jobId)
      continue
    }
    return deploy(client, { ...plan, savepointPath })
  }
}

const version = (jobName: string): Plan => ({
  jobName,
  // Without a restart strategy, which checkpoints also bring, a failed stop ends the job.
  configuration: {
    'restart-strategy.type': 'fixed-delay',
    'restart-strategy.fixed-delay.delay': '0 s',
  },
  nodes: [{ id: 1, type: 'Source: orders', uid: 'orders', parallelism: 2 }],
})

const { client, close } = await startCluster({ clock: 'manual', seed: 1 })
try {
  const submissions = { method: 'POST', path: '/jobs' } as const
  await client.sim.addFault({ request: submissions, effect: 'lose-reply', times: 2 })
  await client.sim.addFault({ effect: 'fail-savepoint', message: 'Access Denied' })

  const first = await deploy(client, version('orders v1'))
  const second = await upgrade(client, first, version('orders v2'))

  const jobs = (await client.list()).map(({ name, status }) => `${name} ${status}`)
  assert.deepEqual(jobs.sort(), ['orders v1 FINISHED', 'orders v2 RUNNING'])
  assert.ok((await client.checkpoints(second.jobId)).restored)
  const fired = (await client.sim.faults()).map((fault) => fault.fired)
  assert.deepEqual(fired, [2, 1])
  assert.deepEqual((await client.sim.journal({ flagged: true })).entries, [])
  console.log('The deployer survived a lost reply and a failed savepoint.')
} finally {
  await close()
}
