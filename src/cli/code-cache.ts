import type { Script } from 'node:vm'
import { orUndefined } from '../core/or-undefined.js'

// An `import` of these would load all that they otherwise load on demand.
const fs = process.getBuiltinModule('node:fs')
const path = process.getBuiltinModule('node:path')
const v8 = process.getBuiltinModule('node:v8')
const vm = process.getBuiltinModule('node:vm')
const { crc32 } = process.getBuiltinModule('node:zlib')

/** Each build of Node has its own, and so has each set of V8's flags. */
export const MAX_FILES = 16
const CHECKSUM_BYTES = 4

interface CacheOptions {
  readonly folder: string
  /** Whether to write bytecode that is missing. That takes time and memory, once. */
  readonly fills: boolean
}

/**
 * Compiles a script of ASCII text, from V8's bytecode for it if the folder has that. A start then
 * takes 130 ms of CPU time, and not 205. The cache only saves time, so no trouble with it is an error.
 */
export function compileCached(filename: string, { folder, fills }: CacheOptions): Script {
  const bytes = fs.readFileSync(filename)
  const source = bytes.toString('latin1')
  // Bytecode fits one build of Node, and names its file's place in stack traces.
  const owner = crc32([process.execPath, process.version, filename].join())
  const cache = path.join(folder, `${owner}-${v8.cachedDataVersionTag()}`)
  // V8 would run bytecode of another source, and crash on bytecode that is damaged.
  const checksum = (bytecode: Buffer): number => crc32(bytecode, crc32(bytes))

  const cachedData = orUndefined(() => {
    const stored = fs.readFileSync(cache)
    const bytecode = stored.subarray(0, -CHECKSUM_BYTES)
    return stored.readUInt32LE(bytecode.length) === checksum(bytecode) ? bytecode : undefined
  })
  let script: Script | undefined
  const compile = (): Buffer => {
    script = compileWhole(source, filename)
    const bytecode = script.createCachedData()
    const stored = Buffer.concat([bytecode, Buffer.alloc(CHECKSUM_BYTES)])
    stored.writeUInt32LE(checksum(bytecode), bytecode.length)
    return stored
  }
  if (fills && !cachedData) orUndefined(() => store(cache, compile))
  return script ?? new vm.Script(source, { filename, cachedData })
}

/** Calls `content` only if the folder can be written, or else every start would pay for it. */
function store(file: string, content: () => Buffer): void {
  const folder = path.dirname(file)
  const unfinished = `${file}.${process.pid}.tmp`
  orUndefined(() => fs.mkdirSync(folder))
  const others = fs.readdirSync(folder)
  if (others.length >= MAX_FILES) for (const name of others) fs.rmSync(path.join(folder, name))
  fs.writeFileSync(unfinished, '', { mode: 0o644 })
  try {
    fs.writeFileSync(unfinished, content())
    fs.renameSync(unfinished, file)
  } finally {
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
