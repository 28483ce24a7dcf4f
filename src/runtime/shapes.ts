import { copyRecord, isPrimitive } from '../streaming/data/copy.js'
import { encodedSize } from '../streaming/data/encoder.js'

// The records at one place in a job nearly always have one shape, so code is generated to copy and
// measure that shape. The keyed count of `npm run bench` is over twice as fast as with a walk.
// Property names enter it only as JSON string literals.

/** Undefined for a value of another shape, or one that is refused. */
type Special<R> = (value: object) => R | undefined

interface Operation<R> {
  general(value: unknown): R
  /** An expression over `v0`, `v1`, ... for the fields, and `parts` to handle them. */
  expression(names: readonly string[], sample: object): string
}

const LEARN_AFTER = 64
const MAX_SHAPES = 3
const MAX_FIELDS = 64
const MAX_TUPLE = 8
const MAX_NESTING = 3

const COPY: Operation<unknown> = {
  general: copyRecord,
  expression(names, sample) {
    const fields = names.map((_, i) => `isPrimitive(v${i}) ? v${i} : parts[${i}].apply(v${i})`)
    if (Array.isArray(sample)) return `[${fields.join()}]`
    return `{${fields.map((field, i) => `${JSON.stringify(names[i])}: ${field}`).join()}}`
  },
}

const SIZE: Operation<number> = {
  general: encodedSize,
  expression(names, sample) {
    const values = Object.values(sample).reduce((sum, value) => sum + encodedSize(value), 0)
    const fields = names.map(
      (_, i) => `(isPrimitive(v${i}) ? encodedSize(v${i}) : parts[${i}].apply(v${i}))`,
    )
    return [encodedSize(sample) - values, ...fields].join(' + ')
  },
}

/** One operation at one place in a job. It gives what the general function would. */
class Specialised<R> {
  #special: Special<R> = () => undefined
  readonly #operation: Operation<R>
  readonly #nesting: number
  #shapes = 0
  #misses = 0

  constructor(operation: Operation<R>, nesting = 0) {
    this.#operation = operation
    this.#nesting = nesting
    if (nesting > MAX_NESTING) this.#shapes = MAX_SHAPES
  }

  apply(value: unknown): R {
    if (typeof value !== 'object' || value === null) return this.#operation.general(value)
    return this.#special(value) ?? this.#miss(value)
  }

  #miss(value: object): R {
    const result = this.#operation.general(value)
    if (this.#shapes < MAX_SHAPES && ++this.#misses % LEARN_AFTER === 0) this.#learn(value)
    return result
  }

  #learn(sample: object): void {
    this.#shapes++
    const names = Object.keys(sample)
    const guard = guardFor(sample, names)
    if (guard === undefined) return
    const parts = names.map(() => new Specialised(this.#operation, this.#nesting + 1))
    const result = this.#operation.expression(names, sample)
    // Only the general function's error has the whole path to what it refuses.
    const body = `return function (value) { try { ${guard}; return ${result} } catch {} }`
    const scope = { parts, other: this.#special, isPrimitive, encodedSize }
    this.#special = generate<Special<R>>(scope, body) ?? this.#special
  }
}

/** What `body` returns, with the names of `scope`. Undefined if the process forbids generated code. */
function generate<T>(scope: Readonly<Record<string, unknown>>, body: string): T | undefined {
  try {
    return new Function(...Object.keys(scope), `'use strict'; ${body}`)(...Object.values(scope))
  } catch (error) {
    if (error instanceof EvalError) return undefined
    throw error
  }
}

/** Statements that pass a value of another shape to `other`, and else read its fields. */
function guardFor(sample: object, names: readonly string[]): string | undefined {
  const prototype = Object.getPrototypeOf(sample)
  const tuple = prototype === Array.prototype
  const fits = tuple
    ? names.length <= MAX_TUPLE && names.join() === [...(sample as unknown[]).keys()].join()
    : prototype === Object.prototype && names.length <= MAX_FIELDS && !names.includes('__proto__')
  if (!fits) return undefined
  const literals = names.map((name) => (tuple ? name : JSON.stringify(name)))
  const sameNames = literals.map((name, i) => `i === ${i} ? name === ${name} : `).join('')
  const count = tuple
    ? 'const i = value.length'
    : `let i = 0; for (const name in value) { if (!(${sameNames}false)) return other(value); i++ }`
  // Reading first tells the compiler the object's layout, which makes the prototype check free.
  return `${count}; if (i !== ${names.length}) return other(value);
    ${literals.map((name, i) => `const v${i} = value[${name}];`).join('')}
    if (Object.getPrototypeOf(value) !== ${tuple ? 'Array' : 'Object'}.prototype) return other(value)`
}

export function recordCopier(): Specialised<unknown> {
  return new Specialised(COPY)
}

export function recordSizer(): Specialised<number> {
  return new Specialised(SIZE)
}
