import { createHash } from 'node:crypto'
import * as fs from 'node:fs'
import { homedir } from 'node:os'
import { join, sep } from 'node:path'
import { InvalidInputError } from '../core/errors.js'
import { makeFolder } from '../core/make-folder.js'
import { packageFile } from '../core/package-file.js'
import { assertBridged, type FlinkHome, jdkTool } from './flink-home.js'
import { JavaProcess, NO_LITTER, QUICK_START } from './java-process.js'

/** The oldest Java that both releases run on, so that one cache serves every JDK. */
const JAVA_RELEASE = '11'

/** The arguments of `javac` that compile `java/` against this Flink. */
export function compilerArguments(flink: FlinkHome): string[] {
  const settings = ['--release', JAVA_RELEASE, '-proc:none', '-encoding', 'UTF-8']
  return [...settings, '-cp', flink.classPath, ...sourceFiles(flink)]
}

function sourceFiles({ version }: FlinkHome): string[] {
  const root = packageFile('java')
  return fs
    .readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.java'))
    .filter((path) => !path.startsWith('release-') || path.startsWith(`release-${version}${sep}`))
    .sort()
    .map((path) => join(root, path))
}

/** The folder with the classes of `java/`, which are compiled on first use. That takes about 3 s. */
export async function bridgeClasses(flink: FlinkHome, signal?: AbortSignal): Promise<string> {
  assertBridged(flink)
  const hash = createHash('sha256')
  for (const file of sourceFiles(flink)) hash.update(fs.readFileSync(file))
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'flinklet')
  const classes = join(cache, `bridge-${flink.release}-${hash.digest('hex').slice(0, 16)}`)
  if (!fs.existsSync(classes)) await compile(flink, scratchIn(cache), classes, signal)
  return classes
}

function scratchIn(cache: string): string {
  try {
    makeFolder(cache, 0o700)
    return fs.mkdtempSync(join(cache, 'compiling-'))
  } catch (error) {
    throw new InvalidInputError(
      `Cannot keep compiled classes in ${cache}: ${(error as Error).message}. Set XDG_CACHE_HOME to a folder that can be written.`,
    )
  }
}

async function compile(
  flink: FlinkHome,
  scratch: string,
  classes: string,
  signal: AbortSignal | undefined,
): Promise<void> {
  const tuning = [NO_LITTER, ...QUICK_START].map((option) => `-J${option}`)
  const args = [...tuning, '-nowarn', '-d', scratch, ...compilerArguments(flink)]
  const javac = new JavaProcess(jdkTool('javac'), args, { scratch, signal })
  try {
    const { code } = await javac.ended()
    if (code !== 0)
      throw new InvalidInputError(
        `Cannot compile Flinklet's bridge against Flink ${flink.release} in ${flink.home}. It needs a JDK, version ${JAVA_RELEASE} or later, and the whole of Flink's lib folder.${javac.lastWords()}`,
      )
    // Another process may have got there first, with the same classes.
    await fs.promises.rename(scratch, classes).catch((error: unknown) => {
      if (!fs.existsSync(classes)) throw error
    })
  } finally {
    await javac.end()
  }
}
