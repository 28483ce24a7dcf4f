import { read, readSync, writeSync } from 'node:fs'
import { promisify } from 'node:util'
import { UnrecoverableError } from '../../runtime/unrecoverable.js'
import { Decoder } from '../../streaming/data/decoder.js'
import { Encoder } from '../../streaming/data/encoder.js'
import { Op } from './protocol.js'

const FROM_JAVA = 3
const TO_JAVA = 4
/** A tag and a 32-bit length. */
const HEAD_BYTES = 5
/** Under the size of a pipe, so that Java works on one frame while the next is made. */
const FRAME_BYTES = 32 * 2 ** 10
/** Twice the size at which Java ends a batch of input. */
const COMMAND_BYTES = 512 * 2 ** 10

const readLater = promisify(read)

function fill(buffer: Buffer, from: number): Buffer {
  for (let filled = from; filled < buffer.length; ) {
    const count = readSync(FROM_JAVA, buffer, filled, buffer.length - filled, null)
    if (count === 0) throw new Error('The task has ended.')
    filled += count
  }
  return buffer
}

function write(frame: Buffer): void {
  frame.writeInt32LE(frame.length - HEAD_BYTES, 1)
  for (let sent = 0; sent < frame.length; ) sent += writeSync(TO_JAVA, frame, sent)
}

/** The worker's end of the line to its task. A question blocks, which keeps the state API synchronous. */
export class Line {
  /** How many questions it has asked. */
  asked = 0
  /** That which Java takes records to come from. */
  outlet: object | undefined
  readonly #out = new Encoder()
  readonly #head = Buffer.alloc(HEAD_BYTES)
  /** Used again and again, since `StateCache` counts a spent buffer until it is collected. */
  readonly #command = Buffer.allocUnsafe(COMMAND_BYTES)
  #commanded = false
  #woken = false

  constructor() {
    this.#out.value(0)
  }

  /** Good until the next one, and undefined at the end. Promises and timers run while it waits. */
  async nextCommand(): Promise<Decoder | undefined> {
    const { bytesRead } = await readLater(FROM_JAVA, this.#head, 0, HEAD_BYTES, null)
    if (bytesRead === 0) return undefined
    this.#commanded = true
    const length = this.#length(bytesRead)
    const room = length > this.#command.length ? Buffer.allocUnsafe(length) : this.#command
    return new Decoder(fill(room.subarray(0, length), 0))
  }

  /** Starts an element. Its operands go to the result. */
  put(op: number): Encoder {
    if (this.#out.length >= FRAME_BYTES && this.#commanded) this.#send()
    this.#out.count(op)
    return this.#out
  }

  /** The answer to the question that was just put. */
  ask(): Decoder {
    if (!this.#commanded)
      throw new UnrecoverableError('State was used while its function was not being called.')
    this.#send()
    this.asked++
    return new Decoder(fill(Buffer.allocUnsafe(this.#length(0)), 0))
  }

  done(result: unknown): void {
    this.put(Op.DONE).value(result)
    this.#send()
    this.#commanded = false
  }

  /** Asks for work, once until `clearWake`. */
  wake(): void {
    if (!this.#woken) write(Buffer.alloc(HEAD_BYTES))
    this.#woken = true
  }

  clearWake(): void {
    this.#woken = false
  }

  /** What was not yet sent is dropped, since it may end in the middle of an element. */
  fail(text: string, recoverable: boolean): void {
    this.#out.drain()
    this.#out.value(0)
    const out = this.put(Op.FAILED)
    out.value(text)
    out.value(recoverable)
    this.#send()
    write(Buffer.alloc(HEAD_BYTES))
  }

  #send(): void {
    write(this.#out.drain())
    this.#out.value(0)
  }

  #length(headRead: number): number {
    return fill(this.#head, headRead).readInt32LE(1)
  }
}
