import type { RouteModule } from './api.js'

/** Where callers wait for a savepoint, or for a job that is restored from one. */
const POLLED_ROUTES = new Set<string | undefined>([
  '/jobs',
  '/jobs/overview',
  '/jobs/:jobid',
  '/jobs/:jobid/status',
  '/jobs/:jobid/savepoints/:triggerid',
  '/savepoint-disposal/:triggerid',
])

/** Any other request lets the waiting polls go first, so that none is overtaken. */
export const gatePolls: RouteModule = (api, { polls }) => {
  api.addHook('onRequest', ({ method, routeOptions }, _reply, done) => {
    if (method === 'GET' && POLLED_ROUTES.has(routeOptions.url)) return polls.pass(done)
    polls.open()
    done()
  })
}
