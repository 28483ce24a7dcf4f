import { isUtf8 } from 'node:buffer'
import type { IncomingHttpHeaders } from 'node:http'
import type { Readable } from 'node:stream'
import type { BusboyConstructor, BusboyHeaders, BusboyInstance } from '@fastify/busboy'
import { HeldFile, type JarStore, MAX_HELD_BYTES, type ReceivedFile } from '../storage/jar-store.js'
import { RestError } from './errors.js'
import { MAX_UPLOAD_SIZE } from './options.js'
import { splitPlainForm } from './plain-form.js'

const MAX_PARTS = 1000
const MAX_REQUEST_PART_BYTES = 2 ** 20
const MAX_NAME_LENGTH = 255

/** Flink's form: JSON in the part `request`, and files that are told apart by their file names. */
export interface Form {
  readonly request: string | undefined
  readonly files: readonly ReceivedFile[]
}

export interface FormSource {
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
  const { body, headers, maxBytes } = source
  if (Number(headers['content-length']) > maxBytes) throw tooLarge(maxBytes)
  const start = await readStart(body, Math.min(MAX_HELD_BYTES, maxBytes))
  const held = body.readableEnded && start.length <= maxBytes && heldForm(source, start)
  return held || streamForm(source, start)
}

/** All of the body, or more than `limit` bytes of it, or what came before it was cut short. */
function readStart(body: Readable, limit: number): Promise<Buffer> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = []
    let size = 0
    const stop = (): void => {
      // The listener for errors stays, as one may come before the parser has its own.
      body.pause().off('data', add).off('end', stop).off('close', stop)
      resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks))
    }
    const add = (chunk: Buffer): void => {
      chunks.push(chunk)
      size += chunk.length
      if (size > limit) stop()
    }
    if (body.destroyed) stop()
    else body.on('data', add).on('end', stop).on('close', stop).on('error', stop)
  })
}

/** Undefined unless the form is plain, and nothing in it is to be refused. */
function heldForm({ headers, store }: FormSource, bytes: Buffer): Form | undefined {
  const parts = splitPlainForm(bytes, headers['content-type'] ?? '')
  if (!parts || parts.length > MAX_PARTS) return undefined
  const files: ReceivedFile[] = []
  let request: string | undefined
  for (const { name, fileName, content } of parts) {
    if (fileName === undefined) {
      if (name !== 'request' || !isUtf8(content)) return undefined
      request = content.toString()
    } else if (store && fileName.length <= MAX_NAME_LENGTH) {
      files.push(new HeldFile(fileName, content))
    } else return undefined
  }
  return { request, files }
}

async function streamForm(source: FormSource, start: Buffer): Promise<Form> {
  const { body, headers, store } = source
  const parser = await createParser(headers).catch((error: unknown) => {
    body.resume()
    throw error
  })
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
      feed(source, start, parser, reject)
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

let busboy: Promise<{ Busboy: BusboyConstructor }> | undefined

async function createParser(headers: IncomingHttpHeaders): Promise<BusboyInstance> {
  // Each `import()` resolves its name again, which takes as long as parsing a small form.
  busboy ??= import('@fastify/busboy')
  const { Busboy } = await busboy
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
  start: Buffer,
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
  count(start)
  if (start.length > 0) parser.write(start)
  body.on('close', failIfCut).on('error', failIfCut).pipe(parser)
  body.on('data', count)
}
