import { getHeapStatistics } from 'node:v8'
import type { KeyId } from '../../runtime/state/keys.js'
import type { Decoder } from '../../streaming/data/decoder.js'
import { type Encoder, encodedSize } from '../../streaming/data/encoder.js'
import type { Line } from './line.js'
import { Op } from './protocol.js'

/** Of the heap that is free without the cache. The rest is room for garbage. */
const SHARE = 0.4
/** The heap is measured more rarely until it changes this much between two looks. */
const STEP_BYTES = 2 ** 20
const MAX_USES_UNMEASURED = 128
const SOON_USES = 8
const MAX_KEYS_ASKED = 4096

export interface Cached {
  /** Gives Flink what has changed. */
  writeBack(): void
  /** After `writeBack`. */
  forget(): void
}

/**
 * Text made by `repeat` or `padEnd` takes no room until it is read, so a cache full of it would
 * outgrow the heap only while it is written back. This reads it.
 */
export function settle(value: unknown): void {
  encodedSize(value)
}

function usedBytes(): number {
  const { used_heap_size, external_memory } = getHeapStatistics()
  return used_heap_size + external_memory
}

/**
 * What a worker holds of its operator's keyed state. Changes reach Flink before each barrier, and
 * when the heap has filled its share, at which all is dropped. The heap itself is measured, since
 * functions change values in place.
 */
export class StateCache {
  readonly line: Line
  /** Whether Flink may hold state from a snapshot. */
  readonly restored: boolean
  /** The keys that are about to be current, so that one question serves them all. */
  readonly expected: Record<'records' | 'timers', () => readonly KeyId[]> = {
    records: () => [],
    timers: () => [],
  }
  readonly #heapBytes: number
  readonly #parts: Cached[] = []
  #tables = 0
  #limit = 0
  #used = 0
  #usesBetween = 1
  #usesLeft = 1
  #asked = 0
  #sinceEmptied = SOON_USES

  constructor(line: Line, options: { readonly heapBytes: number; readonly restored: boolean }) {
    this.line = line
    this.restored = options.restored
    this.#heapBytes = options.heapBytes
    this.#setLimit()
  }

  declare(name: string, kind: string, ttlMs = 0): RemoteTable {
    const out = this.line.put(Op.DECLARE)
    for (const operand of [name, kind, ttlMs]) out.value(operand)
    return new RemoteTable(this.line, this.#tables++)
  }

  add(part: Cached): void {
    this.#parts.push(part)
  }

  /** Comes first in each use of state, which must then look its entry up anew. */
  use(): void {
    this.#sinceEmptied++
    if (--this.#usesLeft > 0 && this.#asked === this.line.asked) return
    this.#asked = this.line.asked
    const used = usedBytes()
    const steady = Math.abs(used - this.#used) < STEP_BYTES
    this.#usesBetween = steady
      ? Math.min(2 * this.#usesBetween, MAX_USES_UNMEASURED)
      : Math.ceil(this.#usesBetween / 4)
    this.#usesLeft = this.#usesBetween
    this.#used = used
    if (used < this.#limit) return
    // One key's state fills the share by itself, and would be loaded again for each use.
    if (this.#sinceEmptied < SOON_USES) {
      this.#sinceEmptied = SOON_USES
      this.#setLimit()
      return
    }
    this.#sinceEmptied = 0
    this.writeBack()
    for (const part of this.#parts) part.forget()
    globalThis.gc?.()
    this.#setLimit()
  }

  writeBack(): void {
    for (const part of this.#parts) part.writeBack()
  }

  /** Asks for `key`, and for those after it that `known` lacks. Yields each that is answered. */
  *load(
    table: RemoteTable,
    key: KeyId,
    { known, whole }: { readonly known: ReadonlyMap<KeyId, unknown>; readonly whole: boolean },
  ): Generator<[KeyId, Decoder]> {
    const keys = new Set([key])
    for (const coming of [this.expected.records(), this.expected.timers()]) {
      const from = coming.indexOf(key)
      if (from < 0) continue
      for (const next of coming.slice(from, from + MAX_KEYS_ASKED))
        if (!known.has(next)) keys.add(next)
    }
    const out = table.put(Op.LOAD, whole)
    out.value(keys.size)
    for (const each of keys) out.value(each)
    const answer = this.line.ask()
    for (const each of keys) if (!answer.ended) yield [each, answer]
  }

  #setLimit(): void {
    this.#used = usedBytes()
    this.#limit = this.#used + SHARE * Math.max(this.#heapBytes - this.#used, this.#heapBytes / 8)
  }
}

/** One of Flink's states, or its timers of one domain. */
export class RemoteTable {
  readonly #line: Line
  readonly #number: number

  constructor(line: Line, number: number) {
    this.#line = line
    this.#number = number
  }

  /** Starts an element with this table and the first operand, which mostly is a key. */
  put(op: number, first: unknown): Encoder {
    const out = this.#line.put(op)
    out.value(this.#number)
    out.value(first)
    return out
  }

  putField(key: KeyId, field: KeyId, value: unknown): void {
    const out = this.put(Op.PUT, key)
    out.value(field)
    out.value(value)
  }

  ask(op: number, key: KeyId, operand: unknown): Decoder {
    this.put(op, key).value(operand)
    return this.#line.ask()
  }
}

/** One entry for each key that has been used. */
export abstract class CachedTable<Entry> implements Cached {
  protected readonly cache: StateCache
  protected readonly remote: RemoteTable
  protected readonly byKey = new Map<KeyId, Entry>()
  /** Until something has been dropped, a job without a snapshot has nothing to ask for. */
  protected holdsAll: boolean
  /** Whether a key's map is of no use in part. */
  protected readonly whole: boolean = false
  #lastKey: KeyId | undefined
  #last: Entry | undefined

  constructor(cache: StateCache, remote: RemoteTable) {
    this.cache = cache
    this.remote = remote
    this.holdsAll = !cache.restored
    cache.add(this)
  }

  abstract writeBack(): void

  forget(): void {
    this.holdsAll &&= this.byKey.size === 0
    this.byKey.clear()
    this.#lastKey = this.#last = undefined
  }

  /** Without an answer, that of a key which has nothing stored. */
  protected abstract read(key: KeyId, answer: Decoder | undefined): Entry

  protected entry(key: KeyId): Entry {
    this.cache.use()
    if (key === this.#lastKey) return this.#last as Entry
    const entry = this.byKey.get(key) ?? this.#load(key)
    this.#lastKey = key
    this.#last = entry
    return entry
  }

  #load(key: KeyId): Entry {
    const { byKey: known, whole } = this
    if (this.holdsAll) known.set(key, this.read(key, undefined))
    else {
      for (const [each, answer] of this.cache.load(this.remote, key, { known, whole }))
        known.set(each, this.read(each, answer))
    }
    return known.get(key) as Entry
  }
}
