import { InvalidInputError } from '../core/errors.js'
import { type FieldFault, fieldName, isObject } from '../core/field-error.js'
import { decodeJsonText, parseJsonText } from '../core/json-text.js'
import { read, reworded } from '../core/validate.js'
import { isNestedIteration, markIterationEnd, unnestIterations } from './iterations.js'
import { assertWithinLimit } from './limits.js'
import { nodeLabel, type Plan } from './plan.js'
import { PLAN_SCHEMA } from './plan-schema.js'

/** `flink info` prints the plan between two rules, among other lines. */
const INFO_OPENING = /^-{3,80} Execution Plan -{3,80}\r?$/m
const INFO_CLOSING = /^-{10}/m

/** Checks the fields and returns a clean copy. How the nodes fit together is checked on compiling. */
export function parsePlan(json: unknown): Plan {
  const plan = reworded(
    (fault) => planFault(fault, Object(json).nodes),
    () => read(PLAN_SCHEMA, isObject(json) ? prepared(json) : json),
  )
  assertWithinLimit('nodes', plan.nodes.length)
  return { ...plan, nodes: plan.nodes.map(markIterationEnd) }
}

/** Reads a plan file: plain JSON, or as `flink info` prints it. */
export function decodePlan(bytes: Uint8Array): Plan {
  const text = decodeJsonText(bytes, 'The plan')
  if (text.trim() === '') throw new InvalidInputError('The plan is empty.')
  const opening = /^\s*\{/.test(text) ? null : INFO_OPENING.exec(text)
  if (!opening) return parsePlan(parseJsonText(text, 'The plan'))
  const start = opening.index + opening[0].length
  const length = INFO_CLOSING.exec(text.slice(start))?.index ?? text.length
  return parsePlan(parseJsonText(text.slice(0, start + length), 'The plan', start))
}

/** Refuses what is too large before any of it is read. */
function prepared(json: Record<string, unknown>): Record<string, unknown> {
  const { nodes, plan } = json
  if ('jid' in json || (nodes === undefined && isObject(plan) && 'jid' in plan)) {
    throw new InvalidInputError(
      'This is the answer of GET /jobs/:id/plan, whose nodes are whole chains. ' +
        'A plan lists operators: use the output of env.getExecutionPlan() or "flink info".',
    )
  }
  if (!Array.isArray(nodes)) return json
  assertWithinLimit('nodes', nodes.length)
  const edgesOf = (node: unknown): number =>
    isObject(node) && Array.isArray(node.predecessors) ? node.predecessors.length : 0
  assertWithinLimit(
    'edges',
    nodes.reduce((sum, node) => sum + edgesOf(node), 0),
  )
  return nodes.some(isNestedIteration) ? { ...json, nodes: unnestIterations(nodes) } : json
}

/** Names a field, and the node of `nodes` that it is in. */
function planFault({ path, problem }: FieldFault, nodes: unknown): string {
  const [top, key = ''] = path
  const node = top === 'nodes' && path.length > 2 && Array.isArray(nodes) && nodes[Number(key)]
  const { id, type } = isObject(node) ? node : {}
  const isOption = top === 'configuration' && path.length > 1
  const name = isOption ? `configuration["${key}"]` : fieldName(path) || 'the plan'
  if (typeof id !== 'number') return `Invalid plan: ${name} ${problem}.`
  const label = typeof type === 'string' ? nodeLabel({ id, type }) : `node ${id}`
  return `Invalid plan: ${label} at ${name} ${problem}.`
}
