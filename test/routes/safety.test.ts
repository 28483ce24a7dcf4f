import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import t, { type Test } from 'tap'
import { clusterSettings } from '../../src/cluster/cluster-options.js'
import { ControlPlane } from '../../src/cluster/control-plane.js'
import { clusterRoutes } from '../../src/routes/flink/cluster.js'
import { jarRoutes } from '../../src/routes/flink/jars.js'
import { savepointRoutes } from '../../src/routes/flink/savepoints.js'
import { submitRoute } from '../../src/routes/flink/submit.js'
import { MAX_JSON_CONTAINERS, MAX_JSON_DEPTH } from '../../src/routes/json.js'
import { buildServer, MAX_BODY_BYTES } from '../../src/routes/server.js'
import { jarBindingRoutes } from '../../src/routes/sim/jar-bindings.js'
import { restCluster, TOKEN, twoVertexPlan } from '../support/rest.js'
import { FORM_HEADERS, formOf, jarOf, type Part, recordedUpload } from '../support/uploads.js'

t.test('on loopback, a Host that is not this machine is refused', async (t) => {
  const { call, cluster } = await restCluster(t, () => ({
    configuration: { 'sim.rest.allowed-hosts': 'Flink.test; other.test' },
  }))
  const statusFor = async (host: string) =>
    (await call('GET', '/overview', undefined, { host })).status
  for (const host of [`localhost:${cluster.port}`, 'LOCALHOST', '127.0.0.1:1', '[::1]:8081']) {
    t.equal(await statusFor(host), 200, host)
  }
  t.equal(await statusFor('flink.test:8081'), 200, 'an allowed name')
  for (const host of [
    'evil.test',
    '127.0.0.1.evil.test',
    'localhost.evil.test:80',
    'evil.test:1:',
  ]) {
    t.equal(await statusFor(host), 403, host)
  }
  const { body } = await call('GET', '/nope', undefined, { host: 'evil.test' })
  t.match(body.errors[0], /"evil.test".*sim.rest.allowed-hosts/, 'unknown routes too')
})

t.test("another site's page can change nothing, on any method", async (t) => {
  const { call, submit, get, cluster } = await restCluster(t)
  const job = `/jobs/${await submit(twoVertexPlan())}`
  const foreign: Record<string, string>[] = [
    { origin: 'https://evil.test' },
    { origin: 'null' },
    { origin: 'http://127.0.0.1:1' },
    { 'sec-fetch-site': 'cross-site' },
    { 'sec-fetch-site': 'same-site' },
    { origin: 'https://evil.test', 'sec-fetch-site': 'same-origin' },
  ]
  for (const headers of foreign) {
    const answers = [
      await call('GET', `${job}/yarn-cancel`, undefined, headers),
      await call('PATCH', `/v1${job}`, undefined, headers),
      await call('POST', '/jobs', twoVertexPlan(), { ...headers, 'content-type': 'text/plain' }),
      await call('DELETE', '/cluster', undefined, headers),
      await call('GET', '/docs', undefined, headers),
    ]
    t.strictSame(
      answers.map(({ status }) => status),
      [403, 403, 403, 403, 403],
      JSON.stringify(headers),
    )
    t.notOk(answers.some(({ headers }) => headers['access-control-allow-origin']))
  }
  t.match(await get('/overview'), { 'jobs-running': 1, 'jobs-cancelled': 0 })

  const own = { origin: cluster.url, 'sec-fetch-site': 'same-origin' }
  t.equal((await call('GET', '/overview', undefined, { 'sec-fetch-site': 'none' })).status, 200)
  t.equal((await call('PATCH', job, undefined, own)).status, 202, 'its own page may')
})

t.test('a named origin may call, and is told so', async (t) => {
  const { call } = await restCluster(t, () => ({
    configuration: { 'web.access-control-allow-origin': 'http://localhost:4200' },
  }))
  const from = (origin: string) =>
    call('GET', '/overview', undefined, { origin, 'sec-fetch-site': 'cross-site' })
  t.match(await from('http://localhost:4200'), {
    status: 200,
    headers: { 'access-control-allow-origin': 'http://localhost:4200' },
  })
  t.equal((await from('http://localhost:4201')).status, 403)
  const preflight = (origin: string) =>
    call('OPTIONS', '/jobs', undefined, { origin, 'access-control-request-method': 'POST' })
  t.match(await preflight('http://localhost:4200'), {
    status: 204,
    headers: { 'access-control-allow-methods': 'POST' },
  })
  t.equal((await preflight('http://localhost:4201')).status, 403)
})

