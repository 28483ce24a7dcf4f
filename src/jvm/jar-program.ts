import { resolve } from 'node:path'
import type { Configuration } from '../core/configuration.js'
import { headline, InvalidInputError, rootCause, type SerializedThrowable } from '../core/errors.js'
import { DEFAULT_PARALLELISM } from '../graph/options.js'
import { type FlinkHome, flinkHomeFolder, openFlinkHome } from './flink-home.js'
import type { Frame } from './frames.js'
import { QUICK_START } from './java-process.js'
import { Jvm, JvmSilentError } from './jvm.js'

/** How long a `main` may take to build its job. */
export const DEFAULT_TIMEOUT_MS = 60_000
/** Where no flag can raise it. */
const CAPTURE_TIMEOUT_MS = 600_000

interface JarOptions {
  readonly args?: readonly string[] | undefined
  /** Default: the one in the jar's manifest. */
  readonly entryClass?: string | undefined
  /** URLs of further jars and folders, as for `flink run -C`. */
  readonly classpaths?: readonly string[] | undefined
  readonly parallelism?: number | undefined
  readonly configuration?: Configuration | undefined
}

/** What `flinklet.bridge.Program` reads. */
export interface JarProgram extends Omit<JarOptions, 'parallelism'> {
  readonly jar: string
  readonly configurationFolder: string | undefined
}

export type CaptureMessage =
  | { readonly type: 'graph'; readonly uids: readonly string[] }
  | { readonly type: 'returned' }
  | { readonly type: 'failed'; readonly failure: SerializedThrowable }

export interface Captured {
  readonly upload: Buffer
  readonly uids: readonly string[]
}

export function flinkForJar(folder = flinkHomeFolder()): FlinkHome {
  if (folder) return openFlinkHome(folder)
  throw new InvalidInputError(
    "Only Flink itself can find the job in a jar. Set FLINK_HOME to an installation of Flink, or give the job's plan or serialized graph.",
  )
}

export function jarProgram(flink: FlinkHome, jar: string, options: JarOptions): JarProgram {
  const { args, entryClass, classpaths, parallelism } = options
  const configuration = {
    ...options.configuration,
    ...(parallelism !== undefined && { [DEFAULT_PARALLELISM.key]: String(parallelism) }),
  }
  const { configurationFolder } = flink
  return { jar: resolve(jar), args, entryClass, classpaths, configuration, configurationFolder }
}

/** Runs the jar's `main` up to its first `execute()`, and returns what it would upload. */
export async function captureJar(jar: string, options: JarOptions): Promise<Buffer> {
  const flink = flinkForJar()
  const mainClass = 'flinklet.bridge.Capture'
  const jvm = await Jvm.start<CaptureMessage>({ flink, mainClass, javaOptions: QUICK_START })
  try {
    jvm.send(jarProgram(flink, jar, options))
    return (await uploadIn(jvm.receive(CAPTURE_TIMEOUT_MS), jvm, CAPTURE_TIMEOUT_MS)).upload
  } finally {
    await jvm.end()
  }
}

/** Throws `InvalidInputError` if `main` gave no graph. */
export async function uploadIn(
  answer: Promise<Frame<CaptureMessage>>,
  jvm: Pick<Jvm<unknown>, 'lastWords'>,
  timeoutMs: number,
): Promise<Captured> {
  const noJob = (how: string, why: string): Error =>
    new InvalidInputError(`Its main ${how} without submitting a job.${why}`)
  const { message, bytes } = await answer.catch((error: unknown) => {
    if (!(error instanceof JvmSilentError)) throw error
    const { exit, lastWords } = error
    if (!exit) throw noJob(`ran for ${timeoutMs / 1000} s`, lastWords)
    const how = exit.signal ? `was ended by ${exit.signal}` : `called System.exit(${exit.code})`
    throw noJob(how, lastWords)
  })
  if (message.type === 'failed') throw noJob('failed', `\n${reasonOf(message.failure)}`)
  if (message.type === 'returned') throw noJob('returned', jvm.lastWords())
  return { upload: bytes, uids: message.uids }
}

function reasonOf(failure: SerializedThrowable): string {
  const root = rootCause(failure)
  const isEcho = root === failure || failure.message.startsWith('The main method caused an error')
  return isEcho ? headline(root) : `${failure.message}\nCaused by: ${headline(root)}`
}
