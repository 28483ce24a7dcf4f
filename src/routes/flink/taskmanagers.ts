import { type SerializedThrowable, throwable } from '../../core/errors.js'
import type { TaskManager } from '../../taskmanager/resource-manager.js'
import { modelled, route, routes } from '../api.js'
import type { RouteContext } from '../context.js'
import { internalError, type RestError } from '../errors.js'
import { ErrorBody, Type } from '../schema.js'
import { TaskManagerDetails, TaskManagerInfo, TaskManagerViews } from '../views/taskmanagers.js'

/** Each of Flink's routes refuses an unknown one in its own way; most with a 500. */
export function requireTaskManager(
  { resourceManager }: RouteContext,
  id: string,
  refuse: (cause: SerializedThrowable) => RestError = internalError,
): TaskManager {
  const taskManager = resourceManager.findTaskManager(id)
  if (taskManager) return taskManager
  throw refuse(
    throwable(
      'org.apache.flink.runtime.resourcemanager.exceptions.UnknownTaskExecutorException',
      `No TaskExecutor registered under ${id}.`,
    ),
  )
}

export const taskManagerRoutes = routes(
  route('GET /taskmanagers', {
    operationId: 'getTaskManagers',
    summary: 'Lists the TaskManagers with their slots.',
    'x-flink': modelled('Memory and cores follow the `taskmanager.*` options. No port is open.'),
    response: { 200: Type.Object({ taskmanagers: Type.Array(TaskManagerInfo) }) },
    answer(_request, context) {
      const views = new TaskManagerViews(context)
      return { taskmanagers: context.resourceManager.taskManagers.map((one) => views.info(one)) }
    },
  }),
  route('GET /taskmanagers/:taskmanagerid', {
    operationId: 'getTaskManagerDetails',
    summary: 'Gives a TaskManager and who holds its slots. As in Flink, an unknown one is a 500.',
    'x-flink': modelled('Heap use comes from the load model. There are no garbage collectors.'),
    response: { 200: TaskManagerDetails, 500: ErrorBody },
    answer: ({ params }, context) =>
      new TaskManagerViews(context).details(requireTaskManager(context, params.taskmanagerid)),
  }),
)
