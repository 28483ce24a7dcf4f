import { boolean, maskSecrets, option } from '../../core/configuration.js'
import { FLINK_RELEASES } from '../../core/flink-version.js'
import { isAdaptive } from '../../scheduler/options.js'
import { FAITHFUL, type RouteModule, routes } from '../api.js'
import { REFRESH_INTERVAL, SUBMIT_ENABLED } from '../options.js'
import { Empty, fields, JobParams, Type } from '../schema.js'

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

const overviewRoute: RouteModule = (api, context) => {
  const schema = {
    operationId: 'getClusterOverview',
    summary: 'Counts the TaskManagers, slots and jobs.',
    'x-flink': FAITHFUL,
    response: { 200: Overview },
  } as const
  api.get('/overview', { schema }, () => {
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
  })
}

const configRoute: RouteModule = (api, context) => {
  const schema = {
    operationId: 'getDashboardConfiguration',
    summary: 'Gives the version of Flink and the settings of its web UI.',
    'x-flink': { support: 'faithful', note: 'The time zone is always UTC.' },
    response: { 200: DashboardConfiguration },
  } as const
  api.get('/config', { schema }, () => {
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
  })
}

const clusterOptionsRoutes: RouteModule = (api, context) => {
  const shared = {
    'x-flink': { ...FAITHFUL, note: "The cluster's options, with secrets masked." },
    response: { 200: Type.Array(fields(['key', 'value'], Type.String())) },
  }
  const entries = (): { key: string; value: string }[] =>
    Object.entries(maskSecrets(context.configuration)).map(([key, value]) => ({ key, value }))
  const ofCluster = {
    ...shared,
    operationId: 'getClusterConfiguration',
    summary: "Gives the cluster's options.",
  }
  const ofJob = {
    ...shared,
    operationId: 'getJobManagerConfiguration',
    summary: "Gives the cluster's options too, without the job's own, as Flink does.",
    params: JobParams,
  }
  api.get('/jobmanager/config', { schema: ofCluster }, entries)
  api.get('/jobs/:jobid/jobmanager/config', { schema: ofJob }, entries)
}

const shutDownRoute: RouteModule = (api, context) => {
  const schema = {
    operationId: 'shutDownCluster',
    summary: 'Shuts the cluster down.',
    'x-flink': FAITHFUL,
    response: { 200: Empty },
  } as const
  api.delete('/cluster', { schema }, (_request, reply) => {
    reply.raw.once('close', () => context.shutDown())
    return {}
  })
}

export const clusterRoutes = routes(overviewRoute, configRoute, clusterOptionsRoutes, shutDownRoute)
