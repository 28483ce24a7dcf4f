import type { Pane } from './backend.js'

/** One key's panes, as snapshots hold them. Those before `first` have expired. */
export interface StoredPanes {
  readonly first: number
  readonly list: readonly Pane[]
}

/** A change moves at most this many panes, wherever in time it falls. */
const CHUNK = 512

/** The index of the first item that ends at `end` or later. */
function search<T>(items: readonly T[], end: number, endOf: (item: T) => number): number {
  let low = 0
  for (let high = items.length; low < high; ) {
    const middle = (low + high) >>> 1
    if (endOf(items[middle] as T) < end) low = middle + 1
    else high = middle
  }
  return low
}

const endOfPane = (pane: Pane): number => pane.end
const endOfChunk = (chunk: Pane[]): number => (chunk[chunk.length - 1] as Pane).end

/** A key's open windows, in order of their ends, which all differ. */
export class Panes {
  /** None is empty. */
  #chunks: Pane[][] = []

  static restore({ first, list }: StoredPanes): Panes {
    const panes = new Panes()
    for (const pane of list.slice(first)) panes.add(pane)
    return panes
  }

  get empty(): boolean {
    return this.#chunks.length === 0
  }

  stored(): StoredPanes {
    return { first: 0, list: this.#chunks.flat() }
  }

  /** The first that ends at `end` or later. */
  from(end: number): Pane | undefined {
    const chunk = this.#chunks[search(this.#chunks, end, endOfChunk)]
    return chunk?.[search(chunk, end, endOfPane)]
  }

  add(pane: Pane): void {
    const chunks = this.#chunks
    const index = Math.min(search(chunks, pane.end, endOfChunk), chunks.length - 1)
    const chunk = chunks[index]
    if (!chunk) this.#chunks = [[pane]]
    else {
      chunk.splice(search(chunk, pane.end, endOfPane), 0, pane)
      if (chunk.length > CHUNK) chunks.splice(index + 1, 0, chunk.splice(CHUNK / 2))
    }
  }

  remove({ end }: Pane): void {
    const index = search(this.#chunks, end, endOfChunk)
    const chunk = this.#chunks[index] as Pane[]
    if (chunk.length === 1) this.#chunks.splice(index, 1)
    else chunk.splice(search(chunk, end, endOfPane), 1)
  }
}
