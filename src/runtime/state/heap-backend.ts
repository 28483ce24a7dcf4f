import type { KeyGroupRange } from '../../checkpoint/snapshot.js'
import type { TimeDomain } from '../../streaming/functions.js'
import type { LoadedHandle } from '../protocol.js'
import type {
  Bags,
  KeyedState,
  ListTable,
  MapTable,
  PaneTable,
  StateBackend,
  Timers,
} from './backend.js'
import { HEAP_BAGS, HeapPanes, heapLists, heapMaps, sweepTable } from './heap-tables.js'
import type { KeyId } from './keys.js'
import type { InitialState } from './restored-state.js'
import { type KeyedTable, keyedHandle, listsHandle } from './snapshot-format.js'
import { assertSameType } from './state-store.js'
import { TIMER_STATES, TimerQueue } from './timers.js'

interface HeapOptions {
  readonly operatorName: string
  readonly initial: InitialState
  readonly keyGroups: KeyGroupRange
}

/** State as objects, which each snapshot encodes whole. */
export class HeapBackend implements StateBackend {
  readonly restored: boolean
  readonly restoredWatermark: number
  readonly operatorLists: Map<string, unknown[]>
  readonly broadcastMaps: Map<string, Map<KeyId, unknown>>
  finished: boolean
  readonly #operatorName: string
  readonly #keyGroups: KeyGroupRange
  readonly #tables: Map<string, KeyedTable>
  readonly #panes: HeapPanes[] = []

  constructor({ operatorName, initial, keyGroups }: HeapOptions) {
    this.restored = initial.restored
    this.restoredWatermark = initial.watermark
    this.operatorLists = initial.lists
    this.broadcastMaps = initial.broadcast ?? new Map()
    this.finished = initial.finished
    this.#operatorName = operatorName
    this.#keyGroups = keyGroups
    this.#tables = initial.tables
  }

  values<V>({ name, type }: KeyedState): Map<KeyId, V> {
    const table = this.#tables.get(name) ?? { type, entries: new Map() }
    assertSameType(this.#operatorName, { name, type }, table.type)
    this.#tables.set(name, table)
    return table.entries as Map<KeyId, V>
  }

  lists<T>(state: KeyedState): ListTable<T> {
    return heapLists(this.values(state))
  }

  maps<V>(state: KeyedState): MapTable<V> {
    return heapMaps(this.values(state))
  }

  panes(state: KeyedState, check?: (value: unknown) => unknown): PaneTable {
    const panes = new HeapPanes(this.values(state), check)
    this.#panes.push(panes)
    return panes
  }

  bags(): Bags {
    return HEAP_BAGS
  }

  timers(domain: TimeDomain): Timers {
    return new TimerQueue(this.values({ name: TIMER_STATES[domain], type: 'TIMERS' }))
  }

  sweep(state: KeyedState, keep: (stored: unknown) => unknown): void {
    sweepTable(this.values(state), state.type, keep)
  }

  snapshot(watermark: number): LoadedHandle[] {
    const { finished, operatorLists: lists, broadcastMaps: broadcast } = this
    const own = { finished, lists, ...(broadcast.size > 0 && { broadcast }) }
    const tables = this.#tables
    for (const panes of this.#panes) panes.store()
    return [
      ...(tables.size > 0 ? [keyedHandle({ watermark, tables }, this.#keyGroups)] : []),
      ...(lists.size + broadcast.size > 0 || finished ? [listsHandle(own)] : []),
    ]
  }
}
