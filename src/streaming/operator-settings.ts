import { InvalidInputError } from '../core/errors.js'
import { parseId } from '../core/ids.js'
import { MAX_PARALLELISM } from '../graph/limits.js'
import { someText, wholeNumber } from './arguments.js'
import { checkedStates } from './declared-states.js'
import type { StateDeclarations } from './state.js'
import type { OperatorTransformation } from './transformation.js'

export function setParallelism(operator: OperatorTransformation, parallelism: number): void {
  wholeNumber('The parallelism of an operator', parallelism, 1, MAX_PARALLELISM)
  if (operator.nonParallel && parallelism !== 1) {
    throw new InvalidInputError('The parallelism of non parallel operator must be 1.')
  }
  operator.settings.parallelism = parallelism
  operator.settings.parallelismConfigured = true
}

export function setMaxParallelism(operator: OperatorTransformation, max: number): void {
  wholeNumber('The maximum parallelism', max, 1, MAX_PARALLELISM)
  if (operator.nonParallel && max !== 1) {
    throw new InvalidInputError('The maximum parallelism of non parallel operator must be 1.')
  }
  operator.settings.maxParallelism = max
}

export function setUidHash(operator: OperatorTransformation, hash: string): void {
  const id = parseId(hash)
  if (id === undefined) {
    throw new InvalidInputError(
      `Node hash must be a 32 character String that describes a hex code. Found: ${hash}`,
    )
  }
  operator.settings.uidHash = id
}

export function setText(
  operator: OperatorTransformation,
  setting: 'name' | 'description' | 'uid' | 'slotSharingGroup',
  text: string,
): void {
  operator.settings[setting] = someText(`An operator's ${setting}`, text)
}

/** The end of a stream. It has the settings of any other operator. */
export class DataStreamSink {
  readonly #operator: OperatorTransformation

  constructor(operator: OperatorTransformation) {
    this.#operator = operator
  }

  name(name: string): this {
    setText(this.#operator, 'name', name)
    return this
  }

  setDescription(description: string): this {
    setText(this.#operator, 'description', description)
    return this
  }

  uid(uid: string): this {
    setText(this.#operator, 'uid', uid)
    return this
  }

  states(states: StateDeclarations): this {
    this.#operator.settings.states = checkedStates(states)
    return this
  }

  setUidHash(hash: string): this {
    setUidHash(this.#operator, hash)
    return this
  }

  setParallelism(parallelism: number): this {
    setParallelism(this.#operator, parallelism)
    return this
  }

  setMaxParallelism(maxParallelism: number): this {
    setMaxParallelism(this.#operator, maxParallelism)
    return this
  }

  slotSharingGroup(group: string): this {
    setText(this.#operator, 'slotSharingGroup', group)
    return this
  }

  disableChaining(): this {
    this.#operator.settings.chainingStrategy = 'NEVER'
    return this
  }
}
