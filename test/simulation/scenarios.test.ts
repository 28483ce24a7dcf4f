import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Ajv } from 'ajv'
import t from 'tap'
import { parse } from 'yaml'
import { type ClusterOptions, startCluster } from '../../src/testing.js'
import { flinklet, startFlinklet } from '../support/cli.js'
import { temporaryFolder } from '../support/folders.js'
import { repoPath } from '../support/recordings.js'
import { twoVertexPlan } from '../support/rest.js'
import { jarOf, uploadJar } from '../support/uploads.js'
import { causeOf, simCluster } from './support.js'

const EXAMPLE = repoPath('examples/scenarios/bad-night.yaml')
const example = readFileSync(EXAMPLE, 'utf8')
const schema = JSON.parse(readFileSync(repoPath('scenario.schema.json'), 'utf8'))
const fitsSchema = new Ajv().compile(schema)

function saved(t: any, content: string | Buffer, name = 'scenario.yaml') {
  const file = join(temporaryFolder(t), name)
  writeFileSync(file, content)
  return file
}

const refusal = (options: ClusterOptions) =>
  startCluster(options).then(
    (cluster) => cluster.close().then(() => 'accepted'),
    (error) => `${error.name}: ${error.message}`,
  )

t.test('the example plays its faults on time, and again after a reset', async (t) => {
  t.ok(fitsSchema(parse(example)))
  const cluster = await simCluster(t, { scenario: EXAMPLE })
  const { advance, call, client, failures, savepoint, sim } = cluster
  for (const round of [1, 2]) {
    const [{ jobId, name, startTime }] = (await client.list()) as any
    t.equal(name, 'orders', `round ${round}`)
    await advance(299_999)
    t.match(await failures(jobId), [
      { timestamp: startTime + 120_000, stacktrace: /no longer reachable/ },
      { timestamp: startTime + 60_000, stacktrace: /Connection reset/ },
    ])
    await advance(1)
    t.equal((await call('GET', '/overview')).status, 503)
    await advance(20_000)
    t.match(causeOf(await (await savepoint(jobId))()), /Access Denied/)
    t.match(Object.values(await sim.load(jobId)), [{ rate: 1500 }, { capacity: 1000 }])
    await sim.reset()
  }
  await sim.reset({ scenario: false })
  t.strictSame([await client.list(), await sim.faults()], [[], []])
})

t.test('TaskManagers and jobs come on time, and options win over the scenario', async (t) => {
  const plan = twoVertexPlan()
  const scenario = {
    flinkVersion: '1.20',
    slots: 9,
    taskManagers: [{ count: 2 }, { slots: 1, after: '1 min' }],
    jarBindings: [{ jar: '*', plan: { ...plan, jobName: 'bound' } }],
    jobs: [{ plan, after: '1 min', jobId: 'AB'.repeat(16) }],
    expectedJobs: ['later'],
    faults: [
      { effect: 'fail-task', jobName: 'bound', vertex: 'totals' },
      { effect: 'fail-task', jobName: 'later', vertex: 'unknown' },
    ],
  } as const
  t.ok(fitsSchema(scenario))
  const cluster = await simCluster(t, { scenario, slots: 3 })
  t.match(await cluster.get('/overview'), { 'slots-total': 6, 'flink-version': /^1\.20/ })
  await cluster.advance(60_000)
  t.match(await cluster.get('/overview'), { 'slots-total': 7 })
  t.equal(await cluster.status('ab'.repeat(16)), 'RUNNING')
  const jar = await uploadJar(cluster, 'a.jar', jarOf('Main'))
  const { jobid } = await cluster.succeed('POST', `/jars/${jar}/run`)
  t.equal(await cluster.status(jobid), 'FAILED')
})

t.test('a recovered job is not submitted a second time', async (t) => {
  const dataDir = temporaryFolder(t)
  for (const start of [1, 2]) {
    const { client, close } = await startCluster({ scenario: EXAMPLE, dataDir })
    t.equal((await client.list()).length, 1, `start ${start}`)
    await close()
  }
})

