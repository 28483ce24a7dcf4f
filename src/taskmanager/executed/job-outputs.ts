import { randomUUID } from 'node:crypto'
import type { JobId } from '../../core/ids.js'
import type { CollectChunk } from '../../streaming/program.js'

/** What one job holds of each of its two feeds before it drops the oldest or waits. */
export const FEED_LIMIT_BYTES = 4 * 2 ** 20
/** What all ended jobs together keep. */
const ENDED_LIMIT = { jobs: 1000, bytes: 64 * 2 ** 20 }
/** A reader that has not asked for this long is gone, and printing no longer waits for it. */
const READER_PATIENCE_MS = 30_000
/** How long a new job's submitter has to start reading. */
const FIRST_READER_MS = 2000
const PAGE_BYTES = 2 ** 20
/** Counted for each item, so that many tiny ones are bounded too. */
const ITEM_OVERHEAD_BYTES = 64

export interface PrintedText {
  readonly stream: 'stdout' | 'stderr'
  readonly text: string
}

export interface FeedPage<T> {
  /** Positions count within one feed. */
  readonly feed: string
  readonly items: readonly T[]
  /** The position to ask for next. */
  readonly next: number
  /** How many items between the position asked for and the first of `items` are gone. */
  readonly dropped: number
  /** Nothing follows this page. */
  readonly ended: boolean
}

/**
 * A bounded queue that is read by position, so that a lost reply loses nothing. Once full it makes
 * its writer wait for the reader; a lossy feed that nobody reads drops its oldest items instead.
 */
export class Feed<T> {
  readonly id = randomUUID()
  readonly #lossy: boolean
  readonly #entries = new Map<number, { readonly item: T; readonly size: number }>()
  readonly #waiting = new Set<() => void>()
  #first = 0
  #bytes = 0
  /** Items before this position have reached a reader. */
  #received = 0
  #reader: NodeJS.Timeout | undefined
  #ended = false
  /** Called when a full feed has room again. */
  onDrain: (() => void) | undefined
  /** Called with the last item that a reader has confirmed. */
  onConfirmed: ((item: T) => void) | undefined

  constructor({ lossy }: { readonly lossy: boolean }) {
    this.#lossy = lossy
    this.#expectReader(FIRST_READER_MS)
  }

  get bytes(): number {
    return this.#bytes
  }

  get full(): boolean {
    return this.#bytes > FEED_LIMIT_BYTES
  }

  get unconfirmed(): T[] {
    return [...this.#entries].flatMap(([at, { item }]) => (at < this.#received ? [] : [item]))
  }

  get #end(): number {
    return this.#first + this.#entries.size
  }

  /** Always takes the item. The writer should then wait for `onDrain` if the feed is `full`. */
  push(item: T, bytes: number): void {
    const size = bytes + ITEM_OVERHEAD_BYTES
    this.#entries.set(this.#end, { item, size })
    this.#bytes += size
    this.#trim()
    this.#wake()
  }

  end(): void {
    this.#ended = true
    this.onDrain = undefined
    this.onConfirmed = undefined
    this.#wake()
  }

  /** Asking for a position confirms all before it. Waits up to `waitMs` for something to read. */
  async read(from: number, waitMs: number): Promise<FeedPage<T>> {
    const confirmed = from > this.#received && this.#entries.get(Math.min(from, this.#end) - 1)
    if (confirmed) this.onConfirmed?.(confirmed.item)
    this.#received = Math.max(this.#received, Math.min(from, this.#end))
    this.#expectReader(waitMs + READER_PATIENCE_MS)
    this.#makeRoom()
    if (from >= this.#end && !this.#ended && waitMs > 0) await this.#change(waitMs)

    const start = Math.min(Math.max(from, this.#first), this.#end)
    const items: T[] = []
    for (let bytes = 0; bytes < PAGE_BYTES; ) {
      const entry = this.#entries.get(start + items.length)
      if (!entry) break
      items.push(entry.item)
      bytes += entry.size
    }
    const next = start + items.length
    const ended = this.#ended && next === this.#end
    return { feed: this.id, items, next, dropped: Math.max(0, start - from), ended }
  }

  #expectReader(withinMs: number): void {
    if (!this.#lossy) return
    clearTimeout(this.#reader)
    this.#reader = setTimeout(() => {
      this.#reader = undefined
      this.#makeRoom()
    }, withinMs).unref()
  }

  #makeRoom(): void {
    const wasFull = this.full
    this.#trim()
    if (wasFull && !this.full) this.onDrain?.()
  }

  #trim(): void {
    const unread = this.#lossy && this.#reader === undefined
    const droppable = unread ? this.#end : this.#received
    while (this.full && this.#first < droppable) {
      this.#bytes -= this.#entries.get(this.#first)?.size ?? 0
      this.#entries.delete(this.#first++)
    }
  }

