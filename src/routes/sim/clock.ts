import { MANUAL_CLOCK_HEADER } from '../../core/clock.js'
import { CLOCK_SPEED } from '../../taskmanager/options.js'
import type { RouteModule } from '../api.js'
import { oneOf, type Static, Type } from '../schema.js'

const ClockReading = Type.Object({
  now: Type.Integer({ description: 'Milliseconds since the epoch.' }),
  kind: oneOf(['real', 'manual']),
  speed: Type.Number({ description: 'How many times faster than real time it runs; 0 if manual.' }),
})

export type ClockReading = Static<typeof ClockReading>

export const clockRoutes: RouteModule = (api, context) => {
  const isManual = (): boolean => context.clock.kind === 'manual'
  api.addHook('onRequest', (_request, reply, done) => {
    if (isManual()) reply.header(MANUAL_CLOCK_HEADER, 'true')
    done()
  })
  const schema = {
    operationId: 'readClock',
    summary: "Gives the cluster's time, and how it passes.",
    response: { 200: ClockReading },
  }
  api.get('/sim/clock', { schema }, () => ({
    now: context.clock.now(),
    kind: context.clock.kind,
    speed: isManual() ? 0 : CLOCK_SPEED.get(context.configuration),
  }))
}
