import { existsSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { startCluster } from '../../src/cluster/cluster.js'
import { temporaryFolder } from '../support/folders.js'
import { readRecording, recordingPath } from '../support/recordings.js'
import { type RestCluster, restCluster } from '../support/rest.js'
import {
  jarOf,
  LINES,
  postForm,
  postGraph,
  RELEASES,
  recordedUpload,
  uploadJar,
  zipOf,
} from '../support/uploads.js'

const STAND_IN = { 'sim.jars.stand-in': true }
const standIn = () => ({ configuration: STAND_IN })

const planNamed = (jobName: string, configuration = {}) => ({
  jobName,
  configuration,
  nodes: [{ id: 1, type: 'Source: s', parallelism: 1 }],
})

async function run(rest: RestCluster, jar: string, body: object = {}, query = '') {
  const { jobid } = await rest.succeed('POST', `/jars/${jar}/run${query}`, body)
  await rest.advance(1000)
  const [job, insight] = [await rest.get(`/jobs/${jobid}`), await rest.get(`/sim/jobs/${jobid}`)]
  return { ...job, ...insight, widths: job.vertices.map((vertex: any) => vertex.parallelism) }
}

async function stop(rest: RestCluster, jobId: string) {
  const trigger = await rest.succeed('POST', `/jobs/${jobId}/stop`, { targetDirectory: rest.dir })
  await rest.advance(10_000)
  return (await rest.get(`/jobs/${jobId}/savepoints/${trigger['request-id']}`)).operation.location
}

for (const flinkVersion of LINES) {
  t.test(`as ${flinkVersion}, the recorded refusals about jars are given`, async (t) => {
    const rest = await restCluster(t, () => ({ flinkVersion, ...standIn() }))
    const steps = JSON.parse(readRecording(`rest/${RELEASES[flinkVersion]}/jars.json`).toString())
    const ids = new Map<string, string>()
    const translate = (text: string) =>
      text
        .replace(/\/data\/tmp\/flink-web-[\w-]{36}/g, '')
        .replace(/[\w-]{36}_(\w+\.jar)/g, (_, name) => ids.get(name) ?? '')
    let refusals = 0
    for (const { method, path, request, status, response, note } of steps) {
      const file = request?.multipart?.[0]
      // What the program's own `main` throws cannot be known.
      if (!path.startsWith('/jars') || /main method/.test(response.errors?.[0])) continue
      const content = file?.filename === 'jobs.jar' ? jarOf('Jobs') : 'junk'
      const answer = await (file
        ? postForm(rest, path, [[file.name, content, file.filename]])
        : rest.call(method, translate(path), request ?? undefined))
      if (answer.body.filename) ids.set(file.filename, answer.body.filename.split('/').at(-1))
      const label = `${method} ${path} ${note ?? ''}`
      t.strictSame(
        [answer.status, Object.keys(answer.body)],
        [status, Object.keys(response)],
        label,
      )
      if (!response.errors) continue
      refusals++
      const lines = (errors: string[]) => [...new Set(errors.join('\n').split('\n'))]
      t.strictSame(lines(answer.body.errors), lines(response.errors.map(translate)), label)
    }
    t.ok(refusals >= 6)
  })

  t.test(`as ${flinkVersion}, a jar runs the graph last submitted with it`, async (t) => {
    const rest = await restCluster(t, () => ({ flinkVersion, slots: 16 }))
    const content = jarOf('Jobs')
    await postGraph(rest, recordedUpload(flinkVersion, 'word-count'), content)
    // This one names a savepoint that does not exist.
    const { body } = await postGraph(rest, recordedUpload(flinkVersion, 'broadcast-rules'), content)
    const job = await run(rest, await uploadJar(rest, 'renamed.jar', content))
    t.match(job, { name: 'broadcast-rules', graphOrigin: 'submission', restoredFrom: null })
    t.not(`/jobs/${job.jobId}`, body.jobUrl)
    t.equal((await rest.get(`/jobs/${job.jobId}/checkpoints/config`)).interval, 30_000)
    const other = await uploadJar(rest, 'jobs.jar', jarOf('Jobs', { 'a.txt': '' }))
    t.equal((await rest.call('POST', `/jars/${other}/run`)).status, 400)
  })
}

t.test('a jar that nothing is known about is refused, with the ways out', async (t) => {
  const rest = await restCluster(t)
  const jar = await uploadJar(rest, 'a.jar', jarOf('A'))
  const text = /which job a\.jar builds.*--run-jars.*--jar-bindings.*sim\.jars\.stand-in=true/
  await rest.succeed('POST', '/sim/jar-bindings', { jar: '*', load: { events: { rate: 1 } } })
  for (const action of ['run', 'plan'])
    t.match(await rest.call('POST', `/jars/${jar}/${action}`), { status: 400, text })
  t.strictSame((await rest.get('/jobs')).jobs, [])
})

t.test('a remembered graph serves no other entry class and no other arguments', async (t) => {
  const rest = await restCluster(t)
  const content = jarOf('A', { 'B.class': '' })
  await postGraph(rest, recordedUpload('2.2', 'word-count'), content)
  const jar = await uploadJar(rest, 'a.jar', content)
  t.equal((await run(rest, jar, { entryClass: 'A', programArgsList: [] })).name, 'word-count')
  for (const body of [{ entryClass: 'B' }, { programArgsList: ['--other'] }])
    t.match(await rest.call('POST', `/jars/${jar}/run`, body), {
      status: 400,
      text: /serves only the manifest's entry class with no arguments/,
    })
})

t.test("a binding can say what a jar's main throws", async (t) => {
  const rest = await restCluster(t, standIn)
  const throws = { exception: 'java.io.IOException', message: 'no input' }
  await rest.succeed('POST', '/sim/jar-bindings', { jar: '*', args: ['bad'], throws })
  const jar = await uploadJar(rest, 'a.jar', jarOf('A'))
  const text = /The main method caused an error: no input.*java\.io\.IOException: no input/
  t.match(await rest.call('POST', `/jars/${jar}/run?programArg=bad`), { status: 400, text })
  t.match(await rest.call('POST', `/jars/${jar}/plan?programArg=bad`), { status: 500, text })
  t.strictSame((await rest.get('/jobs')).jobs, [])
  t.equal((await run(rest, jar)).state, 'RUNNING')
})

t.test("a plan ignores a run's savepoint, whatever is written there", async (t) => {
  const rest = await restCluster(t, standIn)
  const path = `/jars/${await uploadJar(rest, 'a.jar', jarOf('A'))}/plan`
  const jobId = 'ab'.repeat(16)
  const plain = await rest.succeed('POST', path, { jobId })
  for (const [query, body] of [
    ['?allowNonRestoredState=true&allowNonRestoredState=false', {}],
    ['', { savepointPath: 5 }],
    ['', { savepointPath: '/gone', claimMode: 'x' }],
  ] as const) {
    const { status, text } = await rest.call('POST', path + query, { jobId, ...body })
    t.strictSame([status, JSON.parse(text)], [200, plain])
  }
})

t.test('the stand-in is a stateful job that can be stopped and restored', async (t) => {
  const rest = await restCluster(t, standIn)
  const jar = await uploadJar(rest, 'orders.jar', jarOf('com.example.Orders'))
  const first = await run(rest, jar)
  t.match(first, { name: 'Orders', state: 'RUNNING', graphOrigin: 'default', widths: [1, 1] })
  await rest.advance(25_000)
  t.ok((await rest.get(`/jobs/${first.jobId}/checkpoints`)).counts.completed >= 2)
  const savepointPath = await stop(rest, first.jobId)

  const second = await run(rest, jar, {}, `?parallelism=3&savepointPath=${savepointPath}`)
  t.strictSame([second.widths, second.restoredFrom.externalPath], [[3, 3], savepointPath])

  await rest.succeed('POST', '/sim/jar-bindings', { jar: 'orders.jar', plan: planNamed('other') })
  const jobId = 'a'.repeat(32)
  t.match(await rest.call('POST', `/jars/${jar}/run`, { savepointPath, jobId }), {
    status: 400,
    text: /Could not execute application.*Failed to execute job 'other'.*Cannot map checkpoint/,
  })
  t.strictSame(await rest.get(`/jobs/${jobId}/status`), { status: 'FAILED' })
  t.match(await rest.call('POST', `/jars/${jar}/run`, { jobId }), {
    status: 400,
    text: /DuplicateJobSubmissionException/,
  })
  t.equal((await run(rest, jar, { savepointPath }, '?allowNonRestoredState=TRUE')).state, 'RUNNING')
  const flinkConfiguration = {
    'execution.savepoint.path': savepointPath,
    'execution.savepoint.ignore-unclaimed-state': true,
  }
  t.equal((await run(rest, jar, { flinkConfiguration })).restoredFrom.externalPath, savepointPath)
})

t.test("a run's options apply in Flink's order", async (t) => {
  const configuration = {
    ...STAND_IN,
    'parallelism.default': 2,
    'execution.checkpointing.interval': '7 s',
  }
  const rest = await restCluster(t, () => ({ slots: 32, configuration }))
  const jar = await uploadJar(rest, 'empty.jar', zipOf({}))
  const flinkConfiguration = { 'parallelism.default': '4' }
  const plain = await run(rest, jar)
  t.match(plain, { name: 'empty', widths: [1, 1] }, "Flink ignores the cluster's parallelism here")
  t.equal((await rest.get(`/jobs/${plain.jobId}/checkpoints/config`)).interval, 7000)
  t.match(await run(rest, jar, { flinkConfiguration }), { widths: [4, 4] })
  t.match(await run(rest, jar, { flinkConfiguration }, '?parallelism=3'), { widths: [3, 3] })
  t.match(await run(rest, jar, { parallelism: 5 }, '?parallelism=3'), { widths: [5, 5] })
  const options = {
    'pipeline.name': 'mine',
    'pipeline.max-parallelism': 64,
    '$internal.pipeline.job-id': 'b'.repeat(32),
  }
  t.match(await run(rest, jar, { flinkConfiguration: options }), {
    name: 'mine',
    jobId: 'b'.repeat(32),
    vertices: [{ maxParallelism: 64 }],
  })
  for (const [body, text] of [
    [{ parallelism: 0 }, /Parallelism must be at least one/],
    [{ claimMode: 'x' }, /expected format JarRunRequestBody/],
    [
      { flinkConfiguration: { 'execution.checkpointing.interval': 'soon' } },
      /Could not parse value 'soon'/,
    ],
  ] as const)
    t.match(await rest.call('POST', `/jars/${jar}/run`, body), { status: 400, text })
  const { plan } = await rest.get(`/jars/${jar}/plan?parallelism=6`)
  t.strictSame(
    plan.nodes.map((node: any) => node.parallelism),
    [6, 6],
  )
  t.equal((await rest.get('/jobs')).jobs.length, 5, 'neither a refusal nor a plan makes a job')
})

t.test("a run's options win over a graph's, unless those are known to be code's", async (t) => {
  const configuration = { 'execution.checkpointing.unaligned.enabled': 'true' }
  const rest = await restCluster(t, () => ({ configuration }))
  const jar = await uploadJar(rest, 'a.jar', jarOf('A'))
  const flinkConfiguration = {
    'execution.checkpointing.interval': '2 s',
    'execution.checkpointing.unaligned': 'false',
    'restart-strategy': 'fixed-delay',
  }
  const own = { 'execution.checkpointing.interval': '9 s', 'restart-strategy.type': 'none' }
  for (const [inCode, strategy] of [
    ['false', /fixed delay/],
    ['true', /deactivated/],
  ] as const) {
    const plan = planNamed('p', { ...own, '$internal.restart-strategy.set-in-code': inCode })
    await rest.succeed('POST', '/sim/jar-bindings', { jar: '*', plan })
    const job = `/jobs/${(await run(rest, jar, { flinkConfiguration })).jobId}`
    t.has(await rest.get(`${job}/checkpoints/config`), {
      interval: 2000,
      unaligned_checkpoints: false,
    })
    t.match((await rest.get(`${job}/config`))['execution-config']['restart-strategy'], strategy)
  }
})

t.test('a jar may have a launch script before it or padding after it, as in Java', async (t) => {
  const rest = await restCluster(t, standIn)
  const [script, padding] = [Buffer.from('#!/bin/sh\nexec java -jar "$0"\n'), Buffer.from('\r\n')]
  const jar = jarOf('a.Main')
  for (const parts of [
    [script, jar],
    [jar, padding],
    [script, jar, padding],
  ]) {
    const id = await uploadJar(rest, 'a.jar', Buffer.concat(parts))
    t.equal((await run(rest, id)).name, 'Main')
  }
})

t.test('an entry class may be in a versioned folder of a multi-release jar', async (t) => {
  const rest = await restCluster(t, standIn)
  const jar = await uploadJar(rest, 'a.jar', jarOf('A', { 'META-INF/versions/11/B.class': '' }))
  t.equal((await run(rest, jar, { entryClass: 'B' })).name, 'B')
})

t.test('a jar that is posted without a form is told so', async (t) => {
  const { call } = await restCluster(t, standIn)
  const headers = { 'content-type': 'application/java-archive' }
  t.match(await call('POST', '/jars/upload', jarOf('A'), headers), {
    status: 400,
    text: /Send files as multipart\/form-data/,
  })
})

t.test('the binding that says most about a run is chosen', async (t) => {
  const rest = await restCluster(t, () => ({ flinkVersion: '1.20', slots: 32 }))
  const bind = (match: object, name: string) =>
    rest.succeed('POST', '/sim/jar-bindings', { ...match, plan: planNamed(name) })
  await bind({ entryClass: 'a.Main', args: ['--mode', 'two words'] }, 'by arguments')
  const { id } = await bind({ jar: 'app-1.jar' }, 'by name')
  await bind({ jar: 'app-*.jar' }, 'by pattern')
  const jar = await uploadJar(rest, 'app-1.jar', jarOf('a.Main'))
  const nameOf = async (body: object, query?: string) => (await run(rest, jar, body, query)).name

  t.equal(await nameOf({ flinkConfiguration: { 'pipeline.name': 'x' } }), 'by name')
  t.equal(await nameOf({ programArgsList: ['-v', '--mode', 'two words'] }), 'by arguments')
  t.equal(await nameOf({ programArgs: ' --mode "two words"' }), 'by arguments')
  t.equal(await nameOf({}, '?programArg=--mode,two%20words'), 'by arguments')
  t.equal(await nameOf({}, '?programArg=--mode&programArg=two+words&entry-class=b.B'), 'by name')
  t.match(await rest.call('POST', `/jars/${jar}/run?programArg=a`, { programArgs: 'b' }), {
    status: 400,
    text: /Confusing request/,
  })
  await rest.succeed('DELETE', `/sim/jar-bindings/${id}`)
  t.equal(await nameOf({}), 'by pattern')
  t.equal((await rest.get('/sim/jar-bindings')).bindings.length, 2)
  t.match(await run(rest, await uploadJar(rest, 'app-2.jar', 'no zip')), { graphOrigin: 'binding' })
})

t.test('a binding carries load, on its own graph or on the default job', async (t) => {
  const rest = await restCluster(t, standIn)
  const load = { events: { rate: 500 } }
  await rest.succeed('POST', '/sim/jar-bindings', { jar: '*', load })
  const job = await run(rest, await uploadJar(rest, 'a.jar', jarOf('A')))
  t.equal(job.graphOrigin, 'default')
  t.ok((await rest.get(`/jobs/${job.jobId}`)).vertices[0].metrics['write-records'] > 0)

  const plan = planNamed('p')
  for (const [binding, text] of [
    [{ jar: 'a.jar', plan, load }, /events/],
    [{ plan }, /needs jar or entryClass/],
    [{ jar: 'a.jar' }, /one of plan, graph, file and throws/],
    [{ jar: 'a.jar', throws: 'no' }, /throws takes a message/],
    [{ jar: 'a.jar', file: 'plan.json' }, /cannot name a file/],
    [{ jar: 'a.jar', graph: 'anVuaw==' }, /invalid stream header/],
    [{ jar: 'a.jar', plan, entry_class: 'A' }, /Unknown field entry_class/],
  ] as const)
    t.match(await rest.call('POST', '/sim/jar-bindings', binding), { status: 400, text })
})

t.test('bindings come from a file at start-up', async (t) => {
  const dir = temporaryFolder(t)
  const graph = recordingPath('graphs/1.20.1/uploads/word-count.bin.gz')
  const jarBindings = join(dir, 'jars.yaml')
  writeFileSync(join(dir, 'plan.json'), JSON.stringify(planNamed('from a plan')))
  const lines = ['\ufeff- jar: a.jar', '  file: plan.json', '- entryClass: B', `  file: ${graph}`]
  writeFileSync(jarBindings, lines.join('\r\n'))
  const rest = await restCluster(t, () => ({ jarBindings }))
  const jar = await uploadJar(rest, 'a.jar', jarOf('A'))
  t.equal((await run(rest, jar)).name, 'from a plan')
  t.equal((await run(rest, await uploadJar(rest, 'b.jar', jarOf('B')))).name, 'word-count')

  writeFileSync(jarBindings, '- jar: a.jar\n  file: gone.json')
  await t.rejects(startCluster({ jarBindings }), /jars\.yaml, binding 1: Cannot read .*gone\.json/)
})

t.test('the list shows the entry class of each jar that Flink could load', async (t) => {
  const rest = await restCluster(t, standIn)
  const folded =
    'Main-Class: Other\nprogram-class: com.exa\n mple.Long\n\nName: x\nMain-Class: No\n'
  const jars = {
    'folded.jar': zipOf({
      'com/example/Long.class': '',
      'META-INF/MANIFEST.MF': folded + 'Name: signed\n\n'.repeat(50_000),
    }),
    'gone.jar': zipOf({ 'META-INF/MANIFEST.MF': 'Main-Class: Gone\n', 'A.class': '' }),
    'bare.jar': zipOf({ 'A.class': '' }),
    'cut.jar': jarOf('A').subarray(0, 100),
  }
  const ids = []
  for (const [name, content] of Object.entries(jars)) ids.push(await uploadJar(rest, name, content))
  const { address, files } = await rest.get('/jars')
  t.equal(address, rest.cluster.url)
  t.strictSame(
    files.map(({ name, entry }: any) => [name, entry.map((each: any) => each.name)]),
    [
      ['cut.jar', []],
      ['bare.jar', []],
      ['gone.jar', []],
      ['folded.jar', ['com.example.Long']],
    ],
  )
  t.match(await rest.call('POST', `/jars/${ids[2]}/run`), {
    status: 500,
    text: /No manifest found/,
  })
  t.equal((await rest.call('POST', `/jars/${ids[2]}/run?entry-class=A`)).status, 200)
})

t.test('jars and their graphs outlive a restart, and no name chooses a path', async (t) => {
  const dir = temporaryFolder(t)
  const dataDir = join(dir, 'data')
  const first = await restCluster(t, () => ({ dataDir }))
  await postGraph(first, recordedUpload('2.2', 'word-count'), jarOf('Jobs'))
  const jar = await uploadJar(first, '../../out é.jar', jarOf('Jobs'))
  t.match(decodeURIComponent(jar), /^[0-9a-f-]{36}_out é\.jar$/)
  t.equal((await first.call('DELETE', '/jars/..%2Fflinklet.json')).status, 400)
  t.ok(existsSync(join(dataDir, 'flinklet.json')))
  await first.cluster.close()
  t.strictSame(readdirSync(dir), ['data'])
  for (const name of readdirSync(join(dataDir, 'jars'))) t.match(name, /^[0-9a-f]{64}\.[a-z.]+$/)

  const second = await restCluster(t, () => ({ dataDir }))
  t.match(await run(second, jar), { name: 'word-count', graphOrigin: 'submission' })
  t.not(await uploadJar(second, 'out é.jar', ''), jar)
})
