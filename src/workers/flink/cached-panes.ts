import { randomBytes } from 'node:crypto'
import type { Bag, Bags, Pane, PaneTable } from '../../runtime/state/backend.js'
import type { KeyId } from '../../runtime/state/keys.js'
import { Panes } from '../../runtime/state/panes.js'
import type { Decoder } from '../../streaming/data/decoder.js'
import { Op } from './protocol.js'
import { CachedTable, type RemoteTable } from './state-cache.js'

interface CachedPane extends Pane {
  stored: boolean
  changed: boolean
}

interface PanesEntry {
  readonly key: KeyId
  readonly panes: Panes
  changed: boolean
}

/** To Flink, a map from each pane's end to its start and value. A key's panes are loaded together. */
export class CachedPanes extends CachedTable<PanesEntry> implements PaneTable {
  check = (value: unknown): unknown => value
  protected override readonly whole = true
  #changed: PanesEntry[] = []

  from(key: KeyId, end: number): Pane | undefined {
    return this.entry(key).panes.from(end)
  }

  add(key: KeyId, { start, end, value }: Pane): void {
    const pane: CachedPane = { start, end, value, stored: false, changed: true }
    this.#changing(key).add(pane)
  }

  update(key: KeyId, { end, value }: Pane): void {
    const pane = this.#changing(key).from(end) as CachedPane
    pane.value = value
    pane.changed = true
  }

  delete(key: KeyId, { end }: Pane): void {
    const { panes } = this.entry(key)
    const pane = panes.from(end) as CachedPane
    if (pane.stored) this.remote.put(Op.REMOVE, key).value(end)
    panes.remove(pane)
  }

  writeBack(): void {
    for (const entry of this.#changed) {
      for (const pane of entry.panes.stored().list as readonly CachedPane[]) {
        if (!pane.changed) continue
        this.remote.putField(entry.key, pane.end, [pane.start, this.check(pane.value)])
        pane.stored = true
        pane.changed = false
      }
      entry.changed = false
    }
    this.#changed = []
  }

  protected read(key: KeyId, answer: Decoder | undefined): PanesEntry {
    const panes = new Panes()
    while (answer?.value()) {
      const [start, value] = answer.value() as [number, unknown]
      const end = answer.value() as number
      const pane: CachedPane = { start, end, value, stored: true, changed: false }
      panes.add(pane)
    }
    // Says that those were all.
    answer?.value()
    return { key, panes, changed: false }
  }

  #changing(key: KeyId): Panes {
    const entry = this.entry(key)
    if (!entry.changed) this.#changed.push(entry)
    entry.changed = true
    return entry.panes
  }
}

const RECORDS_PER_CHUNK = 64

interface ChunkedBag {
  length: number
  /** The fields that hold all but its latest records. */
  readonly chunks: string[]
  latest: unknown[]
}

/** A bag's records go to Flink in chunks, which are read only when its window fires. */
export class ChunkedBags implements Bags {
  readonly #remote: RemoteTable
  /** Another worker may have made chunks for the same key. */
  readonly #prefix = randomBytes(9).toString('base64')
  #count = 0

  constructor(remote: RemoteTable) {
    this.#remote = remote
  }

  create(): ChunkedBag {
    return { length: 0, chunks: [], latest: [] }
  }

  add(key: KeyId, given: Bag, record: unknown): void {
    const bag = given as ChunkedBag
    bag.length++
    if (bag.latest.push(record) >= RECORDS_PER_CHUNK) this.#seal(key, bag)
  }

  merge(key: KeyId, ...given: [Bag, Bag]): Bag {
    const bags = given as [ChunkedBag, ChunkedBag]
    const [longer, shorter] = bags.sort((a, b) => b.length - a.length)
    if (shorter.chunks.length > 0) this.#seal(key, longer)
    for (const chunk of shorter.chunks) longer.chunks.push(chunk)
    longer.length += shorter.length - shorter.latest.length
    for (const record of shorter.latest) this.add(key, longer, record)
    return longer
  }

  read(key: KeyId, bag: Bag): readonly unknown[] {
    const { chunks, latest } = bag as ChunkedBag
    const stored = chunks.flatMap((chunk) => {
      const answer = this.#remote.ask(Op.FIELD, key, chunk)
      if (!answer.value()) throw new Error(`Flink has lost the records ${chunk} of a window.`)
      return answer.value()
    })
    return stored.concat(latest)
  }

  drop(key: KeyId, bag: Bag): void {
    for (const chunk of (bag as ChunkedBag).chunks) this.#remote.put(Op.REMOVE, key).value(chunk)
  }

  #seal(key: KeyId, bag: ChunkedBag): void {
    const chunk = this.#prefix + (this.#count++).toString(36)
    this.#remote.putField(key, chunk, bag.latest)
    bag.chunks.push(chunk)
    bag.latest = []
  }
}
