import { readFile } from 'node:fs/promises'
import type { Answer } from '../../api/dashboard.js'
import { SAVEPOINT_DIRECTORY } from '../../checkpoint/checkpoint-settings.js'
import { packageFile } from '../../core/package-file.js'
import { MAX_PARALLELISM } from '../../graph/limits.js'
import { flinkHomeFolder } from '../../jvm/flink-home.js'
import { type RouteModule, routes } from '../api.js'
import type { RouteContext } from '../context.js'
import { RestError } from '../errors.js'
import { JobParams, Type } from '../schema.js'
import { clusterView } from './cluster-view.js'
import { flinkUiRoutes } from './flink-ui.js'
import { graphView } from './graph-view.js'
import { jobView } from './job-view.js'
import { currentRates, parallelismOption, planToRestore } from './load-view.js'
import { mediaType } from './media-type.js'

const BASE = '/sim/dashboard'
const FILES = ['app.js', 'app.css', 'icon.svg']

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join('; ')

async function builtFile(name: string): Promise<Buffer> {
  try {
    return await readFile(packageFile(`build/src/dashboard/${name}`))
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error
    throw new RestError(404, 'The dashboard has not been built. Run "npm run build".')
  }
}

const fileRoutes: RouteModule = (api) => {
  const serve = (url: string, name: string): void => {
    api.get(url, { schema: { hide: true } }, async (_request, reply) => {
      const bytes = await builtFile(name)
      return reply
        .header('content-security-policy', CONTENT_SECURITY_POLICY)
        .header('x-content-type-options', 'nosniff')
        .header('cache-control', 'no-cache')
        .type(mediaType(name))
        .send(bytes)
    })
  }
  serve('/', 'index.html')
  for (const name of FILES) serve(`${BASE}/${name}`, name)
}

function answer<T>(context: RouteContext, view: T): Answer<T> {
  const { clock, flinkVersion, configuration } = context
  const server = {
    now: clock.now(),
    clock: clock.kind,
    flinkVersion,
    hasFlinkUi: flinkHomeFolder() !== undefined,
    savepointDirectory: SAVEPOINT_DIRECTORY.get(configuration),
    outage: context.record.outage,
  }
  return { server, view }
}

const Offset = Type.Optional(Type.Integer({ minimum: 0 }))

/** They are under `/sim`, so a page that polls them is neither journaled nor faulted. */
const viewRoutes: RouteModule = (api, context) => {
  const hide = true
  api.get(`${BASE}/server`, { schema: { hide } }, () => answer(context, null))

  const search = Type.Optional(Type.String())
  const cluster = {
    hide,
    querystring: Type.Object({ search, jobs: Offset, taskManagers: Offset, events: Offset }),
  }
  api.get(`${BASE}/cluster`, { schema: cluster }, ({ query }) =>
    answer(context, clusterView(context, query)),
  )

  const querystring = Type.Object({ vertex: Offset, subtasks: Offset, lanes: Offset })
  const job = { hide, params: JobParams, querystring }
  api.get(`${BASE}/jobs/:jobid`, { schema: job }, ({ params, query }) => {
    const found = context.record.findJob(params.jobid)
    return answer(context, found ? jobView(found, context, query) : null)
  })

  api.get(`${BASE}/jobs/:jobid/graph`, { schema: { hide, params: JobParams } }, ({ params }) => {
    const jobGraph = context.record.findJob(params.jobid)?.job.jobGraph
    return jobGraph ? graphView(jobGraph) : []
  })
}

/** What dialogs show before they act. None of these changes anything. */
const dialogRoutes: RouteModule = (api, context) => {
  const hide = true
  api.get(`${BASE}/jobs/:jobid/load`, { schema: { hide, params: JobParams } }, ({ params }) => {
    const load = context.taskExecutors.findLoad(params.jobid)
    if (!load) throw new RestError(409, 'The job has ended, so it has no load.')
    return currentRates(load, context.clock.now())
  })

  const querystring = Type.Object({ snapshot: Type.Integer({ minimum: 0 }) })
  const restore = { hide, params: JobParams, querystring }
  api.get(`${BASE}/jobs/:jobid/restore`, { schema: restore }, ({ params, query }) =>
    planToRestore(context.record.requireJob(params.jobid), query.snapshot),
  )

  const parallelism = Type.Integer({ minimum: 1, maximum: MAX_PARALLELISM })
  const resize = { hide, body: Type.Object({ plan: Type.Unknown(), parallelism }) }
  api.post(`${BASE}/parallelism`, { schema: resize }, ({ body }) =>
    parallelismOption(body.plan, body.parallelism, context),
  )
}

export const dashboardRoutes = routes(fileRoutes, viewRoutes, dialogRoutes, flinkUiRoutes)
