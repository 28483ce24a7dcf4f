import { FlinkError } from '../../core/errors.js'
import type { Random } from '../../core/random.js'
import { entryClassOf, shownPath, UPLOAD_FOLDER } from '../../jars/entry-class.js'
import type { JarStore, StoredJar } from '../../storage/jar-store.js'
import { FAITHFUL, type RouteModule, route, routes } from '../api.js'
import { restHandlerError } from '../errors.js'
import { uploadedFiles } from '../multipart.js'
import { SUBMIT_ENABLED } from '../options.js'
import { Empty, ErrorBody, readByHandler, type Static, Type } from '../schema.js'
import { planJarRoutes, runJarRoute } from './jar-runs.js'

const JarFile = Type.Object({
  id: Type.String(),
  name: Type.String(),
  uploaded: Type.Integer(),
  entry: Type.Array(Type.Object({ name: Type.String(), description: Type.Null() })),
})

/** A version 4 UUID, drawn so that a seeded run repeats. */
function drawUuid(random: Random): string {
  const variant = (8 + random.between(0, 3)).toString(16)
  return `${random.hex(8)}-${random.hex(4)}-4${random.hex(3)}-${variant}${random.hex(3)}-${random.hex(12)}`
}

async function jarFileView(jar: StoredJar, store: JarStore): Promise<Static<typeof JarFile>> {
  const entryClass = await entryClassOf(jar, store).catch((error: unknown) => {
    if (!(error instanceof FlinkError)) throw error
  })
  const { id, name, uploaded } = jar
  return { id, name, uploaded, entry: entryClass ? [{ name: entryClass, description: null }] : [] }
}

const all = routes(
  route('POST /jars/upload', {
    operationId: 'uploadJar',
    summary: "Stores a jar. Its id is the last segment of the answer's filename.",
    'x-flink': FAITHFUL,
    consumes: ['multipart/form-data'],
    body: readByHandler(Type.Object({ jarfile: Type.String({ format: 'binary' }) })),
    response: {
      200: Type.Object({ filename: Type.String(), status: Type.Literal('success') }),
      400: ErrorBody,
      413: ErrorBody,
    },
    config: { acceptsFiles: true },
    answer(request, context) {
      const { jars, random, clock } = context
      const files = uploadedFiles(request) ?? []
      const [file] = files
      if (!file || files.length > 1)
        throw restHandlerError(400, `Exactly 1 file must be sent, received ${files.length}.`)
      if (!file.name.endsWith('.jar')) throw restHandlerError(400, 'Only Jar files are allowed.')
      let uuid = drawUuid(random)
      // A seeded server draws the same ones again after a restart.
      while (jars.find(`${uuid}_${file.name}`)) uuid = drawUuid(random)
      const { id } = jars.keep(file, uuid, clock.now())
      return { filename: shownPath(id), status: 'success' as const }
    },
  }),
  route('GET /jars', {
    operationId: 'listJars',
    summary: 'Lists the uploaded jars, the latest first.',
    'x-flink': FAITHFUL,
    response: { 200: Type.Object({ address: Type.String(), files: Type.Array(JarFile) }) },
    async answer(request, context) {
      const files: Static<typeof JarFile>[] = []
      for (const jar of context.jars.list()) files.push(await jarFileView(jar, context.jars))
      return { address: `http://${request.host}`, files }
    },
  }),
  route('DELETE /jars/:jarid', {
    operationId: 'deleteJar',
    summary: 'Deletes an uploaded jar. Its jobs run on.',
    'x-flink': FAITHFUL,
    response: { 200: Empty, 400: ErrorBody },
    answer({ params: { jarid } }, context) {
      const jar = context.jars.find(jarid)
      if (!jar) throw restHandlerError(400, `File ${jarid} does not exist in ${UPLOAD_FOLDER}.`)
      context.jars.remove(jar)
      return {}
    },
  }),
  ...planJarRoutes,
  runJarRoute,
)

export const jarRoutes: RouteModule = (api, context) => {
  if (SUBMIT_ENABLED.get(context.configuration)) all(api, context)
}
