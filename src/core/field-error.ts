import type { ErrorObject } from 'ajv'
import { InvalidInputError } from './errors.js'

/** Keys and list indexes, from the top of a document. */
export type FieldPath = readonly (string | number)[]

export interface FieldFault {
  readonly path: FieldPath
  /** Completes a sentence that starts with the field's name. */
  readonly problem: string
  /** Of a field that is unknown: those that may stand in its place. */
  readonly known?: readonly string[]
  readonly issue?: ErrorObject
}

/** Knows the value at fault, so that a file's reader can give its line. */
export class FieldError extends InvalidInputError {
  readonly fault: FieldFault

  constructor(fault: FieldFault, message?: string) {
    super(message ?? `${fieldName(fault.path) || 'The top level'} ${fault.problem}.`)
    this.fault = fault
  }
}

export function refuse(path: FieldPath, problem: string): never {
  throw new FieldError({ path, problem })
}

/** Such as `nodes[0].uid`. */
export function fieldName(path: FieldPath): string {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`))
  return steps.join('').replace(/^\./, '')
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

export function shown(value: unknown): string {
  if (Array.isArray(value)) return 'a list'
  if (isObject(value)) return 'an object'
  if (typeof value !== 'string') return value === undefined ? 'nothing' : String(value)
  return JSON.stringify(value.length > 100 ? `${value.slice(0, 100)}...` : value)
}
