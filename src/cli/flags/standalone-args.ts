import type { Command } from 'commander'

/** Only Flink's flags follow, so that a program's `--host` or `--token` is not taken for Flinklet's. */
export const FLINK_ARGS = '--flink-args'

/** By Flink's long name: its short one, and how many values it takes. */
const FLAGS = {
  configDir: ['c', 1],
  jars: ['jars', Number.POSITIVE_INFINITY],
  'job-classname': ['j', 1],
  'job-id': ['jid', 1],
  fromSavepoint: ['s', 1],
  allowNonRestoredState: ['n', 0],
} as const

/** What 2.2 has dropped, and the option that each sets. */
const ADDRESS_FLAGS = new Map([
  ['--host', 'jobmanager.rpc.address'],
  ['-h', 'jobmanager.rpc.address'],
  ['--webui-port', 'rest.port'],
  ['-r', 'rest.port'],
])

/** Flinklet's flags that many a `main` has too. */
const CONTESTED = ['--port', '--host']

export const isJar = (path: string): boolean => !/\.(json|gz|bin|[cm]?[jt]sx?)$/i.test(path)

/** As Commons CLI does, this takes one dash or two, and a long name cut short. */
function flinkFlag(token: string): keyof typeof FLAGS | undefined {
  const name = /^--?([^=]+)/.exec(token)?.[1]
  if (!name) return undefined
  const longs = Object.keys(FLAGS) as (keyof typeof FLAGS)[]
  const exact = longs.find((long) => long === name || `-${FLAGS[long][0]}` === token.split('=')[0])
  const [only, other] = longs.filter((long) => long.startsWith(name))
  return exact ?? (other ? undefined : only)
}

/**
 * Reads a command line as `standalone-job.sh` does, and writes it for commander: the first word
 * that is no flag starts the program's arguments, and `--jars` takes every word up to the next flag.
 */
export function rewriteStandaloneArgs(
  args: readonly string[],
  command: Command,
  hasAddressFlags: boolean,
): string[] {
  const rest = [...args]
  const flags: string[] = []
  let [namesJava, onlyFlinks] = [false, false]
  const nameOf = (token: string): string => token.split('=', 1)[0] ?? ''
  const ownValues = (token: string): number | undefined => {
    const name = nameOf(token)
    if (onlyFlinks || (namesJava && CONTESTED.includes(name))) return undefined
    if (['--help', '-h'].includes(name)) return namesJava ? undefined : 0
    const own = command.options.find(({ long }) => long === name)
    return own && !flinkFlag(token) ? Number(own.required) : undefined
  }
  const keyOf = (token: string): string | undefined =>
    hasAddressFlags ? ADDRESS_FLAGS.get(nameOf(token)) : undefined
  const isFlag = (token: string): boolean =>
    token === '--' ||
    token.startsWith('-D') ||
    ownValues(token) !== undefined ||
    Boolean(flinkFlag(token) ?? keyOf(token))
  const valuesOf = (token: string, most: number): string[] => {
    if (token.includes('=')) return [token.slice(token.indexOf('=') + 1)]
    const values: string[] = []
    // A plan or a module comes alone, so its arguments need no `--`.
    while (values.length < most && values.every(isJar) && rest[0] !== undefined && !isFlag(rest[0]))
      values.push(...rest.splice(0, 1))
    return values
  }
  while (rest[0] !== undefined && isFlag(rest[0])) {
    const token = rest.shift() as string
    const [own, flag, key] = [ownValues(token), flinkFlag(token), keyOf(token)]
    if (token === '--') break
    if (token === FLINK_ARGS) onlyFlinks = true
    else if (own !== undefined) flags.push(token, ...rest.splice(0, token.includes('=') ? 0 : own))
    else if (key) flags.push(`-D${key}=${valuesOf(token, 1)}`)
    else if (flag) {
      const values = valuesOf(token, FLAGS[flag][1])
      // Last, commander finds that it has no value.
      if (values.length === 0 && FLAGS[flag][1] > 0) return [...flags, `--${flag}`]
      flags.push(values.length > 0 ? `--${flag}=${values.join(',')}` : `--${flag}`)
      namesJava ||= flag === 'job-classname' || (flag === 'jars' && values.every(isJar))
    } else {
      const property = token.slice(2) || (rest.shift() ?? '')
      flags.push('-D', property.includes('=') ? property : `${property}=true`)
    }
  }
  return [...flags, '--', ...rest]
}
