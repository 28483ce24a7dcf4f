import {
  ANSWER,
  COUNT,
  EFFECTS,
  type Effect,
  type FaultRule,
  JOB,
  type ParsedRule,
  RULE_FIELDS,
} from '../api/fault-rule.js'
import { type FieldPath, isObject, refuse, shown } from '../core/field-error.js'
import { choice, described, named, record, type TSchema, Type } from '../core/schema.js'
import { read } from '../core/validate.js'

function schemaOf(effect: Effect): TSchema {
  const { summary, fields, required } = { required: [], ...EFFECTS[effect] }
  const members = Object.fromEntries([...fields, ...COUNT].map((key) => [key, RULE_FIELDS[key]]))
  const all: Record<string, TSchema> = { effect: choice([effect]), ...members }
  return described(summary, record(all, ['effect', ...required]))
}

const SCHEMAS = Object.fromEntries(
  Object.keys(EFFECTS).map((effect) => [effect, schemaOf(effect as Effect)]),
) as Record<Effect, TSchema>

export const RULE = named('FaultRule', Type.Unsafe<FaultRule>({ oneOf: Object.values(SCHEMAS) }))

/** Events that only a caller brings about, and so no restart of the JobManager does. */
const ASKED_FOR = /^(job-submitted|savepoint-|stop-)/

/** For an effect that makes its own occasions. */
function checkOccasions(rule: ParsedRule, path: FieldPath): void {
  const { effect, when, times = 1 } = rule
  if (rule.every !== undefined) return
  const every = 'every, the time between the occasions'
  if (rule.for !== undefined)
    refuse([...path, 'for'], `needs ${every}. One outage lasts for downtime or replaceAfter`)
  if (!when && times !== 1) refuse([...path, 'times'], `needs ${every}, or when`)
  if (!when && rule.skip) refuse([...path, 'skip'], `needs ${every}, or when`)
  const mayLoop = effect === 'restart-jobmanager' && when && !ASKED_FOR.test(when.event)
  if (mayLoop && times !== 1 && !rule.after && !rule.downtime)
    refuse([...path, 'times'], 'needs after or downtime, as each restart may set off the next')
}

/** Refuses fields that are each valid, and together make a rule that would not do what it says. */
function checkTogether(rule: ParsedRule, path: FieldPath): void {
  const { effect, state = '', when, request } = rule
  if (effect === 'lose-taskmanager' || effect === 'restart-jobmanager') checkOccasions(rule, path)
  if (effect === 'lose-reply' && rule.status === undefined)
    for (const key of ANSWER)
      if (key in rule) refuse([...path, key], 'needs a status to be sent with')
  if (when?.event === 'jobmanager-restarted')
    for (const key of JOB)
      if (key in when) refuse([...path, 'when', key], 'cannot be given: the event is of no job')
  if (request?.body && request.method === 'DELETE')
    refuse([...path, 'request', 'body'], 'cannot be given: no DELETE of Flink has one')
  if (!['INITIALIZING', 'CANCELLING', 'RESTARTING'].includes(state)) return
  const other = state === 'INITIALIZING' ? '. TASK_INITIALIZING holds tasks' : ''
  for (const key of ['vertex', 'subtask'])
    if (key in rule) refuse([...path, key], `cannot be given: ${state} holds a whole job${other}`)
}

/** Checks a rule by itself. Whether what it names can exist is checked against a cluster or a scenario. */
export function parseRule(json: unknown, path: FieldPath): ParsedRule {
  if (!isObject(json)) refuse(path, `must be a rule: an object with an effect, not ${shown(json)}`)
  const effect = read(RULE_FIELDS.effect, json.effect, { path: [...path, 'effect'] })
  const rule = read(SCHEMAS[effect], json, { path }) as ParsedRule
  checkTogether(rule, path)
  return rule
}
