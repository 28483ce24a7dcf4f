import { InvalidInputError } from '../core/errors.js'
import { decodeJsonText, parseJsonText } from '../core/json-text.js'

export const MAX_JSON_DEPTH = 200
/** Objects and lists in one body. An empty one takes three bytes to send and sixty to hold. */
export const MAX_JSON_CONTAINERS = 4_000_000

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}')

function assertWithinLimits(text: string): void {
  let depth = 0
  let containers = 0
  let inString = false
  for (let index = 0; index < text.length; index++) {
    const char = text.charCodeAt(index)
    if (inString) {
      if (char === BACKSLASH) index++
      else if (char === QUOTE) inString = false
    } else if (char === QUOTE) {
      inString = true
    } else if (char === OPEN_LIST || char === OPEN_OBJECT) {
      if (++depth > MAX_JSON_DEPTH) {
        throw new InvalidInputError(`The body's JSON is nested more than ${MAX_JSON_DEPTH} deep.`)
      }
      if (++containers > MAX_JSON_CONTAINERS) {
        throw new InvalidInputError(
          `The body's JSON has more than ${MAX_JSON_CONTAINERS} objects and lists.`,
        )
      }
    } else if (char === CLOSE_LIST || char === CLOSE_OBJECT) {
      depth--
    }
  }
}

/** Undefined for an empty body. Throws `InvalidInputError`. */
export function parseJson(bytes: Buffer): unknown {
  const text = decodeJsonText(bytes, 'The body')
  if (text.trim() === '') return undefined
  assertWithinLimits(text)
  return parseJsonText(text, 'The body')
}