  #change(waitMs: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer)
        this.#waiting.delete(wake)
        resolve()
      }
      const timer = setTimeout(wake, waitMs).unref()
      this.#waiting.add(wake)
    })
  }

  #wake(): void {
    for (const wake of this.#waiting) wake()
  }
}

export class JobOutput {
  readonly printed: Feed<PrintedText>
  /** For `executeAndCollect`. */
  readonly collected = new Feed<CollectChunk>({ lossy: false })
  /** False if what the job printed went with an earlier server. */
  holdsPrinted = true

  /** `lossy` lets the job go on printing when nobody reads. */
  constructor(options: { readonly lossy: boolean }) {
    this.printed = new Feed(options)
  }

  end(): void {
    this.printed.end()
    this.collected.end()
  }

  print(stream: PrintedText['stream'], text: string): void {
    this.printed.push({ stream, text }, text.length)
  }

  get bytes(): number {
    return this.printed.bytes + this.collected.bytes
  }
}

type StoredChunk = Omit<CollectChunk, 'data'> & { readonly data: string }

/** What the executed jobs of one cluster print and collect. It outlasts a job, within limits. */
export class JobOutputs {
  readonly #running = new Map<JobId, JobOutput>()
  /** Oldest first, each with its size at the end. */
  readonly #ended = new Map<JobId, { readonly output: JobOutput; readonly bytes: number }>()
  #endedBytes = 0

  find(jobId: JobId): JobOutput | undefined {
    return this.#running.get(jobId) ?? this.#ended.get(jobId)?.output
  }

  /** The collected records that must be stored with the job's result, as JSON. */
  unread(jobId: JobId): StoredChunk[] | undefined {
    const chunks = this.#running.get(jobId)?.collected.unconfirmed
    return chunks?.map((chunk) => ({ ...chunk, data: Buffer.from(chunk.data).toString('base64') }))
  }

  /** For a job that ended under an earlier server. */
  recover(jobId: JobId, unread: unknown): void {
    const output = new JobOutput({ lossy: false })
    output.holdsPrinted = false
    for (const chunk of unread as StoredChunk[]) {
      const data = Buffer.from(chunk.data, 'base64')
      output.collected.push({ ...chunk, data }, data.length)
    }
    this.open(jobId, output)
    this.end(jobId, output)
  }

  open(jobId: JobId, output: JobOutput): void {
    this.#forget(jobId)
    this.#running.set(jobId, output)
  }

  /** Returns whether it was the job's: after a reset the id may belong to another. */
  drop(jobId: JobId, output: JobOutput): boolean {
    return this.#running.get(jobId) === output && this.#running.delete(jobId)
  }

  end(jobId: JobId, output: JobOutput): void {
    output.end()
    if (!this.drop(jobId, output)) return
    for (const oldest of this.#ended.keys()) {
      const fits = this.#endedBytes + output.bytes <= ENDED_LIMIT.bytes
      if (fits && this.#ended.size < ENDED_LIMIT.jobs) break
      this.#forget(oldest)
    }
    this.#ended.set(jobId, { output, bytes: output.bytes })
    this.#endedBytes += output.bytes
  }

  #forget(jobId: JobId): void {
    this.#endedBytes -= this.#ended.get(jobId)?.bytes ?? 0
    this.#ended.delete(jobId)
  }
}
