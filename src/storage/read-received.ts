import { readFile } from 'node:fs/promises'
import { InvalidInputError } from '../core/errors.js'
import { MAX_GRAPH_BYTES } from '../core/input-file.js'
import { call, runLater, withFile } from '../core/io.js'
import { STREAM_HEADER } from '../java/protocol.js'
import { IO_EXCEPTION } from './files.js'
import type { ReceivedFile } from './jar-store.js'

/** The bytes of an uploaded graph. Of a large file that is none, only the four that show it. */
export async function readGraphFile({ content, size }: ReceivedFile): Promise<Buffer> {
  if (typeof content !== 'string') return content
  const header = Buffer.alloc(4)
  const length = await runLater(
    withFile(content, (descriptor) => call('read', descriptor, header, 0, 4, 0)),
  )
  if (header.readUInt32BE() !== STREAM_HEADER) return header.subarray(0, length)
  if (size <= MAX_GRAPH_BYTES) return readFile(content)
  throw new InvalidInputError(
    `The graph has ${size} bytes, above the limit of ${MAX_GRAPH_BYTES}.`,
    IO_EXCEPTION,
  )
}
