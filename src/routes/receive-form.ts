import type { IncomingHttpHeaders } from 'node:http'
import type { Readable } from 'node:stream'
import { Busboy, type BusboyHeaders, type BusboyInstance } from '@fastify/busboy'
import type { JarStore, ReceivedFile } from '../storage/jar-store.js'
import { RestError } from './errors.js'
import { MAX_UPLOAD_SIZE } from './options.js'

const MAX_PARTS = 1000
const MAX_REQUEST_PART_BYTES = 2 ** 20
const MAX_NAME_LENGTH = 255

/** Flink's form: JSON in the part `request`, and files that are told apart by their file names. */
interface Form {
  readonly request: string | undefined
  readonly files: readonly ReceivedFile[]
}

interface FormSource {
  readonly body: Readable
  readonly headers: IncomingHttpHeaders
  /** Undefined where no file is allowed. */
  readonly store: Pick<JarStore, 'receive' | 'discard'> | undefined
  readonly maxBytes: number
}

const unreadable = (error: Error): RestError =>
  new RestError(400, `The multipart form cannot be read: ${error.message}`)

const tooLarge = (maxBytes: number): RestError =>
  new RestError(
    413,
    `The upload is larger than the limit of ${maxBytes} bytes. To raise it, set ${MAX_UPLOAD_SIZE.key}.`,
  )

/** Hands the form's files to the store. If it throws, none of them is left there. */
export async function receiveForm(source: FormSource): Promise<Form> {
  const { body, headers, store, maxBytes } = source
  if (Number(headers['content-length']) > maxBytes) throw tooLarge(maxBytes)
  const parser = createParser(headers)
  const parts: Readable[] = []
  const writes: Promise<ReceivedFile>[] = []
  let request: string | undefined
  try {
    await new Promise<void>((resolve, reject) => {
      const refuse = (message: string): void => reject(new RestError(400, message))
      parser.on('field', (name, value, _nameCut, valueCut) => {
        if (name !== 'request') refuse(`Received unknown attribute ${name}.`)
        if (valueCut) refuse(`The part "request" is over ${MAX_REQUEST_PART_BYTES} bytes long.`)
        request = value
      })
      parser.on('file', (_field, part, name) => {
        parts.push(part.on('error', (error) => reject(unreadable(error))))
        if (!store) return refuse('File uploads not allowed.')
        if (name.length > MAX_NAME_LENGTH)
          return refuse(`A file's name is over ${MAX_NAME_LENGTH} characters long.`)
        const write = store.receive(name, part)
        writes.push(write)
        write.catch(reject)
      })
      parser.on('partsLimit', () => refuse(`The form has more than ${MAX_PARTS} parts.`))
      parser.on('error', (error) => reject(unreadable(error as Error))).on('finish', resolve)
      feed(source, parser, reject)
    })
    return { request, files: await Promise.all(writes) }
  } catch (error) {
    parser.removeAllListeners('file')
    body.unpipe(parser).resume()
    for (const part of parts) part.destroy()
    for (const write of await Promise.allSettled(writes))
      if (write.status === 'fulfilled') store?.discard(write.value)
    throw error
  }
}

function createParser(headers: IncomingHttpHeaders): BusboyInstance {
  try {
    return new Busboy({
      headers: headers as BusboyHeaders,
      isPartAFile: (_field, _type, fileName) => fileName !== undefined,
      limits: { parts: MAX_PARTS, fieldSize: MAX_REQUEST_PART_BYTES },
    })
  } catch (error) {
    throw unreadable(error as Error)
  }
}

function feed(
  { body, maxBytes }: FormSource,
  parser: BusboyInstance,
  fail: (error: Error) => void,
): void {
  let received = 0
  const count = (chunk: Buffer): void => {
    received += chunk.length
    if (received > maxBytes) fail(tooLarge(maxBytes))
  }
  const failIfCut = (): void => {
    if (!body.readableEnded) fail(new RestError(400, 'The upload was cut short.'))
  }
  if (body.destroyed) failIfCut()
  body.on('close', failIfCut).on('error', failIfCut).pipe(parser)
  body.on('data', count)
}
