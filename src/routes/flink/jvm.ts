import { type RouteModule, routes, unsupported } from '../api.js'
import { anyCaseOf, fields, JobParams, TaskManagerParams, Type, VertexParams } from '../schema.js'
import { requireTaskManager } from './taskmanagers.js'

// What only a JVM has. Each route answers in Flink's shape, with nothing in it.

const environmentRoutes: RouteModule = (api) => {
  const jvm = Type.Object({
    version: Type.String(),
    arch: Type.String(),
    options: Type.Array(Type.String()),
  })
  const shared = {
    summary: 'Says that there is no JVM.',
    'x-flink': unsupported('There is no JVM: the options and the class path are empty.'),
    response: { 200: Type.Object({ jvm, classpath: Type.Array(Type.String()) }) },
  }
  const environment = (): {
    jvm: { version: string; arch: string; options: [] }
    classpath: []
  } => ({
    jvm: {
      version: `none (Flinklet on Node.js ${process.version})`,
      arch: process.arch,
      options: [],
    },
    classpath: [],
  })
  const ofCluster = { ...shared, operationId: 'getJobManagerEnvironment' }
  const ofJob = { ...shared, operationId: 'getJobEnvironment', params: JobParams }
  api.get('/jobmanager/environment', { schema: ofCluster }, environment)
  api.get('/jobs/:jobid/jobmanager/environment', { schema: ofJob }, environment)
}

const threadDumpRoutes: RouteModule = (api, context) => {
  const thread = fields(['threadName', 'stringifiedThreadInfo'], Type.String())
  const shared = {
    summary: 'Lists no threads, as there is no JVM.',
    'x-flink': unsupported('There is no JVM: the list of threads is empty.'),
    response: { 200: Type.Object({ threadInfos: Type.Array(thread) }) },
  }
  const jobManager = { ...shared, operationId: 'getJobManagerThreadDump' }
  api.get('/jobmanager/thread-dump', { schema: jobManager }, () => ({ threadInfos: [] }))
  const schema = { ...shared, operationId: 'getTaskManagerThreadDump', params: TaskManagerParams }
  api.get('/taskmanagers/:taskmanagerid/thread-dump', { schema }, ({ params }) => {
    requireTaskManager(context, params.taskmanagerid)
    return { threadInfos: [] }
  })
}

/** The `endTimestamp` by which Flink says that flame graphs are disabled. */
const FLAME_GRAPHS_DISABLED = -2

const flameGraphRoute: RouteModule = (api) => {
  const schema = {
    operationId: 'getJobVertexFlameGraph',
    summary: 'Says that flame graphs are disabled.',
    'x-flink': unsupported('Answers as Flink does with flame graphs disabled, its default.'),
    params: VertexParams,
    querystring: Type.Object({
      type: Type.Optional(anyCaseOf(['full', 'on_cpu', 'off_cpu'])),
      subtaskindex: Type.Optional(Type.Integer({ minimum: 0 })),
    }),
    response: { 200: Type.Object({ endTimestamp: Type.Integer() }) },
  }
  api.get('/jobs/:jobid/vertices/:vertexid/flamegraph', { schema }, () => ({
    endTimestamp: FLAME_GRAPHS_DISABLED,
  }))
}

export const jvmRoutes = routes(environmentRoutes, threadDumpRoutes, flameGraphRoute)
