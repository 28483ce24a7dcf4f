import { ManualClock } from '../../core/clock.js'
import { throwable } from '../../core/errors.js'
import { HEARTBEAT_LAG } from '../../taskmanager/options.js'
import { MAX_SLOTS_PER_TASK_MANAGER } from '../../taskmanager/resource-manager.js'
import { route, routes } from '../api.js'
import { RestError } from '../errors.js'
import { Empty, ErrorBody, Id, record, Type, whole } from '../schema.js'

/** A year. Every event in between is run, so the time taken grows with the span. */
const MAX_ADVANCE_MS = 365 * 86_400_000

const scenario = Type.Boolean({ description: "False leaves out the scenario's jobs and faults." })

export const controlRoutes = routes(
  route('POST /sim/taskmanagers', {
    operationId: 'addTaskManager',
    summary: "Adds a TaskManager, by default with the cluster's number of slots.",
    body: record({ slots: whole(1, MAX_SLOTS_PER_TASK_MANAGER) }),
    response: { 201: Type.Object({ id: Type.String(), slots: Type.Integer() }), 400: ErrorBody },
    answer({ body }, context) {
      const { id, numberOfSlots } = context.resourceManager.addTaskManager(body.slots)
      context.clock.settle()
      return { id, slots: numberOfSlots }
    },
  }),
  route('DELETE /sim/taskmanagers/:taskmanagerid', {
    operationId: 'killTaskManager',
    summary: 'Kills a TaskManager. The JobManager notices at once, unless a lag is set.',
    response: { 200: Empty, 404: ErrorBody },
    answer({ params: { taskmanagerid } }, context) {
      const noticeAfterMs = HEARTBEAT_LAG.get(context.configuration)
      if (!context.resourceManager.killTaskManager(taskmanagerid, { noticeAfterMs })) {
        throw new RestError(404, `There is no TaskManager ${taskmanagerid}. See GET /taskmanagers.`)
      }
      context.clock.settle()
      return {}
    },
  }),
  route('POST /sim/clock/advance', {
    operationId: 'advanceClock',
    summary: 'Moves a manual clock on, and answers when all that was due has happened.',
    body: record({ millis: whole(0, MAX_ADVANCE_MS) }, ['millis']),
    response: { 200: Type.Object({ now: Type.Integer() }), 400: ErrorBody, 409: ErrorBody },
    answer({ body }, context) {
      const { clock } = context
      if (!(clock instanceof ManualClock)) {
        throw new RestError(
          409,
          'This cluster runs on the real clock. Start it with --clock manual.',
        )
      }
      clock.advance(body.millis)
      return { now: clock.now() }
    },
  }),
  route('POST /sim/jobs/:jobid/fail', {
    operationId: 'failTask',
    summary: "Fails one of a job's tasks, by default the first. Its restart strategy applies.",
    body: record({ vertexId: Id, subtask: whole(0), message: Type.String({ maxLength: 65_536 }) }),
    response: { 200: Empty, 400: ErrorBody, 404: ErrorBody, 409: ErrorBody },
    answer({ params, body }, context) {
      const { vertexId, subtask, message = 'Simulated task failure.' } = body
      const failure = throwable('java.lang.RuntimeException', message)
      context.dispatcher.failTask(params.jobid, { vertexId, subtask }, failure)
      context.clock.settle()
      return {}
    },
  }),
  route('POST /sim/reset', {
    operationId: 'resetCluster',
    summary: 'Makes the cluster as it was at its start, its manual clock and its seed too.',
    description:
      "Forgets jobs, jars, rules and the journal. Snapshots in the machine's own folders stay.",
    body: record({ scenario }),
    response: { 200: Empty, 400: ErrorBody },
    answer({ body }, context) {
      context.reset({ scenario: body.scenario ?? true })
      return {}
    },
  }),
)
