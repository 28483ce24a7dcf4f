import { readFile } from 'node:fs/promises'
import type { Answer } from '../../api/dashboard.js'
import { SAVEPOINT_DIRECTORY } from '../../checkpoint/checkpoint-settings.js'
import { packageFile } from '../../core/package-file.js'
import { MAX_PARALLELISM } from '../../graph/limits.js'
import { flinkHomeFolder } from '../../jvm/flink-home.js'
import { type RouteModule, route, routes } from '../api.js'
import type { RouteContext } from '../context.js'
import { RestError } from '../errors.js'
import { asFile } from '../files.js'
import { Type, whole } from '../schema.js'
import { clusterView } from './cluster-view.js'
import { flinkUiRoutes } from './flink-ui.js'
import { graphView } from './graph-view.js'
import { jobView } from './job-view.js'
import { currentRates, parallelismOption, planToRestore } from './load-view.js'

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
      return asFile(reply, name, CONTENT_SECURITY_POLICY)
        .header('cache-control', 'no-cache')
        .send(bytes)
    })
  }
  serve('/', 'index.html')
  for (const name of FILES) serve(`${BASE}/${name}`, name)
}

function withServer<T>(context: RouteContext, view: T): Answer<T> {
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
const search = Type.Optional(Type.String())
const HIDDEN = { hide: true, response: { 200: Type.Unknown() } }

/** They are under `/sim`, so a page that polls them is neither journaled nor faulted. */
const viewRoutes = routes(
  route(`GET ${BASE}/server`, {
    ...HIDDEN,
    answer: (_request, context) => withServer(context, null),
  }),
  route(`GET ${BASE}/cluster`, {
    ...HIDDEN,
    querystring: Type.Object({ search, jobs: Offset, taskManagers: Offset, events: Offset }),
    answer: ({ query }, context) => withServer(context, clusterView(context, query)),
  }),
  route(`GET ${BASE}/jobs/:jobid`, {
    ...HIDDEN,
    querystring: Type.Object({ vertex: Offset, subtasks: Offset, lanes: Offset }),
    answer({ params, query }, context) {
      const found = context.record.findJob(params.jobid)
      return withServer(context, found ? jobView(found, context, query) : null)
    },
  }),
  route(`GET ${BASE}/jobs/:jobid/graph`, {
    ...HIDDEN,
    answer({ params }, context) {
      const jobGraph = context.record.findJob(params.jobid)?.job.jobGraph
      return jobGraph ? graphView(jobGraph) : []
    },
  }),
)

/** What dialogs show before they act. None of these changes anything. */
const dialogRoutes = routes(
  route(`GET ${BASE}/jobs/:jobid/load`, {
    ...HIDDEN,
    answer({ params }, context) {
      const load = context.taskExecutors.findLoad(params.jobid)
      if (!load) throw new RestError(409, 'The job has ended, so it has no load.')
      return currentRates(load, context.clock.now())
    },
  }),
  route(`GET ${BASE}/jobs/:jobid/restore`, {
    ...HIDDEN,
    querystring: Type.Object({ snapshot: Type.Integer({ minimum: 0 }) }),
    answer: ({ params, query }, context) =>
      planToRestore(context.record.requireJob(params.jobid), query.snapshot),
  }),
  route(`POST ${BASE}/parallelism`, {
    ...HIDDEN,
    body: Type.Object({ plan: Type.Unknown(), parallelism: whole(1, MAX_PARALLELISM) }),
    answer: ({ body }, context) => parallelismOption(body.plan, body.parallelism, context),
  }),
)

export const dashboardRoutes = routes(fileRoutes, viewRoutes, dialogRoutes, flinkUiRoutes)
