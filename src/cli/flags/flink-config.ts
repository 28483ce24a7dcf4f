import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Configuration } from '../../core/configuration.js'
import { InvalidInputError } from '../../core/errors.js'
import { FLINK_RELEASES, FLINK_VERSIONS, type FlinkVersion } from '../../core/flink-version.js'
import { readInputFile } from '../../core/input-file.js'
import { decodeJsonText } from '../../core/json-text.js'
import { PARALLELISM_OVERRIDES } from '../../graph/options.js'

const STANDARD = 'config.yaml'
const LEGACY = 'flink-conf.yaml'
const LINE_BREAK = /\r\n?|\n/

type Entry = [key: string, value: string]

interface ConfigFile {
  readonly configuration: Configuration
  /** Set if only one release reads the file that these came from. */
  readonly onlyReader: FlinkVersion | undefined
}

/** Reads the file that this release of Flink would. Without a release, `config.yaml` comes first. */
export async function readConfigFolder(
  folder: string,
  version: FlinkVersion | undefined,
): Promise<ConfigFile> {
  const legacyReader = FLINK_VERSIONS.find((each) => FLINK_RELEASES[each].readsFlinkConfYaml)
  const forVersion = version === legacyReader ? [LEGACY, STANDARD] : [STANDARD]
  const names = version ? forVersion : [STANDARD, LEGACY]
  const name = names.find((each) => existsSync(join(folder, each)))
  if (name === undefined) {
    const why = existsSync(join(folder, LEGACY))
      ? ` Flink ${version} does not read its ${LEGACY}.`
      : ''
    throw new InvalidInputError(`The configuration folder ${folder} has no ${STANDARD}.${why}`)
  }
  const path = join(folder, name)
  const text = decodeJsonText(readInputFile(path), path, 'YAML')
  refuseNoBreakSpace(text, path)
  const entries = name === LEGACY ? legacyEntries(text) : await standardEntries(text, path)
  const onlyReader = name === LEGACY ? legacyReader : undefined
  return { configuration: Object.fromEntries(entries), onlyReader }
}

/** Text from a web page has them. Flink takes one for a letter, and so loses the option. */
function refuseNoBreakSpace(text: string, path: string): void {
  const index = text.split(LINE_BREAK).findIndex((line) => /^ *([\w.-]+:)?\u00a0\s*\S/.test(line))
  if (index < 0) return
  throw new InvalidInputError(
    `Line ${index + 1} of ${path} has a no-break space beside its key. Replace it with a plain one.`,
  )
}

/** No YAML: `#` starts a comment anywhere, quotes are kept, and a line without ": " is skipped. */
function legacyEntries(text: string): Entry[] {
  return text.split(LINE_BREAK).flatMap((line): Entry[] => {
    const [key, value] = splitAt(splitAt(line, '#')[0], ': ')
    return key && value ? [[key, value]] : []
  })
}

async function standardEntries(text: string, path: string): Promise<Entry[]> {
  const { parse, stringify } = await import('yaml')
  const flatten = (value: unknown, key: string): Entry[] => {
    if (typeof value === 'string') return [[key, value]]
    if (value === null) throw new InvalidInputError(`${path}: ${key} has no value.`)
    // Flink takes a nested map for one option too. This is the only such that Flinklet reads itself.
    if (Array.isArray(value) || key === PARALLELISM_OVERRIDES.key) {
      const style = { collectionStyle: 'flow', lineWidth: 0, schema: 'failsafe' } as const
      return [[key, stringify(value, { ...style, flowCollectionPadding: false }).trim()]]
    }
    return Object.entries(value as object).flatMap(([name, inner]) =>
      flatten(inner, `${key}.${name}`),
    )
  }
  let root: unknown
  try {
    // Scalars stay as they were written: each option has its own rules for reading them.
    const options = {
      schema: 'failsafe',
      customTags: ['null' as const],
      logLevel: 'error' as const,
    }
    root = parse(text.replace(/\r\n?/g, '\n'), options) ?? {}
  } catch (error) {
    // The rest of the message quotes the line, which may hold a secret.
    const [reason] = (error as Error).message.split(/:?\n/, 1)
    throw new InvalidInputError(`${path} is not valid YAML: ${reason}.`)
  }
  if (typeof root !== 'object' || Array.isArray(root))
    throw new InvalidInputError(`${path} must hold options, each as "key: value".`)
  return Object.entries(root as object).flatMap(([key, value]) => flatten(value, key))
}

/** `FLINK_PROPERTIES` as Flink's image reads it: an option a line, with `$NAME` expanded. */
export function flinkProperties(env: NodeJS.ProcessEnv): Configuration {
  const lines = (env.FLINK_PROPERTIES ?? '').split(LINE_BREAK)
  const entries = lines.flatMap((line, index): Entry[] => {
    if (/^\s*(#|$)/.test(line)) return []
    const [key, value] = splitAt(line, ':')
    if (!key || value === undefined)
      throw new InvalidInputError(`Line ${index + 1} of FLINK_PROPERTIES is not "key: value".`)
    const expanded = value.replace(
      /\$(?:([a-z_]\w*)|\{([a-z_]\w*)\})/gi,
      (_, bare, braced) => env[bare ?? braced] ?? '',
    )
    return [[key, expanded.replace(/^(["'])(.*)\1$/, '$2')]]
  })
  return Object.fromEntries(entries)
}

function splitAt(line: string, separator: string): [string, string | undefined] {
  const at = line.indexOf(separator)
  if (at < 0) return [line.trim(), undefined]
  return [line.slice(0, at).trim(), line.slice(at + separator.length).trim()]
}
