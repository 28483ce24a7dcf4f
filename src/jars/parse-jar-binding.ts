import { readFileSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { InvalidInputError, type SerializedThrowable, throwable } from '../core/errors.js'
import type { FlinkVersion } from '../core/flink-version.js'
import { decodeJsonText, parseJsonText } from '../core/json-text.js'
import { isObject } from '../graph/fields.js'
import type { JobGraph } from '../graph/job-graph.js'
import { decodePlan, parsePlan } from '../graph/parse-plan.js'
import { StreamGraph } from '../graph/stream-graph.js'
import { messageOf } from '../storage/files.js'
import { MAX_GRAPH_BYTES } from '../storage/read-received.js'
import { parseLoad, resolveLoad } from '../taskmanager/simulated/load.js'
import { vertexShapes } from '../taskmanager/simulated/vertex-shape.js'
import type { JarBinding, JarMatch } from './jar-bindings.js'

/** A jar binding as it is written. It has one of `plan`, `graph`, `file` and `throws`, or only `load`. */
export interface JarBindingOptions extends JarMatch {
  /** A JSON plan. */
  readonly plan?: object
  /** In base64, a graph serialized by Flink's client, gzipped or not. */
  readonly graph?: string
  /** The path of either. Not over HTTP. */
  readonly file?: string
  /** What `main` throws. The default exception is `java.lang.RuntimeException`. */
  readonly throws?: { readonly exception?: string; readonly message: string }
  readonly load?: Readonly<Record<string, unknown>>
}

export interface BindingContext {
  readonly flinkVersion: FlinkVersion
  /** What `file` is relative to. Without it, `file` is refused. */
  readonly folder?: string
}

const FIELDS = ['jar', 'entryClass', 'args', 'plan', 'graph', 'file', 'throws', 'load']

/** Checks a binding and compiles its graph. Throws `InvalidInputError`. */
export async function parseJarBinding(json: unknown, context: BindingContext): Promise<JarBinding> {
  if (!isObject(json)) throw new InvalidInputError('A jar binding must be an object.')
  const fields = Object.fromEntries(Object.entries(json).filter(([, v]) => (v ?? null) !== null))
  const unknown = Object.keys(fields).find((key) => !FIELDS.includes(key))
  if (unknown !== undefined)
    throw new InvalidInputError(`Unknown field ${unknown}. Expected one of: ${FIELDS.join(', ')}.`)
  const [jar, entryClass] = [textField(fields, 'jar'), textField(fields, 'entryClass')]
  if (jar === undefined && entryClass === undefined)
    throw new InvalidInputError('A jar binding needs jar or entryClass. For every jar, say "*".')
  const { args, load } = fields
  if (args !== undefined && !(Array.isArray(args) && args.every(isScalar)))
    throw new InvalidInputError('The field args must be a list of strings.')
  if (load !== undefined && !isObject(load))
    throw new InvalidInputError('The field load must be an object.')
  const sources = ['plan', 'graph', 'file', 'throws'].filter((key) => key in fields)
  if (sources.length > 1 || (sources.length === 0 && !load))
    throw new InvalidInputError(
      'A jar binding needs exactly one of plan, graph, file and throws, or only load.',
    )
  const jobGraph = await graphOf(fields, context)
  checkLoad(load ?? jobGraph?.plan.load, jobGraph)
  return { jar, entryClass, args: args?.map(String), jobGraph, load, throws: thrown(fields.throws) }
}

function thrown(json: unknown): SerializedThrowable | undefined {
  if (json === undefined) return undefined
  const { exception, message, ...others } = isObject(json) ? json : {}
  if (typeof message !== 'string' || Object.keys(others).length > 0)
    throw new InvalidInputError('The field throws takes a message, and optionally an exception.')
  return throwable(textField({ exception }, 'exception') ?? 'java.lang.RuntimeException', message)
}

/** `where` names the list in errors. */
export async function parseJarBindings(
  json: unknown,
  context: BindingContext,
  where: string,
): Promise<JarBinding[]> {
  if (!Array.isArray(json)) throw new InvalidInputError(`${where} must be a list of jar bindings.`)
  const bindings: JarBinding[] = []
  for (const [index, item] of json.entries()) {
    try {
      bindings.push(await parseJarBinding(item, context))
    } catch (error) {
      if (!(error instanceof InvalidInputError)) throw error
      throw new InvalidInputError(`${where}, binding ${index + 1}: ${error.message}`)
    }
  }
  return bindings
}

/** A cluster's first bindings: a list, or the path of a JSON or YAML file that holds one. */
export async function loadJarBindings(
  given: string | readonly JarBindingOptions[],
  flinkVersion: FlinkVersion,
): Promise<JarBinding[]> {
  if (typeof given !== 'string')
    return parseJarBindings(given, { flinkVersion, folder: '.' }, 'jarBindings')
  const text = decodeJsonText(readOrExplain(given), given)
  const json = /\.ya?ml$/i.test(given) ? await parseYaml(text, given) : parseJsonText(text, given)
  return parseJarBindings(json, { flinkVersion, folder: dirname(given) }, given)
}

async function parseYaml(text: string, file: string): Promise<unknown> {
  const { parse } = await import('yaml')
  try {
    return parse(text.replace(/\r\n?/g, '\n'), { logLevel: 'error' })
  } catch (error) {
    throw new InvalidInputError(`${file} is not valid YAML: ${messageOf(error)}`)
  }
}

/** A misspelt vertex is refused now, and not when the jar is run. */
function checkLoad(load: unknown, jobGraph: JobGraph | undefined): void {
  if (load === undefined) return
  if (jobGraph) resolveLoad(load, vertexShapes(jobGraph), true)
  else parseLoad(load)
}

function isScalar(value: unknown): boolean {
  return ['string', 'number', 'boolean'].includes(typeof value)
}

function textField(fields: Record<string, unknown>, key: string): string | undefined {
  const value = fields[key]
  if (value === undefined || (typeof value === 'string' && value !== '')) return value
  throw new InvalidInputError(`The field ${key} must be a string that is not empty.`)
}

export function readOrExplain(path: string): Buffer {
  try {
    return readFileSync(path)
  } catch (error) {
    throw new InvalidInputError(`Cannot read ${path}: ${messageOf(error)}`)
  }
}

function unpacked(bytes: Buffer): Buffer {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_GRAPH_BYTES })
  } catch (error) {
    throw new InvalidInputError(`The gzipped graph cannot be unpacked: ${messageOf(error)}`)
  }
}

/** The graph in whichever of `plan`, `graph` and `file` is given. */
export async function graphOf(
  fields: Record<string, unknown>,
  { flinkVersion, folder }: BindingContext,
): Promise<JobGraph | undefined> {
  if (fields.plan !== undefined)
    return new StreamGraph(parsePlan(fields.plan), flinkVersion).getJobGraph()
  const [graph, file] = [textField(fields, 'graph'), textField(fields, 'file')]
  if (file !== undefined && folder === undefined)
    throw new InvalidInputError('A binding sent over HTTP cannot name a file. Send plan or graph.')
  if (graph === undefined && file === undefined) return undefined
  const bytes = unpacked(
    file === undefined
      ? Buffer.from(graph ?? '', 'base64')
      : readOrExplain(resolve(folder ?? '', file)),
  )
  if (file !== undefined && bytes[0] !== 0xac)
    return new StreamGraph(decodePlan(bytes), flinkVersion).getJobGraph()
  return (await import('../java/read-upload.js')).readUpload(bytes).getJobGraph()
}
