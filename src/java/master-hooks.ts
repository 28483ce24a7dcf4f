import { JavaObject, type JavaValue } from './java-value.js'
import type { NestedStreams } from './nested-streams.js'
import { field, itemsOf } from './values.js'

// A function has a checkpoint hook by an interface, and its code gives the identifier. A stream
// shows neither, so both are inferred from the names of classes and fields.

const HOOK_CLASS = /(?<![Ww]eb)Hook/
const HOOK_FIELD = /^(\w*(checkpoint|master))?hook(name|u?id|identifier)$/i
const NAME_FIELD = /^(name|u?id|identifier)$/i
const MAX_NAME_LENGTH = 1000
const MAX_HOOKS = 1000
const ANY_NAME = '*'

function textsIn(userFunction: JavaObject, names: RegExp): string[] {
  return userFunction.type.allFields.flatMap(({ name }, index) => {
    const value = userFunction.values[index]
    const isName = typeof value === 'string' && value.length <= MAX_NAME_LENGTH
    return isName && names.test(name) ? value : []
  })
}

/** The code may put more around the name that it keeps in a field. */
function patternsOf(userFunction: JavaValue): string[] {
  if (!(userFunction instanceof JavaObject)) return [ANY_NAME]
  const stated = textsIn(userFunction, HOOK_FIELD)
  const names = stated.length > 0 ? stated : textsIn(userFunction, NAME_FIELD)
  return names.length > 0 ? names.map((name) => `*${name}*`) : [ANY_NAME]
}

/** Of a 2.x operator, whose hook the JobManager looks for itself. Empty if none shows. */
export function hooksOfOperator(factory: JavaValue): string[] {
  const userFunction = field(factory, 'operator', 'userFunction')
  if (!(userFunction instanceof JavaObject)) return []
  const hasHook =
    userFunction.type.lineage.some(({ name }) => HOOK_CLASS.test(name.replace(/^.*[.$]/s, ''))) ||
    textsIn(userFunction, HOOK_FIELD).length > 0
  return hasHook ? patternsOf(userFunction) : []
}

/** A 1.20 client lists the functions that have a hook. */
export function hooksOfSettings(snapshotSettings: JavaValue, streams: NestedStreams): string[] {
  const holder = field(snapshotSettings, 'masterHooks')
  if (holder === null) return []
  const factories = itemsOf(streams.skim(holder)).slice(0, MAX_HOOKS)
  const patterns = factories.flatMap((factory) => patternsOf(field(factory, 'creator')))
  // A stream that was read only in part may hold more.
  const isWhole = factories.length > 0 && streams.isWhole(holder) && factories.length < MAX_HOOKS
  return [...new Set(isWhole ? patterns : [...patterns, ANY_NAME])]
}
