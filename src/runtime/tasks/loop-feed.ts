import { copyRecord } from '../../streaming/data/copy.js'
import { misuse } from '../operators/context.js'
import type { Operator } from '../operators/operator.js'
import type { Feed, FeedHost } from './feed.js'

/** A record and its timestamp. */
type Entry = [unknown, number | undefined]

export const IN_LOOP = 'in_loop'
const FED_BACK_TOO_LATE =
  'got a record after its loop had ended. What a window, a timer or finish emits at the end of the input cannot go round again: move that operator out of the loop.'

function takeRestored({ state }: Operator): Entry[] {
  const entries = state.listSlot<Entry>(IN_LOOP).get()
  state.dropList(IN_LOOP)
  return entries
}

/** An empty loop has no state, as its ends have no uid and would tie a snapshot to the graph. */
function store({ state }: Operator, entries: Entry[] = []): void {
  if (entries.length > 0) state.listSlot<Entry>(IN_LOOP).set(entries)
  else state.dropList(IN_LOOP)
}

/**
 * The head of an iteration. Its queue has no limit: a full loop could only wait for itself.
 *
 * A snapshot has the records that are on their way round: the head stores its queue, and the tail
 * what it feeds back between the head's barrier and its own.
 */
export class LoopFeed implements Feed {
  readonly closed = true
  readonly #host: FeedHost
  #head: Operator | undefined
  #incoming: Entry[] = []
  /** The oldest is last. */
  #outgoing: Entry[] = []
  /** For each tail, by checkpoint. */
  readonly #sinceBarrier: Map<number, Entry[]>[] = []
  #started = false
  #ended = false

  constructor(host: FeedHost) {
    this.#host = host
  }

  get ready(): boolean {
    if (!this.#head) return false
    return !this.#started || this.#incoming.length + this.#outgoing.length > 0
  }

  get ended(): boolean {
    return this.#ended || !this.#head
  }

  attach(head: Operator): void {
    this.#head = head
    this.#outgoing = takeRestored(head).reverse()
    head.behaviour = {
      ...head.behaviour,
      snapshot: (checkpointId) => {
        store(head, this.#outgoing.toReversed().concat(this.#incoming))
        for (const logs of this.#sinceBarrier) logs.set(checkpointId, [])
      },
    }
  }

  attachTail(tail: Operator, task: FeedHost): void {
    const logs = new Map<number, Entry[]>()
    this.#sinceBarrier.push(logs)
    this.#incoming = this.#incoming.concat(takeRestored(tail))
    this.#host.wake()
    tail.behaviour = {
      process: (record) => {
        if (this.#ended) throw misuse(tail, FED_BACK_TOO_LATE)
        this.#incoming.push([record, tail.timestamp])
        for (const [checkpointId, log] of logs) {
          if (task.awaits(checkpointId)) log.push([copyRecord(record), tail.timestamp])
          else logs.delete(checkpointId)
        }
      },
      flush: () => this.#host.wake(),
      snapshot(checkpointId) {
        store(tail, logs.get(checkpointId))
        logs.delete(checkpointId)
      },
    }
  }

  end(): void {
    if (this.#ended) return
    this.#ended = true
    this.#host.wake()
  }

  isAligned(): boolean {
    return true
  }

  pump(limit: number): number {
    // As in Flink, records in the loop do not hold back event time.
    this.#head?.watermark(Number.POSITIVE_INFINITY)
    this.#started = true
    if (this.#outgoing.length === 0) {
      this.#outgoing = this.#incoming.reverse()
      this.#incoming = []
    }
    const records = this.#outgoing.splice(-limit).reverse()
    for (const [record, timestamp] of records) this.#head?.record(record, timestamp)
    return records.length
  }
}
