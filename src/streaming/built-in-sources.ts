import { positiveNumber, wholeNumber } from '../core/arguments.js'
import { InvalidInputError } from '../core/errors.js'
import { userFunction } from './arguments.js'
import { copyRecord, UnsupportedValue } from './data/copy.js'
import type { BuiltInSource } from './source.js'

export interface CollectionOptions {
  readonly items: readonly unknown[]
}

/** Both ends are included. */
export interface SequenceOptions {
  readonly from: number
  readonly to: number
}

export interface GeneratorLimits {
  /** How many records to make. Default: no end. */
  readonly count?: number
  /** For all subtasks together. Default: as fast as the job takes them. */
  readonly recordsPerSecond?: number
}

export interface GeneratorOptions extends GeneratorLimits {
  readonly generate: (index: number) => unknown
}

export function collectionSource<T>(records: Iterable<T>): BuiltInSource<T, CollectionOptions> {
  if (typeof records !== 'object' || typeof records?.[Symbol.iterator] !== 'function') {
    throw new InvalidInputError('fromCollection needs an array or another iterable of records.')
  }
  const items = Array.from(records, (record, index) => {
    try {
      return copyRecord(record)
    } catch (error) {
      if (!(error instanceof UnsupportedValue)) throw error
      throw new InvalidInputError(error.explain(`Record ${index} of the collection cannot be used`))
    }
  })
  return { builtIn: 'collection', name: 'Collection Source', bounded: true, options: { items } }
}

export function sequenceSource(from: number, to: number): BuiltInSource<number, SequenceOptions> {
  wholeNumber('The start of a sequence', from)
  wholeNumber('The end of a sequence', to, from)
  return { builtIn: 'sequence', name: 'Sequence Source', bounded: true, options: { from, to } }
}

export function generatorSource<T>(
  generate: (index: number) => T,
  { count, recordsPerSecond }: GeneratorLimits,
): BuiltInSource<T, GeneratorOptions> {
  const bounded = count !== undefined && count !== Number.POSITIVE_INFINITY
  const options: GeneratorOptions = {
    generate: userFunction('The generator', generate),
    ...(bounded && { count: wholeNumber('count', count, 0) }),
    ...(recordsPerSecond !== undefined && {
      recordsPerSecond: positiveNumber('recordsPerSecond', recordsPerSecond),
    }),
  }
  return { builtIn: 'generator', name: 'Generator Source', bounded, options }
}
