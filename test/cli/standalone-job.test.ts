import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t, { type Test } from 'tap'
import { ClusterClient } from '../../src/index.js'
import { ENDLESS, NO_RESTARTS } from '../client/support.js'
import { until } from '../flink/support.js'
import { flinklet, startFlinklet } from '../support/cli.js'
import { temporaryFolder } from '../support/folders.js'
import { repoPath } from '../support/recordings.js'

const env = { FLINK_HOME: '', FLINK_CONF_DIR: '', FLINK_PROPERTIES: '', FLINK_LIB_DIR: '' }
const COMMAND = ['standalone-job', '--port', '0']
const JOB_ID = 'ab'.repeat(16)

function setUp(t: Test) {
  const cwd = temporaryFolder(t)
  const write = (name: string, text: string) => writeFileSync(join(cwd, name), text)
  write('plan.json', JSON.stringify(ENDLESS))
  const run = (...args: string[]) => flinklet([...COMMAND, ...args], { cwd, env })
  async function start(...args: string[]) {
    const app = startFlinklet([...COMMAND, ...args], { cwd, env })
    t.teardown(() => void app.child.kill('SIGKILL'))
    const [line] = await app.printed(/^.*\n/)
    const client = new ClusterClient(JSON.parse(line).url)
    const jobs = async () => (await client.request<any>('GET', '/jobs/overview')).jobs
    const { jid } = await until('a job', async () => (await jobs())[0])
    return { ...app, client, jobs, jobId: jid as string }
  }
  return { cwd, write, run, start }
}

t.test(
  'a stopped application waits until its savepoint is fetched, and restores from it',
  async (t) => {
    const { cwd, start } = setUp(t)
    const first = await start('--jars', 'plan.json', '-jid', JOB_ID.toUpperCase())
    const { client } = first
    t.equal(first.jobId, JOB_ID)
    await t.rejects(client.submitJob(ENDLESS), /Not found: \/jobs/)
    await t.rejects(client.request('GET', '/jars'), /Unable to load requested file/)
    await client.waitForTasks(JOB_ID)
    const body = { targetDirectory: cwd }
    const trigger = await client.request<any>('POST', `/jobs/${JOB_ID}/stop`, { body })
    t.equal(await client.wait(JOB_ID), 'FINISHED')
    const { operation } = await client.request<any>(
      'GET',
      `/jobs/${JOB_ID}/savepoints/${trigger['request-id']}`,
    )
    t.match(await first.ended, { code: 0 })

    const second = await start('--fromSavepoint', operation.location, 'plan.json')
    await second.client.waitForTasks(second.jobId)
    t.not(second.jobId, JOB_ID)
    const { restoredFrom } = await second.client.request<any>('GET', `/sim/jobs/${second.jobId}`)
    t.equal(restoredFrom.externalPath, operation.location)
    await second.client.request('PATCH', `/jobs/${second.jobId}`)
    t.match(await second.ended, { code: 0 })
  },
)

t.test('with high availability, the next start resumes from the latest checkpoint', async (t) => {
  const { cwd, start } = setUp(t)
  const options = {
    type: 'kubernetes',
    'cluster-id': 'orders-application',
    storageDir: `file://${cwd}/ha`,
  }
  const flags = Object.entries(options).map(([key, value]) => `-Dhigh-availability.${key}=${value}`)
  const first = await start(...flags, '--jars', 'plan.json')
  t.equal(first.jobId, '0000000027ef4a680000000000000000')
  await first.client.waitForTasks(first.jobId)
  const id = await first.client.checkpoint(first.jobId)
  first.child.kill('SIGTERM')
  t.match(await first.ended, { code: 143 })

  const second = await start(...flags, '--jars', 'plan.json')
  await second.client.waitForTasks(first.jobId)
  t.ok((await second.client.checkpoints(first.jobId)).restored!.id >= id)
  t.equal((await second.jobs()).length, 1)
  await second.client.request('PATCH', `/jobs/${first.jobId}`)
  t.match(await second.ended, { code: 0 })

  const third = await start(...flags, '--jars', 'plan.json')
  await third.client.waitForTasks(first.jobId)
  t.notOk((await third.client.checkpoints(first.jobId)).restored, 'an ended job starts anew')
})

t.test('a recovered job that fails at once is a failed application', async (t) => {
  const { write, run, start } = setUp(t)
  write(
    'plan.json',
    JSON.stringify({ ...ENDLESS, configuration: { 'restart-strategy.type': 'none' } }),
  )
  const first = await start('--data-dir=data', 'plan.json')
  await first.client.waitForTasks(first.jobId)
  first.child.kill('SIGTERM')
  await first.ended
  const noSlots = ['--task-managers=0', '-Dslot.request.timeout=0']
  t.match(await run('--data-dir=data', ...noSlots, 'plan.json'), { code: 163 })
})

