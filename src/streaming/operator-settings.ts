import { someText, wholeNumber } from '../core/arguments.js'
import { InvalidInputError } from '../core/errors.js'
import { parseId } from '../core/ids.js'
import { MAX_PARALLELISM } from '../graph/limits.js'
import { checkedStates } from './declared-states.js'
import type { StateDeclarations } from './state.js'
import type { OperatorSettings, OperatorTransformation } from './transformation.js'

/** What can be set on any operator, whether a sink or one that has an output. */
export class ConfigurableOperator {
  readonly #settings: OperatorSettings
  readonly #nonParallel: boolean

  constructor({ settings, nonParallel }: OperatorTransformation) {
    this.#settings = settings
    this.#nonParallel = nonParallel
  }

  name(name: string): this {
    return this.#setText('name', name)
  }

  setDescription(description: string): this {
    return this.#setText('description', description)
  }

  uid(uid: string): this {
    return this.#setText('uid', uid)
  }

  states(states: StateDeclarations): this {
    this.#settings.states = checkedStates(states)
    return this
  }

  setUidHash(hash: string): this {
    const id = parseId(hash)
    if (id === undefined) {
      throw new InvalidInputError(
        `Node hash must be a 32 character String that describes a hex code. Found: ${hash}`,
      )
    }
    this.#settings.uidHash = id
    return this
  }

  setParallelism(parallelism: number): this {
    wholeNumber('The parallelism of an operator', parallelism, 1, MAX_PARALLELISM)
    if (this.#nonParallel && parallelism !== 1) {
      throw new InvalidInputError('The parallelism of non parallel operator must be 1.')
    }
    this.#settings.parallelism = parallelism
    this.#settings.parallelismConfigured = true
    return this
  }

  setMaxParallelism(maxParallelism: number): this {
    wholeNumber('The maximum parallelism', maxParallelism, 1, MAX_PARALLELISM)
    if (this.#nonParallel && maxParallelism !== 1) {
      throw new InvalidInputError('The maximum parallelism of non parallel operator must be 1.')
    }
    this.#settings.maxParallelism = maxParallelism
    return this
  }

  slotSharingGroup(group: string): this {
    return this.#setText('slotSharingGroup', group)
  }

  disableChaining(): this {
    this.#settings.chainingStrategy = 'NEVER'
    return this
  }

  #setText(setting: 'name' | 'description' | 'uid' | 'slotSharingGroup', text: string): this {
    this.#settings[setting] = someText(`An operator's ${setting}`, text)
    return this
  }
}

/** The end of a stream. It has the settings of any other operator. */
export class DataStreamSink extends ConfigurableOperator {}
