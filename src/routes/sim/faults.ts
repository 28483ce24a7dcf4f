import { type Fault, RULE_FIELDS } from '../../api/fault-rule.js'
import type { ActiveRule } from '../../simulation/fault-rules.js'
import { parseRule, RULE } from '../../simulation/parse-rule.js'
import { checkRoute } from '../../simulation/targets.js'
import { route, routes } from '../api.js'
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

function remove(context: RouteContext, rules?: ActiveRule[]): object {
  context.faults.rules.remove(rules)
  context.clock.settle()
  return {}
}

function requireRule(context: RouteContext, id: number): ActiveRule {
  const active = context.faults.rules.find(id)
  if (active) return active
  throw new RestError(404, `There is no fault rule ${id}. See GET /sim/faults.`)
}

export const faultRoutes = routes(
  route('POST /sim/faults', {
    operationId: 'addFault',
    summary: 'Adds a rule: a fault on requests or in the cluster, or a hold.',
    description: 'A rule that can fire at once has fired when this answers.',
    body: readByHandler(RULE),
    response: { 201: FaultView, 400: ErrorBody },
    answer({ body }, context) {
      const rule = parseRule(body, [])
      checkRoute(rule, FLINK_ROUTES.keys(), [])
      context.faults.check(rule)
      const active = context.faults.add(rule)
      context.clock.settle()
      return active.view()
    },
  }),
  route('GET /sim/faults', {
    operationId: 'listFaults',
    summary: 'Lists the rules, oldest first. One that is used up stays until it is removed.',
    response: { 200: Type.Object({ faults: Type.Array(FaultView) }) },
    answer: (_request, context) => ({ faults: context.faults.rules.list() }),
  }),
  route('GET /sim/faults/:id', {
    operationId: 'getFault',
    summary: 'Gives one rule, with how often it has fired.',
    response: { 200: FaultView, 404: ErrorBody },
    answer: ({ params: { id } }, context) => requireRule(context, id).view(),
  }),
  route('DELETE /sim/faults/:id', {
    operationId: 'removeFault',
    summary: 'Removes a rule, and releases what it holds.',
    response: { 200: Empty, 404: ErrorBody },
    answer: ({ params: { id } }, context) => remove(context, [requireRule(context, id)]),
  }),
  route('DELETE /sim/faults', {
    operationId: 'removeFaults',
    summary: 'Removes every rule, and releases all that is held.',
    response: { 200: Empty },
    answer: (_request, context) => remove(context),
  }),
)
