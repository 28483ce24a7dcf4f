import { boolean, maskSecrets, option } from '../../core/configuration.js'
import { FLINK_RELEASES } from '../../core/flink-version.js'
import { isAdaptive } from '../../scheduler/options.js'
import { FAITHFUL, route, routes } from '../api.js'
import type { RouteContext } from '../context.js'
import { REFRESH_INTERVAL, SUBMIT_ENABLED } from '../options.js'
import { Empty, fields, Type } from '../schema.js'

const CANCEL_ENABLED = option('web.cancel.enable', boolean, true)
const RESCALE_ENABLED = option('web.rescale.enable', boolean, true)

const Overview = Type.Object({
  taskmanagers: Type.Integer(),
  'slots-total': Type.Integer(),
  'slots-available': Type.Integer(),
  'jobs-running': Type.Integer(),
  'jobs-finished': Type.Integer(),
  'jobs-cancelled': Type.Integer(),
  'jobs-failed': Type.Integer(),
  'flink-version': Type.String(),
  'flink-commit': Type.String(),
})

const DashboardConfiguration = Type.Object({
  'refresh-interval': Type.Integer(),
  'timezone-name': Type.String(),
  'timezone-offset': Type.Integer(),
  'flink-version': Type.String(),
  'flink-revision': Type.String(),
  features: Type.Object({
    'web-submit': Type.Boolean(),
    'web-cancel': Type.Boolean(),
    'web-rescale': Type.Boolean(),
    'web-history': Type.Boolean(),
  }),
})

const OPTIONS = {
  'x-flink': { ...FAITHFUL, note: "The cluster's options, with secrets masked." },
  response: { 200: Type.Array(fields(['key', 'value'], Type.String())) },
}
const listOptions = (_request: unknown, context: RouteContext): { key: string; value: string }[] =>
  Object.entries(maskSecrets(context.configuration)).map(([key, value]) => ({ key, value }))

export const clusterRoutes = routes(
  route('GET /overview', {
    operationId: 'getClusterOverview',
    summary: 'Counts the TaskManagers, slots and jobs.',
    'x-flink': FAITHFUL,
    response: { 200: Overview },
    answer(_request, context) {
      const { resourceManager, dispatcher, flinkVersion } = context
      const jobs = dispatcher.countJobs()
      return {
        taskmanagers: resourceManager.taskManagerCount,
        'slots-total': resourceManager.totalSlots,
        'slots-available': resourceManager.freeSlots,
        'jobs-running': jobs.running,
        'jobs-finished': jobs.finished,
        'jobs-cancelled': jobs.canceled,
        'jobs-failed': jobs.failed,
        'flink-version': FLINK_RELEASES[flinkVersion].version,
        'flink-commit': FLINK_RELEASES[flinkVersion].commit,
      }
    },
  }),
  route('GET /config', {
    operationId: 'getDashboardConfiguration',
    summary: 'Gives the version of Flink and the settings of its web UI.',
    'x-flink': { support: 'faithful', note: 'The time zone is always UTC.' },
    response: { 200: DashboardConfiguration },
    answer(_request, context) {
      const { configuration, flinkVersion } = context
      const { version, commit, commitTime } = FLINK_RELEASES[flinkVersion]
      const adaptive = isAdaptive(configuration, 'STREAMING') && !configuration['scheduler-mode']
      return {
        'refresh-interval': REFRESH_INTERVAL.get(configuration),
        'timezone-name': 'Coordinated Universal Time',
        'timezone-offset': 0,
        'flink-version': version,
        'flink-revision': `${commit} @ ${commitTime}`,
        features: {
          'web-submit': SUBMIT_ENABLED.get(configuration),
          'web-cancel': CANCEL_ENABLED.get(configuration),
          'web-rescale': adaptive && RESCALE_ENABLED.get(configuration),
          'web-history': false,
        },
      }
    },
  }),
  route('GET /jobmanager/config', {
    ...OPTIONS,
    operationId: 'getClusterConfiguration',
    summary: "Gives the cluster's options.",
    answer: listOptions,
  }),
  route('GET /jobs/:jobid/jobmanager/config', {
    ...OPTIONS,
    operationId: 'getJobManagerConfiguration',
    summary: "Gives the cluster's options too, without the job's own, as Flink does.",
    answer: listOptions,
  }),
  route('DELETE /cluster', {
    operationId: 'shutDownCluster',
    summary: 'Shuts the cluster down.',
    'x-flink': FAITHFUL,
    response: { 200: Empty },
    answer(_request, context, reply) {
      reply.raw.once('close', () => context.shutDown())
      return {}
    },
  }),
)
