import type { Entry, ZipFile } from 'yauzl'
import { InvalidInputError, messageOf } from '../core/errors.js'

/** The main section comes first, and only a signed jar has more than a few lines after it. */
const MAX_MANIFEST_BYTES = 256 * 2 ** 10

const MULTI_RELEASE = /^META-INF\/versions\/\d+\//

export interface JarManifest {
  /** Flink's own `program-class`, else `Main-Class`. */
  readonly entryClass: string | undefined
}

/** Undefined if the jar has none. Throws `InvalidInputError` if it is no zip file. */
export function readManifest(path: string): Promise<JarManifest | undefined> {
  return withZip(path, async (zip) => {
    for await (const entry of zip.eachEntry()) {
      if (nameOf(entry).toUpperCase() !== 'META-INF/MANIFEST.MF') continue
      const attributes = mainAttributes(await readStart(zip, entry))
      return { entryClass: attributes.get('program-class') || attributes.get('main-class') }
    }
    return undefined
  })
}

/** A jar without any class is a stand-in, and one with jars inside may hold the class there. */
export function lacksClass(path: string, className: string | undefined): Promise<boolean> {
  const wanted = className && `${className.replaceAll('.', '/')}.class`
  return withZip(path, async (zip) => {
    let hasClasses = false
    let hasJars = false
    for await (const entry of zip.eachEntry()) {
      const name = nameOf(entry)
      if (name.replace(MULTI_RELEASE, '') === wanted) return false
      hasClasses ||= name.endsWith('.class')
      hasJars ||= name.startsWith('lib/') && name.endsWith('.jar')
      if (hasClasses && !wanted) return true
    }
    return hasClasses && !hasJars
  })
}

async function withZip<T>(path: string, read: (zip: ZipFile) => Promise<T>): Promise<T> {
  const { openZip } = await import('./open-zip.js')
  let zip: ZipFile | undefined
  try {
    zip = await openZip(path)
    return await read(zip)
  } catch (error) {
    const reason = messageOf(error).replaceAll(path, 'the jar')
    const message = /^End of central directory/i.test(reason) ? 'zip END header not found' : reason
    throw new InvalidInputError(message, 'java.util.zip.ZipException')
  } finally {
    zip?.close()
  }
}

function nameOf(entry: Entry): string {
  return entry.fileNameRaw.toString()
}

async function readStart(zip: ZipFile, entry: Entry): Promise<Buffer> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of await zip.openReadStreamPromise(entry)) {
    chunks.push(chunk)
    size += chunk.length
    if (size > MAX_MANIFEST_BYTES) break
  }
  return Buffer.concat(chunks)
}

/** By name in lower case. A line that starts with a space continues the one before, byte for byte. */
function mainAttributes(manifest: Buffer): Map<string, string> {
  const [main = ''] = manifest.toString('latin1').replace(/\r\n?/g, '\n').split('\n\n', 1)
  const text = new TextDecoder().decode(Buffer.from(main.replaceAll('\n ', ''), 'latin1'))
  return new Map(
    text.split('\n').map((line) => {
      const colon = line.indexOf(':')
      return [line.slice(0, Math.max(colon, 0)).toLowerCase(), line.slice(colon + 1).trim()]
    }),
  )
}
