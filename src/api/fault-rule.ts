import {
  choice,
  described,
  duration,
  expecting,
  flag,
  Id,
  number,
  type Parsed,
  record,
  Type,
  text,
  type Written,
  whole,
} from '../core/schema.js'
import { checked } from '../core/validate.js'
import { MAX_PARALLELISM } from '../graph/limits.js'
import { BODY_PATTERN } from './body-pattern.js'

export const EVENTS = [
  'job-submitted',
  'job-running',
  'job-restarting',
  'job-cancelling',
  'job-canceled',
  'job-finished',
  'job-failed',
  'checkpoint-completed',
  'savepoint-triggered',
  'savepoint-completed',
  'savepoint-failed',
  'stop-triggered',
  'stop-completed',
  'stop-failed',
  'jobmanager-restarted',
] as const

export const HELD_STATES = [
  'INITIALIZING',
  'CANCELLING',
  'RESTARTING',
  'DEPLOYING',
  'TASK_INITIALIZING',
  'SAVEPOINT',
  'CHECKPOINT',
] as const

export const COUNT = ['times', 'skip', 'probability', 'seed', 'when', 'after', 'for'] as const
export const JOB = ['jobId', 'jobName'] as const
const TASK = [...JOB, 'vertex', 'subtask'] as const
export const ANSWER = ['status', 'message', 'html', 'retryAfter'] as const
const FAILURE = ['exception', 'message'] as const

export const EFFECTS = {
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
} as const

export type Effect = keyof typeof EFFECTS
export type ClusterEvent = (typeof EVENTS)[number]

const MAX_PATH_LENGTH = 500

const jobName = described('* is any text.', text())
const event = choice(EVENTS)

const request = record(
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
)

/** Without a job of its own, an event takes the rule's. */
const eventMatch = record({ event, jobId: Id, jobName }, ['event'])
const when = checked(
  Type.Union([event, eventMatch]),
  (given): Parsed<typeof eventMatch> => (typeof given === 'string' ? { event: given } : given),
)

const javaClass = expecting(
  'a Java class name such as java.io.IOException',
  Type.String({ pattern: '^[\\p{L}_$][\\p{L}\\d_$.]{0,499}$' }),
)
const times = expecting(
  'a whole number from 1, or "always"',
  Type.Union([whole(1), Type.Literal('always')]),
)

export const RULE_FIELDS = {
  effect: choice(Object.keys(EFFECTS) as Effect[]),
  request,
  status: whole(200, 599),
  html: described("Answers with a proxy's page, and not with Flink's JSON.", flag),
  retryAfter: described('Sent as Retry-After, in whole seconds.', duration()),
  jobId: Id,
  jobName,
  vertex: described("A vertex's id or name, or an operator's name or uid.", text()),
  subtask: whole(0, MAX_PARALLELISM - 1),
  exception: described('A Java class name.', javaClass),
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
  times: described('Default: 1, or always if the rule has for.', times),
  skip: described('Lets this many matches pass first.', whole(0)),
  probability: described('The chance that a match fires the rule. Default: 1.', number(0, 1)),
  seed: described("Default: from the cluster's seed.", whole(Number.MIN_SAFE_INTEGER)),
  when: described('The rule sleeps until this happens.', when),
  after: described('The rule sleeps this long after it is added, or after its event.', duration()),
  for: described('How long the rule is then awake.', duration(1)),
}

type AnyRule = ReturnType<typeof record<typeof RULE_FIELDS, 'effect'>>
type Shape<E extends Effect> = (typeof EFFECTS)[E]
type Allowed<E extends Effect> = Shape<E>['fields'][number] | (typeof COUNT)[number]
type Needed<E extends Effect> = Shape<E> extends { required: readonly (infer Key)[] } ? Key : never
type FieldsOf<E extends Effect> = Pick<Written<AnyRule>, Allowed<E>> &
  Required<Pick<Written<AnyRule>, Allowed<E> & Needed<E>>>

/** A rule as it is written. Its times pass on the cluster's clock. */
export type FaultRule = { [E in Effect]: { readonly effect: E } & FieldsOf<E> }[Effect]
export type Hold = FieldsOf<'hold'>

/** A rule that has been checked, with its times in milliseconds. */
export interface ParsedRule extends Parsed<AnyRule> {}
/** Without either field, any job matches. */
export type JobMatch = Pick<ParsedRule, (typeof JOB)[number]>
export type TaskMatch = Pick<ParsedRule, (typeof TASK)[number]>

/** A rule that a cluster has, and what it has done so far. */
export interface Fault extends ParsedRule {
  readonly id: number
  readonly times: number | 'always'
  readonly fired: number
  /** How many jobs, tasks, snapshots or requests it keeps waiting now. */
  readonly holding: number
}
