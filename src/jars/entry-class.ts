import {
  completionException,
  FlinkError,
  InvalidInputError,
  type SerializedThrowable,
  throwable,
} from '../core/errors.js'
import { PROGRAM_INVOCATION } from '../dispatcher/job-launcher.js'
import { type JarManifest, lacksClass, readManifest } from '../storage/jar-contents.js'
import type { JarStore, StoredJar } from '../storage/jar-store.js'

/** Stands where Flink names its upload folder. Callers take the last segment as the jar's id. */
export const UPLOAD_FOLDER = '/flink-web-upload'

export const shownPath = (id: string): string => `${UPLOAD_FOLDER}/${id}`

/** Reading the index of a large jar takes a while, and `GET /jars` is polled. */
interface Known {
  readonly manifest: Promise<JarManifest | undefined>
  lookup?: { readonly name: string | undefined; readonly isMissing: Promise<boolean> }
}

const known = new WeakMap<StoredJar, Known>()

function knownOf(jar: StoredJar, store: JarStore): Known {
  const entry = known.get(jar) ?? { manifest: readManifest(store.pathOf(jar)) }
  known.set(jar, entry)
  return entry
}

function cannotLoad(message: string, cause?: SerializedThrowable): FlinkError {
  return new FlinkError(completionException(throwable(PROGRAM_INVOCATION, message, cause)))
}

function cannotOpen(jar: StoredJar, error: unknown): never {
  if (!(error instanceof InvalidInputError)) throw error
  const message = `Error while opening jar file '${shownPath(jar.id)}'`
  throw cannotLoad(message, throwable('java.io.IOException', message, error.throwable))
}

/**
 * The class that Flink would run, or what it would say of a jar that it cannot load. A zip file
 * without any class is a stand-in for a jar, and passes.
 */
export async function entryClassOf(
  jar: StoredJar,
  store: JarStore,
  requested?: string,
): Promise<string | undefined> {
  const entry = knownOf(jar, store)
  const manifest = await entry.manifest.catch((error) => cannotOpen(jar, error))
  const name = requested ?? manifest?.entryClass
  // Flink's own classes, such as its driver for Python, are on the cluster's class path.
  if (name?.startsWith('org.apache.flink.')) return name
  if (!entry.lookup || entry.lookup.name !== name)
    entry.lookup = { name, isMissing: lacksClass(store.pathOf(jar), name) }
  if (!(await entry.lookup.isMissing.catch((error) => cannotOpen(jar, error)))) return name
  if (name) {
    throw cannotLoad(
      `The program's entry point class '${name}' was not found in the jar file.`,
      throwable('java.lang.ClassNotFoundException', name),
    )
  }
  throw cannotLoad(
    manifest
      ? "Neither a 'Main-Class', nor a 'program-class' entry was found in the jar file."
      : `No manifest found in jar file '${shownPath(jar.id)}'. The manifest is need to point to the program's main class.`,
  )
}

/** Undefined if it names none, or the jar cannot be read. */
export async function manifestClassOf(
  jar: StoredJar,
  store: JarStore,
): Promise<string | undefined> {
  return (await knownOf(jar, store).manifest.catch(() => undefined))?.entryClass
}
