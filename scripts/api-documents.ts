import { readFileSync } from 'node:fs'
import { STATUS_CODES } from 'node:http'
import { isDeepStrictEqual } from 'node:util'
import swagger from '@fastify/swagger'
import type { FastifySchema } from 'fastify'
import { stringify } from 'yaml'
import { DEFAULT_FLINK_VERSION } from '../src/core/flink-version.js'
import { SILENT_LOGGER } from '../src/core/logger.js'
import { packageFile } from '../src/core/package-file.js'
import type { Api, FlinkSupport } from '../src/routes/api.js'
import type { RouteContext } from '../src/routes/context.js'
import { FLINK_ROUTES } from '../src/routes/flink/flink-routes.js'
import { ROUTE_MODULES } from '../src/routes/modules.js'
import { createApi } from '../src/routes/server.js'
import { SCENARIO } from '../src/simulation/scenario-format.js'

export interface DeclaredRoute {
  readonly method: string
  readonly url: string
  readonly schema: FastifySchema | undefined
}

/** Declaring routes reads only these. No handler runs here. */
const DECLARATION_CONTEXT = {
  configuration: {},
  host: '127.0.0.1',
  flinkVersion: DEFAULT_FLINK_VERSION,
  logger: SILENT_LOGGER,
} as RouteContext

/** The first whose pattern matches a route's path names its group. */
const GROUPS: readonly (readonly [name: string, pattern: RegExp])[] = [
  ['Simulation', /^\/(sim\/|metrics$)/],
  ['Metrics', /(metrics|backpressure|watermarks)$/],
  ['Checkpoints and savepoints', /\/(checkpoints|savepoint|stop$)/],
  ['Vertices', /\/vertices\//],
  ['Jobs', /^\/jobs/],
  ['Jars', /^\/jars/],
  ['TaskManagers', /^\/taskmanagers/],
  ['Cluster', /./],
]

const DESCRIPTION = `Apache Flink's REST API as Flinklet answers it, and Flinklet's own routes under \`/sim\`.

Flink's routes answer with and without the prefix \`/v1\`. On each, \`x-flink\` says whether the answer is faithful, modelled or unsupported. Every refusal has the body \`{"errors": [...]}\`.`

function describe(schema: FastifySchema, url: string): FastifySchema {
  const flink = schema['x-flink']
  const support = flink && `Against Flink: ${flink.support}. ${flink.note ?? ''}`.trim()
  const description = [schema.description, support].filter(Boolean).join('\n\n')
  const [group = ''] = GROUPS.find(([, pattern]) => pattern.test(url)) ?? []
  return { ...schema, tags: [group], ...(description && { description }) }
}

/** A server with every route, that never listens. */
export async function declareApi(): Promise<{ api: Api; routes: DeclaredRoute[] }> {
  const { version } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'))
  const api = createApi(DECLARATION_CONTEXT)
  await api.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: {
        title: 'Flinklet',
        version,
        description: DESCRIPTION,
        license: { name: 'Apache-2.0', identifier: 'Apache-2.0' },
      },
      tags: GROUPS.map(([name]) => ({ name })).reverse(),
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      // Only running code needs the token.
      security: [{}, { token: [] }],
    },
    transform: ({ schema, url }) => ({
      url,
      schema: schema ? describe(schema, url) : { hide: true },
    }),
  })
  const routes: DeclaredRoute[] = []
  api.addHook('onRoute', ({ method, url, schema }) => {
    for (const one of [method].flat()) routes.push({ method: one, url, schema })
  })
  for (const declareRoutes of ROUTE_MODULES) declareRoutes(api, DECLARATION_CONTEXT)
  await api.ready()
  return { api, routes }
}

/** A copy of `node` in which each schema with a title has been moved to `named`. */
function withReferences(node: unknown, named: Map<string, unknown>, base: string): unknown {
  if (typeof node !== 'object' || node === null) return node
  if (Array.isArray(node)) return node.map((item) => withReferences(item, named, base))
  const { 'x-checked-by-handler': _, ...fields } = node as Record<string, unknown>
  const copy = Object.fromEntries(
    Object.entries(fields).map(([key, value]) => [key, withReferences(value, named, base)]),
  )
  if (typeof copy.title !== 'string') return copy
  const { description, ...schema } = copy
  if (named.has(copy.title) && !isDeepStrictEqual(named.get(copy.title), schema)) {
    throw new Error(`Two different schemas are named ${copy.title}.`)
  }
  named.set(copy.title, schema)
  return { $ref: `${base}/${copy.title}`, description }
}

function openApiText(api: Api): string {
  const document = JSON.parse(JSON.stringify(api.swagger()))
  for (const operations of Object.values<object>(document.paths)) {
    for (const { responses } of Object.values(operations)) {
      for (const [status, response] of Object.entries<{ description: string }>(responses)) {
        if (response.description === 'Default Response')
          response.description = `${STATUS_CODES[status]}`
      }
    }
  }
  const named = new Map<string, unknown>()
  document.paths = withReferences(document.paths, named, '#/components/schemas')
  document.components.schemas = Object.fromEntries(named)
  const text = stringify(document, { lineWidth: 0, aliasDuplicateObjects: false })
  return `# Generated from the route schemas by \`npm run generate\`.\n${text}`
}

function scenarioSchemaText(): string {
  const named = new Map<string, unknown>()
  const scenario = withReferences(JSON.parse(JSON.stringify(SCENARIO)), named, '#/definitions')
  // A plan's load is checked by the load model, which `graph` does not know.
  Object(named.get('Plan')).properties.load = { $ref: '#/definitions/Load' }
  const schema = {
    $schema: 'http://json-schema.org/draft-07/schema#',
    $comment: 'Generated by `npm run generate`.',
    title: 'Flinklet scenario',
    ...(scenario as object),
    definitions: Object.fromEntries(named),
  }
  return `${JSON.stringify(schema, undefined, 2)}\n`
}

function missing(route: string): FlinkSupport {
  const note = route.includes('/profiler')
    ? '404, as in Flink with profiling disabled, its default.'
    : '404.'
  return { support: 'unsupported', note }
}

function routeTable(routes: readonly DeclaredRoute[]): string {
  const declared = new Map(routes.map(({ method, url, schema }) => [`${method} ${url}`, schema]))
  const rows = [...FLINK_ROUTES.keys()].map((route) => {
    const { support, note = '' } = declared.get(route)?.['x-flink'] ?? missing(route)
    return `| \`${route}\` | ${support} | ${note} |`
  })
  return ['| Route | Support | Note |', '| --- | --- | --- |', ...rows].join('\n')
}

const TABLE_MARK = '<!-- `npm run generate` writes everything below this line. -->'

function compatibilityText(routes: readonly DeclaredRoute[]): string {
  const page = readFileSync(packageFile('docs/compatibility.md'), 'utf8')
  const end = page.indexOf(TABLE_MARK)
  if (end < 0) throw new Error(`docs/compatibility.md has lost the line ${TABLE_MARK}`)
  return `${page.slice(0, end)}${TABLE_MARK}\n\n${routeTable(routes)}\n`
}

/** What each generated file should hold, by its path in the checkout. */
export async function apiDocuments(): Promise<Record<string, string>> {
  const { api, routes } = await declareApi()
  const documents = {
    'openapi.yaml': openApiText(api),
    'scenario.schema.json': scenarioSchemaText(),
    'docs/compatibility.md': compatibilityText(routes),
  }
  await api.close()
  return documents
}
