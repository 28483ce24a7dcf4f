import { isObject, isWhole } from '../graph/fields.js'
import { MAX_PARALLELISM } from '../graph/limits.js'
import { BODY_PATTERN } from './body-pattern.js'
import {
  type Effect,
  EVENTS,
  type EventMatch,
  HELD_STATES,
  type ParsedRule,
  type RequestMatch,
} from './fault-rule.js'
import {
  choice,
  described,
  duration,
  type Field,
  type FieldPath,
  type Fields,
  field,
  flag,
  id,
  record,
  refuse,
  text,
  whole,
} from './fields.js'

type Key = keyof ParsedRule

interface EffectShape {
  readonly summary: string
  readonly fields: readonly Key[]
  readonly required?: readonly Key[]
}

const COUNT: readonly Key[] = ['times', 'skip', 'probability', 'seed', 'when', 'after', 'for']
const JOB: readonly Key[] = ['jobId', 'jobName']
const TASK: readonly Key[] = [...JOB, 'vertex', 'subtask']
const ANSWER: readonly Key[] = ['status', 'message', 'html', 'retryAfter']
const FAILURE: readonly Key[] = ['exception', 'message']

const EFFECTS: Readonly<Record<Effect, EffectShape>> = {
  status: {
    summary: 'Answers with this status, and does not apply the request.',
    fields: ['request', ...ANSWER],
    required: ['request', 'status'],
  },
  delay: {
    summary: 'Applies the request late: after the duration, or when the rule is removed.',
    fields: ['request', 'duration'],
    required: ['request'],
  },
  drop: {
    summary: 'Closes the connection, and does not apply the request.',
    fields: ['request'],
    required: ['request'],
  },
  'lose-reply': {
    summary: 'Applies the request, then closes the connection or answers with the status.',
    fields: ['request', ...ANSWER],
    required: ['request'],
  },
  'delay-reply': {
    summary: 'Applies the request, and answers after the duration, or when the rule is removed.',
    fields: ['request', 'duration'],
    required: ['request'],
  },
  'fail-task': {
    summary: 'Fails a running task: now, and whenever one starts, or else at each interval.',
    fields: [...TASK, ...FAILURE, 'every'],
  },
  'fail-initialization': {
    summary: 'Fails a job while it is INITIALIZING.',
    fields: [...JOB, ...FAILURE],
  },
  'decline-checkpoint': { summary: 'A task declines a checkpoint.', fields: [...TASK, ...FAILURE] },
  'time-out-checkpoint': { summary: 'Tasks never acknowledge a checkpoint.', fields: TASK },
  'fail-checkpoint': { summary: 'A checkpoint cannot be written.', fields: [...JOB, ...FAILURE] },
  'decline-savepoint': {
    summary: 'A task declines a savepoint, which counts against the tolerated failures.',
    fields: [...TASK, ...FAILURE],
  },
  'time-out-savepoint': { summary: 'Tasks never acknowledge a savepoint.', fields: TASK },
  'fail-savepoint': {
    summary: 'A savepoint cannot be written. The job runs on.',
    fields: [...JOB, ...FAILURE],
  },
  'fail-disposal': { summary: 'A savepoint cannot be deleted.', fields: FAILURE },
  'fail-after-stop': {
    summary: 'A task fails after the savepoint of a stop was written.',
    fields: [...TASK, ...FAILURE],
  },
  'lose-taskmanager': {
    summary: 'A TaskManager dies: the one named, else one that the job or any job uses.',
    fields: [...JOB, 'taskManager', 'detection', 'replaceAfter', 'every'],
  },
  'restart-jobmanager': {
    summary: 'The JobManager restarts, with or without its jobs.',
    fields: ['keepJobs', 'downtime', 'every'],
  },
  hold: {
    summary: 'Keeps a job, task or snapshot in a state: for the duration, or until it is removed.',
    fields: ['state', ...TASK, 'duration'],
    required: ['state'],
  },
}

const EFFECT = choice(Object.keys(EFFECTS) as Effect[])

const MAX_PATH_LENGTH = 500

