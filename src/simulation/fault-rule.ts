import type { BodyPattern } from './body-pattern.js'

/** Milliseconds, or text as in Flink's options: "30 s". It passes on the cluster's clock. */
export type Duration = number | string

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

export type ClusterEvent = (typeof EVENTS)[number]

/** Without a job of its own, it takes the rule's. */
export interface EventMatch extends JobMatch {
  readonly event: ClusterEvent
}

export interface RuleCount {
  /** How often the rule fires. Default: once, or always if it has `for`. */
  readonly times?: number | 'always'
  /** Lets this many matches pass first. */
  readonly skip?: number
  /** The chance that a match fires the rule. Default: 1. */
  readonly probability?: number
  /** Seeds this rule's draws. Default: from the cluster's seed. */
  readonly seed?: number
  /** The rule sleeps until this happens. */
  readonly when?: ClusterEvent | EventMatch
  /** The rule sleeps this long after it is added, or after its event. */
  readonly after?: Duration
  /** How long the rule is then awake. */
  readonly for?: Duration
}

export interface RequestMatch {
  /** Default: any. */
  readonly method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'
  /** With or without `/v1`. `*` stands for any text, and `:jobid` or the like for one segment. */
  readonly path: string
  /** Fields that the JSON body must have. `*` stands for any text, and null for a missing field. */
  readonly body?: BodyPattern
}

/** How an error status is sent. */
interface Answer {
  readonly message?: string
  /** As a proxy's page, and not as Flink's JSON. */
  readonly html?: boolean
  /** Sent as `Retry-After`, in whole seconds. */
  readonly retryAfter?: Duration
}

/** Without either field, any job matches. */
export interface JobMatch {
  readonly jobId?: string
  /** `*` stands for any text. */
  readonly jobName?: string
}

export interface TaskMatch extends JobMatch {
  /** A vertex's id or name, or the name or uid of one of its operators. */
  readonly vertex?: string
  readonly subtask?: number
}

interface Failure {
  /** A Java class name. */
  readonly exception?: string
  readonly message?: string
}

interface Repeated {
  /** The time between one occasion and the next. */
  readonly every?: Duration
}

export const HELD_STATES = [
  'INITIALIZING',
  'CANCELLING',
  'RESTARTING',
  'DEPLOYING',
  'TASK_INITIALIZING',
  'SAVEPOINT',
  'CHECKPOINT',
] as const

export interface Hold extends TaskMatch, RuleCount {
  readonly state: (typeof HELD_STATES)[number]
  /** Default: until the rule is removed. */
  readonly duration?: Duration
}

interface Effects {
  status: Answer & { request: RequestMatch; status: number }
  delay: { request: RequestMatch; duration?: Duration }
  drop: { request: RequestMatch }
  'lose-reply': Answer & { request: RequestMatch; status?: number }
  'delay-reply': { request: RequestMatch; duration?: Duration }
  'fail-task': TaskMatch & Failure & Repeated
  'fail-initialization': JobMatch & Failure
  'decline-checkpoint': TaskMatch & Failure
  'time-out-checkpoint': TaskMatch
  'fail-checkpoint': JobMatch & Failure
  'decline-savepoint': TaskMatch & Failure
  'time-out-savepoint': TaskMatch
  'fail-savepoint': JobMatch & Failure
  'fail-disposal': Failure
  'fail-after-stop': TaskMatch & Failure
  'lose-taskmanager': JobMatch &
    Repeated & {
      taskManager?: string
      detection?: 'immediate' | 'heartbeat'
      replaceAfter?: Duration
    }
  'restart-jobmanager': Repeated & { keepJobs?: boolean; downtime?: Duration }
  hold: Hold
}

export type Effect = keyof Effects

/** A rule as it is written. */
export type FaultRule = {
  [E in Effect]: Readonly<{ effect: E } & Effects[E] & RuleCount>
}[Effect]

/** A rule that has been checked, with its times in milliseconds. */
export interface ParsedRule extends TaskMatch, Failure, RuleCount {
  readonly effect: Effect
  readonly when?: EventMatch
  readonly after?: number
  readonly for?: number
  readonly every?: number
  readonly request?: RequestMatch
  readonly status?: number
  readonly html?: boolean
  readonly retryAfter?: number
  readonly duration?: number
  readonly state?: Hold['state']
  readonly taskManager?: string
  readonly detection?: 'immediate' | 'heartbeat'
  readonly replaceAfter?: number
  readonly keepJobs?: boolean
  readonly downtime?: number
}

/** A rule that a cluster has, and what it has done so far. */
export interface Fault extends ParsedRule {
  readonly id: number
  readonly times: number | 'always'
  readonly fired: number
  /** How many jobs, tasks, snapshots or requests it keeps waiting now. */
  readonly holding: number
}
