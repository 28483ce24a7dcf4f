import { closeSync, openSync, readFileSync, readSync } from 'node:fs'
import { extname, resolve } from 'node:path'
import { reading, unpacked } from '../../core/input-file.js'

const MODULE_EXTENSIONS = new Set(['.ts', '.mts', '.cts', '.tsx', '.js', '.mjs', '.cjs', '.jsx'])

/** What is often given by mistake, by its first four bytes. */
const MISTAKES = new Map([
  ['4960672d', "it is a snapshot's _metadata, not a job"],
  ['504b0304', 'it is a zip file. If it is a jar, its name must end in .jar'],
])

/** `name` is as given, `path` is absolute, and `bytes` are unpacked. */
export type JobFile = { readonly name: string; readonly path: string } & (
  | { readonly kind: 'plan' | 'graph'; readonly bytes: Buffer }
  | { readonly kind: 'module' | 'jar' }
)

/**
 * Tells what FILE is: code by its extension, anything else by its first bytes. Call it once, since
 * FILE may be a pipe.
 */
export function openJobFile(file: string): JobFile {
  const path = resolve(file)
  const extension = extname(path).toLowerCase()
  return reading(file, () => {
    if (MODULE_EXTENSIONS.has(extension) || extension === '.jar') {
      assertReadable(path)
      return { kind: extension === '.jar' ? 'jar' : 'module', name: file, path }
    }
    const bytes = unpacked(readFileSync(path))
    const mistake = MISTAKES.get(bytes.toString('hex', 0, 4))
    if (mistake) throw new Error(mistake)
    return {
      kind: bytes[0] === 0xac && bytes[1] === 0xed ? 'graph' : 'plan',
      name: file,
      path,
      bytes,
    }
  })
}

function assertReadable(path: string): void {
  const descriptor = openSync(path, 'r')
  try {
    readSync(descriptor, Buffer.alloc(1))
  } finally {
    closeSync(descriptor)
  }
}
