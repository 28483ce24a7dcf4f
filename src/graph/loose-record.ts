import type { TProperties } from 'typebox'
import { isObject, refuse } from '../core/field-error.js'
import { type Fields, folded, partial, tidying } from '../core/schema.js'

/** Short names are too close to other words for a guess. */
const MIN_GUESSED_LENGTH = 7

/** One letter added, dropped or changed, or two neighbours swapped. */
function isMisspelling(word: string, name: string): boolean {
  if (name.length < MIN_GUESSED_LENGTH || Math.abs(word.length - name.length) > 1) return false
  let same = 0
  while (same < name.length && word[same] === name[same]) same++
  const [a, b] = [word.slice(same), name.slice(same)]
  const swapped = a.charAt(1) + a.charAt(0) + a.slice(2)
  return a.slice(1) === b || a === b.slice(1) || a.slice(1) === b.slice(1) || swapped === b
}

/**
 * An object whose fields may be in any spelling. A null counts as left out. An unknown field is
 * dropped, unless it looks like a misspelt one: dropping that would quietly give another job.
 */
export function looseRecord<P extends TProperties, Required extends keyof P>(
  properties: P,
  required: readonly Required[],
): Fields<P, Required> {
  const names = new Map(Object.keys(properties).map((name) => [folded(name), name]))
  return tidying(partial(properties, required), (value, path) => {
    if (!isObject(value)) return value
    const result: Record<string, unknown> = {}
    for (const key of Object.keys(value)) {
      if (value[key] === null || value[key] === undefined) continue
      const name = Object.hasOwn(properties, key) ? key : names.get(folded(key))
      if (name === undefined) {
        const word = folded(key)
        const [, meant] = [...names].find(([known]) => isMisspelling(word, known)) ?? []
        if (meant) refuse([...path, key], `is not a field; the nearest is "${meant}"`)
      } else if (name in result) refuse([...path, name], 'is given twice, in two spellings')
      else result[name] = value[key]
    }
    return result
  })
}
