import { type Fault, RULE_FIELDS } from '../../simulation/fault-rule.js'
import type { ActiveRule } from '../../simulation/fault-rules.js'
import { parseRule, RULE } from '../../simulation/parse-rule.js'
import { checkRoute } from '../../simulation/targets.js'
import { type RouteModule, routes } from '../api.js'
import type { RouteContext } from '../context.js'
import { RestError } from '../errors.js'
import { FLINK_ROUTES } from '../flink/flink-routes.js'
import { Empty, ErrorBody, readByHandler, Type } from '../schema.js'

const FaultView = Type.Unsafe<Fault>({
  title: 'Fault',
  type: 'object',
  required: ['id', 'effect', 'times', 'fired', 'holding'],
  properties: {
    id: Type.Integer(),
    ...RULE_FIELDS,
    fired: Type.Integer({ description: 'How often it has fired.' }),
    holding: Type.Integer({ description: 'How many things it keeps waiting now.' }),
  },
})

const params = Type.Object({ id: Type.Integer() })

function requireRule(context: RouteContext, id: number): ActiveRule {
  const active = context.faults.rules.find(id)
  if (active) return active
  throw new RestError(404, `There is no fault rule ${id}. See GET /sim/faults.`)
}

const addRoute: RouteModule = (api, context) => {
  const schema = {
    operationId: 'addFault',
    summary: 'Adds a rule: a fault on requests or in the cluster, or a hold.',
    description: 'A rule that can fire at once has fired when this answers.',
    body: readByHandler(RULE),
    response: { 201: FaultView, 400: ErrorBody },
  }
  api.post('/sim/faults', { schema }, ({ body }, reply) => {
    const rule = parseRule(body, [])
    checkRoute(rule, FLINK_ROUTES.keys(), [])
    context.faults.check(rule)
    const active = context.faults.add(rule)
    context.clock.settle()
    reply.code(201).send(active.view())
  })
}

const readRoutes: RouteModule = (api, context) => {
  const list = {
    operationId: 'listFaults',
    summary: 'Lists the rules, oldest first. One that is used up stays until it is removed.',
    response: { 200: Type.Object({ faults: Type.Array(FaultView) }) },
  }
  api.get('/sim/faults', { schema: list }, () => ({ faults: context.faults.rules.list() }))

  const schema = {
    operationId: 'getFault',
    summary: 'Gives one rule, with how often it has fired.',
    params,
    response: { 200: FaultView, 404: ErrorBody },
  }
  api.get('/sim/faults/:id', { schema }, ({ params: { id } }) => requireRule(context, id).view())
}

const removeRoutes: RouteModule = (api, context) => {
  const remove = (rules?: ActiveRule[]): object => {
    context.faults.rules.remove(rules)
    context.clock.settle()
    return {}
  }
  const schema = {
    operationId: 'removeFault',
    summary: 'Removes a rule, and releases what it holds.',
    params,
    response: { 200: Empty, 404: ErrorBody },
  }
  api.delete('/sim/faults/:id', { schema }, ({ params: { id } }) =>
    remove([requireRule(context, id)]),
  )

  const all = {
    operationId: 'removeFaults',
    summary: 'Removes every rule, and releases all that is held.',
    response: { 200: Empty },
  }
  api.delete('/sim/faults', { schema: all }, () => remove())
}

export const faultRoutes = routes(addRoute, readRoutes, removeRoutes)
