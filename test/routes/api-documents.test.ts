import { readFileSync } from 'node:fs'
import { Ajv } from 'ajv'
import t from 'tap'
import { Type as TypeBox } from 'typebox'
import { parse } from 'yaml'
import { apiDocuments, declareApi } from '../../scripts/api-documents.js'
import { FLINK_ROUTES } from '../../src/routes/flink/flink-routes.js'
import { Type } from '../../src/routes/schema.js'
import { normalizeUrl } from '../../src/routes/server.js'
import { recordedFiles, recordedSteps } from '../conformance/steps.js'
import { repoPath } from '../support/recordings.js'
import { restCluster, twoVertexPlan } from '../support/rest.js'

const { api, routes } = await declareApi()
await api.close()
const documented = routes.filter(({ schema }) => schema && !schema.hide)
const nameOf = ({ method, url }: (typeof routes)[number]) => `${method} ${url}`

const ajv = new Ajv({
  allErrors: true,
  allowUnionTypes: true,
  formats: { int64: true, binary: true },
})
ajv.addKeyword('x-checked-by-handler')

t.test('the generated files are fresh', async (t) => {
  for (const [path, text] of Object.entries(await apiDocuments())) {
    t.ok(readFileSync(repoPath(path), 'utf8') === text, `${path}: if not, run npm run generate`)
  }
})

t.test('every schema compiles, though the server does so only on first use', async (t) => {
  const faults = documented.flatMap((route) => {
    const { params, querystring, body, response = {} } = route.schema!
    const schemas = [params, querystring, body, ...Object.values(response as object)]
    return schemas.filter(Boolean).flatMap((schema) => {
      const byType = Object.values<any>(schema.content ?? { any: { schema } })
      try {
        for (const { schema } of byType) ajv.compile(schema)
        return []
      } catch (error) {
        return `${nameOf(route)}: ${error}`
      }
    })
  })
  t.strictSame(faults, [])
  t.ok(documented.length > 60)
})

t.test('every route is described, under a name of its own', async (t) => {
  const bare = documented.filter(
    ({ schema }) => !(schema!.operationId && schema!.summary && schema!.response),
  )
  t.strictSame(bare.map(nameOf), [])
  t.equal(new Set(documented.map(({ schema }) => schema!.operationId)).size, documented.length)
})

t.test("the routes are Flink's, or Flinklet's own in their set places", async (t) => {
  const ofFlink = routes.filter(({ schema }) => schema?.['x-flink']).map(nameOf)
  const expected = [...FLINK_ROUTES.keys()].filter((route) => !route.includes('/profiler'))
  t.strictSame(ofFlink.sort(), expected.sort())
  const own = routes.filter(({ schema }) => !schema?.['x-flink'])
  t.strictSame(own.filter(({ url }) => !/^\/(sim\/|docs|metrics$|$)/.test(url)).map(nameOf), [])
})

t.test('every answer that Flink gave fits the schema of its route', async (t) => {
  // A fixed segment wins over a parameter, as in the router.
  const patterns = documented
    .map((route) => ({ route, pattern: new RegExp(`^${route.url.replace(/:\w+/g, '[^/]+')}$`) }))
    .sort((a, b) => a.route.url.split(':').length - b.route.url.split(':').length)
  const misfits = new Set<string>()
  let checked = 0
  for (const release of ['2.2.0', '1.20.1'] as const) {
    const files = recordedFiles(release).filter((file) => !/mock-server|web-ui/.test(file))
    for (const step of files.flatMap((file) => recordedSteps(release, file))) {
      if (step.status >= 300) continue
      const [path = ''] = normalizeUrl(step.path).split('?')
      const { route } =
        patterns.find((it) => it.route.method === step.method && it.pattern.test(path)) ?? {}
      const schema = (route?.schema?.response as any)?.[step.status]
      if (!schema) misfits.add(`${step.method} ${path} has no schema for ${step.status}`)
      else if (!ajv.validate(schema, step.response))
        misfits.add(`${nameOf(route!)}: ${ajv.errorsText()}`)
      checked++
    }
  }
  t.strictSame([...misfits], [])
  t.ok(checked > 1000)
})

t.test("the answers of Flinklet's own routes fit their schemas too", async (t) => {
  const { get, submit, succeed } = await restCluster(t)
  const load = { orders: { rate: { daily: { min: 1, max: 2 } }, watermarkDelay: '1 s' } }
  const jobId = await submit({ ...twoVertexPlan(), load })
  await succeed('POST', '/sim/faults', { effect: 'fail-task', when: 'job-failed', after: '1 s' })
  await succeed('POST', '/sim/jar-bindings', { jar: '*', args: [1], throws: { message: 'no' } })
  const feeds = /\/(output|collected|events)$/
  const own = documented.filter(
    ({ method, url }) => method === 'GET' && url.startsWith('/sim/') && !feeds.test(url),
  )
  t.ok(own.length >= 9)
  for (const { url, schema } of own) {
    const answer = await get(url.replace(':jobid', jobId).replace(':id', '1'))
    t.ok(ajv.validate((schema!.response as any)[200], answer), `${url}: ${ajv.errorsText()}`)
  }
})

t.test("the schema constructors give TypeBox's JSON", async (t) => {
  const build = (type: typeof Type) =>
    type.Object(
      {
        id: type.String({ pattern: 'a' }),
        count: type.Optional(type.Integer({ minimum: 1 })),
        ratio: type.Union([type.Number(), type.Literal('NaN'), type.Null()], { title: 'Ratio' }),
        flags: type.Array(type.Boolean(), { maxItems: 2 }),
        raw: type.Unsafe({ type: 'integer' }),
        more: type.Optional(type.Object({ any: type.Optional(type.Unknown()) })),
      },
      { additionalProperties: false },
    )
  const json = (schema: object) => JSON.parse(JSON.stringify(schema))
  t.strictSame(json(build(Type)), json(build(TypeBox)))
})

t.test('/docs serves the reference and all that it loads', async (t) => {
  const { call, cluster } = await restCluster(t)
  const page = await call('GET', '/docs')
  t.match(page, { status: 200, headers: { 'content-type': /html/ } })
  const links = [...page.text.matchAll(/(?:src|href)="([^"]+)"/g)].map(
    ([, link]) => new URL(link!, `${cluster.url}/docs`),
  )
  t.ok(links.length >= 3)
  for (const { origin, pathname } of links) {
    t.equal(origin, cluster.url)
    t.equal((await call('GET', pathname)).status, 200, pathname)
  }
  const file = readFileSync(repoPath('openapi.yaml'), 'utf8')
  t.strictSame((await call('GET', '/docs/json')).body, parse(file))
  t.equal((await call('GET', '/docs/')).status, 200)
  for (const path of [
    '/docs/package.json',
    '/docs/static/../../package.json',
    '/docs/static/%2e%2e/package.json',
  ]) {
    t.ok((await call('GET', path)).status >= 400, path)
  }
})
