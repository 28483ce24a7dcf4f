import type { Script } from 'node:vm'

// An `import` of these would load all that they otherwise load on demand.
const fs = process.getBuiltinModule('node:fs')
const path = process.getBuiltinModule('node:path')
const v8 = process.getBuiltinModule('node:v8')
const vm = process.getBuiltinModule('node:vm')

/** Each build of Node has its own, and so has each set of V8's flags. */
export const MAX_FILES = 16

interface CacheOptions {
  /** V8 does not compare the source with the bytecode, so this must change whenever that does. */
  readonly filename: string
  readonly folder: string
  /** Whether to write bytecode that is missing. That takes time and memory, once. */
  readonly fills: boolean
}

/** Compiles a script, from V8's bytecode for it if the folder has that. */
export function compileCached(source: string, { filename, folder, fills }: CacheOptions): Script {
  const cache = path.join(folder, `${path.basename(filename)}.${v8.cachedDataVersionTag()}`)
  const cachedData = attempt(() => fs.readFileSync(cache))
  const written = fills && !cachedData && attempt(() => compileInto(cache, source, filename))
  const script = written || new vm.Script(source, { filename, cachedData })
  // V8 now remembers its lazy compilation, so only the next start can make a whole one.
  if (fills && script.cachedDataRejected) attempt(() => fs.rmSync(cache))
  return script
}

function compileInto(cache: string, source: string, filename: string): Script {
  const unfinished = `${cache}.${process.pid}.tmp`
  const folder = path.dirname(cache)
  attempt(() => fs.mkdirSync(folder))
  const others = fs.readdirSync(folder)
  if (others.length >= MAX_FILES) for (const name of others) fs.rmSync(path.join(folder, name))
  // Opened first: where nothing can be written, no start should pay for compiling everything.
  const descriptor = fs.openSync(unfinished, 'w', 0o644)
  try {
    const script = compileWhole(source, filename)
    fs.writeFileSync(descriptor, script.createCachedData())
    fs.fsyncSync(descriptor)
    fs.renameSync(unfinished, cache)
    return script
  } finally {
    fs.closeSync(descriptor)
    fs.rmSync(unfinished, { force: true })
  }
}

/** V8 would leave each function for its first call, and so out of the cache. */
function compileWhole(source: string, filename: string): Script {
  v8.setFlagsFromString('--no-lazy')
  try {
    return new vm.Script(source, { filename })
  } finally {
    v8.setFlagsFromString('--lazy')
  }
}

/** The cache only saves time, so no trouble with it is an error. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action()
  } catch {
    return undefined
  }
}
