import { findSourceMap, type SourceMapPayload } from 'node:module'
import { pathToFileURL } from 'node:url'
import { InvalidInputError } from '../../core/errors.js'
import { copyState, MAX_DEPTH, UnsupportedValue } from '../../streaming/data/copy.js'
import { encodeValue } from '../../streaming/data/encoder.js'
import type { JobSubmission } from '../../streaming/job-client.js'
import { CODE_VERSION, type SourceCode } from '../code-format.js'
import { FunctionInspector } from './function-inspector.js'
import { analyzeFunction } from './function-source.js'
import { globalPathOf, STANDARD_GLOBALS } from './globals.js'
import type {
  Packed,
  PackedFunction,
  PackedProgram,
  PackedProperty,
  TextPlace,
} from './packed-program.js'

const NATIVE = /\{\s*\[native code\]\s*\}\s*$/
const NAME_HELPER = '__name'

/** Completes "... because", about a part of one operator. */
class Immovable extends Error {}

const sourceOf = (fn: object): string => Function.prototype.toString.call(fn)

class Packer {
  readonly sourceMaps = new Map<string, SourceMapPayload>()
  readonly #inspector: FunctionInspector
  readonly #functions = new Map<object, Packed>()

  constructor(inspector: FunctionInspector) {
    this.#inspector = inspector
  }

  /** @param field The name of the property that holds it. */
  pack(value: unknown, field: string, depth = 0): Packed {
    if (typeof value === 'function') {
      const packed = this.#functions.get(value) ?? this.#packFunction(value)
      this.#functions.set(value, packed)
      return packed
    }
    try {
      return { kind: 'data', value: copyState(value) }
    } catch (error) {
      if (!(error instanceof UnsupportedValue)) throw error
      const container = typeof value === 'object' && value !== null && depth < MAX_DEPTH
      if (container && !error.message.startsWith('circular'))
        return this.#packObject(value, field, depth)
      throw new Immovable(`its field "${field}" is ${error.message}`)
    }
  }

  #packObject(value: object, field: string, depth: number): Packed {
    if (value instanceof RegExp) return { kind: 'regexp', source: value.source, flags: value.flags }
    if (Array.isArray(value)) {
      return {
        kind: 'array',
        items: Array.from(value, (item) => this.pack(item, field, depth + 1)),
      }
    }
    const prototype: object | null = Object.getPrototypeOf(value)
    const plain = prototype === null || prototype === Object.prototype
    const type = plain ? undefined : this.#packClass(prototype, field)
    const properties = Reflect.ownKeys(value).map((name): PackedProperty => {
      if (typeof name === 'symbol') throw new Immovable(`it has the symbol key ${String(name)}`)
      const { enumerable = false, ...parts } = Object.getOwnPropertyDescriptor(value, name) ?? {}
      const packed = Object.entries(parts)
        .filter(([part, held]) => part === 'value' || typeof held === 'function')
        .map(([part, held]) => [part, this.pack(held, name, depth + 1)])
      return { name, enumerable, ...Object.fromEntries(packed) }
    })
    return { kind: 'object', ...(type && { class: type }), properties }
  }

  /** Only a `class` holds all its methods in its text. */
  #packClass(prototype: object, field: string): Packed {
    const type: unknown = Object.getOwnPropertyDescriptor(prototype, 'constructor')?.value
    const name = (typeof type === 'function' && type.name) || 'a class'
    if (typeof type !== 'function' || !/^class\b/.test(sourceOf(type))) {
      throw new Immovable(`its field "${field}" is an instance of ${name} that is not plain data`)
    }
    const { privateName } = analyzeFunction(sourceOf(type))
    if (privateName) throw new Immovable(`${name} has the private member #${privateName}`)
    return this.pack(type, field)
  }

  #packFunction(fn: object): Packed {
    const path = globalPathOf(fn)
    if (path) return { kind: 'global', path }
    const text = sourceOf(fn)
    if (NATIVE.test(text)) {
      throw new Immovable(`the function "${Reflect.get(fn, 'name')}" has no source text`)
    }
    const { form, strict, freeNames, ties } = analyzeFunction(text)
    const standard = freeNames.filter((name) => STANDARD_GLOBALS.has(name))
    const shadowed = standard.length > 0 ? this.#inspector.shadowed(fn, standard) : []
    const captured = freeNames.filter(
      (name) => name !== NAME_HELPER && (!standard.includes(name) || shadowed.includes(name)),
    )
    if (captured.length > 0) {
      const names = captured.map((name) => `"${name}"`).join(', ')
      const noun = captured.length > 1 ? 'variables' : 'variable'
      throw new Immovable(`its function uses the ${noun} ${names} from outside itself`)
    }
    if (ties.length > 0) throw new Immovable(`its function uses ${ties[0]}`)
    return {
      kind: 'function',
      text,
      form,
      strict,
      place: this.#placeOf(fn, text),
      statics: this.#staticsOf(fn, text),
    }
  }

  /** What was assigned to a function or class after its definition is not in its text. */
  #staticsOf(fn: object, text: string): PackedFunction['statics'] {
    const statics = new Map<string, unknown>()
    for (const [name, value] of Object.entries(fn).filter(([name]) => text.includes(`.${name}`))) {
      try {
        statics.set(name, copyState(value))
      } catch (error) {
        if (!(error instanceof UnsupportedValue)) throw error
        // A static field is made again by its initializer.
        if (text.includes(`static ${name}`)) continue
        throw new Immovable(`its function has the property "${name}", which is ${error.message}`)
      }
    }
    return statics
  }

  #placeOf(fn: object, text: string): TextPlace | undefined {
    const location = this.#inspector.locate(fn)
    if (!location) return undefined
    const url = location.url.startsWith('/') ? pathToFileURL(location.url).href : location.url
    const map = findSourceMap(url)
    if (map) this.sourceMaps.set(url, { ...map.payload, sourcesContent: [] })
    // V8 places a function at its parameters, a class at its constructor's, and an arrow at its start.
    const head = /^class\b/.test(text)
      ? (/^.*?\bconstructor\s*(?=\()/s.exec(text)?.[0] ?? '')
      : (/^(?!(async\s*)?(\(|[\w$]+\s*=>))[^(]*/.exec(text)?.[0] ?? '')
    const line = Math.max(0, location.line - (head.split('\n').length - 1))
    return { url, line, column: Math.max(0, location.column - head.length) }
  }
}

/** Throws `InvalidInputError`, naming the variable, for a function that is more than its text. */
export function packSource({ streamGraph, program }: JobSubmission): SourceCode {
  const inspector = new FunctionInspector()
  const packer = new Packer(inspector)
  const nodes = new Map<string, Packed>()
  try {
    for (const { id, type } of streamGraph.plan.nodes) {
      try {
        nodes.set(String(id), packer.pack(program.nodes[id], 'function'))
      } catch (error) {
        if (!(error instanceof Immovable)) throw error
        throw new InvalidInputError(
          `The operator "${type}" cannot be sent to a server, because ${error.message}. ` +
            'Put what it needs inside it, or start this program with "flinklet run", which sends imports and closures too.',
          'org.apache.flink.api.common.InvalidProgramException',
        )
      }
    }
  } finally {
    inspector.close()
  }
  const packed: PackedProgram = { nodes, sourceMaps: packer.sourceMaps }
  const encoded = Buffer.from(encodeValue(packed)).toString('base64')
  return {
    kind: 'source',
    content: { version: CODE_VERSION, cwd: process.cwd(), program: encoded },
  }
}
