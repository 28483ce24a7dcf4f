import { types } from 'node:util'
import { refuse } from '../core/arguments.js'
import { InvalidInputError } from '../core/errors.js'
import type { AnyProcessFunction, Field } from './functions.js'

// Checks of the functions that a job is given.

export function nothingMore(extra: readonly unknown[], message: string): void {
  if (extra.some((value) => value !== undefined)) throw new InvalidInputError(message)
}

/** The result's type is the caller's choice, since a program no longer knows its record types. */
export function waitingFunction<F>(what: string, value: unknown): F {
  return typeof value === 'function' ? (value as F) : refuse(what, 'a function', value)
}

/** One whose result is needed at once. */
export function userFunction<F>(what: string, value: unknown): F {
  if (!types.isAsyncFunction(value)) return waitingFunction(what, value)
  throw new InvalidInputError(
    `${what} cannot be an async function. Only sinks, the read of a source, open and close may wait. To wait for each record, use AsyncDataStream.`,
  )
}

export function withWaitingMethods<O>(what: string, value: unknown, ...methods: string[]): O {
  if (typeof value !== 'object' || value === null) {
    refuse(what, `an object with ${methods.join(' and ')}`, value)
  }
  for (const method of methods) waitingFunction(`${what}: ${method}`, Reflect.get(value, method))
  return value as O
}

export function withMethods<O>(what: string, value: unknown, ...methods: string[]): O {
  const checked = withWaitingMethods<object>(what, value, ...methods)
  for (const method of methods) userFunction(`${what}: ${method}`, Reflect.get(checked, method))
  return checked as O
}

export function processFunction(process: unknown): AnyProcessFunction {
  return typeof process === 'function'
    ? { processElement: userFunction('process', process) }
    : processObject(process, 'processElement')
}

export function processObject(process: unknown, ...methods: string[]): AnyProcessFunction {
  return copyable(withMethods<object>('The process function', process, ...methods))
}

export function copyable<F extends object>(checked: F): F {
  for (let type = checked.constructor; type; type = Object.getPrototypeOf(type)) {
    const member = typeof type === 'function' && /\bthis\.(#[\w$]+)/.exec(String(type))?.[1]
    if (!member) continue
    throw new InvalidInputError(
      `Each subtask gets a copy of a process function, but ${member} of class ${type.name} cannot be copied. Make it an ordinary property.`,
    )
  }
  return checked
}

export function fieldName(what: string, value: unknown): Field {
  const valid = typeof value === 'string' || (Number.isInteger(value) && Number(value) >= 0)
  return valid ? (value as Field) : refuse(what, 'a property name or a tuple index', value)
}
