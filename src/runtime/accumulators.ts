import type { Accumulator, RuntimeContext } from '../streaming/functions.js'
import type { AccumulatorValue } from './protocol.js'
import { describeValue, UnrecoverableError } from './unrecoverable.js'

const KINDS = {
  counter: { type: 'DoubleCounter', initial: 0, combine: (a: number, b: number) => a + b },
  minimum: { type: 'DoubleMinimum', initial: Number.POSITIVE_INFINITY, combine: Math.min },
  maximum: { type: 'DoubleMaximum', initial: Number.NEGATIVE_INFINITY, combine: Math.max },
} as const

type Kind = keyof typeof KINDS

/** Those of one attempt of one task. */
export class Accumulators {
  readonly #byName = new Map<string, { kind: Kind; value: number; handle: Accumulator }>()

  /** As a function's context has them. */
  readonly byKind: Pick<RuntimeContext, Kind> = {
    counter: (name) => this.get('counter', name),
    minimum: (name) => this.get('minimum', name),
    maximum: (name) => this.get('maximum', name),
  }

  get(kind: Kind, name: string): Accumulator {
    const known = this.#byName.get(name)
    if (known?.kind === kind) return known.handle
    if (known) {
      throw new UnrecoverableError(`The accumulator "${name}" is a ${known.kind}, not a ${kind}.`)
    }
    const { initial, combine } = KINDS[kind]
    const add = (amount: number): void => {
      if (typeof amount !== 'number') {
        const found = describeValue(amount)
        throw new UnrecoverableError(`The accumulator "${name}" takes numbers, not ${found}.`)
      }
      entry.value = combine(entry.value, amount)
    }
    const entry = { kind, value: initial, handle: { add } }
    this.#byName.set(name, entry)
    return entry.handle
  }

  values(): AccumulatorValue[] {
    return Array.from(this.#byName, ([name, { kind, value }]) => {
      const whole = kind === 'counter' && Number.isSafeInteger(value)
      return { name: String(name), type: whole ? 'LongCounter' : KINDS[kind].type, value }
    })
  }
}
