import { buffer } from 'node:stream/consumers'
import type { FastifyReply, FastifyRequest } from 'fastify'
import { InvalidInputError } from '../../core/errors.js'
import { flinkHomeFolder, openFlinkHome } from '../../jvm/flink-home.js'
import type { RouteModule } from '../api.js'
import { RestError, unknownRouteError } from '../errors.js'
import { asFile } from '../files.js'

const PREFIX = '/sim/flink'
/** No route of Flink's API has a dot in its first segment. */
const UI_FILE = /^\/(assets\/|[^/?]*\.[^/?]*(\?|$)|\?|$)/
const FOLDER_IN_JAR = 'web/'

type Files = ReadonlyMap<string, Buffer>

export function isOfFlinkUi(url: string): boolean {
  return url.startsWith(`${PREFIX}/`)
}

/** Flink's web UI looks for the API beside its own files, so the prefix answers that too. */
export function withoutFlinkUiPrefix(url: string): string {
  if (!isOfFlinkUi(url)) return url
  const rest = url.slice(PREFIX.length)
  return UI_FILE.test(rest) ? url : rest
}

async function readFiles(jar: string): Promise<Files> {
  const { openPromise } = await import('yauzl')
  const zip = await openPromise(jar, { autoClose: false, decodeStrings: false })
  try {
    const files = new Map<string, Buffer>()
    for await (const entry of zip.eachEntry()) {
      const name = entry.fileNameRaw.toString()
      if (!name.startsWith(FOLDER_IN_JAR) || name.endsWith('/')) continue
      const bytes = await buffer(await zip.openReadStreamPromise(entry))
      files.set(name.slice(FOLDER_IN_JAR.length), bytes)
    }
    return files
  } finally {
    zip.close()
  }
}

async function loadFiles(): Promise<Files> {
  const folder = flinkHomeFolder()
  if (!folder) {
    throw new RestError(
      404,
      "Flink's web UI is served only if FLINK_HOME names a Flink installation.",
    )
  }
  const { distJar } = openFlinkHome(folder)
  const files = await readFiles(distJar).catch((error: Error) => {
    throw new InvalidInputError(`Cannot read Flink's web UI from ${distJar}: ${error.message}`)
  })
  if (!files.has('index.html')) throw new RestError(404, `${distJar} holds no web UI.`)
  return files
}

/** Flink's own web UI, read from the jar of `FLINK_HOME` on the first visit. */
export const flinkUiRoutes: RouteModule = (api) => {
  let loading: Promise<Files> | undefined
  const serve = async (request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> => {
    loading ??= loadFiles().catch((error) => {
      loading = undefined
      throw error
    })
    const files = await loading
    const { '*': path } = request.params as { '*'?: string }
    // The page's links are relative, and need the slash.
    if (!path && !request.originalUrl.split('?', 1)[0]?.endsWith('/'))
      return reply.redirect('flink/')
    const name = path || 'index.html'
    const bytes = files.get(name)
    if (!bytes) throw unknownRouteError(request)
    return asFile(reply, name, "frame-ancestors 'none'").send(bytes)
  }
  api.get(PREFIX, { schema: { hide: true } }, serve)
  api.get(`${PREFIX}/*`, { schema: { hide: true } }, serve)
}
