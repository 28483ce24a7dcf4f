import fs from 'node:fs'
import { connect } from 'node:net'
import { dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import t, { type Test } from 'tap'
import { StateFiles } from '../../src/runtime/state/state-files.js'
import { MAX_POLL_WAIT_MS } from '../../src/storage/poll-gate.js'
import { until } from '../code/support.js'
import { EVERY_SECOND, simCluster } from '../simulation/support.js'
import { temporaryFolder } from '../support/folders.js'

/** A kill cannot show what a power cut would lose, so these tests watch the calls as they return. */
function watchDisk(t: Test) {
  const calls: string[] = []
  const paths = new Map<unknown, string>()
  const gate = { closed: false, waiting: [] as (() => void)[] }
  const notes: Record<string, (args: any[], result: unknown) => unknown> = {
    open: ([path], descriptor) => paths.set(descriptor, path),
    fsync: ([descriptor]) => calls.push(`sync ${paths.get(descriptor)}`),
    rename: ([, to]) => calls.push(`rename ${to}`),
    unlink: ([path]) => calls.push(`unlink ${path}`),
  }
  const api = fs as any
  for (const [name, note] of Object.entries(notes)) {
    const [later, now] = [api[name], api[`${name}Sync`]]
    t.teardown(() => void Object.assign(fs, { [name]: later, [`${name}Sync`]: now }))
    api[`${name}Sync`] = (...args: any[]) => {
      const result = now(...args)
      note(args, result)
      return result
    }
    api[name] = (...args: any[]) => {
      const done = args.pop()
      const go = () =>
        later(...args, (error: unknown, result: unknown) => {
          if (!error) note(args, result)
          done(error, result)
        })
      if (name === 'fsync' && gate.closed) gate.waiting.push(go)
      else go()
    }
  }
  return {
    calls,
    /** Syncs do not return until the function that this gives is called. */
    stall() {
      gate.closed = true
      return () => {
        gate.closed = false
        for (const go of gate.waiting.splice(0)) go()
      }
    },
    stalled: () => until(() => gate.waiting.length > 0),
  }
}

/** Each step is a call, or calls in any order. Gives those that did not follow the step before. */
function missed(calls: readonly string[], steps: (string | string[])[]) {
  let from = 0
  return steps.flatMap((step) => {
    const found = [step].flat().map((call) => [call, calls.indexOf(call, from)] as const)
    from = Math.max(from, ...found.map(([, index]) => index + 1))
    return found.filter(([, index]) => index < 0).map(([call]) => call)
  })
}

function stepsOfWriting(dataDir: string, folder: string, jobId: string, id: number) {
  const building = join(folder, jobId, `.chk-${id}.inprogress`)
  return [
    [
      ...['/state-0', '/_metadata', ''].map((name) => `sync ${building}${name}`),
      ...[folder, dirname(folder)].map((above) => `sync ${above}`),
    ],
    `rename ${folder}/${jobId}/chk-${id}`,
    `sync ${folder}/${jobId}`,
    `sync ${dataDir}/jobs/.${jobId}.checkpoints.json.inprogress`,
    `rename ${dataDir}/jobs/${jobId}.checkpoints.json`,
    `sync ${dataDir}/jobs`,
  ]
}

async function storedCluster(t: Test, clock: 'real' | 'manual') {
  const [dataDir, folder] = [temporaryFolder(t), join(temporaryFolder(t), 'new')]
  const configuration = { 'execution.checkpointing.dir': folder }
  return { dataDir, folder, ...(await simCluster(t, { dataDir, clock, configuration, slots: 40 })) }
}

for (const clock of ['real', 'manual'] as const) {
  t.test(`on the ${clock} clock a periodic checkpoint is synced, then reported`, async (t) => {
    const { calls } = watchDisk(t)
    const { advance, dataDir, folder, get, start } = await storedCluster(t, clock)
    const jobId = await start({ 'execution.checkpointing.interval': '20 ms' })
    const after = (id: number) =>
      until(async () => {
        if (clock === 'manual') await advance(100)
        const { completed } = (await get(`/jobs/${jobId}/checkpoints`)).latest
        return completed?.id > id && completed.id
      })
    const first = await after(0)
    t.strictSame(missed(calls, stepsOfWriting(dataDir, folder, jobId, first)), [])
    const second = await after(first)
    t.strictSame(missed(calls, stepsOfWriting(dataDir, folder, jobId, second)), [])

    const deletion = `unlink ${folder}/${jobId}/chk-${first}/_metadata`
    await until(() => calls.includes(deletion))
    const successor = clock === 'manual' ? second : first + 1
    const steps = [...stepsOfWriting(dataDir, folder, jobId, successor), deletion]
    t.strictSame(missed(calls, steps), [], 'the one before it goes last')
  })
}

t.test('a submission is synced, with a new data directory, before it is answered', async (t) => {
  const { calls } = watchDisk(t)
  const { dataDir, start } = await storedCluster(t, 'real')
  const jobId = await start()
  const steps = [
    `sync ${dirname(dataDir)}`,
    `sync ${dataDir}/jobs/.${jobId}.job.json.inprogress`,
    `rename ${dataDir}/jobs/${jobId}.job.json`,
    `sync ${dataDir}/jobs`,
  ]
  t.strictSame(missed(calls, steps), [])
})

t.test('while the disk stalls, a checkpoint is in progress and the server answers', async (t) => {
  const disk = watchDisk(t)
  const { client, counts, start, status } = await storedCluster(t, 'real')
  const jobId = await start()
  await client.waitForTasks(jobId)
  const resume = disk.stall()
  const taken = client.checkpoint(jobId)
  await disk.stalled()
  t.has(await counts(jobId), { in_progress: 1, completed: 0 })
  t.equal(await status(jobId), 'RUNNING')
  resume()
  t.equal(await taken, 1)
})

t.test('while the disk stalls, a savepoint is in progress and the server answers', async (t) => {
  const disk = watchDisk(t)
  const { client, savepoint, start, status } = await storedCluster(t, 'real')
  const jobId = await start()
  await client.waitForTasks(jobId)
  const resume = disk.stall()
  const poll = await savepoint(jobId)
  await disk.stalled()
  t.equal((await poll()).status.id, 'IN_PROGRESS')
  t.equal(await status(jobId), 'RUNNING')
  resume()
  await until(async () => (await poll()).operation?.location)
})

/** However busy the machine is, a poll's wait does not run out. */
function pollsWaitLong(t: Test) {
  const { setTimeout: original } = globalThis
  const patient = (action: () => void, ms: number, ...args: []) =>
    original(action, ms === MAX_POLL_WAIT_MS ? 600_000 : ms, ...args)
  t.intercept(globalThis, 'setTimeout', { value: patient as any })
}

t.test('a poll that waits for the disk is not overtaken, and others do not wait', async (t) => {
  pollsWaitLong(t)
  const disk = watchDisk(t)
  const { client, cluster, get, savepoint, start } = await storedCluster(t, 'real')
  const jobId = await start()
  await client.waitForTasks(jobId)
  const resume = disk.stall()
  await savepoint(jobId)
  await disk.stalled()

  const socket = connect(cluster.port, cluster.host)
  const request = (line: string, connection: string) =>
    `${line} HTTP/1.1\r\nhost: localhost\r\nconnection: ${connection}\r\n\r\n`
  socket.write(request(`GET /jobs/${jobId}/status`, 'keep-alive') + request('GET /config', 'close'))
  t.match(await text(socket), /"status":"RUNNING".*"flink-version"/s)
  const paths = (await client.sim.journal()).entries.map(({ path }) => path)
  t.strictSame(paths.slice(-2), [`/jobs/${jobId}/status`, '/config'])
  t.has(await get(`/jobs/${jobId}/checkpoints`), { counts: { in_progress: 1 } })
  resume()
})

t.test('on a disk that is quick enough, the first poll has the outcome', async (t) => {
  pollsWaitLong(t)
  const { client, get, savepoint, start, succeed } = await simCluster(t, { clock: 'real' })
  const jobId = await start()
  await client.waitForTasks(jobId)

  const { location } = (await (await savepoint(jobId))()).operation
  t.match(location, /^s3:\/\/bucket\/savepoints\/savepoint-/)
  const restored = await start({}, { savepointPath: location })
  const { jobs } = await get('/jobs/overview')
  t.equal(jobs.find(({ jid }: any) => jid === restored).state, 'RUNNING')
  const disposal = await succeed('POST', '/savepoint-disposal', { 'savepoint-path': location })
  t.equal((await get(`/savepoint-disposal/${disposal['request-id']}`)).status.id, 'COMPLETED')
})

t.test('a job that fails while its checkpoint is synced restores the one before', async (t) => {
  const disk = watchDisk(t)
  const { client, folder, get, sim, start } = await storedCluster(t, 'real')
  const jobId = await start({
    'restart-strategy.type': 'fixed-delay',
    'restart-strategy.fixed-delay.delay': '0 s',
  })
  await client.waitForTasks(jobId)
  await client.checkpoint(jobId)
  const resume = disk.stall()
  const refused = t.rejects(client.checkpoint(jobId), /suspending/)
  await disk.stalled()
  await sim.failTask(jobId)
  await refused
  resume()
  await client.waitForTasks(jobId)
  t.has((await get(`/jobs/${jobId}/checkpoints`)).latest.restored, { id: 1 })
  await until(() => fs.readdirSync(join(folder, jobId)).join() === 'chk-1')
})

t.test('the checkpoints of many jobs share the syncs of their folders', async (t) => {
  const { calls } = watchDisk(t)
  const { advance, counts, dataDir, folder, start } = await storedCluster(t, 'manual')
  const jobs = await Promise.all(Array.from({ length: 20 }, () => start(EVERY_SECOND)))
  await advance(2_000)
  calls.length = 0
  await advance(10_000)
  const times = (call: string) => calls.filter((made) => made === call).length
  t.strictSame([times(`sync ${folder}`), times(`sync ${dataDir}/jobs`)], [1, 1])
  t.equal(calls.filter((call) => /^rename .*chk-\d+$/.test(call)).length, jobs.length)
  t.ok((await counts(jobs[0]!)).completed > 10)
})

t.test('on the real clock, writes that wait for the disk make one batch', async (t) => {
  const disk = watchDisk(t)
  const { client, counts, folder, start } = await storedCluster(t, 'real')
  const jobs = await Promise.all(Array.from({ length: 20 }, () => start()))
  for (const jobId of jobs) await client.waitForTasks(jobId)
  await Promise.all(jobs.map((jobId) => client.checkpoint(jobId)))
  const resume = disk.stall()
  const taken = Promise.all(jobs.map((jobId) => client.checkpoint(jobId)))
  for (const jobId of jobs) await until(async () => (await counts(jobId)).in_progress === 1)
  disk.calls.length = 0
  resume()
  await taken
  t.ok(disk.calls.filter((call) => call === `sync ${folder}`).length <= 3)
})

t.test('a task syncs its state file before it acknowledges', async (t) => {
  const { calls } = watchDisk(t)
  const bytes = new Uint8Array(2 ** 20)
  const handle = { kind: 'managedKeyed', size: bytes.length, format: 'test/1', bytes } as const
  const files = new StateFiles({ path: join(temporaryFolder(t), 'new') })
  const written: any = await files.write(new Map([['operator', [handle]]]))
  t.strictSame(calls, [`sync ${written.get('operator')[0].bytes.path}`])
})
