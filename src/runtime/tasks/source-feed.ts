import { setMaxListeners } from 'node:events'
import { copyRecord } from '../../streaming/data/copy.js'
import type { SourceBatch } from '../../streaming/source.js'
import { misuse } from '../operators/context.js'
import type { Operator } from '../operators/operator.js'
import { type Lane, WatermarkGenerator } from '../operators/watermarks.js'
import { SOURCE_INPUT, SPLITS } from '../state/restored-state.js'
import { isThenable } from '../unrecoverable.js'
import type { Feed, FeedHost } from './feed.js'
import { withinGrace } from './mailbox.js'
import type { SharedSource } from './shared-source.js'

type Batch = SourceBatch<unknown, unknown>

type Splits = Pick<SharedSource, 'watermarks' | 'resolve' | 'input' | 'splits' | 'resume'>

interface SplitReader {
  /** What is left after the records that have been emitted. */
  rest: unknown
  readonly lane: Lane | undefined
  batches?: Iterator<Batch> | AsyncIterator<Batch>
  /** Gives what an asynchronous `next` came to, or throws its error. */
  arrived?: (() => IteratorResult<Batch>) | undefined
}

/** Reads one subtask's splits. A checkpoint falls between two batches, even while a read waits. */
export class SourceFeed implements Feed {
  readonly closed = true
  sourceRecords = 0
  readonly #host: FeedHost
  readonly #shared: Splits
  /** In the order of the state. */
  readonly #readers = new Set<SplitReader>()
  /** Those whose turn it may be, the next one first. */
  readonly #ready = new Set<SplitReader>()
  /** The lanes of readers that wait for their source. */
  readonly #waiting = new Set<Lane | undefined>()
  /** Apart from the task's, since a stop must end reads while sinks still work. */
  readonly #abort = new AbortController()
  #pump: (limit: number) => number = () => 0
  #generator: WatermarkGenerator | undefined
  #head: Operator | undefined
  #drained = false

  constructor(host: FeedHost, shared: Splits) {
    this.#host = host
    this.#shared = shared
  }

  get ready(): boolean {
    return this.#ready.size > 0
  }

  get ended(): boolean {
    return this.#drained || this.#readers.size === 0
  }

  get watermark(): number | undefined {
    return this.#head?.outputs.sentWatermark
  }

  isAligned(): boolean {
    return true
  }

  drain(): void {
    this.#drained = true
  }

  pump(limit: number): number {
    return this.#pump(limit)
  }

  attach(head: Operator): void {
    const { watermarks } = this.#shared
    const slot = head.state.listSlot<unknown>(SPLITS)
    this.#head = head
    // Each split that waits adds a listener.
    setMaxListeners(0, this.#abort.signal)
    this.#generator = watermarks && new WatermarkGenerator(head, watermarks)
    head.behaviour = {
      process: () => {},
      open: () => this.#open(head, head.state.backend.restored ? slot.get() : undefined),
      snapshot: () => {
        slot.set(Array.from(this.#readers, ({ rest }) => rest))
        const input = this.#shared.input()
        if (input) head.state.listSlot(SOURCE_INPUT).set([input])
      },
      close: () => this.#close(),
      ...this.#generator?.idleness((lane) => this.#waiting.has(lane)),
    }
  }

  async #open(head: Operator, restored: readonly unknown[] | undefined): Promise<void> {
    const source = await this.#shared.resolve()
    const splits = await (restored
      ? this.#shared.resume(head, restored)
      : this.#shared.splits(head))
    for (const split of splits) {
      const reader = { rest: head.state.admit(SPLITS, split), lane: this.#generator?.addLane() }
      this.#readers.add(reader)
      if (!source.bounded || this.#ready.size === 0) this.#ready.add(reader)
    }
    const context = { ...head.info, signal: this.#abort.signal, batchSize: 1 }
    this.#pump = (limit) => {
      const [reader] = this.#ready
      if (!reader) return 0
      context.batchSize = limit
      reader.batches ??= iteratorOf(head, source.read(copyRecord(reader.rest), context))
      const next = this.#next(reader, reader.batches)
      if (!next) return 0
      if (!next.done) return this.#emit(head, reader, next.value)
      this.#remove(reader, source.bounded)
      return 0
    }
  }

  #close(): Promise<void> {
    this.#abort.abort()
    const closing = Array.from(this.#readers, async ({ batches }) => batches?.return?.())
    return withinGrace(Promise.allSettled(closing))
  }

  #next(
    reader: SplitReader,
    batches: NonNullable<SplitReader['batches']>,
  ): IteratorResult<Batch> | undefined {
    const { arrived } = reader
    reader.arrived = undefined
    this.#ready.delete(reader)
    const next = arrived ? arrived() : batches.next()
    if (!isThenable(next)) return next
    const arrive = (outcome: SplitReader['arrived']): void => {
      reader.arrived = outcome
      this.#waiting.delete(reader.lane)
      this.#ready.add(reader)
      this.#host.wake()
    }
    this.#waiting.add(reader.lane)
    next.then(
      (result) => arrive(() => result),
      (error: unknown) =>
        arrive(() => {
          throw error
        }),
    )
    return undefined
  }

  #emit(head: Operator, reader: SplitReader, batch: Batch): number {
    if (!Array.isArray(batch?.records) || !('rest' in batch)) {
      throw misuse(head, 'must yield { records, rest }: an array, and where to resume after it.')
    }
    const { records } = batch
    const { lane } = reader
    const generator = this.#generator
    reader.rest = head.state.admit(SPLITS, batch.rest)
    this.#ready.add(reader)
    if (lane && records.length === 0) this.#waiting.add(lane)
    else this.#waiting.delete(lane)
    this.sourceRecords += records.length
    if (!generator && records.length <= head.task.burst) {
      head.outputs.passAll(records.map((record) => head.outputs.isolate(record)))
      return records.length
    }
    let index = 0
    head.repeat(() => {
      if (index === records.length) return false
      const record = records[index++]
      if (generator && lane) {
        const timestamp = generator.stamp(record)
        head.emit(record)
        generator.advance(lane, timestamp)
      } else head.emit(record)
      return true
    })
    return index
  }

  #remove(reader: SplitReader, startNext: boolean): void {
    this.#readers.delete(reader)
    this.#waiting.delete(reader.lane)
    if (reader.lane) this.#generator?.removeLane(reader.lane)
    const [next] = this.#readers
    if (startNext && next) this.#ready.add(next)
  }
}

function iteratorOf(
  head: Operator,
  batches: AsyncIterable<Batch> | Iterable<Batch>,
): Iterator<Batch> | AsyncIterator<Batch> {
  const iterable: object = Object(batches)
  if (Symbol.asyncIterator in iterable) {
    return (batches as AsyncIterable<Batch>)[Symbol.asyncIterator]()
  }
  if (Symbol.iterator in iterable) return (batches as Iterable<Batch>)[Symbol.iterator]()
  throw misuse(head, 'needs read to be a generator, or to return an iterable of batches.')
}
