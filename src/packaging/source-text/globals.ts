import { runInNewContext } from 'node:vm'

const NODE_GLOBALS =
  'AbortController AbortSignal Blob BroadcastChannel Buffer CompressionStream CustomEvent ' +
  'DOMException DecompressionStream Event EventTarget File FormData Headers MessageChannel ' +
  'ReadableStream Request Response TextDecoder TextDecoderStream TextEncoder TextEncoderStream ' +
  'TransformStream URL URLSearchParams WritableStream atob btoa clearImmediate clearInterval ' +
  'clearTimeout crypto fetch global performance process queueMicrotask setImmediate setInterval ' +
  'setTimeout structuredClone'

const LANGUAGE_GLOBALS: string[] = runInNewContext('Object.getOwnPropertyNames(globalThis)')

/** What any Node process has. Whatever this program has added to `globalThis` is not among them. */
export const STANDARD_GLOBALS: ReadonlySet<string> = new Set(
  [...LANGUAGE_GLOBALS, ...NODE_GLOBALS.split(' ')].filter((name) => name !== 'eval'),
)

/** Where a function of the language is found, such as `['JSON', 'parse']`. */
export function globalPathOf(fn: unknown): string[] | undefined {
  for (const name of [...LANGUAGE_GLOBALS, 'structuredClone', 'atob', 'btoa']) {
    const owner: unknown = Reflect.get(globalThis, name)
    if (owner === fn) return [name]
    if (name === 'globalThis' || Object(owner) !== owner) continue
    const members = Object.entries(Object.getOwnPropertyDescriptors(owner))
    const [member] = members.find(([, { value }]) => value === fn) ?? []
    if (member !== undefined) return [name, member]
  }
  return undefined
}
