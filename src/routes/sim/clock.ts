import { ClockReading } from '../../api/readings.js'
import { MANUAL_CLOCK_HEADER } from '../../core/clock.js'
import { CLOCK_SPEED } from '../../taskmanager/options.js'
import { type RouteModule, route, routes } from '../api.js'

const markManualClock: RouteModule = (api, context) => {
  api.addHook('onRequest', (_request, reply, done) => {
    if (context.clock.kind === 'manual') reply.header(MANUAL_CLOCK_HEADER, 'true')
    done()
  })
}

export const clockRoutes = routes(
  markManualClock,
  route('GET /sim/clock', {
    operationId: 'readClock',
    summary: "Gives the cluster's time, and how it passes.",
    response: { 200: ClockReading },
    answer: (_request, context) => ({
      now: context.clock.now(),
      kind: context.clock.kind,
      speed: context.clock.kind === 'manual' ? 0 : CLOCK_SPEED.get(context.configuration),
    }),
  }),
)
