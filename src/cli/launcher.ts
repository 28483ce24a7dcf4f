import * as moduleScope from '../core/module-scope.js'
import { compileCached } from './code-cache.js'

const { createRequire } = process.getBuiltinModule('node:module')
const { fileURLToPath } = process.getBuiltinModule('node:url')

export const BUNDLE = 'build/src/bundled/flinklet.js'
/** Not published, as bytecode fits one build of Node. Whoever may write here may change the code. */
const CACHE_FOLDER = 'build/code-cache'

export const MAIN = 'build/src/cli/main.js'

/** Runs one program of the bundle that scripts/bundle.ts has made in the package at `root`. */
export function launch(root: URL, program: string): Promise<unknown> {
  const url = new URL(BUNDLE, root)
  const script = compileCached(fileURLToPath(url), {
    folder: fileURLToPath(new URL(CACHE_FOLDER, root)),
    // In a job's process, the memory for it would count against the job.
    fills: program === MAIN,
  })
  const module = { exports: {} }
  script.runInThisContext()(module, createRequire(url), { url: url.href, moduleScope })
  return Reflect.get(module.exports, program)()
}
