import { InvalidInputError } from '../core/errors.js'

const MAX_VALUES = 5_000_000

/** Never retried, and never forgiven. */
export class LimitError extends InvalidInputError {}

/** Bounds the time and memory of one stream and of the streams nested in it, retries included. */
export class ReadBudget {
  #left: number
  readonly #whole: ReadBudget | undefined

  /** With `whole`, a share of that budget. */
  constructor(limit = MAX_VALUES, whole?: ReadBudget) {
    this.#left = limit
    this.#whole = whole
  }

  get isHalfSpent(): boolean {
    return this.#left < MAX_VALUES / 2
  }

  spend(values: number): void {
    this.#whole?.spend(values)
    this.#left -= values
    if (this.#left < 0)
      throw new LimitError(
        `The stream is corrupt, or holds more than the limit of ${MAX_VALUES} values.`,
        'java.io.InvalidObjectException',
      )
  }
}
