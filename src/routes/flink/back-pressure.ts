import { modelled, route, routes } from '../api.js'
import { metricStore } from '../metrics/metric-store.js'
import { ErrorBody, oneOf, type Static, Type } from '../schema.js'
import { MetricList } from '../views/metrics.js'
import { requireVertex, vertexNotFound } from './job-lookup.js'

const VERTEX = '/jobs/:jobid/vertices/:vertexid'

const Level = oneOf(['ok', 'low', 'high'])
/** Flink writes the level under both names. */
const Levels = Type.Object({ backpressureLevel: Level, 'backpressure-level': Level })

function levelsOf(ratio: number): Static<typeof Levels> {
  const level = ratio <= 0.1 ? 'ok' : ratio <= 0.5 ? 'low' : 'high'
  return { backpressureLevel: level, 'backpressure-level': level }
}

const SubtaskBackPressure = Type.Object({
  subtask: Type.Integer(),
  ...Levels.properties,
  ratio: Type.Number(),
  idleRatio: Type.Number(),
  busyRatio: Type.Number(),
})

const BackPressureInfo = Type.Object({
  status: oneOf(['ok', 'deprecated']),
  backpressureLevel: Type.Optional(Level),
  'backpressure-level': Type.Optional(Level),
  'end-timestamp': Type.Optional(Type.Integer()),
  subtasks: Type.Optional(Type.Array(SubtaskBackPressure)),
})

export const backPressureRoutes = routes(
  route(`GET ${VERTEX}/backpressure`, {
    operationId: 'getJobVertexBackPressure',
    summary: 'Gives how each subtask spends its time. `deprecated` means that nothing is measured.',
    'x-flink': modelled('The times of simulated tasks come from the load model.'),
    response: { 200: BackPressureInfo },
    answer({ params }, context) {
      const store = metricStore(context)
      const measured = store.vertex(params.jobid, params.vertexid)
      if (!measured?.size) return { status: 'deprecated' as const }
      const subtasks = Array.from(measured, ([subtask, { reading }]) => {
        const { backPressuredMs, idleMs, busyMs } = reading.perSecond
        const ratio = backPressuredMs / 1000
        return {
          subtask,
          ...levelsOf(ratio),
          ratio,
          idleRatio: idleMs / 1000,
          busyRatio: busyMs / 1000,
        }
      })
      const highest = subtasks.reduce((most, { ratio }) => Math.max(most, ratio), 0)
      return { status: 'ok' as const, ...levelsOf(highest), 'end-timestamp': store.time, subtasks }
    },
  }),
  route(`GET ${VERTEX}/watermarks`, {
    operationId: 'getJobVertexWatermarks',
    summary: "Gives the watermark of each subtask's input. A source has none.",
    'x-flink': modelled('A simulated job has watermarks only if its load gives `watermarkDelay`.'),
    response: { 200: MetricList, 404: ErrorBody },
    answer({ params }, context) {
      requireVertex(context, params, vertexNotFound)
      const measured = metricStore(context).vertex(params.jobid, params.vertexid) ?? []
      return [...measured].flatMap(([subtask, group]) => {
        const value = group.get('currentInputWatermark')
        return value === undefined ? [] : { id: `${subtask}.currentInputWatermark`, value }
      })
    },
  }),
)
