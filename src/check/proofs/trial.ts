import type { OperatorFacts } from '../../checkpoint/rehearsal-facts.js'
import type { StatefulOperator } from '../pairing.js'

/** One operator's restore, and what is known of the place where it was tried. */
export interface Trial {
  readonly operator: StatefulOperator
  readonly facts: OperatorFacts
  readonly allowNonRestoredState: boolean
  /** Its code was denied something, so a failure of that code says nothing. */
  readonly hindered?: boolean
  readonly maxHeapBytes?: number
}
