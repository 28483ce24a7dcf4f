import type { Key, KeyPart } from '../../streaming/state.js'
import { describeValue, UnrecoverableError } from '../unrecoverable.js'

// Version 1 of the key encoding. Snapshots hold these ids, and rely on their key groups: a change
// to either needs a new format in snapshot-format.ts.

/**
 * A key as one primitive, so that equal keys are equal in a Map. An array, and a string that starts
 * with NUL, become NUL and then JSON in which each part carries its type.
 */
export type KeyId = KeyPart

type Tagged = string | boolean | null | Tagged[]

const MAX_KEY_DEPTH = 32

/** `owner` names what the key is for, in the message for a value that is no key. */
export function keyIdOf(key: unknown, owner: string): KeyId {
  if (typeof key === 'number') return key === 0 ? 0 : key
  if (typeof key === 'string' && (key === '' || key.charCodeAt(0) !== 0)) return key
  if (key === null || typeof key === 'boolean' || typeof key === 'bigint') return key
  return `\0${JSON.stringify(tagged(key, owner, 0))}`
}

function tagged(key: unknown, owner: string, depth: number): Tagged {
  if (typeof key === 'string') return `s${key}`
  if (typeof key === 'number') return `n${key}`
  if (typeof key === 'bigint') return `i${key}`
  if (key === null || typeof key === 'boolean') return key
  if (Array.isArray(key) && depth < MAX_KEY_DEPTH) {
    const parts: Tagged[] = []
    for (const part of key) parts.push(tagged(part, owner, depth + 1))
    return parts
  }
  const found = Array.isArray(key) ? `arrays ${MAX_KEY_DEPTH} deep` : describeValue(key)
  throw new UnrecoverableError(
    `A key of ${owner} ${depth === 0 ? 'is' : 'holds'} ${found}. A key is a string, number, bigint, boolean or null, or an array of those.`,
  )
}

export function keyOf(id: KeyId): Key {
  return typeof id === 'string' && id.startsWith('\0') ? untagged(JSON.parse(id.slice(1))) : id
}

function untagged(part: Tagged): Key {
  if (Array.isArray(part)) return part.map(untagged)
  if (typeof part !== 'string') return part
  const text = part.slice(1)
  if (part.startsWith('s')) return text
  return part.startsWith('n') ? Number(text) : BigInt(text)
}

export function keyGroupOf(id: KeyId, maxParallelism: number): number {
  return (hash(id) >>> 1) % maxParallelism
}

/** MurmurHash3's steps, over a 32-bit integer or else over the UTF-16 units of the id as text. */
function hash(id: KeyId): number {
  if (typeof id === 'number' && (id | 0) === id) return finalMix(mix(1, id))
  const text = typeof id === 'string' ? id : String(id)
  let state = typeof id === 'string' ? 2 : 3
  for (let index = 0; index < text.length; index++) state = mix(state, text.charCodeAt(index))
  return finalMix(state ^ text.length)
}

function mix(state: number, word: number): number {
  const scrambled = Math.imul(word, 0xcc9e2d51)
  const mixed = state ^ Math.imul((scrambled << 15) | (scrambled >>> 17), 0x1b873593)
  return (Math.imul((mixed << 13) | (mixed >>> 19), 5) + 0xe6546b64) | 0
}

function finalMix(state: number): number {
  let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b)
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35)
  return bits ^ (bits >>> 16)
}
