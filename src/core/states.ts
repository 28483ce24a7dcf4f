import { invariant } from './errors.js'

const NEXT_JOB_STATUS = {
  INITIALIZING: ['CREATED', 'CANCELLING', 'FAILED', 'SUSPENDED'],
  CREATED: ['RUNNING', 'CANCELLING', 'FAILING', 'FAILED', 'SUSPENDED'],
  RUNNING: ['FINISHED', 'RESTARTING', 'CANCELLING', 'FAILING', 'SUSPENDED'],
  RESTARTING: ['RUNNING', 'CREATED', 'CANCELLING', 'FAILING', 'SUSPENDED'],
  FAILING: ['FAILED', 'CANCELLING', 'SUSPENDED'],
  CANCELLING: ['CANCELED', 'SUSPENDED'],
  FINISHED: [],
  CANCELED: [],
  FAILED: [],
  SUSPENDED: [],
  RECONCILING: [],
} as const

const NEXT_EXECUTION_STATE = {
  CREATED: ['SCHEDULED', 'CANCELING', 'FAILED'],
  SCHEDULED: ['DEPLOYING', 'CANCELING', 'FAILED'],
  DEPLOYING: ['INITIALIZING', 'CANCELING', 'FAILED'],
  INITIALIZING: ['RUNNING', 'CANCELING', 'FAILED'],
  RUNNING: ['FINISHED', 'CANCELING', 'FAILED'],
  CANCELING: ['CANCELED'],
  FINISHED: [],
  CANCELED: [],
  FAILED: [],
  RECONCILING: [],
} as const

export type JobStatus = keyof typeof NEXT_JOB_STATUS
export type ExecutionState = keyof typeof NEXT_EXECUTION_STATE

export const JOB_STATUSES = Object.keys(NEXT_JOB_STATUS) as readonly JobStatus[]
export const EXECUTION_STATES = Object.keys(NEXT_EXECUTION_STATE) as readonly ExecutionState[]

export function assertJobTransition(from: JobStatus, to: JobStatus): void {
  const allowed: readonly JobStatus[] = NEXT_JOB_STATUS[from]
  invariant(allowed.includes(to), `a job cannot go from ${from} to ${to}`)
}

export function canTransition(from: ExecutionState, to: ExecutionState): boolean {
  const allowed: readonly ExecutionState[] = NEXT_EXECUTION_STATE[from]
  return allowed.includes(to)
}

export function isGloballyTerminal(
  status: JobStatus,
): status is 'FINISHED' | 'CANCELED' | 'FAILED' {
  return status === 'FINISHED' || status === 'CANCELED' || status === 'FAILED'
}

export function isTerminal(state: ExecutionState): boolean {
  return state === 'FINISHED' || state === 'CANCELED' || state === 'FAILED'
}

export type StateCounts = Record<ExecutionState, number>

export function emptyStateCounts(): StateCounts {
  return {
    CREATED: 0,
    SCHEDULED: 0,
    DEPLOYING: 0,
    INITIALIZING: 0,
    RUNNING: 0,
    CANCELING: 0,
    FINISHED: 0,
    CANCELED: 0,
    FAILED: 0,
    RECONCILING: 0,
  }
}

/** The one state that Flink shows for a vertex with these tasks. */
export function aggregateState(counts: Readonly<StateCounts>, parallelism: number): ExecutionState {
  const first = (['FAILED', 'CANCELING', 'CANCELED', 'INITIALIZING', 'RUNNING'] as const).find(
    (state) => counts[state] > 0,
  )
  if (first) return first
  if (counts.FINISHED > 0) return counts.FINISHED === parallelism ? 'FINISHED' : 'RUNNING'
  return 'CREATED'
}
