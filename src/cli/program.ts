import { readFileSync } from 'node:fs'
import { Command, CommanderError } from 'commander'
import { packageFile } from '../core/package-file.js'
import { COMMANDS } from './commands/index.js'
import { EXIT, reportError } from './errors.js'
import { rewriteFlinkFlags } from './flags/common.js'
import { printable, surviveClosedPipes } from './print/terminal.js'

/** Loads only the command that `args` names, which takes 35 ms off a start of 245. */
async function runCommand(args: readonly string[]): Promise<void> {
  const { version } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'))
  const program = new Command('flinklet')
    .description("Apache Flink's JobManager, simulated.")
    .version(version)
    .enablePositionalOptions()
    .configureOutput({ outputError: (text, write) => write(printable(text)) })
    .exitOverride()
  const named = args[0] === 'help' ? args[1] : args[0]
  let rewritten = rewriteFlinkFlags(args)
  for (const { name, summary, load } of COMMANDS) {
    const command = program.command(name).description(summary).summary(summary)
    command.showHelpAfterError(`Run "flinklet ${name} --help" for its usage.`)
    if (name !== named) continue
    const { define, rewrite } = await load()
    define(command)
    if (rewrite && args[0] === name) rewritten = [name, ...rewrite(args.slice(1), command)]
  }
  await program.parseAsync(rewritten, { from: 'user' })
}

export async function main(): Promise<void> {
  surviveClosedPipes()
  try {
    await runCommand(process.argv.slice(2))
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode && EXIT.badInput
    else process.exitCode = reportError(error)
  }
}
