import { knownOptions, refuse, userFunction } from './arguments.js'
import type { AnyProcessFunction, DeclaredStates } from './program.js'
import { STATE_KINDS, type StateDeclaration, type StateDeclarations } from './state.js'

export function checkedStates(states: StateDeclarations): DeclaredStates {
  if (typeof states !== 'object' || states === null || Array.isArray(states))
    refuse('The declared states', "an object such as { count: 'value' }", states)
  const declarations = Object.entries(states).map(([name, given]): [string, StateDeclaration] => {
    const what = `the state "${name}"`
    const declaration = typeof given === 'string' ? { kind: given } : given
    knownOptions(what, declaration, ['kind', 'accepts'])
    const { kind, accepts }: StateDeclaration = declaration
    if (!STATE_KINDS.includes(kind)) refuse(`The kind of ${what}`, STATE_KINDS.join(' or '), kind)
    return [name, accepts ? { kind, accepts: userFunction('accepts', accepts) } : { kind }]
  })
  return Object.fromEntries(declarations)
}

/** A function may also have a field of that name for its own ends. */
export function statesOfFunction({ states }: AnyProcessFunction): DeclaredStates | undefined {
  const isPlain = states && Object.getPrototypeOf(states) === Object.prototype
  const kinds = isPlain ? Object.values(states).map((one) => Object(one).kind ?? one) : []
  return states && kinds.some((kind) => STATE_KINDS.includes(kind))
    ? checkedStates(states)
    : undefined
}
