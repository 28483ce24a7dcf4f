import { type Command, Option } from 'commander'
import { type Configuration, oneOf } from '../../core/configuration.js'
import { loadJobGraph } from '../../packaging/loading/load-job-graph.js'
import { configurationOption, jsonOption, parallelismOption, parsedAs } from '../flags/common.js'
import { planDot, planMermaid } from '../print/plan-diagrams.js'
import { planJson, planReport } from '../print/plan-report.js'
import { planText } from '../print/plan-text.js'
import { print, printJson } from '../print/terminal.js'

const FORMATS = { text: planText, mermaid: planMermaid, dot: planDot }

interface PlanFlags {
  readonly json?: boolean
  readonly format?: keyof typeof FORMATS | 'json'
  readonly class?: string
  readonly parallelism?: number
  readonly D?: Configuration
}

export function define(command: Command): void {
  command
    .argument('<file>', 'a JSON plan, a graph serialized by Flink, a job module, or a jar')
    .argument('[args...]', "the job's own arguments, after --")
    .addOption(jsonOption())
    .addOption(
      new Option('--format <format>', 'text (the default), json, mermaid or dot')
        .argParser(parsedAs(oneOf('text', 'json', 'mermaid', 'dot')))
        .conflicts('json'),
    )
    .option('-c, --class <name>', "a jar's entry class")
    .addOption(parallelismOption())
    .addOption(configurationOption())
    .action(plan)
}

async function plan(file: string, args: string[], flags: PlanFlags): Promise<void> {
  const { json, format = json ? 'json' : 'text', parallelism, D: configuration } = flags
  const jobGraph = await loadJobGraph(file, {
    args,
    entryClass: flags.class,
    parallelism,
    configuration,
  })
  const report = planReport(jobGraph)
  if (format === 'json') printJson(planJson(report))
  else print(FORMATS[format](report))
}
