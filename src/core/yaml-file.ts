import { dirname } from 'node:path'
import type { Document, Node, Scalar } from 'yaml'
import { InvalidInputError } from './errors.js'
import { type FieldPath, shown } from './field-error.js'
import { readInputFile } from './input-file.js'
import { decodeJsonText } from './json-text.js'

type Yaml = typeof import('yaml')

const MAX_YAML_BYTES = 16 * 2 ** 20
/** Anchors may be used freely, but not to make a small file stand for a huge one. */
const MAX_ALIAS_COUNT = 10_000

/** A scenario or a list of jar bindings as data, and where its parts came from. */
export interface DataSource {
  readonly json: unknown
  /** What the files that it names are relative to. */
  readonly folder: string
  /** Such as `chaos.yaml, line 12`. */
  place(path: FieldPath): string
}

const PLAINER_WORDS: Readonly<Record<string, string>> = {
  MULTIPLE_DOCS: 'A second document starts here',
  RESOURCE_EXHAUSTION: 'It is nested too deeply',
}

/** Their values are text, though YAML reads `1.20` or an id of only digits as a number. */
const TEXT_KEYS = new Set(
  'flinkVersion jobId jobName name vertex message uid uidHash configuration args expectedJobs'.split(
    ' ',
  ),
)

function keepTextAsWritten(yaml: Yaml, document: Document): void {
  yaml.visit(document, {
    Scalar(role, scalar, ancestors) {
      if (typeof scalar.value !== 'number' || scalar.source === undefined) return
      const keys = ancestors.filter(yaml.isPair).map(({ key }) => String((key as Scalar).value))
      const isText = TEXT_KEYS.has(keys.at(-1) ?? '') || keys.includes('configuration')
      if (role === 'key' || isText) scalar.value = scalar.source
    },
  })
}

/** The library's own search for a repeated key takes the square of the number of keys. */
function checkKeysAndAliases(
  yaml: Yaml,
  document: Document,
  refuse: (node: Node, problem: string) => never,
): void {
  const anchors = new Map<string, Node>()
  yaml.visit(document, {
    Node(_, node, ancestors) {
      if (yaml.isAlias(node)) {
        const target =
          anchors.get(node.source) ??
          refuse(node, `No anchor &${node.source} comes before this alias`)
        if (ancestors.includes(target))
          refuse(node, `The alias *${node.source} is inside its anchor`)
      }
      if (node.anchor) anchors.set(node.anchor, node)
      const keys = new Set<unknown>()
      for (const { key } of yaml.isMap(node) ? node.items : []) {
        if (!yaml.isScalar(key)) refuse(node, 'A key must be text')
        if (keys.has(key.value)) refuse(key, `The key ${shown(key.value)} is given twice`)
        keys.add(key.value)
      }
    },
  })
}

/** The start of the deepest part of `path` that the document has. */
function offsetOf(yaml: Yaml, document: Document, path: FieldPath): number {
  let node: unknown = document.contents
  let offset = (node as Node | null)?.range?.[0] ?? 0
  for (const step of path) {
    if (yaml.isAlias(node)) node = node.resolve(document)
    const pair = yaml.isMap(node)
      ? node.items.find(({ key }) => yaml.isScalar(key) && key.value === step)
      : undefined
    const item = yaml.isSeq(node) ? node.items[Number(step)] : undefined
    const start = ((pair?.key ?? item) as Node | undefined)?.range?.[0]
    if (start === undefined) break
    offset = start
    node = pair ? pair.value : item
  }
  return offset
}

/** JSON is read as the YAML that it also is, which gives every value a line. */
export async function readYamlFile(file: string): Promise<DataSource> {
  const bytes = readInputFile(file)
  if (bytes.length > MAX_YAML_BYTES)
    throw new InvalidInputError(`${file} is larger than the limit of ${MAX_YAML_BYTES} bytes.`)
  const text = decodeJsonText(bytes, file, 'YAML or JSON').replace(/\r\n?/g, '\n')
  const yaml = await import('yaml')
  const lineCounter = new yaml.LineCounter()
  const document = yaml.parseDocument(text, {
    lineCounter,
    merge: true,
    prettyErrors: false,
    uniqueKeys: false,
  })
  const line = (offset: number): string => `${file}, line ${lineCounter.linePos(offset).line}`
  const [fault] = [...document.errors, ...document.warnings]
  if (fault) {
    const problem = PLAINER_WORDS[fault.code] ?? fault.message
    throw new InvalidInputError(
      `${line(fault.pos[0])}: This is not valid YAML or JSON. ${problem}.`,
    )
  }
  if (document.contents === null) throw new InvalidInputError(`${file} is empty.`)
  keepTextAsWritten(yaml, document)
  checkKeysAndAliases(yaml, document, (node, problem) => {
    throw new InvalidInputError(`${line(node.range?.[0] ?? 0)}: ${problem}.`)
  })
  try {
    const json: unknown = document.toJS({ maxAliasCount: MAX_ALIAS_COUNT })
    return { json, folder: dirname(file), place: (path) => line(offsetOf(yaml, document, path)) }
  } catch (error) {
    throw new InvalidInputError(`${file} is not valid YAML: ${(error as Error).message}.`)
  }
}
