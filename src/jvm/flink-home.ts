import { existsSync, readdirSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { InvalidInputError } from '../core/errors.js'
import { FLINK_VERSIONS, type FlinkVersion, versionOfRelease } from '../core/flink-version.js'

/** Flink and Kryo reach into these packages of the JDK. */
const OPENED_PACKAGES = [
  ...['util', 'lang', 'net', 'io', 'nio', 'time', 'text'].map((name) => `java.${name}`),
  ...['', '.atomic', '.locks'].map((name) => `java.util.concurrent${name}`),
  'sun.nio.ch',
]

/** An installation of Apache Flink. Only its `lib` folder is needed. */
export interface FlinkHome {
  readonly home: string
  /** Such as 1.20.1. */
  readonly release: string
  /** The line whose protocol its client speaks. */
  readonly version: FlinkVersion
  /** The command that starts Java: the one in `JAVA_HOME`, or on the path. */
  readonly javaCommand: string
  readonly javaOptions: readonly string[]
  readonly classPath: string
  /** Holds the runtime and the web UI. */
  readonly distJar: string
  /** `FLINK_CONF_DIR`, or its `conf` if that exists. */
  readonly configurationFolder: string | undefined
}

/** The folder in `FLINK_HOME`, unless that is unset or empty. */
export function flinkHomeFolder(): string | undefined {
  return process.env.FLINK_HOME || undefined
}

export function openFlinkHome(folder: string): FlinkHome {
  const home = resolve(folder)
  const [distName, release] =
    libraries(home)
      .map((name) => /^flink-dist(?:_[\d.]+)?-(\d+\..*)\.jar$/.exec(name))
      .find(Boolean) ?? []
  if (!distName || !release)
    throw new InvalidInputError(`FLINK_HOME is ${home}, which has no lib/flink-dist-VERSION.jar.`)
  const conf = join(home, 'conf')
  return {
    home,
    release,
    version: versionOfRelease(release),
    javaCommand: jdkTool('java'),
    javaOptions: [
      '-XX:+IgnoreUnrecognizedVMOptions',
      ...OPENED_PACKAGES.map((name) => `--add-opens=java.base/${name}=ALL-UNNAMED`),
    ],
    classPath: join(home, 'lib', '*'),
    distJar: join(home, 'lib', distName),
    configurationFolder: process.env.FLINK_CONF_DIR || (existsSync(conf) ? conf : undefined),
  }
}

export function jdkTool(name: 'java' | 'javac'): string {
  const { JAVA_HOME } = process.env
  return JAVA_HOME ? join(JAVA_HOME, 'bin', name) : name
}

/** The bridge uses Flink's internals, which change between its minor releases. */
export function assertBridged({ home, release, version }: FlinkHome): void {
  if (/^\d+\.\d+/.exec(release)?.[0] === version) return
  const lines = FLINK_VERSIONS.join(' or ')
  throw new InvalidInputError(
    `FLINK_HOME is ${home}, which holds Flink ${release}. Flinklet runs Java only on Flink ${lines}: set FLINK_HOME to such an installation.`,
  )
}

function libraries(home: string): string[] {
  try {
    return readdirSync(join(home, 'lib'))
  } catch {
    return []
  }
}
