import { type Command, InvalidArgumentError } from 'commander'
import { checkSavepoint } from '../../check/check-savepoint.js'
import { PERMISSIONS, type Permission } from '../../check/java/settings.js'
import type { CheckReport } from '../../check/report.js'
import { oneOf } from '../../core/configuration.js'
import { FLINK_VERSIONS, type FlinkVersion } from '../../core/flink-version.js'
import { EXIT } from '../errors.js'
import {
  configurationOption,
  jsonOption,
  parallelismOption,
  parsedAs,
  repeated,
} from '../flags/common.js'
import { type Leniency, printReport } from '../print/check-text.js'
import { printJson } from '../print/terminal.js'
import { attended, dataDirOption, type ReadingFlags, timeoutOption } from './reading.js'

interface CheckFlags extends ReadingFlags, Leniency {
  readonly savepoint: string
  readonly allowNonRestoredState?: boolean
  readonly allow?: readonly Permission[]
  readonly flinkVersion?: FlinkVersion
  readonly class?: string
  readonly classpath?: readonly string[]
  readonly parallelism?: number
}

const EXIT_CODES = `
Exit codes:
  0  proven to restore, with no state lost
  1  the JobManager refuses, a task would fail, or state would go astray
  2  bad input
  3  no fault found, but not proven`

export function define(command: Command): void {
  command
    .argument('<file>', 'a jar, a job module, a JSON plan, or a graph serialized by Flink')
    .argument('[args...]', "the job's own arguments, after --")
    .requiredOption('-s, --savepoint <path>', 'a savepoint or checkpoint, or its _metadata file')
    .option('-n, --allow-non-restored-state', 'accept the loss of state that nothing claims')
    .option('--allow-unproven', 'exit with 0 in place of 3')
    .option('--strict', 'fail on warnings too')
    .addOption(jsonOption())
    .option(
      '--flink-version <version>',
      "the release that restores, 2.2 or 1.20 (default: the graph's own, else 2.2)",
      parsedAs(oneOf(...FLINK_VERSIONS)),
    )
    .option('-c, --class <name>', "a jar's entry class")
    .option('-C, --classpath <url>', "add to a jar's class path; may be repeated", repeated)
    .addOption(parallelismOption())
    .addOption(configurationOption())
    .option('--allow <what>', `let a jar's code use ${PERMISSIONS.join(', ')}`, permissions)
    .addOption(timeoutOption())
    .addOption(dataDirOption())
    .addHelpText('after', EXIT_CODES)
    .action(check)
}

function permissions(text: string, earlier: readonly Permission[] = []): Permission[] {
  const given = text.split(',').map((word) => {
    const permission = PERMISSIONS.find((one) => one === word.trim().toLowerCase())
    if (!permission) throw new InvalidArgumentError(`Expected ${PERMISSIONS.join(', ')}.`)
    return permission
  })
  return [...earlier, ...given]
}

async function check(job: string, args: string[], flags: CheckFlags): Promise<void> {
  const { class: entryClass, classpath: classpaths } = flags
  const report = await attended(flags, (settings) =>
    checkSavepoint({ ...flags, ...settings, job, args, entryClass, classpaths }),
  )
  if (flags.json) printJson(report)
  else printReport(report, flags)
  process.exitCode = exitCode(report, flags)
}

function exitCode({ verdict, faults, warnings }: CheckReport, flags: CheckFlags): number {
  if (faults.length > 0 || (flags.strict && warnings.length > 0)) return EXIT.failure
  return verdict === 'unproven' && !flags.allowUnproven ? EXIT.unproven : 0
}
