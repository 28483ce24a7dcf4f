import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { JAR_BINDING, type JarBindingOptions } from '../api/jar-binding.js'
import { parseLoad } from '../api/load-format.js'
import { InvalidInputError, throwable } from '../core/errors.js'
import { type FieldFault, fieldName } from '../core/field-error.js'
import type { FlinkVersion } from '../core/flink-version.js'
import { reading, unpacked } from '../core/input-file.js'
import { read, reworded } from '../core/validate.js'
import { readYamlFile } from '../core/yaml-file.js'
import type { JobGraph } from '../graph/job-graph.js'
import { decodePlan, parsePlan } from '../graph/parse-plan.js'
import { StreamGraph } from '../graph/stream-graph.js'
import { readUpload } from '../java/read-upload.js'
import { resolveLoad } from '../taskmanager/simulated/load.js'
import { vertexShapes } from '../taskmanager/simulated/vertex-shape.js'
import type { JarBinding } from './jar-bindings.js'

export interface BindingContext {
  readonly flinkVersion: FlinkVersion
  /** What `file` is relative to. Without it, `file` is refused. */
  readonly folder?: string
}

function bindingFault({ path, problem, known }: FieldFault): string {
  if (known) return `Unknown field ${fieldName(path)}. Expected one of: ${known.join(', ')}.`
  if (path.join() === 'throws')
    return 'The field throws takes a message, and optionally an exception.'
  return `${path.length > 0 ? `The field ${fieldName(path)}` : 'A jar binding'} ${problem}.`
}

/** Checks a binding and compiles its graph. Throws `InvalidInputError`. */
export function parseJarBinding(json: unknown, context: BindingContext): JarBinding {
  const { jar, entryClass, args, load, ...sources } = reworded(bindingFault, () =>
    read(JAR_BINDING, json),
  )
  if (jar === undefined && entryClass === undefined)
    throw new InvalidInputError('A jar binding needs jar or entryClass. For every jar, say "*".')
  const count = Object.keys(sources).length
  if (count > 1 || (count === 0 && !load))
    throw new InvalidInputError(
      'A jar binding needs exactly one of plan, graph, file and throws, or only load.',
    )
  const jobGraph = graphOf(sources, context)
  // A misspelt vertex is refused now, and not when the jar is run.
  if (jobGraph) resolveLoad(load ?? jobGraph.plan.load, vertexShapes(jobGraph), true)
  else if (load) parseLoad(load)
  const { exception = 'java.lang.RuntimeException', message } = sources.throws ?? {}
  const throws = message === undefined ? undefined : throwable(exception, message)
  return { jar, entryClass, args, jobGraph, load, throws }
}

/** A cluster's first bindings: a list, or the path of a JSON or YAML file that holds one. */
export async function loadJarBindings(
  given: string | readonly JarBindingOptions[],
  flinkVersion: FlinkVersion,
): Promise<JarBinding[]> {
  const isFile = typeof given === 'string'
  const { json, folder } = isFile ? await readYamlFile(given) : { json: given, folder: '.' }
  const where = isFile ? given : 'jarBindings'
  if (!Array.isArray(json)) throw new InvalidInputError(`${where} must be a list of jar bindings.`)
  return json.map((item, index) => {
    try {
      return parseJarBinding(item, { flinkVersion, folder })
    } catch (error) {
      if (!(error instanceof InvalidInputError)) throw error
      throw new InvalidInputError(`${where}, binding ${index + 1}: ${error.message}`)
    }
  })
}

/** The graph in whichever of `plan`, `graph` and `file` is given. */
export function graphOf(
  { plan, graph, file }: Pick<JarBindingOptions, 'plan' | 'graph' | 'file'>,
  { flinkVersion, folder }: BindingContext,
): JobGraph | undefined {
  if (plan) return new StreamGraph(parsePlan(plan), flinkVersion).getJobGraph()
  if (graph !== undefined) {
    const bytes = reading('the graph', () => unpacked(Buffer.from(graph, 'base64')))
    return readUpload(bytes).getJobGraph()
  }
  if (file === undefined) return undefined
  if (folder === undefined)
    throw new InvalidInputError('A binding sent over HTTP cannot name a file. Send plan or graph.')
  const path = resolve(folder, file)
  const bytes = reading(path, () => unpacked(readFileSync(path)))
  const job =
    bytes[0] === 0xac ? readUpload(bytes) : new StreamGraph(decodePlan(bytes), flinkVersion)
  return job.getJobGraph()
}
