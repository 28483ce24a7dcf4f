import type { Api, RouteModule } from './api.js'
import { checkpointRoutes } from './flink/checkpoints.js'
import { exceptionsRoute } from './flink/exceptions.js'
import { jobResultRoutes } from './flink/job-results.js'
import { jobRoutes } from './flink/jobs.js'
import { submitRoute } from './flink/submit.js'
import { watchTraffic } from './sim/traffic.js'

/** What a client asks that submits a job and follows it to its end. */
const FOLLOWING =
  /^(POST \/jobs|GET \/jobs\/[0-9a-f]{32}(\/(status|execution-result|checkpoints|exceptions|accumulators))?)$/

/**
 * The routes of a server that may never be asked anything else, since declaring them all takes
 * longer than a small job. Other requests go to the whole server, which the first of them builds.
 */
export function followJobRoutes(build: (modules: readonly RouteModule[]) => Api): RouteModule[] {
  let whole: Promise<Api['routing']> | undefined
  const buildWhole = async (): Promise<Api['routing']> => {
    const api = build((await import('./modules.js')).ROUTE_MODULES)
    await api.ready()
    return api.routing
  }
  const passOn: RouteModule = (api) => {
    api.addHook('onRequest', async ({ method, originalUrl, raw }, reply) => {
      if (FOLLOWING.test(`${method} ${originalUrl}`)) return
      whole ??= buildWhole()
      const route = await whole
      reply.hijack()
      raw.url = originalUrl
      route(raw, reply.raw)
    })
  }
  return [
    passOn,
    watchTraffic,
    submitRoute,
    jobRoutes,
    jobResultRoutes,
    exceptionsRoute,
    checkpointRoutes,
  ]
}
