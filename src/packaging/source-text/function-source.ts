import { isBuiltin } from 'node:module'
import { type AnyNode, parse } from 'acorn'
import { analyze } from 'eslint-scope'
import { asExpression, type PackedFunction } from './packed-program.js'

interface FunctionAnalysis extends Pick<PackedFunction, 'form' | 'strict'> {
  /** The names that it uses and does not declare. */
  readonly freeNames: readonly string[]
  /** Anything else that ties it to where it was written, such as `this` in an arrow function. */
  readonly ties: readonly string[]
  /** Of a class whose instances have state that cannot be read. */
  readonly privateName: string | undefined
}

function isNode(value: unknown): value is AnyNode {
  return typeof (value as AnyNode | null)?.type === 'string'
}

interface Place {
  /** Inside something that has its own `this`. */
  readonly bound: boolean
  readonly inClass: boolean
}

function tieOf(node: AnyNode, { bound, inClass }: Place): string | undefined {
  if (node.type === 'ThisExpression' && !bound) return 'the `this` of the code around it'
  if (node.type === 'Super' && !inClass) return '`super`'
  if (node.type === 'PrivateIdentifier' && !inClass) return `the private member #${node.name}`
  if (node.type === 'MetaProperty' && node.meta.name === 'import') return '`import.meta`'
  if (node.type !== 'ImportExpression') return undefined
  const { source } = node
  if (source.type !== 'Literal') return 'a computed `import()`'
  return isBuiltin(String(source.value)) ? undefined : `\`import(${source.raw})\``
}

function* walk(node: AnyNode, place: Place): Generator<[AnyNode, Place]> {
  yield [node, place]
  const inClass = place.inClass || node.type === 'ClassBody'
  const bound = place.bound || inClass || /^Function(Expression|Declaration)$/.test(node.type)
  for (const child of Object.values(node).flat()) {
    if (isNode(child)) yield* walk(child, { bound, inClass })
  }
}

function parseFunction(
  text: string,
): Pick<FunctionAnalysis, 'form' | 'strict'> & { tree: AnyNode } {
  let fault: unknown
  for (const strict of [true, false]) {
    for (const form of ['expression', 'method'] as const) {
      try {
        const tree = parse(asExpression({ text, form }), {
          ecmaVersion: 'latest',
          sourceType: strict ? 'module' : 'script',
          allowSuperOutsideMethod: true,
          checkPrivateFields: false,
          ranges: true,
        })
        return { tree, form, strict }
      } catch (error) {
        fault ??= error
      }
    }
  }
  throw fault
}

/** Throws a `SyntaxError` if the text is not that of a function. */
export function analyzeFunction(text: string): FunctionAnalysis {
  const { tree, form, strict } = parseFunction(text)
  const scopes = analyze(tree as Parameters<typeof analyze>[0], {
    ecmaVersion: 2022,
    sourceType: 'script',
    ignoreEval: true,
  })
  const names = scopes.globalScope?.through.map(({ identifier }) => identifier.name) ?? []
  const nodes = [...walk(tree, { bound: false, inClass: false })]
  const hidden = nodes.find(([{ type }, { inClass }]) => type === 'PrivateIdentifier' && inClass)
  return {
    form,
    strict,
    freeNames: [...new Set(names)],
    ties: nodes.flatMap(([node, place]) => tieOf(node, place) ?? []),
    privateName: hidden?.[0].type === 'PrivateIdentifier' ? hidden[0].name : undefined,
  }
}
