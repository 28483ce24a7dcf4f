import { writeFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Command, Option } from 'commander'
import { stringify } from 'yaml'
import { ClusterClient } from '../../client/cluster-client.js'
import { loadScenario } from '../../cluster/load-scenario.js'
import { duration } from '../../core/configuration.js'
import { InvalidInputError, messageOf } from '../../core/errors.js'
import { count } from '../../core/words.js'
import { type Clone, cloneCluster } from '../../simulation/clone/clone-cluster.js'
import type { Scenario } from '../../simulation/scenario-format.js'
import { CommandError, EXIT } from '../errors.js'
import { parsedAs } from '../flags/common.js'
import { formatDuration } from '../print/table.js'
import { oneLine, printError } from '../print/terminal.js'

const MAX_WINDOW_MS = 86_400_000

interface CloneFlags {
  readonly output?: string
  readonly window: number
  readonly token?: string
}

export function define(command: Command): void {
  command
    .argument('<url>', "the cluster's REST address: a URL, or HOST:PORT")
    .option('-o, --output <file>', 'where to write the scenario (default: standard output)')
    .addOption(
      new Option('--window <duration>', 'how long to measure rates for')
        .argParser(parsedAs(duration))
        .default(10_000, '10s'),
    )
    .option('--token <token>', 'a bearer token, for a proxy in front of the cluster')
    .action(clone)
}

async function refusal(scenario: Scenario): Promise<string | undefined> {
  try {
    await loadScenario({ scenario })
    return undefined
  } catch (error) {
    if (error instanceof InvalidInputError) return error.message.replace(/^Invalid scenario: /, '')
    throw error
  }
}

function asYaml({ scenario, notes }: Clone, host: string): string {
  const comments = [`A clone of ${host}. Start it with: flinklet serve --scenario FILE`, ...notes]
  const body = stringify(scenario, { lineWidth: 0, aliasDuplicateObjects: false })
  return comments.map((line) => `# ${oneLine(line)}\n`).join('') + body
}

async function clone(
  url: string,
  { output, window: windowMs, token = '' }: CloneFlags,
): Promise<void> {
  if (windowMs > MAX_WINDOW_MS) throw new InvalidInputError('--window can be at most a day.')
  // FLINKLET_TOKEN is for Flinklet's servers, and must not go to somebody else's.
  const client = new ClusterClient({ url, token })
  printError(`Reading ${client.url}, and measuring for ${formatDuration(windowMs)}.`)
  const get = <T>(path: string): Promise<T> => client.request<T>('GET', path)
  const result = await cloneCluster({ get, windowMs, sleep, refusal }).finally(() => client.close())
  for (const note of result.notes) printError(`note: ${oneLine(note)}`)
  const text = asYaml(result, new URL(client.url).host)
  if (output === undefined) return void process.stdout.write(text)
  try {
    // It holds a cluster's settings, and masking knows a secret only by its name.
    writeFileSync(output, text, { mode: 0o600 })
  } catch (error) {
    throw new CommandError(`Cannot write ${output}: ${messageOf(error)}`, EXIT.badInput)
  }
  printError(`Wrote ${output}, with ${count(result.scenario.jobs?.length ?? 0, 'job')}.`)
}
