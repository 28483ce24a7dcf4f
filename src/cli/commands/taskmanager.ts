import { connect } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Command } from 'commander'
import { duration, integer, option } from '../../core/configuration.js'
import { flinkHomeFolder, openFlinkHome } from '../../jvm/flink-home.js'
import { REGISTER, REGISTERED, RPC_ADDRESS, RPC_PORT } from '../../taskmanager/registration.js'
import { CommandError } from '../errors.js'
import { addConfigOptions, type ConfigFlags, configurationOf } from '../flags/server-flags.js'
import { print, printable } from '../print/terminal.js'
import { exitCodeOf, onInterrupt } from '../signals.js'

const SLOTS = option('taskmanager.numberOfTaskSlots', integer(1), 1)
const REGISTRATION_TIMEOUT = option('taskmanager.registration.timeout', duration, 300_000)
const RETRY_MS = 200
/** For a peer that takes the connection and never answers. */
const ANSWER_MS = 10_000

export function define(command: Command): void {
  addConfigOptions(command).action(run)
}

async function run(flags: ConfigFlags): Promise<void> {
  onInterrupt((signal) => process.exit(exitCodeOf(signal)))
  const home = flinkHomeFolder()
  const { configuration } = await configurationOf(flags, home ? openFlinkHome(home) : undefined)
  // Not through the option's other names: `rest.address` is one of them, for clients.
  const host = configuration[RPC_ADDRESS.key] ?? RPC_ADDRESS.get({})
  const port = RPC_PORT.get(configuration)
  const [slots, timeoutMs] = [SLOTS.get(configuration), REGISTRATION_TIMEOUT.get(configuration)]
  for (let lastSeen = Date.now(); Date.now() - lastSeen <= timeoutMs; await sleep(RETRY_MS)) {
    if (await stayRegistered(host, port, slots)) lastSeen = Date.now()
  }
  throw new CommandError(
    `Could not register at ${host}:${port} within ${timeoutMs / 1000} s. It takes a Flinklet JobManager that was started with --accept-task-managers.`,
  )
}

/** Resolves when the connection has ended, to whether it had been registered. */
function stayRegistered(host: string, port: number, slots: number): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const options = { host, port, keepAlive: true, keepAliveInitialDelay: 10_000 }
    const socket = connect({ ...options, timeout: ANSWER_MS }).setEncoding('utf8')
    let registered = false
    let unread = ''
    socket.write(`${REGISTER}${slots}\n`)
    socket.on('data', (text: string) => {
      const lines = (unread + text).split('\n')
      unread = lines.pop() ?? ''
      for (const line of lines) {
        if (!line.startsWith(REGISTERED)) {
          socket.destroy()
          return reject(new CommandError(line))
        }
        registered = true
        socket.setTimeout(0)
        print(printable(`A TaskManager with ${slots} slots is ${line}, at ${host}:${port}.`))
      }
    })
    socket.on('timeout', () => socket.destroy())
    socket.on('error', () => {}).on('close', () => resolve(registered))
  })
}
