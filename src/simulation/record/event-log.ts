import type { Gap } from '../../api/dashboard.js'
import type { EventFacts, EventKind, EventList, RecordedEvent } from '../../api/record.js'

/** Of each kind, so that no kind pushes out another. */
const MAX_OF_A_KIND = 200
const MAX_SAVEPOINTS = 10_000
const MAX_TIMES = 100
/** The start of an incident says most, so every list keeps so many of its first entries. */
export const FIRST_KEPT = 20

/** When something happened, and its place among all that has. */
export interface Moment {
  readonly time: number
  readonly sequence: number
}

type Entry = EventFacts & Moment & { count: number; readonly times: number[] }

/** Events with their repeats folded, bounded kind by kind. */
export class EventLog {
  readonly #kinds = new Map<EventKind, Map<string, Entry>>()
  /** When each of the whole cluster's events happened: its first time, and its latest. */
  readonly #moments = new WeakMap<Entry, Moment[]>()
  readonly #gaps = new Map<EventKind, Gap>()

  /** An event of the same kind and key is a repeat. */
  add(facts: EventFacts, moment: Moment, key: string, job?: EventFacts['job']): void {
    const { time, sequence } = moment
    const { kind, message, task, trace, snapshot } = facts
    const entries = this.#kinds.get(kind) ?? new Map<string, Entry>()
    const earlier = entries.get(key)
    if (earlier) {
      earlier.count++
      const { times } = earlier
      if (times.at(-1) !== time && times.push(time) > MAX_TIMES) times.shift()
      const moments = this.#moments.get(earlier)
      if (moments && moments.push(moment) > MAX_TIMES) moments.splice(1, 1)
      return
    }
    this.#kinds.set(kind, entries)
    const entry = {
      sequence,
      kind,
      message,
      time,
      count: 1,
      times: [time],
      job,
      task,
      trace,
      snapshot,
    }
    entries.set(key, entry)
    if (!job) this.#moments.set(entry, [moment])
    if (entries.size > (snapshot ? MAX_SAVEPOINTS : MAX_OF_A_KIND)) this.#drop(entries)
  }

  ofKind(kind: EventKind): Iterable<RecordedEvent> {
    return this.#kinds.get(kind)?.values() ?? []
  }

  list(): EventList {
    const events = [...this.#kinds.values()].flatMap((entries) => [...entries.values()])
    const dropped = this.gaps().reduce((sum, { count }) => sum + count, 0)
    return { events: events.sort(inOrder), dropped }
  }

  gaps(): Gap[] {
    return [...this.#gaps.values()]
  }

  /**
   * The whole cluster's events, as far as they are known to lie between two sequence numbers.
   * Times would not do, since on a manual clock much happens in one instant.
   */
  between(first: number, last: number): RecordedEvent[] {
    return this.list().events.flatMap((event) => {
      const known = this.#moments.get(event as Entry) ?? []
      const moments = known.filter(({ sequence }) => sequence > first && sequence < last)
      if (!moments[0]) return []
      if (moments.length === known.length) return event
      const times = [...new Set(moments.map(({ time }) => time))]
      return { ...event, ...moments[0], times, count: moments.length }
    })
  }

  #drop(entries: Map<string, Entry>): void {
    let place = 0
    for (const [key, { kind, time, times, count }] of entries) {
      if (place++ < FIRST_KEPT) continue
      entries.delete(key)
      const gap = this.#gaps.get(kind) ?? { from: time, to: time, count: 0 }
      const to = Math.max(gap.to, times.at(-1) ?? time)
      this.#gaps.set(kind, { kind, from: gap.from, to, count: gap.count + count })
      return
    }
  }
}

export const inOrder = (a: Moment, b: Moment): number => a.time - b.time || a.sequence - b.sequence
