import { knownOptions, refuse, wholeNumber } from '../core/arguments.js'
import { userFunction } from './arguments.js'
import type { AnyProcessFunction } from './functions.js'
import type { DeclaredStates } from './program.js'
import {
  STATE_KINDS,
  type StateDeclaration,
  type StateDeclarations,
  TTL_UPDATE_TYPES,
} from './state.js'

const TTL_OPTIONS = ['ttlMs', 'ttlUpdateType']

export function checkedStates(states: StateDeclarations): DeclaredStates {
  if (typeof states !== 'object' || states === null || Array.isArray(states))
    refuse('The declared states', "an object such as { count: 'value' }", states)
  const declarations = Object.entries(states).map(([name, given]) => [
    name,
    checkedState(`the state "${name}"`, typeof given === 'string' ? { kind: given } : given),
  ])
  return Object.fromEntries(declarations)
}

function checkedState(what: string, declaration: StateDeclaration): StateDeclaration {
  const { kind, accepts, ttlMs, ttlUpdateType } = declaration ?? {}
  const ttlOptions = kind === 'operatorList' || kind === 'broadcast' ? [] : TTL_OPTIONS
  knownOptions(what, declaration, ['kind', 'accepts', ...ttlOptions])
  if (!STATE_KINDS.includes(kind)) refuse(`The kind of ${what}`, STATE_KINDS.join(' or '), kind)
  if (accepts) userFunction('accepts', accepts)
  if (ttlMs !== undefined || ttlUpdateType !== undefined) {
    wholeNumber(`The ttlMs of ${what}`, ttlMs as number, 1)
  }
  if (ttlUpdateType !== undefined && !TTL_UPDATE_TYPES.includes(ttlUpdateType)) {
    refuse(`The ttlUpdateType of ${what}`, TTL_UPDATE_TYPES.join(' or '), ttlUpdateType)
  }
  return { ...declaration }
}

/** A function may also have a field of that name for its own ends. */
export function statesOfFunction({ states }: AnyProcessFunction): DeclaredStates | undefined {
  const isPlain = states && Object.getPrototypeOf(states) === Object.prototype
  const kinds = isPlain ? Object.values(states).map((one) => Object(one).kind ?? one) : []
  return states && kinds.some((kind) => STATE_KINDS.includes(kind))
    ? checkedStates(states)
    : undefined
}
