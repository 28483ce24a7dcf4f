import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { DEFAULT_PARALLELISM, RUNTIME_MODE } from '../../graph/options.js'
import type { JarProgram } from '../../jvm/jar-program.js'
import { askForGraph } from '../../packaging/flink-worker.js'
import { openZip } from '../../storage/open-zip.js'
import type { CheckOptions } from '../check-options.js'

const PARTS = /^flinklet\/(boot\.js|worker\.js|module\.json|replan)$/

/** Empty for any other jar, and for a file that Flink is left to complain of. */
async function partsOf(jar: string): Promise<Map<string, string>> {
  const parts = new Map<string, string>()
  const zip = await openZip(jar).catch(() => undefined)
  try {
    for await (const entry of zip?.eachEntry() ?? []) {
      const name = PARTS.exec(entry.fileNameRaw.toString())?.[1]
      if (name && zip) parts.set(name, await text(await zip.openReadStreamPromise(entry)))
    }
    return parts
  } finally {
    zip?.close()
  }
}

/**
 * The main of a jar from `flinklet package` asks Node for its graph, which a rehearsal would deny.
 * So its module runs here, under denials of its own, and `main` is given the graph.
 */
export async function withPackagedGraph<T>(
  program: JarProgram,
  { allow = [] }: Pick<CheckOptions, 'allow'>,
  main: (program: JarProgram) => Promise<T>,
): Promise<T> {
  const parts = await partsOf(program.jar)
  if (!parts.has('replan')) return main(program)
  const [boot = '', worker = '', module = ''] = ['boot.js', 'worker.js', 'module.json'].map(
    (name) => parts.get(name),
  )
  const { args = [], configuration = {} } = program
  const keys = [DEFAULT_PARALLELISM.key, RUNTIME_MODE.key]
  const defaults = Object.fromEntries(
    Object.entries(configuration).filter(([key]) => keys.includes(key)),
  )
  const offline = !allow.includes('network')
  const graph = await askForGraph({ boot, worker, module, args, defaults, offline })
  const folder = await mkdtemp(join(tmpdir(), 'flinklet-graph-'))
  try {
    const file = join(folder, 'graph.json')
    await writeFile(file, graph)
    return await main({ ...program, configuration: { ...configuration, 'flinklet.graph': file } })
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
}
