import * as moduleScope from '../core/module-scope.js'
import { compileCached } from './code-cache.js'

const { readFileSync } = process.getBuiltinModule('node:fs')
const { createRequire } = process.getBuiltinModule('node:module')
const { fileURLToPath } = process.getBuiltinModule('node:url')

export const BUNDLE_FOLDER = 'build/src/bundled'
/** Not published, as bytecode fits one build of Node. Whoever may write here may change the code. */
export const CACHE_FOLDER = 'build/code-cache'

/** Runs one program of the bundle that scripts/bundle.ts has made in the package at `root`. */
export function launch(root: URL, bundle: string, program: string): Promise<unknown> {
  const url = new URL(`${BUNDLE_FOLDER}/${bundle}`, root)
  const source = readFileSync(url, 'latin1')
  const cache = fileURLToPath(new URL(CACHE_FOLDER, root))
  const module = { exports: {} }
  const define = compileCached(source, fileURLToPath(url), cache).runInThisContext()
  define(module, createRequire(url), { url: url.href, moduleScope })
  return Reflect.get(module.exports, program)()
}
