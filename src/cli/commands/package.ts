import type { Command } from 'commander'
import type { Configuration } from '../../core/configuration.js'
import { InvalidInputError } from '../../core/errors.js'
import type { FlinkGraph, GraphCode } from '../../packaging/flink-graph.js'
import { flinkForPackaging, jarsIn, writeJar } from '../../packaging/flink-jar.js'
import { askForGraph, BOOT, bundleWorker } from '../../packaging/flink-worker.js'
import { openJobFile } from '../../packaging/loading/job-file.js'
import { prepareModule } from '../../workers/load-module.js'
import { configurationOption, repeated } from '../flags/common.js'
import { print, printError } from '../print/terminal.js'

interface PackageFlags {
  readonly output: string
  readonly jar?: readonly string[]
  readonly node?: string
  readonly D?: Configuration
}

export function define(command: Command): void {
  command
    .argument('<file>', 'a job module')
    .argument('[args...]', 'after --: the arguments for a cluster whose JobManager has no Node')
    .requiredOption('-o, --output <jar>', 'the jar to write')
    .option('--jar <jar>', "a connector's jar, whose contents are added; may be repeated", repeated)
    .option('--node <path>', 'where Node is on the TaskManagers (default: on their PATH)')
    .addOption(configurationOption())
    .action(packageJob)
}

async function packageJob(name: string, args: string[], flags: PackageFlags): Promise<void> {
  const { kind, path } = openJobFile(name)
  if (kind !== 'module') throw new InvalidInputError(`${name} is a ${kind}, not a job module.`)
  if (!/\.jar$/i.test(flags.output))
    throw new InvalidInputError(`Flink takes only a file that ends in .jar, not ${flags.output}.`)
  const configuration = { ...flags.D, ...(flags.node && { 'flinklet.node.path': flags.node }) }
  const { file, bundle } = await prepareModule(path, {})
  const module = { file, bundle, configuration }
  const worker = await bundleWorker()
  const request = { boot: BOOT, worker, module: JSON.stringify(module), args, defaults: {} }
  const graph = await askForGraph(request).catch((error: Error) => {
    const lacksArguments = args.length === 0 && /\b(argv|parseArgs)\b/.test(bundle)
    if (!lacksArguments || error.message.includes('Apache Flink')) throw error
    printError(
      `Without arguments the module builds no job: ${error.message.split('\n')[0]}\n` +
        "So the jar needs Node where its main runs too. To spare it that, give the job's arguments after --.",
    )
    return undefined
  })
  const { code }: Partial<FlinkGraph> = JSON.parse(graph ?? '{}')
  const { plan }: Partial<GraphCode> = JSON.parse(code ?? '{}')
  const jars = [...(flags.jar ?? []), ...jarsIn(plan?.configuration ?? configuration)]
  await writeJar(flags.output, flinkForPackaging(), { worker, module, graph, replan: true, jars })
  print(`Wrote ${flags.output}. Run it with: flink run ${flags.output}`)
}
