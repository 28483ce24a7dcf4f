const HEAD_BYTES = 8

/** What one side of the bridge tells the other. */
export interface Frame<Message> {
  readonly message: Message
  readonly bytes: Buffer
}

export function encodeFrame(message: object, bytes: Uint8Array = new Uint8Array()): Buffer {
  const text = Buffer.from(JSON.stringify(message))
  const head = Buffer.alloc(HEAD_BYTES)
  head.writeUInt32BE(text.length, 0)
  head.writeUInt32BE(bytes.length, 4)
  return Buffer.concat([head, text, bytes])
}

/** Ends with the stream, and leaves out a frame that was cut short. */
export async function* readFrames<Message>(
  stream: AsyncIterable<Buffer>,
): AsyncGenerator<Frame<Message>, void> {
  let chunks: Buffer[] = []
  let held = 0
  let wanted = HEAD_BYTES
  for await (const chunk of stream) {
    chunks.push(chunk)
    held += chunk.length
    if (held < wanted) continue
    let rest = Buffer.concat(chunks)
    for (wanted = frameSize(rest); rest.length >= wanted; wanted = frameSize(rest)) {
      const split = HEAD_BYTES + rest.readUInt32BE(0)
      const message: Message = JSON.parse(rest.toString('utf8', HEAD_BYTES, split))
      yield { message, bytes: rest.subarray(split, wanted) }
      rest = rest.subarray(wanted)
    }
    chunks = [rest]
    held = rest.length
  }
}

function frameSize(bytes: Buffer): number {
  return (
    HEAD_BYTES + (bytes.length < HEAD_BYTES ? 0 : bytes.readUInt32BE(0) + bytes.readUInt32BE(4))
  )
}
