import { InvalidInputError } from '../core/errors.js'
import type { JavaValue } from './java-value.js'
import { readJavaStream, readJavaStreamPrefix } from './object-input.js'
import { ReadBudget } from './read-budget.js'
import { field } from './values.js'

/** What decides the graph comes early in an operator's stream, before any bulk of user data. */
const VALUES_PER_OPERATOR = 20_000
/** Enough for the classes of a factory and its operator, so that a vast job still fits. */
const LEAST_VALUES_PER_OPERATOR = 400

/** Reads the streams that an upload holds as bytes, all within one budget. */
export class NestedStreams {
  readonly #budget: ReadBudget

  constructor(budget: ReadBudget) {
    this.#budget = budget
  }

  /** From a byte array or a `SerializedValue`. Null if there is neither. */
  read(holder: JavaValue): JavaValue {
    const bytes = bytesIn(holder)
    return bytes ? readJavaStream(bytes, this.#budget) : null
  }

  /** For user code, of which only the start is read. */
  skim(holder: JavaValue): JavaValue {
    const bytes = bytesIn(holder)
    if (!bytes) return null
    const value = readJavaStreamPrefix(bytes, this.#share())
    // The end of a share is forgiven, but not that of the whole.
    this.#budget.spend(1)
    return value
  }

  /** Whether `skim` reads it to the end. */
  isWhole(holder: JavaValue): boolean {
    const bytes = bytesIn(holder)
    try {
      if (bytes) readJavaStream(bytes, this.#share())
      return true
    } catch (error) {
      if (!(error instanceof InvalidInputError)) throw error
      return false
    }
  }

  #share(): ReadBudget {
    const values = this.#budget.isHalfSpent ? LEAST_VALUES_PER_OPERATOR : VALUES_PER_OPERATOR
    return new ReadBudget(values, this.#budget)
  }

  /** Pays for work on values that back references may have multiplied. */
  spend(values: number): void {
    this.#budget.spend(values)
  }
}

function bytesIn(holder: JavaValue): Buffer | undefined {
  const bytes = field(holder, 'serializedData') ?? holder
  return Buffer.isBuffer(bytes) ? bytes : undefined
}
