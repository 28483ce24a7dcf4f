import { join } from 'node:path'
import t from 'tap'
import { clusterFor, deadAddress, ENDLESS, PLAN_FILE } from '../client/support.js'
import { flinklet, startFlinklet } from '../support/cli.js'

const SUBMITTED = /Job has been submitted with JobID ([0-9a-f]{32})\n/
const BRIEFLY = '-Dsim.job.duration=1ms'

t.test('without -m, the job gets an embedded cluster of its size', async (t) => {
  const args = ['run', PLAN_FILE, '-p', '200', BRIEFLY, '-D', 'sim.lags=none']
  const { code, stdout } = await flinklet(args)
  t.equal(code, 0)
  t.match(stdout, `Job with JobID ${SUBMITTED.exec(stdout)![1]} has finished.`)
})

t.test('an embedded job is seen to run and checkpoint until Ctrl-C cancels it', async (t) => {
  const run = startFlinklet(['run', PLAN_FILE, '-Dexecution.checkpointing.interval=20ms', '--json'])
  await run.printed(/RUNNING with 10 tasks.*Completed checkpoint \d/s, 'stderr')
  run.child.kill('SIGINT')
  const { code, stdout, stderr } = await run.ended
  t.equal(code, 130)
  t.strictSame(JSON.parse(stdout), { status: 'CANCELED', jobId: SUBMITTED.exec(stderr)![1] })
})

t.test('with -m, an interrupt cancels the job on the server', async (t) => {
  const { cluster, client } = await clusterFor(t, { taskManagers: 1 })
  const run = startFlinklet(['run', '-m', cluster.url, PLAN_FILE])
  const [, jobId] = await run.printed(SUBMITTED)
  await run.printed(/needs 6 slots, has 4/, 'stderr')
  run.child.kill('SIGTERM')
  t.match(await run.ended, { code: 143 })
  t.equal(await client.status(jobId!), 'CANCELED')
})

t.test('an attached run outlasts a restart of its server', async (t) => {
  const dataDir = t.testdir()
  const { cluster } = await clusterFor(t, { dataDir })
  const run = startFlinklet(['run', '-m', cluster.url, PLAN_FILE])
  const [, jobId] = await run.printed(SUBMITTED)
  await cluster.close()
  await run.printed(/Trying again/, 'stderr')
  const { client } = await clusterFor(t, { dataDir, port: cluster.port })
  await client.waitForTasks(jobId!)
  await client.stop(jobId!, { targetDirectory: 's3://bucket' })
  t.match(await run.ended, { code: 0, stdout: /has finished/ })
})

t.test('-d returns once the job has started, and fails if it cannot be restored', async (t) => {
  const { cluster, client } = await clusterFor(t)
  const detached = ['run', '-jm', `${cluster.host}:${cluster.port}`, '-d']
  const { jobId } = JSON.parse((await flinklet([...detached, '--json', PLAN_FILE])).stdout)
  await client.waitForTasks(jobId)
  const nodes = ENDLESS.nodes.map((node) => (node.keyed ? { ...node, uid: 'renamed' } : node))
  const cwd = t.testdir({ 'changed.json': JSON.stringify({ ...ENDLESS, nodes }) })
  const path = await client.stop(jobId, { targetDirectory: cwd })
  const restore = [...detached, 'changed.json', '-s', path.slice(path.lastIndexOf('/') + 1)]
  t.match(await flinklet(restore, { cwd }), { code: 1, stderr: /Cannot map checkpoint/ })
  const { code, stdout } = await flinklet([...restore, '--allowNonRestoredState'], { cwd })
  t.equal(code, 0)
  t.equal((await client.checkpoints(SUBMITTED.exec(stdout)![1]!)).restored?.path, path)
})

t.test('a jar is uploaded, run with its arguments and removed', async (t) => {
  const { cluster, client } = await clusterFor(t, { configuration: { 'sim.jars.stand-in': true } })
  // An empty zip archive.
  const cwd = t.testdir({ 'My Job.JAR': Buffer.from('PK\x05\x06'.padEnd(22, '\0')) })
  const flags = ['-m', cluster.url, '-c', 'com.example.Main', '-p', '3', BRIEFLY, '--json']
  const run = await flinklet(['run', ...flags, 'My Job.JAR', '--', '-d', 'x'], { cwd })
  t.match(run, { code: 0 })
  const { vertices, status } = await client.details(JSON.parse(run.stdout).jobId)
  t.match({ status, vertices }, { status: 'FINISHED', vertices: [{ parallelism: 3 }] })
  t.strictSame((await client.request<any>('GET', '/jars')).files, [])
})

t.test('bad input gets exit code 2, and an unreachable server 1', async (t) => {
  const cwd = t.testdir({ 'torn.json': '{"nodes": [', 'job.jar': '' })
  const cases: [string[], number, RegExp][] = [
    [[join(cwd, 'none.json')], 2, /no such file/],
    [['torn.json'], 2, /torn.json.*JSON/],
    [[PLAN_FILE, '-d'], 2, /-d needs -m/],
    [[PLAN_FILE, '-p', '0'], 2, /--parallelism/],
    [[PLAN_FILE, '-D', 'restart-strategy.type=sometimes'], 2, /sometimes/],
    [[PLAN_FILE, 'extra'], 2, /takes no arguments/],
    [['job.jar'], 2, /needs -m/],
    [[PLAN_FILE, '-m', await deadAddress()], 1, /nothing is listening there/],
  ]
  await Promise.all(
    cases.map(async ([args, code, stderr]) => {
      t.match(
        await flinklet(['run', ...args], { cwd }),
        { code, stdout: /^$/, stderr },
        args.join(' '),
      )
    }),
  )
})
