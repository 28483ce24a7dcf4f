import { Readable } from 'node:stream'
import fc from 'fast-check'
import t from 'tap'
import { encodeFrame, readFrames } from '../../src/jvm/frames.js'

t.test(
  'frames arrive whole however the stream cuts them, but for a last one cut short',
  async (t) => {
    const frame = fc.record({ text: fc.string({ unit: 'grapheme' }), bytes: fc.uint8Array() })
    await fc.assert(
      fc.asyncProperty(fc.array(frame), fc.integer({ min: 1, max: 40 }), async (sent, size) => {
        const whole = sent.map(({ text, bytes }) => encodeFrame({ text }, bytes))
        const stream = Buffer.concat([...whole, encodeFrame({ cut: true }).subarray(0, -1)])
        const chunks = []
        for (let at = 0; at < stream.length; at += size) chunks.push(stream.subarray(at, at + size))
        const received = []
        for await (const { message, bytes } of readFrames<object>(Readable.from(chunks)))
          received.push(encodeFrame(message, bytes))
        return Buffer.concat(received).equals(Buffer.concat(whole))
      }),
      { seed: 1 },
    )
    t.pass()
  },
)
