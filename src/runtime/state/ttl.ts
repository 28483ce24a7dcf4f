import type { StateDeclaration } from '../../streaming/state.js'
import type { RuntimeClock } from '../clock.js'
import type { KeyedState, ListTable, MapTable, StateBackend, ValueTable } from './backend.js'
import type { KeyId } from './keys.js'

/** Tells a value with its time from one without, so that a restore may add or remove a TTL. */
const STAMP = '\0ttl'

type Stamped = readonly [mark: typeof STAMP, time: number, value: unknown]

function isStamped(stored: unknown): stored is Stamped {
  return Array.isArray(stored) && stored[0] === STAMP
}

/** The function's own value, out of what a table holds. */
export function unstamped<V>(stored: V): V {
  return isStamped(stored) ? (stored[2] as V) : stored
}

interface ExpiryOptions {
  readonly backend: StateBackend
  readonly state: KeyedState & { readonly ttlMs: number }
  readonly updateType: StateDeclaration['ttlUpdateType']
  readonly clock: RuntimeClock
}

/** The time-to-live of one state. */
export class Expiry {
  readonly renewsOnRead: boolean
  readonly #options: ExpiryOptions
  #now = 0
  #nextSweep = Number.NEGATIVE_INFINITY
  /** The time of what was stored without one, in a backend that does not sweep. */
  #firstUse = Number.POSITIVE_INFINITY

  constructor(options: ExpiryOptions) {
    this.#options = options
    this.renewsOnRead = options.updateType === 'OnReadAndWrite'
  }

  /**
   * Reads the clock, before each use of the table. With two sweeps in a lifetime, an entry is looked
   * at three times for each time that it is stored.
   */
  tick(): void {
    const { backend, state, clock } = this.#options
    this.#now = clock.now()
    if (this.#now < this.#nextSweep) return
    this.#firstUse = Math.min(this.#firstUse, this.#now)
    this.#nextSweep = this.#now + state.ttlMs / 2
    backend.sweep?.(state, (stored) => {
      if (!isStamped(stored)) return this.stamp(stored)
      return this.isLive(stored) ? stored : undefined
    })
  }

  /** The type is the table's: only `unstamped` looks inside. */
  readonly stamp = <V>(value: V): V => [STAMP, this.#now, unstamped(value)] as V

  readonly isLive = (stored: unknown): boolean =>
    (isStamped(stored) ? stored[1] : this.#firstUse) + this.#options.state.ttlMs > this.#now
}

export function expiringValues<V>(table: ValueTable<V>, expiry: Expiry): ValueTable<V> {
  const get = (key: KeyId): V | undefined => {
    expiry.tick()
    const stored = table.get(key)
    if (stored === undefined || !expiry.isLive(stored)) return undefined
    if (expiry.renewsOnRead) table.set(key, expiry.stamp(stored))
    return stored
  }
  return {
    get,
    has: (key) => get(key) !== undefined,
    set(key, value) {
      expiry.tick()
      table.set(key, expiry.stamp(value))
    },
    delete: (key) => table.delete(key),
  }
}

export function expiringLists<T>(table: ListTable<T>, expiry: Expiry): ListTable<T> {
  const stamped = (items: T[]): T[] => {
    expiry.tick()
    return items.map(expiry.stamp)
  }
  return {
    get(key) {
      expiry.tick()
      const stored = table.get(key)
      const live = stored.filter(expiry.isLive)
      if (expiry.renewsOnRead) table.set(key, live.map(expiry.stamp))
      // Where nothing sweeps, each read would go through all that the key has ever had.
      else if (2 * live.length < stored.length) table.set(key, live.slice())
      return live
    },
    append: (key, items) => table.append(key, stamped(items)),
    set: (key, items) => table.set(key, stamped(items)),
  }
}

export function expiringMaps<V>(table: MapTable<V>, expiry: Expiry): MapTable<V> {
  const get = (key: KeyId, field: KeyId): V | undefined => {
    expiry.tick()
    const stored = table.get(key, field)
    if (stored === undefined || !expiry.isLive(stored)) return undefined
    if (expiry.renewsOnRead) table.set(key, field, expiry.stamp(stored))
    return stored
  }
  function* live(key: KeyId): Generator<readonly [KeyId, V]> {
    expiry.tick()
    for (const entry of table.entries(key)) {
      if (expiry.isLive(entry[1])) yield entry
      else table.delete(key, entry[0])
    }
  }
  return {
    get,
    has: (key, field) => get(key, field) !== undefined,
    set(key, field, value) {
      expiry.tick()
      table.set(key, field, expiry.stamp(value))
    },
    entries(key) {
      const entries = [...live(key)]
      if (expiry.renewsOnRead) {
        for (const [field, stored] of entries) table.set(key, field, expiry.stamp(stored))
      }
      return entries
    },
    size: (key) => [...live(key)].length,
    isEmpty(key) {
      const [first] = live(key)
      return first === undefined
    },
    delete: (key, field) => table.delete(key, field),
    clear: (key) => table.clear(key),
  }
}
