import { Command, CommanderError } from 'commander'
import { COMMANDS } from './commands.js'
import { EXIT, reportError } from './errors.js'
import { rewriteFlinkFlags } from './flags.js'
import { printable, surviveClosedPipes } from './terminal.js'
import { packageVersion } from './version.js'

/** Loads only the command that `args` names, which keeps `serve` quick to start. */
async function buildProgram(args: readonly string[]): Promise<Command> {
  const program = new Command('flinklet')
    .description("Apache Flink's JobManager, simulated.")
    .version(packageVersion())
    .enablePositionalOptions()
    .configureOutput({ outputError: (text, write) => write(printable(text)) })
    .exitOverride()
  const named = args[0] === 'help' ? args[1] : args[0]
  for (const { name, summary, load } of COMMANDS) {
    const command = program.command(name).description(summary).summary(summary)
    command.showHelpAfterError(`Run "flinklet ${name} --help" for its usage.`)
    if (name === named) (await load()).define(command)
  }
  return program
}

export async function main(): Promise<void> {
  surviveClosedPipes()
  try {
    const args = rewriteFlinkFlags(process.argv.slice(2))
    const program = await buildProgram(args)
    await program.parseAsync(args, { from: 'user' })
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode && EXIT.badInput
    else process.exitCode = reportError(error)
  }
}
