import * as fs from 'node:fs'
import { join, relative, resolve, sep } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Configuration } from '../core/configuration.js'
import { InvalidInputError, type SerializedThrowable } from '../core/errors.js'
import { bridgeClasses } from '../jvm/compile.js'
import { type FlinkHome, flinkHomeFolder, openFlinkHome } from '../jvm/flink-home.js'
import { QUICK_START } from '../jvm/java-process.js'
import { Jvm } from '../jvm/jvm.js'
import type { JobModule } from './code-format.js'
import { JARS_OPTION } from './flink-graph.js'
import { BOOT } from './flink-worker.js'

const MANIFEST = 'Manifest-Version: 1.0\nMain-Class: flinklet.runner.Main\nMulti-Release: true\n'

export type PackagedModule = Pick<JobModule, 'file' | 'bundle' | 'configuration'>

interface JarContents {
  readonly worker: string
  /** Absent if the functions travel as source text. */
  readonly module?: PackagedModule | undefined
  /** A `FlinkGraph` as JSON. Absent if the module needs arguments that it has not been given. */
  readonly graph?: string | undefined
  /** Whether the jar's main runs the module for a graph, where it can. */
  readonly replan: boolean
  /** Connectors, whose contents are copied. */
  readonly jars: readonly string[]
}

export function flinkForPackaging(): FlinkHome {
  const folder = flinkHomeFolder()
  if (folder) return openFlinkHome(folder)
  throw new InvalidInputError(
    'A job goes to Apache Flink as a jar, whose Java is compiled against Flink. Set FLINK_HOME to an installation of Flink 1.20 or 2.2.',
  )
}

/** The jars that a job names by Flink's option. */
export function jarsIn(configuration: Configuration = {}): string[] {
  const given = (configuration[JARS_OPTION] ?? '').split(';').map((jar) => jar.trim())
  return given.filter(Boolean).map((jar) => (jar.startsWith('file:') ? fileURLToPath(jar) : jar))
}

/** Whatever is at `path` stays until the jar is whole. */
export async function writeJar(
  path: string,
  flink: FlinkHome,
  contents: JarContents,
): Promise<void> {
  const { worker, module, graph, replan, jars } = contents
  const missing = jars.find((jar) => !fs.statSync(jar, { throwIfNoEntry: false })?.isFile())
  if (missing !== undefined) throw new InvalidInputError(`There is no jar at ${missing}.`)
  const classes = await bridgeClasses(flink)
  const mainClass = 'flinklet.bridge.JarWriter'
  const jvm = await Jvm.start<{ failure?: SerializedThrowable }>({
    flink,
    mainClass,
    javaOptions: QUICK_START,
  })
  const partial = `${resolve(path)}.${process.pid}.partial`
  try {
    const texts = Object.entries({
      'META-INF/MANIFEST.MF': MANIFEST,
      'flinklet/boot.js': BOOT,
      'flinklet/worker.js': worker,
      'flinklet/module.json': JSON.stringify(module),
      'flinklet/graph.json': graph,
      'flinklet/replan': replan ? '' : undefined,
    })
    const files = texts.flatMap(([name, text], index) => {
      if (text === undefined) return []
      fs.writeFileSync(join(jvm.scratch, String(index)), text)
      return { name, path: join(jvm.scratch, String(index)) }
    })
    const runner = join(classes, 'flinklet', 'runner')
    for (const file of fs.readdirSync(runner).map((name) => join(runner, name)))
      files.push({ name: relative(classes, file).replaceAll(sep, '/'), path: file })
    jvm.send({ jar: partial, files, jars: [...new Set(jars.map((jar) => resolve(jar)))] })
    const { failure } = (await jvm.receive()).message
    if (failure) throw new InvalidInputError(`Cannot write ${path}: ${reasonOf(failure, partial)}`)
    await fs.promises.rename(partial, path).catch((error: NodeJS.ErrnoException) => {
      throw new InvalidInputError(`Cannot write ${path}: ${error.code}.`)
    })
  } finally {
    await jvm.end()
    await fs.promises.rm(partial, { force: true }).catch(() => {})
  }
}

/** Java gives some of its reasons only by the class of the exception. */
function reasonOf({ className, message }: SerializedThrowable, partial: string): string {
  if (message !== partial) return `${message}.`
  return className.endsWith('NoSuchFileException')
    ? 'its folder does not exist.'
    : 'access is denied.'
}
