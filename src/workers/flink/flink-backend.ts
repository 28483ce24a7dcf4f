import { chunksOf, TIMER_SERVICES } from '../../packaging/flink-graph.js'
import type { LoadedHandle } from '../../runtime/protocol.js'
import type {
  Bags,
  KeyedState,
  ListTable,
  MapTable,
  PaneTable,
  StateBackend,
  Timers,
  ValueTable,
} from '../../runtime/state/backend.js'
import type { KeyId } from '../../runtime/state/keys.js'
import { assertSameType } from '../../runtime/state/state-store.js'
import { decodeValue } from '../../streaming/data/decoder.js'
import { encodeValue } from '../../streaming/data/encoder.js'
import type { TaskInfo, TimeDomain } from '../../streaming/functions.js'
import { CachedPanes, ChunkedBags } from './cached-panes.js'
import { CachedLists, CachedMaps, CachedValues } from './cached-tables.js'
import { CachedTimers } from './cached-timers.js'
import type { MemberSnapshot, RestoredMember } from './protocol.js'
import type { RemoteTable, StateCache } from './state-cache.js'

interface Notes {
  readonly watermark?: number | undefined
  /**
   * The only subtask that may take the watermark. In an unaligned checkpoint each has its own, and
   * after a rescale that of another would make records in flight late.
   */
  readonly watermarkOf?: string | undefined
  /** The subtask whose `finish` has run. */
  readonly finished?: string | undefined
}

/** Keyed state and timers in Flink's backends, and the rest in Flink's operator state. */
export class FlinkBackend implements StateBackend {
  readonly restored: boolean
  readonly restoredWatermark: number
  readonly operatorLists = new Map<string, unknown[]>()
  readonly broadcastMaps = new Map<string, Map<KeyId, unknown>>()
  finished: boolean
  readonly #cache: StateCache
  readonly #operatorName: string
  readonly #subtask: string
  readonly #unaligned: boolean
  readonly #types = new Map<string, string>()

  constructor(cache: StateCache, member: RestoredMember, info: TaskInfo) {
    const notes: Notes = JSON.parse(member.notes ?? '{}')
    this.#cache = cache
    this.#operatorName = info.operatorName
    this.#subtask = `${info.subtaskIndex} of ${info.parallelism}`
    this.restored = member.checkpointId !== undefined
    this.#unaligned = member.unaligned === true
    const { watermark = Number.NEGATIVE_INFINITY, watermarkOf = this.#subtask } = notes
    this.restoredWatermark = watermarkOf === this.#subtask ? watermark : Number.NEGATIVE_INFINITY
    this.finished = notes.finished === this.#subtask
    for (const [name, items] of Object.entries(member.lists))
      this.operatorLists.set(name, items.map(decodeValue))
    for (const [name, entries] of Object.entries(member.broadcasts))
      this.broadcastMaps.set(name, new Map(entries.map(decodeValue) as [KeyId, unknown][]))
  }

  values<V>(state: KeyedState): ValueTable<V> {
    return new CachedValues(this.#cache, this.#declare(state, 'VALUE'))
  }

  lists<T>(state: KeyedState): ListTable<T> {
    return new CachedLists(this.#cache, this.#declare(state, 'LIST'))
  }

  maps<V>(state: KeyedState): MapTable<V> {
    return new CachedMaps(this.#cache, this.#declare(state, 'MAP'))
  }

  panes(state: KeyedState, check?: (value: unknown) => unknown): PaneTable {
    const panes = new CachedPanes(this.#cache, this.#declare(state, 'MAP'))
    if (check) panes.check = check
    return panes
  }

  bags({ name }: KeyedState): Bags {
    return new ChunkedBags(this.#cache.declare(chunksOf(name), 'MAP'))
  }

  timers(domain: TimeDomain): Timers {
    return new CachedTimers(this.#cache, this.#cache.declare(TIMER_SERVICES[domain], 'TIMERS'))
  }

  snapshot(): LoadedHandle[] {
    this.#cache.writeBack()
    return []
  }

  /** What Flink keeps as operator state. After a drain, time starts over. */
  operatorState(watermark: number): MemberSnapshot {
    const notes: Notes = {
      watermark: Number.isFinite(watermark) ? watermark : undefined,
      watermarkOf: this.#unaligned ? this.#subtask : undefined,
      finished: this.finished ? this.#subtask : undefined,
    }
    const encoded = (named: ReadonlyMap<string, Iterable<unknown>>): MemberSnapshot['lists'] =>
      Object.fromEntries(Array.from(named, ([name, all]) => [name, Array.from(all, encodeValue)]))
    const [lists, broadcasts] = [encoded(this.operatorLists), encoded(this.broadcastMaps)]
    return { lists, broadcasts, notes: JSON.stringify(notes) }
  }

  #declare(state: KeyedState, kind: string): RemoteTable {
    assertSameType(this.#operatorName, state, this.#types.get(state.name) ?? state.type)
    this.#types.set(state.name, state.type)
    return this.#cache.declare(state.name, kind, state.ttlMs)
  }
}
