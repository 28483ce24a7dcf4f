import { route, routes, unsupported } from '../api.js'
import { anyCaseOf, fields, type Static, Type } from '../schema.js'
import { requireTaskManager } from './taskmanagers.js'

// What only a JVM has. Each route answers in Flink's shape, with nothing in it.

const jvm = Type.Object({
  version: Type.String(),
  arch: Type.String(),
  options: Type.Array(Type.String()),
})
const ENVIRONMENT = {
  summary: 'Says that there is no JVM.',
  'x-flink': unsupported('There is no JVM: the options and the class path are empty.'),
  response: { 200: Type.Object({ jvm, classpath: Type.Array(Type.String()) }) },
}
const environment = (): Static<(typeof ENVIRONMENT.response)[200]> => ({
  jvm: {
    version: `none (Flinklet on Node.js ${process.version})`,
    arch: process.arch,
    options: [],
  },
  classpath: [],
})

const thread = fields(['threadName', 'stringifiedThreadInfo'], Type.String())
const THREAD_DUMP = {
  summary: 'Lists no threads, as there is no JVM.',
  'x-flink': unsupported('There is no JVM: the list of threads is empty.'),
  response: { 200: Type.Object({ threadInfos: Type.Array(thread) }) },
}

/** The `endTimestamp` by which Flink says that flame graphs are disabled. */
const FLAME_GRAPHS_DISABLED = -2

export const jvmRoutes = routes(
  route('GET /jobmanager/environment', {
    ...ENVIRONMENT,
    operationId: 'getJobManagerEnvironment',
    answer: environment,
  }),
  route('GET /jobs/:jobid/jobmanager/environment', {
    ...ENVIRONMENT,
    operationId: 'getJobEnvironment',
    answer: environment,
  }),
  route('GET /jobmanager/thread-dump', {
    ...THREAD_DUMP,
    operationId: 'getJobManagerThreadDump',
    answer: () => ({ threadInfos: [] }),
  }),
  route('GET /taskmanagers/:taskmanagerid/thread-dump', {
    ...THREAD_DUMP,
    operationId: 'getTaskManagerThreadDump',
    answer({ params }, context) {
      requireTaskManager(context, params.taskmanagerid)
      return { threadInfos: [] }
    },
  }),
  route('GET /jobs/:jobid/vertices/:vertexid/flamegraph', {
    operationId: 'getJobVertexFlameGraph',
    summary: 'Says that flame graphs are disabled.',
    'x-flink': unsupported('Answers as Flink does with flame graphs disabled, its default.'),
    querystring: Type.Object({
      type: Type.Optional(anyCaseOf(['full', 'on_cpu', 'off_cpu'])),
      subtaskindex: Type.Optional(Type.Integer({ minimum: 0 })),
    }),
    response: { 200: Type.Object({ endTimestamp: Type.Integer() }) },
    answer: () => ({ endTimestamp: FLAME_GRAPHS_DISABLED }),
  }),
)