t.test('code needs the token, even on loopback', async (t) => {
  const { call, get } = await restCluster(t)
  const plan = { ...twoVertexPlan(), code: { kind: 'functions', content: {} } }
  const post = (authorization?: string) =>
    call('POST', '/jobs', plan, authorization ? { authorization } : {})

  const refused = await post()
  t.match(refused, { status: 401, headers: { 'www-authenticate': 'Bearer' } })
  t.match(refused.body.errors[0], /none was given/)
  for (const wrong of ['Bearer x', `Bearer ${TOKEN}x`, `Basic ${TOKEN}`, TOKEN, 'Bearer']) {
    const { status, text } = await post(wrong)
    t.equal(status, 401, wrong)
    t.notMatch(text, TOKEN)
  }
  const admitted = await post(`bearer ${TOKEN}`)
  t.match(admitted.body.errors[0], /manual clock/, 'with it, the next check is reached')
  t.strictSame(await get('/jobs'), { jobs: [] })
})

t.test('secrets are masked wherever options are shown', async (t) => {
  const { call, submit, get } = await restCluster(t, () => ({
    configuration: { 's3.secret-key': 'hunter2', 's3.endpoint': 'minio' },
  }))
  const id = await submit(
    twoVertexPlan({
      'db.Password': 'hunter2',
      'pipeline.global-job-parameters': "url:'a:b,c',api.token:hunter2",
    }),
  )
  const paths = ['/jobmanager/config', `/jobs/${id}/jobmanager/config`, `/jobs/${id}/config`]
  for (const path of [...paths, `/sim/jobs/${id}/plan`]) {
    const { text } = await call('GET', path)
    t.match(text, '******', path)
    t.notMatch(text, /hunter2|a-token-for-tests/, path)
  }
  t.match(await get('/jobmanager/config'), [{ value: '******' }, { value: 'minio' }])
  const parameters = { url: 'a:b,c', 'api.token': '******' }
  const parametersOf = async (jobId: string) =>
    (await get(`/jobs/${jobId}/config`))['execution-config']['user-config']
  t.strictSame(await parametersOf(id), parameters)
  t.strictSame(await parametersOf(await submit(await get(`/sim/jobs/${id}/plan`))), parameters)
})

t.test('a body beyond a limit is refused, and the limit is named', async (t) => {
  const { call, get } = await restCluster(t)
  const declared = (bytes: number) => ({ 'content-length': String(bytes), connection: 'close' })
  const tooLong = await call('POST', '/savepoint-disposal', '', declared(MAX_BODY_BYTES + 1))
  t.match(tooLong, { status: 413, text: `limit of ${MAX_BODY_BYTES} bytes` })
  t.match(await call('POST', '/jobs', '', declared(2 ** 31)), { status: 413, text: '104857600' })

  const nested = (depth: number) => `{"a":${'['.repeat(depth - 1)}${']'.repeat(depth - 1)}}`
  t.equal((await call('GET', '/overview', nested(MAX_JSON_DEPTH))).status, 200)
  t.match(await call('GET', '/overview', nested(MAX_JSON_DEPTH + 1)), {
    status: 400,
    text: 'nested more than 200',
  })
  t.equal(
    (await call('GET', '/overview', `{"a":"\\"${'['.repeat(999)}"}`)).status,
    200,
    'text is not nesting',
  )
  const crowded = `[${'[],'.repeat(MAX_JSON_CONTAINERS)}[]]`
  t.match(await call('POST', '/jobs', crowded), { status: 400, text: 'objects and lists' })

  const large = { ...twoVertexPlan(), jobName: 'large' }
  const padded = JSON.stringify(large) + ' '.repeat(MAX_BODY_BYTES)
  t.equal((await call('POST', '/jobs', padded)).status, 202, 'a plan has the larger limit')
  t.equal((await get('/jobs')).jobs.length, 1)
})

t.test('the limit holds for a body of unknown length', async (t) => {
  const { cluster } = await restCluster(t, () => ({
    configuration: { 'rest.server.max-content-length': 1000 },
  }))
  const body = new Blob([JSON.stringify(twoVertexPlan()), ' '.repeat(1000)]).stream()
  const streamed = { method: 'POST', body, duplex: 'half' }
  const answer = await fetch(`${cluster.url}/jobs`, streamed)
  t.equal(answer.status, 413)
})