t.test('a result that is kept bars a second run under the same storage path', async (t) => {
  const { write, run, start } = setUp(t)
  const flags = (path: string) => [
    '--data-dir=data',
    '-Djobstore.expiration-time=0',
    '-Djob-result-store.delete-on-commit=false',
    `-Djob-result-store.storage-path=s3://results/${path}`,
  ]
  const first = await start(...flags('a'), 'plan.json')
  await first.client.request('PATCH', `/jobs/${first.jobId}`)
  t.match(await first.ended, { code: 0 })
  t.match(await run(...flags('a'), 'plan.json'), { code: 0 }, 'the endless job does not start')
  write('jars.json', JSON.stringify([{ jar: '*', throws: { message: 'no' } }]))
  const throwing = ['--jar-bindings', 'jars.json', '--jars', 'a.jar']
  t.match(await run(...flags('a'), ...throwing), { code: 2 }, 'a main that throws is no success')

  const next = await start(...flags('b'), 'plan.json')
  await next.client.waitForTasks(first.jobId)
  t.match(await next.jobs(), [{ state: 'RUNNING' }])
})

t.test("it ends with Flink's exit codes", async (t) => {
  const { write, run, start } = setUp(t)
  const throws = { exception: 'java.lang.IllegalStateException', message: 'no' }
  write('jars.json', JSON.stringify([{ entryClass: 'Orders', args: ['--port'], throws }]))
  const bound = ['--jar-bindings', 'jars.json', '-j', 'Orders', '--port', '9000']
  const submitFailed = '-Dexecution.submit-failed-job-on-application-error=true'
  t.match(await run('-Dsim.job.duration=1ms', 'plan.json'), { code: 0 })
  t.match(await run(...bound), { code: 2, stderr: /The main method caused an error: no/ })
  t.match(await run(submitFailed, ...bound), { code: 2, stderr: /not supported in non-HA/ })
  t.match(await run(submitFailed, '--job-id', JOB_ID, ...bound), { code: 163 })
  t.match(await run('-j', 'Other'), { code: 1, stderr: /Set FLINK_HOME.*sim\.jars\.stand-in/ })
  t.match(await run('--job-id', 'xyz', 'plan.json'), { code: 1, stderr: /32 hexadecimal/ })
  t.match(await run('--jars', 'gone.json'), { code: 1, stderr: /no such file/ })

  write('fragile.json', JSON.stringify({ ...ENDLESS, ...NO_RESTARTS }))
  const failing = await start('fragile.json')
  await failing.client.waitForTasks(failing.jobId)
  await failing.client.request('POST', `/sim/jobs/${failing.jobId}/fail`, {
    body: { message: 'boom' },
  })
  t.match(await failing.ended, { code: 163, stderr: /boom/ })
})

t.test('a new JobManager runs the program again, and takes up its job', async (t) => {
  const { client, jobId, jobs, ended } = await setUp(t).start('plan.json')
  await client.waitForTasks(jobId)
  await client.request('POST', '/sim/faults', { body: { effect: 'restart-jobmanager' } })
  await client.waitForTasks(jobId)
  t.equal((await jobs()).length, 1)
  await client.request('PATCH', `/jobs/${jobId}`)
  t.match(await ended, { code: 0 })
})

t.test('a cluster that is told to stay outlives its job', async (t) => {
  const flags = ['-Dexecution.shutdown-on-application-finish=false', '-Dsim.job.duration=1ms']
  flags.push('-Djobstore.expiration-time=0', '-Djobstore.max-capacity=0')
  const { client, jobId, jobs, ended } = await setUp(t).start(...flags, 'plan.json')
  t.equal(await client.wait(jobId), 'FINISHED')
  t.match(await jobs(), [{ state: 'FINISHED' }], 'an ended job never expires')
  t.match(await client.overview(), { slots: 8 })
  await client.request('DELETE', '/cluster')
  t.match(await ended, { code: 0 })
})

t.test('a TypeScript job runs in place of the jar', async (t) => {
  const { cwd, write, run } = setUp(t)
  write('words.txt', 'to be or not to be')
  const counted = await run('--jars', repoPath('examples/word-count.ts'), join(cwd, 'words.txt'))
  t.match(counted, { code: 0, stdout: /\nbe\t2\nto\t2\nnot\t1\nor\t1\n$/ })
  write(
    'job.ts',
    `import { writeFileSync } from 'node:fs'
    import { StreamExecutionEnvironment } from 'flinklet'
    async function main(how: string | undefined) {
      await new Promise((resolve) => setImmediate(resolve))
      if (how === 'none') return
      const env = StreamExecutionEnvironment.getExecutionEnvironment()
      env.fromCollection([1]).map((n) => { if (how === 'fail') throw new Error('boom'); return n }).print()
      writeFileSync('id', (await env.execute()).jobId)
    }
    main(process.argv[2])`,
  )
  t.match(await run('--job-id', JOB_ID, 'job.ts'), { code: 0, stdout: /1\n$/ })
  t.equal(readFileSync(join(cwd, 'id'), 'utf8'), JOB_ID)
  t.match(await run('job.ts', 'fail'), { code: 163, stderr: /boom/ })
  t.match(await run('job.ts', 'none'), { code: 2, stderr: /no execute\(\) calls/ })
})
