import { decodeValue } from '../../streaming/data/decoder.js'
import type { Operator } from '../operators/operator.js'
import type { Feed, FeedHost } from '../tasks/feed.js'
import { Channel, type ChannelReader } from './channel.js'
import { type Batch, type Columns, type StoredBatch, WATERMARK } from './elements.js'
import { InputTime } from './input-time.js'

/** For all the channels of a task together. */
const QUEUED_BYTES = 4 * 2 ** 20
/** The queues hold this many of the task's runs, so a barrier waits little behind a slow task. */
const QUEUED_RUNS = 2
/** Unless the task is slow: among many channels, smaller shares would make tiny batches. */
const MIN_CHANNEL_RECORDS = 128

interface Reading {
  readonly channel: Channel
  readonly columns: Columns
  offset: number
}

/** Reads a task's channels in turn, aligns their barriers and combines their watermarks. */
export class InputGate implements Feed, ChannelReader {
  readonly channels: Channel[] = []
  readonly capacity = { records: QUEUED_RUNS, bytes: QUEUED_BYTES }
  readRecords = 0
  readBytes = 0
  watermark = Number.NEGATIVE_INFINITY
  /** When the first barrier of the next checkpoint came. */
  alignmentStart: number | undefined
  readonly #host: FeedHost
  /** Those with a batch at the front. A batch stays there until all of it is read. */
  readonly #ready = new Set<Channel>()
  readonly #blocked = new Set<Channel>()
  readonly #fromLoops: Channel[] = []
  /** They are read before all others. */
  readonly #first: Channel[] = []
  #current: Reading | undefined
  readonly #time = new InputTime({
    watermark: (watermark) => {
      this.watermark = watermark
      this.#head?.watermark(watermark)
    },
    setIdle: (idle) => this.#head?.setIdle(idle),
  })
  #head: Operator | undefined
  #ended = 0
  #closed = 0

  constructor(host: FeedHost) {
    this.#host = host
  }

  addChannel(origin: {
    input: number
    producerVertex: number
    fromLoop: boolean
    first?: boolean
  }): Channel {
    const channel = new Channel(this, origin, this.#time.addChannel(origin.input))
    this.channels.push(channel)
    if (origin.fromLoop) this.#fromLoops.push(channel)
    if (origin.first) this.#first.push(channel)
    return channel
  }

  attach(head: Operator): void {
    this.#head = head
  }

  get ready(): boolean {
    return this.#ready.size > 0
  }

  get ended(): boolean {
    return this.#ended === this.channels.length
  }

  get closed(): boolean {
    return this.#closed === this.channels.length
  }

  notify(channel: Channel): void {
    this.#look(channel)
    this.#host.wake()
  }

  isAligned(checkpointId: number): boolean {
    if (this.#blocked.size + this.#closed < this.channels.length) return false
    return this.channels.every(({ closed, barrier }) => closed || barrier === checkpointId)
  }

  release(checkpointId: number): void {
    this.alignmentStart = undefined
    for (const channel of [...this.#blocked]) {
      if (channel.barrier !== checkpointId) continue
      channel.barrier = undefined
      this.#blocked.delete(channel)
      this.#look(channel)
    }
  }

  pump(limit: number): number {
    const share = this.channels.length
    const records = Math.ceil((QUEUED_RUNS * limit) / share)
    this.capacity.records = Math.max(records, Math.min(MIN_CHANNEL_RECORDS, limit))
    this.capacity.bytes = QUEUED_BYTES / share
    let done = 0
    while (done < limit) {
      const current = this.#current ?? this.#startBatch()
      if (!current) break
      const { channel, columns, offset } = current
      const { length } = columns.values
      current.offset = Math.min(length, offset + limit - done)
      this.#read(channel, columns, offset, current.offset)
      done += current.offset - offset
      if (current.offset < length) break
      this.#current = undefined
      this.#ready.delete(channel)
      channel.shift()
      this.#look(channel)
    }
    return done
  }

  #startBatch(): Reading | undefined {
    // A loop that is backed up comes first, or new input would pile up in it.
    const backedUp = this.#fromLoops.find((channel) => channel.full && this.#ready.has(channel))
    const first = this.#first.find((channel) => this.#ready.has(channel))
    const channel = backedUp ?? first ?? this.#ready.values().next().value
    if (!channel) return undefined
    const batch = channel.peek() as Batch | StoredBatch
    this.readBytes += batch.bytes
    const columns = batch.kind === 'batch' ? batch : (decodeValue(batch.encoded) as Columns)
    this.#current = { channel, columns, offset: 0 }
    return this.#current
  }

  #read(channel: Channel, { values, timestamps, keys }: Columns, from: number, to: number): void {
    const head = this.#head
    const { input } = channel
    if (!timestamps) {
      this.readRecords += to - from
      if (to - from === values.length) head?.records(values, keys, input)
      else head?.records(values.slice(from, to), keys?.slice(from, to), input)
      return
    }
    for (let index = from; index < to; index++) {
      const value = values[index]
      if (typeof value === 'symbol') {
        if (value === WATERMARK) channel.time.watermark(timestamps[index] as number)
        else channel.time.setIdle(timestamps[index] === 1)
      } else {
        this.readRecords++
        head?.record(value, timestamps[index], keys?.[index], input)
      }
    }
  }

  /** Takes the signals at the front of a channel. */
  #look(channel: Channel): void {
    while (channel.barrier === undefined) {
      const element = channel.peek()
      if (!element) return
      if (element.kind === 'batch' || element.kind === 'stored') {
        this.#ready.add(channel)
        return
      }
      channel.shift()
      if (element.kind === 'endOfData') {
        channel.ended = true
        this.#ended++
      } else if (element.kind === 'closed') {
        channel.closed = true
        this.#closed++
      } else if (this.#host.awaits(element.checkpointId)) {
        channel.barrier = element.checkpointId
        this.#blocked.add(channel)
        this.alignmentStart ??= performance.now()
      }
    }
  }
}