const JOB_NAME = described('* is any text.', text())
const EVENT = choice(EVENTS)
const EVENT_MATCH = record<EventMatch>({ event: EVENT, jobId: id, jobName: JOB_NAME }, ['event'])

export const RULE_FIELDS: Fields<ParsedRule> = {
  effect: EFFECT,
  request: record<RequestMatch>(
    {
      method: described('Default: any.', choice(['GET', 'POST', 'PUT', 'PATCH', 'DELETE'])),
      path: described(
        'With or without /v1. * is any text, and :jobid or the like one segment.',
        text(MAX_PATH_LENGTH),
      ),
      body: described(
        'Fields that the JSON body must have. * is any text, and null a missing field.',
        BODY_PATTERN,
      ),
    },
    ['path'],
  ),
  status: whole(200, 599),
  html: described("Answers with a proxy's page, and not with Flink's JSON.", flag),
  retryAfter: described('Sent as Retry-After, in whole seconds.', duration()),
  jobId: id,
  jobName: JOB_NAME,
  vertex: described("A vertex's id or name, or an operator's name or uid.", text()),
  subtask: whole(0, MAX_PARALLELISM - 1),
  exception: described(
    'A Java class name.',
    field({ type: 'string' }, 'a Java class name such as java.io.IOException', (value) =>
      typeof value === 'string' && /^[\p{L}_$][\p{L}\d_$.]{0,499}$/u.test(value)
        ? value
        : undefined,
    ),
  ),
  message: text(65_536),
  state: choice(HELD_STATES),
  duration: described('Default: until the rule is removed.', duration()),
  taskManager: described('An id from GET /taskmanagers.', text()),
  detection: described(
    'heartbeat: noticed after heartbeat.timeout. Default: immediate, unless that lag is on.',
    choice(['immediate', 'heartbeat']),
  ),
  replaceAfter: described('A new one of the same size registers this much later.', duration()),
  keepJobs: described('Default: true, as with high availability.', flag),
  downtime: described("Flink's routes answer 503 for this long.", duration()),
  every: described('The time between one occasion and the next.', duration(1)),
  times: field<number | 'always'>(
    {
      description: 'Default: 1, or always if the rule has for.',
      anyOf: [
        { type: 'integer', minimum: 1 },
        { type: 'string', const: 'always' },
      ],
    },
    'a whole number from 1, or "always"',
    (value) =>
      value === 'always' || isWhole(value, 1, Number.MAX_SAFE_INTEGER) ? value : undefined,
  ),
  skip: described('Lets this many matches pass first.', whole(0)),
  probability: field({ type: 'number', minimum: 0, maximum: 1 }, 'a number from 0 to 1', (value) =>
    typeof value === 'number' && value >= 0 && value <= 1 ? value : undefined,
  ),
  seed: described("Default: from the cluster's seed.", whole(Number.MIN_SAFE_INTEGER)),
  when: {
    schema: {
      description: 'The rule sleeps until this happens.',
      anyOf: [EVENT.schema, EVENT_MATCH.schema],
    },
    read: (value, path) =>
      isObject(value) ? EVENT_MATCH.read(value, path) : { event: EVENT.read(value, path) },
  },
  after: described('The rule sleeps this long after it is added, or after its event.', duration()),
  for: described('How long the rule is then awake.', duration(1)),
}

function readerOf(effect: Effect): Field<ParsedRule> {
  const { summary, fields, required = [] } = EFFECTS[effect]
  const members = Object.fromEntries([
    ['effect', choice([effect])],
    ...[...fields, ...COUNT].map((key) => [key, RULE_FIELDS[key]]),
  ])
  return described(summary, record<ParsedRule>(members, ['effect', ...required]))
}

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
export const RULE: Field<ParsedRule> = field(
  {
    title: 'FaultRule',
    oneOf: Object.keys(EFFECTS).map((effect) => readerOf(effect as Effect).schema),
  },
  'a rule: an object with an effect',
  (value, path) => {
    if (!isObject(value)) return undefined
    const rule = readerOf(EFFECT.read(value.effect, [...path, 'effect'])).read(value, path)
    checkTogether(rule, path)
    return rule
  },
)