t.test('a file reads the same however it was saved', async (t) => {
  const forms = [
    `\ufeff${example.replaceAll('\n', '\r\n')}`,
    JSON.stringify(parse(example), undefined, '\t'),
    example
      .replace('jobName: orders, v', '<<: &job { jobName: orders }, v')
      .replace('jobName: orders, r', '<<: *job, r'),
  ]
  for (const form of forms) {
    const { sim } = await simCluster(t, { scenario: saved(t, form) })
    t.equal((await sim.faults()).length, 4)
  }
  const jobId = `${'0'.repeat(31)}1`
  const plan = saved(t, JSON.stringify(twoVertexPlan()), 'plan.json')
  const scenario = join(plan, '../scenario.yaml')
  writeFileSync(
    scenario,
    `flinkVersion: 1.20\nconfiguration: {a: {b: 1.10}}\njobs: [{file: plan.json, jobId: ${jobId}}]`,
  )
  const { get, status } = await simCluster(t, { scenario })
  t.equal(await status(jobId), 'RUNNING')
  t.match((await get('/config'))['flink-version'], /^1\.20/)
  t.equal((await get('/jobmanager/config')).find(({ key }: any) => key === 'a.b').value, '1.10')
})

t.test('a mistake is refused with its line', async (t) => {
  const cases: [from: string, to: string, words: RegExp, breaksSchema?: true][] = [
    ['version: 1', 'version: 2', /version must be 1/, true],
    ['slots: 2', 'slot: 2', /slot is no field/, true],
    ['taskManagers: 2', 'taskManagers: -1', /taskManagers must be/, true],
    ['slots: 2', 'taskManagers: 3', /"taskManagers" is given twice/],
    ['{ rate: 1500 }', '&a { rate: [*a] }', /inside its anchor/],
    ['{ rate: 1500 }', '*b', /No anchor &b/],
    ['interval: 30 s', 'interval: soon', /Could not parse value 'soon'/],
    ['execution.checkpointing.savepoint-dir', 'sim.lag', /Unknown option 'sim.lag'/],
    ['keyed: true', 'keyed: 7', /keyed must be true or false/, true],
    ['totals: { capacity', 'total: { capacity', /no vertex 'total'/],
    ['rate: 1500', 'rate: -1', /rate must be/, true],
    ['effect: fail-task', 'effect: crash', /faults\[0\].effect must be one of/, true],
    ['vertex: totals', 'vertex: sums', /"sums" is not in the job/],
    ['orders, replaceAfter', 'order, replaceAfter', /"order" is no job of this scenario/],
    ['downtime: 20 s', 'downtime: 20 years', /downtime must be/],
    ['fail-savepoint, jobName: orders', 'status, status: 500, request: {path: /x}', /no route/],
  ]
  for (const [from, to, words, breaksSchema] of cases) {
    const text = example.replace(from, to)
    const line = example.slice(0, example.indexOf(from)).split('\n').length
    const message = await refusal({ scenario: saved(t, text) })
    t.match(
      message,
      new RegExp(`^InvalidInputError: .*scenario.yaml, line ${line}: .*${words.source}`),
    )
    if (breaksSchema) t.notOk(fitsSchema(parse(text)))
  }
  const utf16 = Buffer.from(`\ufeff${example}`, 'utf16le')
  t.match(await refusal({ scenario: saved(t, utf16) }), /scenario.yaml .* not UTF-8 text at line 1/)
  t.match(await refusal({ scenario: saved(t, '# nothing') }), /is empty/)
  t.match(await refusal({ scenario: saved(t, '- a') }), /must be an object, not a list/)
  t.match(await refusal({ scenario: saved(t, '{\n"jobs": [\n') }), /line \d: This is not valid/)
  t.match(await refusal({ scenario: { jobs: [{}] } }), /jobs\[0\]: A job needs exactly one/)
})

t.test('serve takes a scenario, and exits with 2 on a bad one', async (t) => {
  const server = startFlinklet(['serve', '--port', '0', '--scenario', EXAMPLE])
  t.teardown(() => server.child.kill())
  const { url } = JSON.parse((await server.printed(/.*\n/))[0])
  t.match(await (await fetch(`${url}/overview`)).json(), { 'slots-total': 4, 'jobs-running': 1 })
  const bad = await flinklet(['serve', '--port', '0', '--scenario', saved(t, 'seed: 1\nclock: x')])
  t.match(bad, { code: 2, stderr: /line 2: clock must be one of real, manual/ })
})
