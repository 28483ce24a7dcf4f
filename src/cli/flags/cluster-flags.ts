import { isAbsolute, resolve } from 'node:path'
import type { Command } from 'commander'
import { isThisMachine } from '../../client/client-configuration.js'
import { ClusterClient, type JobHandle } from '../../client/cluster-client.js'
import type { SavepointOptions } from '../../client/operations.js'
import type { WaitOptions } from '../../client/waiting.js'
import {
  type Configuration,
  duration,
  integer,
  oneOf,
  option,
  text,
  without,
} from '../../core/configuration.js'
import { InvalidInputError } from '../../core/errors.js'
import { parseId } from '../../core/ids.js'
import { configurationOption, jsonOption, parsedAs } from './common.js'

const REST_ADDRESS = option('rest.address', text, undefined)
const REST_PORT = option('rest.port', integer(1, 65_535), undefined)
const CLIENT_TIMEOUT = option('client.timeout', duration, undefined)
const CLIENT_KEYS = [REST_ADDRESS.key, REST_PORT.key, CLIENT_TIMEOUT.key]

export interface ClusterFlags {
  readonly jobmanager?: string
  readonly token?: string
  readonly json?: boolean
  readonly D?: Configuration
}

export function addClusterOptions(command: Command, fallback = '127.0.0.1:8081'): Command {
  return command
    .option('-m, --jobmanager <host:port>', `the cluster's address or URL (default: ${fallback})`)
    .option('--token <token>', "the server's token (default: FLINKLET_TOKEN, or found by port)")
    .addOption(configurationOption())
    .addOption(jsonOption())
}

export interface SavepointFlags extends ClusterFlags {
  readonly type?: 'CANONICAL' | 'NATIVE'
}

export function addSavepointOptions(command: Command): Command {
  const format = parsedAs(oneOf('CANONICAL', 'NATIVE'))
  command.option('--type <format>', 'canonical (the default) or native', format)
  return addClusterOptions(command)
}

export function namesCluster({ jobmanager, D = {} }: ClusterFlags): boolean {
  return jobmanager !== undefined || REST_ADDRESS.isSet(D) || REST_PORT.isSet(D)
}

export function clientFor({ jobmanager: url, token, D = {} }: ClusterFlags): ClusterClient {
  return new ClusterClient({ url, host: REST_ADDRESS.get(D), port: REST_PORT.get(D), token })
}

export function withoutClientOptions(configuration: Configuration = {}): Configuration {
  return without(configuration, CLIENT_KEYS)
}

export function waitOptions({ D = {} }: ClusterFlags): WaitOptions {
  return { timeoutMs: CLIENT_TIMEOUT.get(D) }
}

/** For a command that submits no job, where any other option would do nothing. */
export function connect(flags: ClusterFlags): { client: ClusterClient; wait: WaitOptions } {
  const [unused] = Object.keys(withoutClientOptions(flags.D))
  if (unused !== undefined) {
    throw new InvalidInputError(
      `-D ${unused} has no effect on this command, which reads only ${CLIENT_KEYS.join(', ')}.`,
    )
  }
  return { client: clientFor(flags), wait: waitOptions(flags) }
}

/** A flag whose directory is optional takes the job's id for it, as in `cancel -s JOB_ID`. */
export function savepointRequest(
  argument: string | undefined,
  flag: string | true | undefined,
  flags: SavepointFlags,
): { job: JobHandle; options: SavepointOptions } {
  const { client, wait } = connect(flags)
  const value = typeof flag === 'string' ? flag : undefined
  const id = argument ?? parseId(value ?? '')
  if (id === undefined)
    throw new InvalidInputError('The id of a job is missing. "flinklet list" shows them.')
  const targetDirectory = argument === undefined ? undefined : pathForCluster(value, flags)
  return { job: client.job(id), options: { ...wait, targetDirectory, format: flags.type } }
}

/** A server on this machine has a working directory of its own, which the user did not mean. */
export function pathForCluster<T extends string | undefined>(
  path: T,
  flags: ClusterFlags,
): T | string {
  if (!path?.trim() || isAbsolute(path) || /^[a-z][a-z\d+.-]+:/i.test(path)) return path
  return isThisMachine(new URL(clientFor(flags).url)) ? resolve(path) : path
}
