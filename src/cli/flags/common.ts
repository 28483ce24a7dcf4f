import { InvalidArgumentError, Option } from 'commander'
import { type Configuration, integer, type OptionType } from '../../core/configuration.js'

/** Flink's spellings, many of which commander would read as several one-letter flags. */
const FLINK_SPELLINGS = new Map([
  ['-jm', '--jobmanager'],
  ['-sae', '--shutdown-on-attached-exit'],
  ['-cm', '--claim-mode'],
  ['-rm', '--claim-mode'],
  ['-type', '--type'],
  ['-detached', '--detached'],
  ['--allowNonRestoredState', '--allow-non-restored-state'],
  ['--claimMode', '--claim-mode'],
  ['--fromSavepoint', '--from-savepoint'],
  ['--restoreMode', '--claim-mode'],
  ['--savepointPath', '--savepoint-path'],
  ['--shutdownOnAttachedExit', '--shutdown-on-attached-exit'],
  ['--withSavepoint', '--with-savepoint'],
])

/** What follows `--` belongs to the job and stays as it is. */
export function rewriteFlinkFlags(args: readonly string[]): string[] {
  const end = args.includes('--') ? args.indexOf('--') : args.length
  return args.map((arg, index) =>
    index < end ? arg.replace(/^[^=]+/, (flag) => FLINK_SPELLINGS.get(flag) ?? flag) : arg,
  )
}

/** A parser for commander that reads a flag as the configuration reads an option. */
export function parsedAs<T>(type: OptionType<T>): (text: string) => T {
  return (text) => {
    const value = type.parse(text.trim())
    if (value === undefined) throw new InvalidArgumentError(`Expected ${type.expected}.`)
    return value
  }
}

/** `-D key=value`, repeatable. Commander hands it over as `D`. */
export function configurationOption(): Option {
  return new Option('-D <key=value>', 'set an option; may be repeated').argParser(
    (text, earlier: Configuration | undefined): Configuration => {
      const split = text.indexOf('=')
      const key = text.slice(0, Math.max(0, split)).trim()
      if (!key) throw new InvalidArgumentError('Expected key=value.')
      return { ...earlier, [key]: text.slice(split + 1) }
    },
  )
}

export function parallelismOption(): Option {
  return new Option('-p, --parallelism <n>', "the job's parallelism").argParser(
    parsedAs(integer(1, 32_768)),
  )
}

export function jsonOption(): Option {
  return new Option('--json', 'print JSON')
}

/** For a flag that may be given several times. */
export function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value]
}
