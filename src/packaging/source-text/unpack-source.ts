import { evaluate } from '../../core/module-scope.js'
import { decodeValue } from '../../streaming/data/decoder.js'
import type { JobProgram } from '../../streaming/program.js'
import type { SourceCode } from '../code-format.js'
import { mapStackTraces } from '../stack-maps.js'
import {
  asExpression,
  type Packed,
  type PackedFunction,
  type PackedProgram,
  type PackedProperty,
} from './packed-program.js'

/** tsx and esbuild wrap inner functions in this helper, to keep their names. */
function __name<F extends object>(target: F, value: string): F {
  return Object.defineProperty(target, 'name', { value, configurable: true })
}

/** The text is put at its own line and column, so that a stack trace points into the user's file. */
function compile(packed: PackedFunction): unknown {
  const { strict, form, place } = packed
  const expression = asExpression(packed)
  const opening = `(function(__name){${strict ? "'use strict';" : ''}return `
  const bracket = expression.indexOf(packed.text)
  const { line = 0, column = 0, url = '' } = place ?? {}
  const padding =
    '\n'.repeat(line) +
    ' '.repeat(line > 0 ? column : Math.max(0, column - opening.length - bracket))
  const script = `${opening}${expression.slice(0, bracket)}${padding}${expression.slice(bracket)}})\n//# sourceURL=${url}`
  const made = (evaluate(script) as (helper: typeof __name) => object)(__name)
  if (form === 'expression') return made
  const [key = ''] = Reflect.ownKeys(made)
  const property = Object.getOwnPropertyDescriptor(made, key)
  return property?.value ?? property?.get ?? property?.set
}

function describe({ enumerable, value, get, set }: PackedProperty): PropertyDescriptor {
  if (value) return { enumerable, configurable: true, writable: true, value: unpack(value) }
  const accessors = { get: get && unpack(get), set: set && unpack(set) } as PropertyDescriptor
  return { enumerable, configurable: true, ...accessors }
}

function unpack(packed: Packed): unknown {
  switch (packed.kind) {
    case 'data':
      return packed.value
    case 'function':
      return Object.assign(compile(packed) as object, Object.fromEntries(packed.statics ?? []))
    case 'global':
      return packed.path.reduce((owner: object, name) => Reflect.get(owner, name), globalThis)
    case 'regexp':
      return new RegExp(packed.source, packed.flags)
    case 'array':
      return packed.items.map(unpack)
    case 'object': {
      const { prototype } = (packed.class ? unpack(packed.class) : Object) as { prototype: object }
      const properties = packed.properties.map((each) => [each.name, describe(each)])
      return Object.create(prototype, Object.fromEntries(properties))
    }
  }
}

export function unpackSource({ content }: SourceCode): JobProgram {
  const { nodes, sourceMaps } = decodeValue(Buffer.from(content.program, 'base64')) as PackedProgram
  for (const [url, payload] of sourceMaps) mapStackTraces(url, () => payload)
  const unpacked = Array.from(nodes, ([id, node]) => [id, unpack(node)])
  return { version: 1, nodes: Object.fromEntries(unpacked) }
}
