import type { SourceMapPayload } from 'node:module'

/** Where a function's text starts. Both count from 0. */
export interface TextPlace {
  readonly url: string
  readonly line: number
  readonly column: number
}

export interface PackedFunction {
  readonly kind: 'function'
  readonly text: string
  /** A method's text is not an expression by itself. */
  readonly form: 'expression' | 'method'
  readonly strict: boolean
  readonly place: TextPlace | undefined
  /** The properties of the function or class itself. */
  readonly statics?: ReadonlyMap<string, unknown>
}

export interface PackedProperty {
  readonly name: string
  readonly enumerable: boolean
  readonly value?: Packed
  readonly get?: Packed
  readonly set?: Packed
}

export type Packed =
  | PackedFunction
  | { readonly kind: 'data'; readonly value: unknown }
  /** Such as `Math.abs`. */
  | { readonly kind: 'global'; readonly path: readonly string[] }
  | { readonly kind: 'regexp'; readonly source: string; readonly flags: string }
  | { readonly kind: 'array'; readonly items: readonly Packed[] }
  | {
      readonly kind: 'object'
      /** Absent for an object literal. */
      readonly class?: Packed
      readonly properties: readonly PackedProperty[]
    }

/** A program as plain data. Changing it needs a new `CODE_VERSION`. */
export interface PackedProgram {
  /** By plan node id. */
  readonly nodes: ReadonlyMap<string, Packed>
  /** By script URL. */
  readonly sourceMaps: ReadonlyMap<string, SourceMapPayload>
}

export function asExpression({ text, form }: Pick<PackedFunction, 'text' | 'form'>): string {
  return form === 'method' ? `({${text}\n})` : `(${text}\n)`
}
