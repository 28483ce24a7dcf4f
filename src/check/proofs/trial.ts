import type { OperatorFacts } from '../../checkpoint/rehearsal-facts.js'
import type { StatefulOperator } from '../pairing.js'

/** What a restore has shown, and what is known of the place where it was tried. */
export interface Evidence {
  readonly facts: OperatorFacts
  /** Its code was denied something, so a failure of that code says nothing. */
  readonly hindered?: boolean
  readonly maxHeapBytes?: number
}

/** One operator's restore. */
export interface Trial extends Evidence {
  readonly operator: StatefulOperator
  readonly allowNonRestoredState: boolean
}
