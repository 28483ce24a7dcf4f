import type { OperatorFacts } from '../checkpoint/rehearsal-facts.js'
import type { SerializedThrowable } from '../core/errors.js'
import type { Plan } from '../graph/plan.js'
import type { JobRuntimeOptions, RuntimeCommand, RuntimeEvent } from '../runtime/protocol.js'
import type { RehearsalRequest } from '../runtime/rehearse.js'
import type { BundleCode, ModuleOptions, SourceCode } from './code-format.js'

/** Below the package's root. Its argument is the parent's process id, then a memory limit. */
export const JOB_PROCESS_ENTRY = 'build/src/workers/job-process.js'

/** What the watchdog writes to stderr before it ends a process that has outgrown its limit. */
export const OVER_MEMORY_LIMIT = 'The process is out of memory.'

export interface StartMessage extends Omit<JobRuntimeOptions, 'program' | 'emit'> {
  readonly type: 'start'
  readonly code: SourceCode | BundleCode
}

/** Bundles a module, runs it up to its first job, and answers with that job's plan. */
export interface PlanMessage {
  readonly type: 'plan'
  readonly path: string
  readonly options: ModuleOptions
}

/** After `plan`: reads one operator's state, and answers with `rehearsed`. */
export interface RehearseMessage extends RehearsalRequest {
  readonly type: 'rehearse'
}

/** Commands may be sent once `ready` has answered `start`. */
export type ToJobProcess =
  StartMessage | PlanMessage | RehearseMessage | RuntimeCommand | { readonly type: 'close' }

export type FromJobProcess =
  | RuntimeEvent
  | { readonly type: 'ready' }
  | { readonly type: 'planned'; readonly plan: Plan }
  | { readonly type: 'rehearsed'; readonly facts: OperatorFacts }
  /** Why the process is about to end. */
  | { readonly type: 'fatal'; readonly failure: SerializedThrowable }
