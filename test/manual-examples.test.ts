import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import t, { type Test } from 'tap'
import { startCluster } from '../src/testing.js'
import { flinklet, startFlinklet } from './support/cli.js'
import { temporaryFolder } from './support/folders.js'
import { repoPath } from './support/recordings.js'
import { restCluster } from './support/rest.js'
import { jarOf, recordedUpload, uploadJar } from './support/uploads.js'

const blocks = (page: string, language?: string) =>
  [...readFileSync(repoPath(`docs/${page}.md`), 'utf8').matchAll(/```(\w*)\n(.*?)```/gs)]
    .filter((match) => language === undefined || match[1] === language)
    .map((match) => match[2]!)

/** Starts a page's `flinklet serve ... &`, on a free port. */
async function serve(t: Test, line: string, cwd?: string) {
  const server = startFlinklet([...line.split(' ').slice(1, -1), '--port', '0'], { cwd })
  const kill = () => {
    server.child.kill('SIGKILL')
    return server.ended
  }
  t.teardown(kill)
  return { url: JSON.parse((await server.printed(/{.*}/))[0]).url, kill }
}

for (const page of ['compatibility', 'configuration']) {
  t.test(`the ${page} page's first example answers what it shows`, async (t) => {
    const [start, curl, shown] = blocks(page)[0]!.split('\n')
    const { url } = await serve(t, start!)
    const answer = await (await fetch(url + curl!.split('localhost:8081')[1])).text()
    for (const piece of shown!.slice(2).split(/,?\.\.\.,?/)) t.match(answer, piece)
  })
}

t.test('the job of the page on stored formats outlives its killed server', async (t) => {
  const cwd = temporaryFolder(t)
  const [start, run, , again] = blocks('stored-formats')[0]!.split('\n')
  const first = await serve(t, start!, cwd)
  const args = run!.replace('127.0.0.1:8081', first.url).split(' ').slice(1)
  t.match(await flinklet(args, { cwd: repoPath('') }), { code: 0 })
  await first.kill()
  const second = await serve(t, again!, cwd)
  t.match(await flinklet(['list', '-m', second.url]), { code: 0, stdout: /RUNNING/ })
})

