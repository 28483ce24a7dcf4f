import { basename } from 'node:path'
import type { FastifyReply } from 'fastify'
import { option, text } from '../../core/configuration.js'
import { throwable } from '../../core/errors.js'
import { FAITHFUL, modelled, route, routes } from '../api.js'
import type { RouteContext } from '../context.js'
import { internalError, notFoundError, RestError, restHandlerError } from '../errors.js'
import { ErrorBody, type Static, Type } from '../schema.js'
import { requireTaskManager } from './taskmanagers.js'

// As in Flink, a process has logs only if it is told where they are. Here the path only names
// them: their text is the server's recent log, and no file is read.
const JOB_MANAGER_LOG = option('web.log.path', text, undefined)
const TASK_MANAGER_LOG = option('taskmanager.log.path', text, undefined)

const LogList = Type.Object({
  logs: Type.Array(
    Type.Object({ name: Type.String(), size: Type.Integer(), mtime: Type.Integer() }),
  ),
})

interface LogFile {
  readonly kind: 'LOG' | 'STDOUT'
  readonly name: string
  readonly text: string
}

function logFiles(path: string | undefined, lines: () => readonly string[]): LogFile[] {
  if (!path) return []
  const name = basename(path)
  const text = lines()
    .map((line) => `${line.trimEnd()}\n`)
    .join('')
  return [
    { kind: 'LOG', name, text },
    { kind: 'STDOUT', name: `${name.replace(/\.[^.]*$/, '')}.out`, text: '' },
  ]
}

const jobManagerFiles = (context: RouteContext): LogFile[] =>
  logFiles(JOB_MANAGER_LOG.get(context.configuration), () => context.recentLog())

const taskManagerFiles = (context: RouteContext, id: string): LogFile[] =>
  logFiles(TASK_MANAGER_LOG.get(context.configuration), () =>
    context.recentLog().filter((line) => line.includes(id)),
  )

function logListView(files: readonly LogFile[], now: number): Static<typeof LogList> {
  return {
    logs: files.map(({ name, text }) => ({ name, size: Buffer.byteLength(text), mtime: now })),
  }
}

function asText(reply: FastifyReply, text: string): string {
  reply.type('text/plain; charset=utf-8').header('x-content-type-options', 'nosniff')
  return text
}

/** The routes for one file: that of a kind, or the one named in the path. */
const FILE_ROUTES = [
  { path: 'log', operation: 'Log', subject: 'the log', kind: 'LOG' },
  { path: 'stdout', operation: 'Stdout', subject: 'the standard output', kind: 'STDOUT' },
  { path: 'logs/:filename', operation: 'LogFile', subject: 'a listed log', kind: undefined },
] as const

function taskManagerFile(context: RouteContext, id: string, wanted: string): LogFile {
  const failed = `Failed to transfer file from TaskExecutor ${id}`
  requireTaskManager(context, id, (cause) =>
    notFoundError(`${failed} because it was unknown.`, cause),
  )
  const file = taskManagerFiles(context, id).find(({ kind, name }) => [kind, name].includes(wanted))
  if (file) return file
  const className = 'org.apache.flink.util.FlinkException'
  const cause = throwable(className, `The file ${wanted} is not available on the TaskExecutor.`)
  throw internalError(throwable(className, `${failed}.`, cause))
}

const OF_JOB_MANAGER = modelled("With `web.log.path` set, the server's recent log. Otherwise none.")
const OF_TASK_MANAGER = modelled(
  "With `taskmanager.log.path` set, the lines of the server's log that name it. Otherwise none.",
)

const jobManagerFileRoutes = FILE_ROUTES.map(({ path, operation, subject, kind }) =>
  route(`GET /jobmanager/${path}`, {
    operationId: `getJobManager${operation}`,
    summary: `Gives ${subject} of the JobManager.`,
    'x-flink': OF_JOB_MANAGER,
    produces: ['text/plain'],
    response: { 200: Type.String(), 404: ErrorBody },
    answer({ params: { filename } }, context, reply) {
      const file = jobManagerFiles(context).find(
        (one) => one.kind === kind || one.name === filename,
      )
      if (!file) throw new RestError(404, 'This file does not exist in JobManager log dir.')
      return asText(reply, file.text)
    },
  }),
)

const taskManagerFileRoutes = FILE_ROUTES.map(({ path, operation, subject, kind }) =>
  route(`GET /taskmanagers/:taskmanagerid/${path}`, {
    operationId: `getTaskManager${operation}`,
    summary: `Gives ${subject} of a TaskManager.`,
    'x-flink': OF_TASK_MANAGER,
    produces: ['text/plain'],
    response: { 200: Type.String(), 404: ErrorBody, 500: ErrorBody },
    answer: ({ params }, context, reply) =>
      asText(reply, taskManagerFile(context, params.taskmanagerid, kind ?? params.filename).text),
  }),
)

const LOG_URL = {
  'x-flink': {
    ...FAITHFUL,
    note: "The link is to a page of Flink's web UI, which is not served at the root.",
  },
  response: { 200: Type.Object({ url: Type.String() }) },
}

export const logRoutes = routes(
  route('GET /jobmanager/logs', {
    operationId: 'getJobManagerLogList',
    summary: "Lists the JobManager's logs.",
    'x-flink': OF_JOB_MANAGER,
    response: { 200: LogList },
    answer: (_request, context) => logListView(jobManagerFiles(context), context.clock.now()),
  }),
  ...jobManagerFileRoutes,
  route('GET /taskmanagers/:taskmanagerid/logs', {
    operationId: 'getTaskManagerLogList',
    summary: "Lists a TaskManager's logs.",
    'x-flink': OF_TASK_MANAGER,
    response: { 200: LogList, 404: ErrorBody },
    answer({ params }, context) {
      const { id } = requireTaskManager(context, params.taskmanagerid, (cause) =>
        restHandlerError(404, `Could not find TaskExecutor ${params.taskmanagerid}`, cause),
      )
      return logListView(taskManagerFiles(context, id), context.clock.now())
    },
  }),
  ...taskManagerFileRoutes,
  route('GET /jobs/:jobid/jobmanager/log-url', {
    ...LOG_URL,
    operationId: 'getJobManagerLogUrl',
    summary: "Gives the address of the JobManager's logs in Flink's web UI.",
    params: Type.Object({ jobid: Type.String() }),
    answer: ({ host }) => ({
      url: `http://${host}/#/job-manager/logs`,
    }),
  }),
  route('GET /jobs/:jobid/taskmanagers/:taskmanagerid/log-url', {
    ...LOG_URL,
    operationId: 'getTaskManagerLogUrl',
    summary: "Gives the address of a TaskManager's logs in Flink's web UI.",
    params: Type.Object({ jobid: Type.String(), taskmanagerid: Type.String() }),
    answer: ({ host, params }) => ({
      url: `http://${host}/#/task-manager/${params.taskmanagerid}/logs`,
    }),
  }),
)
