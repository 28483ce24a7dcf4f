import type { OperatorId } from '../core/ids.js'

/** A change to one operator of the job, as the fields of its node in a plan. */
export interface SuggestedChange {
  readonly operatorId: OperatorId
  readonly uid?: string
  readonly uidHash?: OperatorId
  readonly maxParallelism?: number
}

/** A fault, a warning, or a reason why something is not proven. */
export interface Finding {
  readonly kind: string
  /** The operators concerned: by their id in the job, or in the snapshot if the job lacks them. */
  readonly operatorIds: readonly OperatorId[]
  /** Set, like `uid`, where it concerns one operator and that is known. */
  readonly operator?: string
  readonly uid?: string
  /** The named state concerned. */
  readonly state?: string
  readonly oldType?: string
  readonly newType?: string
  readonly message: string
  /** What Flink would report, if anything: the exception's class and message. */
  readonly exception?: string
  readonly fix: string
  readonly change?: SuggestedChange
}

/** A named state of an operator that stays, which `-n` lets go. */
interface DroppedState {
  readonly operatorId: OperatorId
  /** Undefined for all its keyed state. */
  readonly state?: string
}

/** What one part of the check has found. */
export class Findings {
  readonly faults: Finding[] = []
  readonly unproven: Finding[] = []
  readonly warnings: Finding[] = []
  readonly dropped: DroppedState[] = []
}