t.test('the first job of the page on running jobs counts alike in both places', async (t) => {
  const lines = blocks('running-jobs')[0]!.split('\n')
  const [embedded, start, remote] = lines.map((line) => line.replace(/ *#.*/, ''))
  const { url } = await serve(t, start!)
  const counts = async (line: string) => {
    const args = line.replace('127.0.0.1:8081', url).split(' ').slice(1)
    const { code, stdout, stderr } = await flinklet(args, { cwd: repoPath('') })
    t.equal(code, 0, stderr)
    return stdout.match(/^\S+\t\d+$/gm)
  }
  const expected = await counts(embedded!)
  t.match(expected?.[0], /^the\t/)
  t.strictSame(await counts(remote!), expected)
})

t.test('the plan of its page compiles to what the page shows', async (t) => {
  const [plan, , shown] = blocks('plans')
  const cwd = temporaryFolder(t)
  writeFileSync(join(cwd, 'job.json'), plan!)
  t.strictSame(await flinklet(['plan', 'job.json'], { cwd }), {
    code: 0,
    stdout: shown,
    stderr: '',
  })
})

t.test('the report on the savepoints page is an excerpt of a real one', async (t) => {
  const [cd, command, ...lines] = blocks('savepoints')[1]!.split('\n')
  const cwd = repoPath(cd!.split(' ')[2]!)
  const { stdout } = await flinklet(command!.split(' ').slice(2), { cwd })
  const pieces = lines.flatMap((line) => line.split('...')).filter(Boolean)
  t.ok(pieces.length > 5)
  t.strictSame(
    pieces.filter((piece) => !stdout.includes(piece)),
    [],
  )
})

t.test("the command line's first example stops a job and restores it wider", async (t) => {
  const { port, client, close } = await startCluster()
  t.teardown(close)
  const cwd = temporaryFolder(t)
  const words = new Map<string, string>([['127.0.0.1:8081', `127.0.0.1:${port}`]])
  const [, ...lines] = blocks('command-line')[0]!.trim().split('\n')
  for (const line of lines) {
    const [, ...typed] = line.replace(/ *#.*/, '').split(' ')
    const args = typed.map((word) =>
      word.startsWith('examples/') ? repoPath(word) : (words.get(word) ?? word),
    )
    if (!args.includes('-m')) args.push('-m', `127.0.0.1:${port}`)
    // The last command would otherwise wait for a job that never ends.
    if (args[0] === 'run' && !args.includes('-d')) args.push('-d')
    const { code, stdout, stderr } = await flinklet(args, { cwd })
    t.equal(code, 0, `${line} ${stderr}`)
    const printed = stdout.trim().split(' ').at(-1)!
    if (line.includes('# prints the job id')) words.set('JOB_ID', printed)
    if (line.includes('# prints the savepoint')) words.set('SAVEPOINT', printed)
  }
  const [stopped, wider] = await client.list()
  t.equal(await client.status(stopped!.jobId), 'FINISHED')
  t.equal((await client.waitForTasks(wider!.jobId)).tasks.running, 12)
})

t.test("the load model's example has the backlog and busy time that its page states", async (t) => {
  const rest = await restCluster(t)
  const bodies = blocks('load-model')[0]!.matchAll(/-d '({.*?})'/gs)
  const [plan, load] = Array.from(bodies, ([, json]) => JSON.parse(json!))
  const [source, step] = plan.nodes
  const submit = (parallelism: number, more = {}) =>
    rest.submit({ nodes: [source, { ...step, parallelism }], ...more })
  const read = async (jobId: string) => {
    const { vertices } = await rest.get(`/jobs/${jobId}`)
    const metric = async (index: number, name: string) =>
      (
        await rest.get(`/jobs/${jobId}/vertices/${vertices[index].id}/subtasks/metrics?get=${name}`)
      )[0].max
    return [
      await metric(0, 'Source__orders.pendingRecords'),
      await metric(1, 'busyTimeMsPerSecond'),
    ]
  }
  const narrow = await submit(step.parallelism)
  await rest.succeed('PUT', `/sim/jobs/${narrow}/load`, load)
  await rest.advance(10_000)
  t.same(await read(narrow), [30_000, 1000])

  const stop = await rest.succeed('POST', `/jobs/${narrow}/stop`, { targetDirectory: 's3://b/s' })
  const { operation } = await rest.get(`/jobs/${narrow}/savepoints/${stop['request-id']}`)
  const wide = await submit(8, { savepointPath: operation.location, load })
  await rest.advance(4000)
  t.same(await read(wide), [18_000, 1000])
  await rest.advance(10_000)
  t.same(await read(wide), [0, 625])
})

t.test(
  'the bindings file of its page picks a graph by jar name, or by class and arguments',
  async (t) => {
    const rest = await restCluster(t, (dir) => {
      const orders = { jobName: 'live', nodes: [{ id: 1, type: 'Source: orders', parallelism: 1 }] }
      writeFileSync(join(dir, 'orders.json'), JSON.stringify(orders))
      writeFileSync(
        join(dir, 'backfill.bin.gz'),
        gzipSync(recordedUpload('2.2', 'windowed-aggregation')),
      )
      writeFileSync(join(dir, 'jars.yaml'), blocks('java-clients', 'yaml')[0]!)
      return { jarBindings: join(dir, 'jars.yaml') }
    })
    const jar = await uploadJar(rest, 'orders-1.2.jar', jarOf('com.example.Orders'))
    const nameOf = async (programArgsList: string[]) => {
      const { jobid } = await rest.succeed('POST', `/jars/${jar}/run`, { programArgsList })
      return (await rest.get(`/jobs/${jobid}`)).name
    }
    t.same(
      [await nameOf([]), await nameOf(['--mode', 'backfill'])],
      ['live', 'windowed-aggregation'],
    )
  },
)