/** The routes of a server that is bound to every address. It is only injected into. */
function sharedServer(t: Test, dataDir: string) {
  const settings = clusterSettings({ host: '0.0.0.0', clock: 'manual', dataDir, token: TOKEN })
  const plane = new ControlPlane(settings)
  const { clock } = plane
  const api = buildServer(plane, [
    clusterRoutes,
    submitRoute,
    savepointRoutes,
    jarRoutes,
    jarBindingRoutes,
  ])
  // A jar's run answers only once its job has been initialized.
  const settling = setInterval(() => clock.settle(), 5)
  t.teardown(async () => {
    clearInterval(settling)
    await api.close()
    plane.close()
  })
  return async (method: 'GET' | 'POST', url: string, headers = {}, payload?: object) => {
    const answer = await api.inject({ method, url, headers, payload })
    clock.settle()
    return answer
  }
}

t.test('off loopback, any Host is answered and other sites are still refused', async (t) => {
  const send = sharedServer(t, t.testdir())
  const statusFor = async (headers: object) => (await send('GET', '/overview', headers)).statusCode
  t.equal(await statusFor({ host: 'flink.example' }), 200)
  t.equal(await statusFor({ host: 'flink.example', origin: 'https://flink.example' }), 200)
  t.equal(await statusFor({ host: 'flink.example', origin: 'https://evil.test' }), 403)
  t.equal(await statusFor({ 'sec-fetch-site': 'cross-site' }), 403)
})

t.test("off loopback, a path is this machine's only for a caller with the token", async (t) => {
  const root = t.testdir({ data: {} })
  const send = sharedServer(t, join(root, 'data'))
  const { jobUrl } = (await send('POST', '/jobs', {}, twoVertexPlan())).json()
  const target = { 'target-directory': join(root, 'savepoints') }

  await send('POST', `${jobUrl}/savepoints`, {}, target)
  t.notOk(existsSync(join(root, 'savepoints')))
  const mapped = readdirSync(join(root, 'data', 'files'), { recursive: true, encoding: 'utf8' })
  t.equal(mapped.filter((path) => path.endsWith('_metadata')).length, 1)

  await send('POST', `${jobUrl}/savepoints`, { authorization: `Bearer ${TOKEN}` }, target)
  t.equal(readdirSync(join(root, 'savepoints')).length, 1)
})

t.test(
  "off loopback, a jar's job names this machine's files only if all had the token",
  async (t) => {
    const root = t.testdir({ data: {} })
    const send = sharedServer(t, join(root, 'data'))
    const as = (trusted: boolean) => (trusted ? { authorization: `Bearer ${TOKEN}` } : {})
    const postForm = (url: string, trusted: boolean, parts: Part[]) =>
      send('POST', url, { ...FORM_HEADERS, ...as(trusted) }, formOf(parts))
    const uploads = ['word-count', 'cep', 'async-io', 'interval-join']

    for (const origin of ['binding', 'submission']) {
      for (const [index, upload] of uploads.entries()) {
        const [supplier, runner] = [index % 2 === 1, index >= 2]
        const name = `${origin}${index}`
        const [jar, directory] = [jarOf(name), join(root, name)]
        const options = { 'execution.checkpointing.dir': `file:${directory}` }
        if (origin === 'binding') {
          const binding = { entryClass: name, plan: twoVertexPlan(options) }
          await send('POST', '/sim/jar-bindings', as(supplier), binding)
        } else {
          await postForm('/jobs', supplier, [
            ['request', JSON.stringify({ jobGraphFileName: 'a.bin', jobJarFileNames: ['a.jar'] })],
            ['file_0', recordedUpload('2.2', upload), 'a.bin'],
            ['file_1', jar, 'a.jar'],
          ])
        }
        const { filename } = (await postForm('/jars/upload', false, [['f', jar, 'a.jar']])).json()
        const flinkConfiguration = {
          ...(origin === 'submission' && options),
          'execution.checkpointing.interval': '1 s',
        }
        const url = `/jars/${filename.split('/').at(-1)}/run`
        const run = await send('POST', url, as(runner), { flinkConfiguration })
        const trusted = supplier && runner
        t.strictSame(
          [
            run.statusCode,
            existsSync(directory),
            existsSync(join(root, 'data/files/file', directory)),
          ],
          [200, trusted, !trusted],
          name,
        )
      }
    }
  },
)
