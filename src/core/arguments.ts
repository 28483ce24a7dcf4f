import { InvalidInputError } from './errors.js'

// For what programs pass to the API: nothing checks its types in JavaScript or under `flinklet run`.
// Data, as in a file or a message, has a schema instead.

/** Node's timers fire at once beyond this. */
export const MAX_TIMER_MS = 2 ** 31 - 1

export function refuse(what: string, expected: string, value: unknown): never {
  const shown = typeof value === 'string' ? JSON.stringify(value) : describe(value)
  throw new InvalidInputError(`${what} must be ${expected}, but is ${shown}.`)
}

function describe(value: unknown): string {
  if (typeof value === 'function') return 'a function'
  if (Array.isArray(value)) return 'an array'
  return typeof value === 'object' && value !== null ? 'an object' : String(value)
}

export function wholeNumber(
  what: string,
  value: number,
  min = Number.MIN_SAFE_INTEGER,
  max = Number.MAX_SAFE_INTEGER,
): number {
  if (Number.isInteger(value) && value >= min && value <= max) return value
  const lower = min === Number.MIN_SAFE_INTEGER ? '' : ` of at least ${min}`
  const range = max === Number.MAX_SAFE_INTEGER ? lower : ` from ${min} to ${max}`
  return refuse(what, `a whole number${range}`, value)
}

export function positiveNumber(what: string, value: number): number {
  return typeof value === 'number' && value > 0 ? value : refuse(what, 'a number above 0', value)
}

export function nonNegative(what: string, value: number): number {
  const valid = typeof value === 'number' && value >= 0
  return valid ? value : refuse(what, 'a number of at least 0', value)
}

export function oneOfNames<T extends string>(what: string, value: T, names: readonly T[]): T {
  return names.includes(value) ? value : refuse(what, `'${names.join("' or '")}'`, value)
}

export function someText(what: string, value: string): string {
  return typeof value === 'string' && value !== '' ? value : refuse(what, 'some text', value)
}

/** A misspelt option would otherwise leave its default in force. */
export function knownOptions(what: string, options: unknown, names: readonly string[]): void {
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    refuse(`The options of ${what}`, 'an object', options)
  }
  const unknown = Object.keys(options).find((name) => !names.includes(name))
  if (unknown === undefined) return
  throw new InvalidInputError(`${what} has no option "${unknown}". It has ${names.join(', ')}.`)
}
