import type { Element, Subpartition } from './elements.js'
import type { TimeOutput } from './watermark-valve.js'

/** The consumer's side of all its channels. */
export interface ChannelReader {
  /** For each channel. */
  readonly capacity: { readonly records: number; readonly bytes: number }
  /** An empty channel has got an element. */
  notify(channel: Channel): void
}

/** A queue from one subtask to another, with what its consumer knows of the producer. */
export class Channel implements Subpartition {
  readonly input: number
  readonly producerVertex: number
  /** Takes its watermarks and idleness. */
  readonly time: TimeOutput
  /** Called when a full channel has room again. */
  onRoom: (() => void) | undefined
  ended = false
  closed = false
  /** The checkpoint whose barrier has come. Nothing behind it is read until that is aligned. */
  barrier: number | undefined
  readonly #reader: ChannelReader
  #elements: (Element | undefined)[] = []
  #first = 0
  #records = 0
  #bytes = 0
  #full = false

  constructor(
    reader: ChannelReader,
    origin: { input: number; producerVertex: number },
    time: TimeOutput,
  ) {
    this.time = time
    this.#reader = reader
    this.input = origin.input
    this.producerVertex = origin.producerVertex
  }

  get capacity(): number {
    return this.#reader.capacity.records
  }

  get full(): boolean {
    return this.#full
  }

  get empty(): boolean {
    return this.#records === 0
  }

  push(element: Element): void {
    this.#elements.push(element)
    this.#account(element, 1)
    if (this.#elements.length - this.#first === 1) this.#reader.notify(this)
  }

  peek(): Element | undefined {
    return this.#elements[this.#first]
  }

  shift(): void {
    const element = this.peek()
    if (!element) return
    this.#elements[this.#first++] = undefined
    if (2 * this.#first >= this.#elements.length) {
      this.#elements = this.#elements.slice(this.#first)
      this.#first = 0
    }
    const wasFull = this.#full
    this.#account(element, -1)
    if (wasFull && !this.#full) this.onRoom?.()
  }

  #account(element: Element, sign: 1 | -1): void {
    if (element.kind !== 'batch') return
    this.#records += sign * element.values.length
    this.#bytes += sign * element.bytes
    const { records, bytes } = this.#reader.capacity
    this.#full = this.#records >= records || this.#bytes >= bytes
  }
}
